//! The pages that only an admin may use.

mod people;
mod storage;

pub use people::People;
pub use storage::Storage;
