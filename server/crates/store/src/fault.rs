//! What can go wrong with a member, or with its copy of an object.

use std::{io, time::Duration};

use model::storage::MemberFault;

use crate::identity;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("it has no {}, so its disk may not be mounted", identity::KEY)]
    Unmounted,
    #[error("it has no {}, so its bucket was emptied or is gone", identity::KEY)]
    Emptied,
    #[error("its {} is damaged", identity::KEY)]
    BadIdentity,
    #[error("it is in format {0}, which needs a newer Tallyard")]
    Newer(u32),
    #[error("it belongs to another library")]
    OtherLibrary,
    #[error("it should be member {expected}, but says that it is member {found}")]
    OtherMember { expected: i64, found: i64 },
    #[error("it is full")]
    Full { needed_bytes: u64 },
    #[error("it is read-only: {0}")]
    ReadOnly(String),
    #[error("it did not answer within {} seconds", .0.as_secs())]
    Timeout(Duration),
    #[error("its key is wrong or lacks a permission: {0}")]
    Denied(String),
    #[error("the copy is missing")]
    Missing,
    #[error("the copy is damaged")]
    Damaged,
    #[error("{0}")]
    Io(String),
}

impl Fault {
    pub fn kind(&self) -> MemberFault {
        match self {
            Self::Unmounted | Self::Emptied => MemberFault::Unmounted,
            Self::BadIdentity | Self::Newer(_) | Self::OtherLibrary | Self::OtherMember { .. } => {
                MemberFault::WrongIdentity
            }
            Self::Full { .. } => MemberFault::Full,
            Self::ReadOnly(_) => MemberFault::ReadOnly,
            Self::Timeout(_) => MemberFault::Hung,
            Self::Denied(_) => MemberFault::Denied,
            Self::Missing | Self::Damaged | Self::Io(_) => MemberFault::Failing,
        }
    }

    pub fn of_writing(error: io::Error, needed_bytes: u64) -> Self {
        use io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        match error.kind() {
            StorageFull | QuotaExceeded => Self::Full { needed_bytes },
            ReadOnlyFilesystem | PermissionDenied => Self::ReadOnly(error.to_string()),
            _ => Self::Io(error.to_string()),
        }
    }

    pub fn of_reading(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing,
            _ => Self::Io(error.to_string()),
        }
    }
}
