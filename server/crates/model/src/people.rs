//! Accounts, roles and tokens.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::units::UnitSystem;

/// The longest name of a user or a token.
pub const MAX_NAME_CHARS: usize = 64;
pub const MIN_PASSWORD_CHARS: usize = 8;
pub const MAX_PASSWORD_CHARS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Viewer,
    Librarian,
    Supervisor,
    Admin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    /// Browse, download and query.
    Read,
    /// Upload and arrange families, and set aliases and standards.
    EditLibrary,
    /// Set up sites and rules, send reads, and acknowledge alerts.
    Supervise,
    /// Link goods to types, and upload schedules.
    LinkGoods,
    /// Manage people and storage.
    Administer,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Viewer, Self::Librarian, Self::Supervisor, Self::Admin];

    pub fn may(self, permission: Permission) -> bool {
        match permission {
            Permission::Read => true,
            Permission::EditLibrary => matches!(self, Self::Librarian | Self::Admin),
            Permission::Supervise => matches!(self, Self::Supervisor | Self::Admin),
            Permission::LinkGoods => self != Self::Viewer,
            Permission::Administer => self == Self::Admin,
        }
    }

    /// Whether this role allows everything that `other` does.
    pub fn covers(self, other: Self) -> bool {
        self == other || self == Self::Admin || other == Self::Viewer
    }

    /// The inverse of [`Role::as_str`].
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|role| role.as_str() == name)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Viewer => "viewer",
            Self::Librarian => "librarian",
            Self::Supervisor => "supervisor",
            Self::Admin => "admin",
        }
    }
}

/// Whoever made the request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Me {
    pub name: String,
    pub role: Role,
    pub preferences: Preferences,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Preferences {
    pub units: UnitSystem,
    /// The Revit release that the user works in, once they have said.
    pub revit_version: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Users {
    pub users: Vec<User>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct User {
    pub id: String,
    pub name: String,
    pub role: Role,
    /// A disabled user cannot sign in, and their sessions and tokens are refused.
    pub disabled: bool,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewUser {
    pub name: String,
    pub password: String,
    pub role: Role,
}

/// What an admin changes about a user. Absent fields stay as they are.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct UserChange {
    pub role: Option<Role>,
    pub disabled: Option<bool>,
    pub password: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PasswordChange {
    pub current: String,
    pub new: String,
}

/// Whether the first admin account has yet to be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SetupStatus {
    pub needed: bool,
}

/// Why the sign-in or set-up form was refused. It travels in the page's URL as a code, so that a
/// link cannot put words of its own on the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum FormError {
    #[error("That name and password do not match an active account. Check both, or ask an admin.")]
    WrongPassword,
    #[error("There have been too many wrong passwords. Wait a few minutes, then try again.")]
    Throttled,
    #[error(
        "That set-up code is wrong. Open the link that the server printed at its latest start."
    )]
    WrongCode,
    #[error("The admin account has already been made. Sign in instead.")]
    AlreadySetUp,
    #[error("A name needs 1 to {MAX_NAME_CHARS} characters, none of them invisible.")]
    BadName,
    #[error("An account already has that name. Choose another.")]
    NameTaken,
    #[error("A password needs {MIN_PASSWORD_CHARS} to {MAX_PASSWORD_CHARS} characters.")]
    BadPassword,
    #[error("The server cannot check passwords just now. Try again in a moment.")]
    Unavailable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Tokens {
    pub tokens: Vec<Token>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Token {
    pub id: String,
    pub name: String,
    /// The name of the user that it acts for.
    pub owner: String,
    pub role: Role,
    /// Set for a site token, which can only post that site's reads and sensor values, and ask what
    /// to write to its tags.
    pub site: Option<String>,
    pub created_at: DateTime<Utc>,
    pub last_used_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewToken {
    pub name: String,
    /// A role that allows no more than the owner's. The default is the owner's.
    pub role: Option<Role>,
    /// Makes it a site token, for the readers and sensors of this site. It then takes no `role`.
    pub site: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CreatedToken {
    pub token: Token,
    /// Shown this once. Only its hash is kept.
    pub secret: String,
}
