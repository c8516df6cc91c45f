//! Why a request was not carried out. A bad row is no error: it is named in the receipt.

use serde::{Deserialize, Serialize};

use crate::formats::FormatError;

/// It can be cloned because one failed write fails every batch that shared its log object.
#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
pub enum Error {
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    TooLarge(String),
    /// A call is not a peer's, or not a new one.
    #[error("{0}")]
    Unauthenticated(String),
    /// What an edit was based on has changed since.
    #[error("{0}")]
    Conflict(String),
    /// A queue is full, and nothing of the request was kept.
    #[error("{0}")]
    Busy(String),
    /// Storage or the catalog failed. A write may have been kept, and is safe to send again.
    #[error("{0}")]
    Unavailable(String),
    #[error("Tracking failed: {0}")]
    Internal(String),
}

impl Error {
    pub(crate) fn internal(cause: impl ToString) -> Self {
        Self::Internal(cause.to_string())
    }

    pub(crate) fn stopping() -> Self {
        Self::Unavailable("The server is stopping. Try again.".into())
    }
}

impl From<FormatError> for Error {
    fn from(error: FormatError) -> Self {
        match error {
            FormatError::TooMany => Self::TooLarge(error.to_string()),
            _ => Self::Invalid(error.to_string()),
        }
    }
}

impl From<catalog::Error> for Error {
    fn from(error: catalog::Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}

impl From<store::Error> for Error {
    fn from(error: store::Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::internal(error)
    }
}
