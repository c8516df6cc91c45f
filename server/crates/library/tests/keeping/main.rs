//! The library with its real catalog and real members, in temporary folders.

mod catalogs;
mod crashes;
mod fixture;
mod format;
mod gaps;
mod history;
mod identity;
mod members;
mod merging;
mod opening;
mod racing;
mod recovery;
mod showing;
