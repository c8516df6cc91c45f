use std::time::Duration;

use model::people::{FormError, Role};

/// Why a request about people was refused, or failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// One of the refusals that the sign-in and set-up pages can show.
    #[error(transparent)]
    Form(#[from] FormError),
    #[error("There have been too many wrong passwords. Try again in {} seconds.", .0.as_secs() + 1)]
    Throttled(Duration),
    #[error("The current password is wrong, so it was not changed.")]
    WrongCurrentPassword,
    #[error("There is no such user.")]
    NoSuchUser,
    #[error("There is no such token, or it is not yours to revoke.")]
    NoSuchToken,
    #[error("{0} is the last admin. Make another admin first.")]
    LastAdmin(String),
    #[error("A token cannot allow more than its maker, and your role is {}.", .0.as_str())]
    RoleTooHigh(Role),
    #[error("A site token has no role of its own. Give `site` or `role`, not both.")]
    SiteAndRole,
    #[error("You have {0} tokens, which is the limit. Revoke one first.")]
    TooManyTokens(i64),
    #[error("{0} is not a Revit release. Give its year, such as 2024.")]
    BadRevitVersion(u16),
    #[error("TALLYARD_ADMIN_TOKEN belongs to no account. Sign in as a user to do this.")]
    NoAccount,
    #[error("The password could not be hashed.")]
    Hashing(#[source] Box<dyn std::error::Error + Send + Sync>),
    #[error("The system gives no random numbers.")]
    Random(#[from] getrandom::Error),
    #[error("The accounts could not be read or written.")]
    Database(#[from] sqlx::Error),
}
