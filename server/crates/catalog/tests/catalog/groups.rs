//! The store on its real record and real folders: each thing that an admin does, and each fault.

mod admitting;
mod draining;
mod faults;
mod fixture;
mod machine;
mod scrubbing;
mod writing;
