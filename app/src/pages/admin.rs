//! The pages that only an admin may use.

mod audit;
mod cluster;
mod peers;
mod people;
mod sources;
mod storage;

pub use audit::Audit;
pub use cluster::Cluster;
pub use peers::Peers;
pub use people::People;
pub use sources::Sources;
pub use storage::{Storage, StorageAlarm};
