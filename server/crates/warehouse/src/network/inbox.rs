//! Takes other servers' calls, and gives messages to this server's sites.

use std::sync::Arc;

use bytes::Bytes;
use futures::future::try_join_all;
use track::{Entry, MAX_MESSAGE_BYTES, Message, Millis};

use super::{
    Answerer, Peer,
    call::{Call, MAX_MESSAGES},
    cards, lists,
    seal::{Claim, Seal},
    survey, wire,
};
use crate::{Error, Shared, Warehouse, now_ms};

/// How far a call's time may be from this server's.
const CLOCKS_APART_MS: Millis = 5 * 60_000;

/// A message can be a thousand times as large in memory as on the wire.
const DECODED_AT_ONCE: usize = 16;

/// A call whose seal is good, and whose body has yet to be read.
pub struct PeerCall {
    /// None for another server of the network.
    peer: Option<Arc<Peer>>,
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
        let seal: Seal = wire::from_text(seal).map_err(|why| refused(&why))?;
        let (settings, Claim { from, to, .. }) = (self.shared.settings(), &seal.claim);
        let (peer, card) = (
            settings.peer_with_key(*from),
            settings.directory.card(*from),
        );
        let key = (peer.as_ref().map(|peer| peer.key)).or(card.map(|card| card.key));
        if *to != self.shared.network.key.id() || !key.is_some_and(|key| seal.is_by(&key)) {
            return Err(refused(
                "is of no peer or open invitation of this server's. Pair with a new code",
            ));
        }
        let (claim, now) = (seal.claim, now_ms());
        if claim.sent.abs_diff(now) > CLOCKS_APART_MS.unsigned_abs() {
            let minutes = CLOCKS_APART_MS / 60_000;
            return Err(refused(&format!(
                "is dated over {minutes} minutes from this server's time. Set both clocks"
            )));
        }
        // Kept for longer than they are admitted, in case the clock is set back a little.
        let (nonce, oldest) = (wire::to_stored(&claim.nonce)?, now - 2 * CLOCKS_APART_MS);
        let catalog = &self.shared.storage.catalog;
        if !catalog.note_call(&nonce, claim.sent, oldest).await? {
            return Err(refused("has been used before"));
        }
        Ok(PeerCall { peer, claim })
    }

    pub async fn take_call(
        &self,
        call: PeerCall,
        body: Bytes,
        answerer: &dyn Answerer,
    ) -> Result<PeerReply, Error> {
        let (PeerCall { peer, claim }, shared) = (call, &self.shared);
        let parsed = shared.parsers.run(move || {
            if blake3::hash(&body) != claim.body_hash {
                let altered = "The call's body is not the one that was sealed.";
                return Err(Error::Unauthenticated(altered.into()));
            }
            wire::from_bytes(&body)
        });
        let is_invited = peer.as_ref().is_some_and(|peer| peer.row.url.is_none());
        let body = match (parsed.await?, peer) {
            (
                Call::Join {
                    url,
                    inviter_url,
                    key,
                    sites,
                },
                Some(invited),
            ) if is_invited => wire::to_bytes(
                &self
                    .welcome(&invited, &url, &inviter_url, key, sites)
                    .await?,
            ),
            (call, _) if is_invited || matches!(call, Call::Join { .. }) => {
                let misplaced = "An invitation serves to join, and only an invitation does.";
                Err(Error::Invalid(misplaced.into()))
            }
            (Call::Greet(sites), Some(peer)) => {
                self.take_greeting(&peer, sites).await?;
                wire::to_bytes(&shared.directory().digest()?)
            }
            (Call::Swap(versions, cards), Some(_)) => {
                wire::to_bytes(&cards::take_swap(shared, &versions, cards).await?)
            }
            (Call::Deliver { to, messages }, Some(peer)) => {
                let atlas = shared.settings().atlas.clone();
                let may_send = move |site: &str| atlas.is_hosted_by(site, &peer);
                wire::to_bytes(&deliver(shared, &to, messages, may_send).await?)
            }
            (Call::Share(packed), _) => wire::to_bytes(&lists::take_shared(shared, packed).await?),
            (Call::Ping, _) => wire::to_bytes(&()),
            (Call::Trace(epc), _) => wire::to_bytes(&self.own_trace(&epc).await?),
            (Call::Gather(errand), _) => {
                wire::to_bytes(&survey::take_part(shared, answerer, errand).await?)
            }
            _ => Err(Error::Unauthenticated(
                "The caller is no peer of this server's. Pair with a new code.".into(),
            )),
        }?;
        let seal = claim.seal_reply(&shared.network.key, &body)?;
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
