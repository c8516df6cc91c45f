//! Users, sessions, tokens, roles and the audit log.
//!
//! Every credential is looked up in the catalog each time it is shown, so a change of role, a
//! disabled account or a revoked token counts from the next request, on every node.

mod audit;
mod caller;
mod error;
mod name;
mod password;
mod secret;
mod sessions;
mod setup;
mod throttle;
mod tokens;
mod users;

use std::sync::Arc;

use catalog::Catalog;

pub use crate::{
    audit::{AuditError, AuditLog, deed},
    caller::Caller,
    error::Error,
    secret::Secret,
    sessions::SESSION_LIFETIME,
    tokens::SiteToken,
};
use crate::{password::Hasher, throttle::Throttle};

/// Decides who a request comes from, and keeps the accounts.
#[derive(Clone)]
pub struct Access {
    catalog: Catalog,
    hasher: Hasher,
    throttle: Arc<Throttle>,
    admin_token: Option<blake3::Hash>,
}

impl Access {
    /// `admin_token` is accepted as an admin's token, and belongs to no account.
    pub fn new(catalog: Catalog, admin_token: Option<&Secret>) -> Self {
        Self {
            catalog,
            hasher: Hasher::default(),
            throttle: Arc::default(),
            admin_token: admin_token.map(Secret::hash),
        }
    }
}
