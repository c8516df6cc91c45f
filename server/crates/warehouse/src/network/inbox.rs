//! Takes peers' calls, and gives messages to this server's sites.

use std::sync::Arc;

use bytes::Bytes;
use futures::future::try_join_all;
use track::{Entry, MAX_MESSAGE_BYTES, Message, Millis};

use super::{
    Peer,
    call::{Call, MAX_MESSAGES},
    seal::{self, Claim, Seal},
};
use crate::{Error, Shared, Warehouse, now_ms};

/// How far a call's time may be from this server's.
const CLOCKS_APART_MS: Millis = 5 * 60_000;

/// A message can be a thousand times as large in memory as on the wire.
const DECODED_AT_ONCE: usize = 16;

/// A call whose seal is good, and whose body has yet to be read.
pub struct PeerCall {
    peer: Arc<Peer>,
    claim: Claim,
}

pub struct PeerReply {
    pub seal: String,
    pub body: Vec<u8>,
}

impl Warehouse {
    /// A seal is admitted once.
    pub async fn admit_call(&self, seal: &str) -> Result<PeerCall, Error> {
        let refused = |why: &str| Error::Unauthenticated(format!("The call's seal {why}."));
        let seal: Seal = seal::from_text(seal).map_err(|why| refused(&why))?;
        let peer = self.shared.settings().peer(&seal.claim.pairing);
        let is_its = |peer: &Arc<Peer>| {
            peer.key.made(&seal) && peer.row.is_inviter != seal.claim.is_from_inviter
        };
        let peer = peer.filter(is_its).ok_or_else(|| {
            refused("is of no peer or open invitation of this server's. Pair with a new code")
        })?;
        let (claim, now) = (seal.claim, now_ms());
        if claim.sent.abs_diff(now) > CLOCKS_APART_MS.unsigned_abs() {
            let minutes = CLOCKS_APART_MS / 60_000;
            return Err(refused(&format!(
                "is dated over {minutes} minutes from this server's time. Set both clocks"
            )));
        }
        // Kept for longer than they are admitted, in case the clock is set back a little.
        let (nonce, oldest) = (seal::to_text(&claim.nonce)?, now - 2 * CLOCKS_APART_MS);
        let catalog = &self.shared.storage.catalog;
        if !catalog.note_call(&nonce, claim.sent, oldest).await? {
            return Err(refused("has been used before"));
        }
        Ok(PeerCall { peer, claim })
    }

    pub async fn take_call(&self, call: PeerCall, body: Bytes) -> Result<PeerReply, Error> {
        let PeerCall { peer, claim } = call;
        let parsed = self.shared.parsers.run(move || {
            if blake3::hash(&body) != claim.body_hash {
                let altered = "The call's body is not the one that was sealed.";
                return Err(Error::Unauthenticated(altered.into()));
            }
            let malformed = || Error::Invalid("The call is malformed.".into());
            seal::from_bytes(&body).ok_or_else(malformed)
        });
        let body = match (parsed.await?, &peer.row.url) {
            (Call::Join { url, salt, sites }, None) => {
                seal::to_bytes(&self.welcome(&peer, &url, &salt, sites).await?)?
            }
            (Call::Greet(sites), Some(_)) => {
                self.take_greeting(&peer, sites).await?;
                Vec::new()
            }
            (Call::Deliver { to, messages }, Some(_)) => {
                let (atlas, peer) = (self.shared.settings().atlas.clone(), peer.clone());
                let may_send = move |site: &str| atlas.is_hosted_by(site, &peer);
                deliver(&self.shared, &to, messages, may_send).await?;
                Vec::new()
            }
            _ => {
                let misplaced = "An invitation serves to join, and only an invitation does.";
                return Err(Error::Invalid(misplaced.into()));
            }
        };
        let seal = peer.key.reply_code(&claim, &body).to_string();
        Ok(PeerReply { seal, body })
    }
}

/// Returns once the site's log has them. If any is at fault, none is taken.
pub(super) async fn deliver(
    shared: &Shared,
    site: &str,
    messages: Vec<Vec<u8>>,
    may_send: impl Fn(&str) -> bool + Send + 'static,
) -> Result<(), Error> {
    let tracker = shared.settings().tracker(site)?;
    let checked = shared
        .parsers
        .run(move || check(&messages, may_send).map(|()| messages));
    for some in checked.await?.chunks(DECODED_AT_ONCE).map(<[_]>::to_vec) {
        let make_room =
            |bytes: &Vec<u8>| tracker.make_room(bytes.len(), shared.options.queue_bytes);
        let rooms: Vec<_> = some.iter().map(make_room).collect::<Result<_, _>>()?;
        let decoded = shared
            .parsers
            .run(move || some.iter().map(|bytes| decode(bytes)).collect());
        let decoded: Vec<_> = decoded.await?;
        let submit = |(message, room)| tracker.submit(Some(Entry::Message(message)), Some(room));
        try_join_all(decoded.into_iter().zip(rooms).map(submit)).await?;
    }
    Ok(())
}

fn check(messages: &[Vec<u8>], may_send: impl Fn(&str) -> bool) -> Result<(), Error> {
    let bytes: usize = messages.iter().map(Vec::len).sum();
    if messages.len() > MAX_MESSAGES || bytes > MAX_MESSAGE_BYTES {
        return Err(Error::TooLarge(format!(
            "A call holds at most {MAX_MESSAGES} messages, in {MAX_MESSAGE_BYTES} bytes."
        )));
    }
    for bytes in messages {
        // The log keeps it as this release encodes it, and must be able to read that back.
        let message = decode(bytes)?;
        decode(&message.encode())?;
        if !may_send(message.sender()) {
            return Err(Error::Invalid(format!(
                "The site {:.80} is not known here as one of the caller's.",
                message.sender()
            )));
        }
    }
    Ok(())
}

fn decode(bytes: &[u8]) -> Result<Message, Error> {
    Message::decode(bytes).map_err(|error| Error::Invalid(error.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_many_messages_or_bytes_are_refused_before_any_is_decoded() {
        for (count, bytes) in [(MAX_MESSAGES + 1, 1), (2, MAX_MESSAGE_BYTES / 2 + 1)] {
            let checked = check(&vec![vec![1; bytes]; count], |_| true);
            assert!(matches!(checked, Err(Error::TooLarge(_))), "{checked:?}");
        }
        assert!(matches!(
            check(&[vec![1]], |_| true),
            Err(Error::Invalid(_))
        ));
    }
}
