//! Why the library could not do what it was asked. A bad file is no error: it gets a result.

use std::sync::Arc;

use model::family::FamilyId;

use crate::PackError;

/// It can be cloned because one failed write fails every upload that shared its pack.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Storage(#[from] store::Error),
    #[error(transparent)]
    Catalog(Arc<catalog::Error>),
    #[error(transparent)]
    Pack(#[from] PackError),
    #[error("Other servers kept changing the same families. Try again.")]
    Contended,
    #[error("The library failed: {0}")]
    Internal(String),
}

impl Error {
    /// Whether the same request may succeed later, once a member or the catalog is back.
    pub fn is_temporary(&self) -> bool {
        matches!(self, Self::Storage(_) | Self::Catalog(_) | Self::Contended)
    }

    pub(crate) fn no_family(id: FamilyId) -> Self {
        Self::NotFound(format!("There is no family with the id {id}."))
    }

    pub(crate) fn is_conflict(&self) -> bool {
        matches!(self, Self::Catalog(error) if matches!(**error, catalog::Error::Conflict))
    }

    pub(crate) fn internal(cause: impl ToString) -> Self {
        Self::Internal(cause.to_string())
    }
}

impl From<catalog::Error> for Error {
    fn from(error: catalog::Error) -> Self {
        Self::Catalog(Arc::new(error))
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::internal(error)
    }
}
