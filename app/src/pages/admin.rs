//! The pages that only an admin may use.

mod people;
mod sources;
mod storage;

pub use people::People;
pub use sources::Sources;
pub use storage::Storage;
