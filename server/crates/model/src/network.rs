//! Sites that ship to each other, and the servers that host them.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// Open invitations count too.
pub const MAX_PEERS: usize = 100;
pub const MAX_URL_CHARS: usize = 500;
pub const INVITATION_HOURS: i64 = 24;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Network {
    /// This server's, and then its peers'.
    pub sites: Vec<HostedSite>,
    pub links: Vec<SiteLink>,
    pub peers: Vec<Peer>,
    /// The sites of the servers that only a peer's own pairings lead to.
    pub further: Vec<FarSite>,
    /// The messages and tags' lists that this server has sent, without a transport's headers.
    pub sent_bytes: u64,
    /// The reads that its sites have taken, compressed as in their logs.
    pub read_bytes: u64,
}

/// What a server tells its peers of a site. It travels by position, so a field that only the API
/// needs belongs in [`HostedSite`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SiteCard {
    pub id: String,
    pub name: String,
    pub ships_to: Vec<String>,
    pub tags: u64,
    /// The tags that have left it, and that no site has yet asked about.
    pub in_transit: u64,
    pub open_alerts: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HostedSite {
    #[serde(flatten)]
    pub card: SiteCard,
    /// The id of the peer that hosts it, unless this server does.
    pub peer: Option<String>,
}

/// A site on another server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FarSite {
    pub id: String,
    pub name: String,
    /// Its server's address.
    pub url: String,
}

/// Goods go one way, and messages both. Only those from this server's sites are counted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SiteLink {
    pub from: String,
    pub to: String,
    pub sent_bytes: u64,
    /// How many messages wait.
    pub backlog: u64,
    /// Why they do, or why none can be sent.
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Peer {
    pub id: String,
    /// None until the invitation is taken up.
    pub url: Option<String>,
    pub state: PeerState,
    /// Why the last call to it failed.
    pub error: Option<String>,
    /// When it last told of its sites.
    pub last_heard: Option<DateTime<Utc>>,
    /// How many messages wait for its sites.
    pub backlog: u64,
    /// Its sites that are ignored, as this server or an earlier peer has one with the same id.
    pub clashes: Vec<String>,
    pub added_at: DateTime<Utc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum PeerState {
    Invited,
    Up,
    /// It answers, but has not called for a while.
    Silent,
    Down,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewInvitation {
    /// This server's address, as the other reaches it.
    pub url: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Invitation {
    /// For the other server's admin. It works once, and no later answer repeats it.
    pub code: String,
    pub expires_at: DateTime<Utc>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewPeer {
    /// The other server's invitation.
    pub code: String,
    /// This server's address, as the other reaches it.
    pub url: String,
}

impl fmt::Debug for Invitation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Invitation").finish_non_exhaustive()
    }
}

impl fmt::Debug for NewPeer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NewPeer").finish_non_exhaustive()
    }
}

impl FarSite {
    pub fn title(&self) -> &str {
        crate::site::title(&self.id, &self.name)
    }
}

impl SiteCard {
    pub fn title(&self) -> &str {
        crate::site::title(&self.id, &self.name)
    }
}
