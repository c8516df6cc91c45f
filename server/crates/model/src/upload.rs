//! What became of uploaded files.

use serde::{Deserialize, Serialize};

use crate::family::FamilyId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct UploadAnswer {
    /// One result for each family, in the order sent. A type catalog shares its family's.
    pub results: Vec<UploadResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct UploadResult {
    pub file: String,
    pub status: UploadStatus,
    pub id: Option<FamilyId>,
    /// How many types the family now has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub type_count: Option<u32>,
    pub warnings: Vec<String>,
    /// Why the file was rejected or skipped.
    pub error: Option<String>,
    /// When a file with no collection matches several families: their collections. Send it again
    /// as `collection/name` to choose one. The empty text stands for no collection.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub collections: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum UploadStatus {
    Created,
    Revised,
    Unchanged,
    Skipped,
    Rejected,
}

impl UploadResult {
    /// For a file that a client keeps back.
    pub fn not_sent(file: &str, status: UploadStatus, reason: &str) -> Self {
        Self {
            file: file.to_owned(),
            status,
            id: None,
            type_count: None,
            warnings: Vec::new(),
            error: Some(reason.to_owned()),
            collections: Vec::new(),
        }
    }
}
