//! Errors, as the API reports them.

use serde::{Deserialize, Serialize};

use crate::sql::SqlSpan;

/// An RFC 9457 problem document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[derive(thiserror::Error)]
#[error("{detail}")]
pub struct Problem {
    pub status: u16,
    pub title: String,
    /// What happened, to what, and what to do.
    pub detail: String,
    /// The part of a query that caused it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<SqlSpan>,
}
