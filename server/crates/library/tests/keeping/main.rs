//! The library with its real catalog and real members, in temporary folders.

mod catalogs;
mod crashes;
mod fixture;
mod format;
mod gaps;
mod history;
mod identity;
mod labels;
mod members;
mod merging;
mod opening;
mod racing;
mod recovery;
mod showing;
