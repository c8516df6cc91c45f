//! The pages that only an admin may use.

mod audit;
mod people;
mod storage;

pub use audit::Audit;
pub use people::People;
pub use storage::{Storage, StorageAlarm};
