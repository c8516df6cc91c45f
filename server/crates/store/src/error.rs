//! Why the store could not do what it was asked. None of these holds a secret.

use crate::{BucketError, Key, RegistryError};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "Storage cannot take writes: too few members of group {group} are up ({causes}). \
         Bring one back and try again."
    )]
    NoQuorum { group: String, causes: String },
    #[error(
        "Storage is full: no group has room for this write. Add a group, free some disk space, \
         or raise a group's capacity."
    )]
    NoRoom,
    #[error("No member has a good copy of {key} ({causes}). Check the members' disks.")]
    NoGoodCopy { key: Key, causes: String },
    #[error("The storage member {url} failed: {cause}.")]
    Member { url: String, cause: String },
    /// What an admin gave is wrong, or failed its test.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    NotFound(String),
    /// The step is not safe, or does not fit the groups as they are.
    #[error("{0}")]
    Refused(String),
    #[error("The record of storage members failed: {0}")]
    Registry(#[from] RegistryError),
}

#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct OpenError(#[from] pub Error);

impl From<BucketError> for Error {
    fn from(error: BucketError) -> Self {
        Self::Invalid(error.to_string())
    }
}

impl Error {
    pub(crate) fn unusable(place: impl std::fmt::Display, cause: impl std::fmt::Display) -> Self {
        Self::Invalid(format!("{place} cannot be used for storage: {cause}."))
    }

    pub(crate) fn last_copies(objects: u64, advice: &str) -> Self {
        let objects = match objects {
            1 => "1 object".to_owned(),
            _ => format!("{objects} objects"),
        };
        Self::Refused(format!(
            "That would remove the last copy of {objects}. {advice}"
        ))
    }
}
