//! What one server may ask of another, and how it asks.

use model::{network::SiteCard, problem::Problem};
use reqwest::Response;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use track::MAX_MESSAGE_BYTES;

use super::{
    Peer,
    seal::{self, Claim, Key},
};
use crate::{Error, Shared, now_ms, outbound};

pub const CALL_PATH: &str = "/api/v1/peer-calls";
pub const SEAL_HEADER: &str = "tallyard-seal";

/// In one call, which also holds no more than `MAX_MESSAGE_BYTES` of them.
pub const MAX_MESSAGES: usize = 256;

/// Of a reply too.
pub const MAX_CALL_BYTES: usize = MAX_MESSAGE_BYTES + 1_000_000;

#[derive(Serialize, Deserialize)]
pub enum Call {
    /// Takes up an invitation. The reply is the inviter's sites.
    Join {
        url: String,
        salt: Key,
        sites: Vec<SiteCard>,
    },
    /// The caller's sites as they now are.
    Greet(Vec<SiteCard>),
    /// Answered once the site's log has the messages.
    Deliver { to: String, messages: Vec<Vec<u8>> },
}

/// The error is for people to read.
pub async fn call<T: DeserializeOwned>(
    shared: &Shared,
    peer: &Peer,
    call: &Call,
) -> Result<T, String> {
    let url = peer.row.url.as_deref().unwrap_or_default();
    let sealed = async {
        let body = seal::to_bytes(call)?;
        let seal = peer.key.seal(Claim {
            pairing: peer.row.id.clone(),
            is_from_inviter: peer.row.is_inviter,
            sent: now_ms(),
            nonce: seal::random()?,
            body_hash: blake3::hash(&body).into(),
        })?;
        let request = shared.client().await?.post(format!("{url}{CALL_PATH}"));
        let request = request.header(SEAL_HEADER, seal::to_text(&seal)?);
        Ok::<_, Error>((request.body(body), seal.claim))
    };
    let (request, claim) = sealed.await.map_err(|error| error.to_string())?;
    let failed = |error| outbound::failure(url, error);
    let response = request.send().await.map_err(failed)?;
    let (status, code) = (response.status(), response.headers().get(SEAL_HEADER));
    let code = code.and_then(|code| blake3::Hash::from_hex(code).ok());
    let reply = read(response).await.map_err(failed)?;
    if !status.is_success() {
        return Err(match serde_json::from_slice::<Problem>(&reply) {
            Ok(Problem { detail, .. }) => format!(
                "{url} refused: {:.300}",
                detail.replace(char::is_control, " ")
            ),
            Err(_) => format!("{url} answered {status}."),
        });
    }
    let is_sealed = code == Some(peer.key.reply_code(&claim, &reply));
    let reply = is_sealed.then(|| seal::from_bytes(&reply)).flatten();
    reply.ok_or_else(|| format!("Whatever answered at {url} is not the server that has the key."))
}

/// One that is too long is cut short, and so fails its seal.
async fn read(mut response: Response) -> reqwest::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while bytes.len() <= MAX_CALL_BYTES
        && let Some(chunk) = response.chunk().await?
    {
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}
