//! The answer to a batch of reads, sensor values or items.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Receipt {
    pub accepted: u64,
    pub rejected: u64,
    /// The first rejected rows, each with its place and cause.
    pub errors: Vec<String>,
    /// What was kept, but may not be what was meant.
    pub warnings: Vec<String>,
}
