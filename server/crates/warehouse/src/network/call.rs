//! What one server may ask of another, and how it asks.

use std::time::Duration;

use model::{epc::Epc, network::SiteCard, problem::Problem};
use reqwest::Response;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use track::MAX_MESSAGE_BYTES;

use super::{
    directory::{SignedCard, Versions},
    hubs::Gather,
    keys::{PublicKey, SecretKey, ServerId},
    part::MAX_PART_BYTES,
    seal::Seal,
    wire,
};
use crate::{
    Error, Shared,
    outbound::{self, CALL_TIMEOUT},
};

pub const CALL_PATH: &str = "/api/v1/peer-calls";
pub const SEAL_HEADER: &str = "tallyard-seal";

/// In one call, which also holds no more than `MAX_MESSAGE_BYTES` of them.
pub const MAX_MESSAGES: usize = 256;

/// Besides what a call or a reply chiefly carries.
const SPARE_BYTES: usize = 1_000_000;

/// Of a reply too, unless it has a query's rows.
pub const MAX_CALL_BYTES: usize = MAX_MESSAGE_BYTES + SPARE_BYTES;

#[derive(Serialize, Deserialize)]
pub enum Call {
    /// Takes up an invitation, and is sealed with its key. The reply is the inviter's sites.
    Join {
        url: String,
        inviter_url: String,
        key: PublicKey,
        sites: Vec<SiteCard>,
    },
    /// A peer's sites as they now are. The reply is the digest of the receiver's directory.
    Greet(Vec<SiteCard>),
    /// The cards that a peer has, and some that the receiver lacks. The reply is the like.
    Swap(Versions, Vec<SignedCard>),
    /// From a peer. It is answered once the site's log has the messages.
    Deliver { to: String, messages: Vec<Vec<u8>> },
    /// Tags with their lists, compressed. It is answered once the catalog has them.
    Share(Vec<u8>),
    /// The reply is a [`super::journey::Trace`].
    Trace(Epc),
    /// The reply is a [`super::hubs::Report`].
    Gather(Gather),
    /// Whether it is still at work on one.
    Ping,
}

/// Where a server is called, and whose reply counts.
pub struct Contact {
    pub url: String,
    pub key: PublicKey,
}

/// The error is for people to read.
pub async fn call<T: DeserializeOwned>(
    shared: &Shared,
    to: ServerId,
    call: &Call,
) -> Result<T, String> {
    call_within(shared, to, call, CALL_TIMEOUT).await
}

pub async fn call_within<T: DeserializeOwned>(
    shared: &Shared,
    to: ServerId,
    call: &Call,
    within: Duration,
) -> Result<T, String> {
    let unknown = || format!("The server {to} is not known here.");
    let contact = shared.contact(to).ok_or_else(unknown)?;
    call_as(shared, &shared.network.key, &contact, call, within).await
}

pub async fn call_as<T: DeserializeOwned>(
    shared: &Shared,
    key: &SecretKey,
    to: &Contact,
    call: &Call,
    within: Duration,
) -> Result<T, String> {
    let url = &to.url;
    let sealed = async {
        let body = wire::to_bytes(call)?;
        let seal = Seal::new(key, to.key.id(), &body)?;
        let request = shared.client().await?.post(format!("{url}{CALL_PATH}"));
        let request = request.header(SEAL_HEADER, wire::to_text(&seal)?);
        Ok::<_, Error>((request.timeout(within).body(body), seal.claim))
    };
    let (request, claim) = sealed.await.map_err(|error| error.to_string())?;
    let failed = |error| outbound::failure(url, error, within);
    let response = request.send().await.map_err(failed)?;
    let (status, seal) = (response.status(), response.headers().get(SEAL_HEADER));
    let seal = seal.and_then(|seal| seal.to_str().ok());
    let seal = seal.unwrap_or_default().to_owned();
    let most_bytes = match call {
        Call::Gather(_) => MAX_PART_BYTES + SPARE_BYTES,
        _ => MAX_CALL_BYTES,
    };
    let reply = read(response, most_bytes).await.map_err(failed)?;
    if !status.is_success() {
        return Err(match serde_json::from_slice::<Problem>(&reply) {
            Ok(Problem { detail, .. }) => format!(
                "{url} refused: {:.300}",
                detail.replace(char::is_control, " ")
            ),
            Err(_) => format!("{url} answered {status}."),
        });
    }
    if !claim.is_answered_by(&to.key, &seal, &reply) {
        return Err(format!(
            "Whatever answered at {url} is not the server that has the key."
        ));
    }
    wire::from_bytes(&reply).map_err(|_| format!("The reply of {url} is malformed."))
}

/// One that is too long is cut short, and so fails its seal.
async fn read(mut response: Response, most_bytes: usize) -> reqwest::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while bytes.len() <= most_bytes
        && let Some(chunk) = response.chunk().await?
    {
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

impl Shared {
    /// A peer is called at the address that it was paired by.
    pub(super) fn contact(&self, id: ServerId) -> Option<Contact> {
        let peer = self.settings().peer_with_key(id);
        let of_peer = peer.and_then(|peer| Some((peer.row.url.clone()?, peer.key)));
        let (url, key) = of_peer.or_else(|| {
            let directory = self.directory();
            directory.card(id).map(|card| (card.url.clone(), card.key))
        })?;
        Some(Contact { url, key })
    }
}
