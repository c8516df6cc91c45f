//! Proof that a call or a reply comes from the holder of a key, and is whole.
//!
//! A call's seal is a header, so a stranger's body is never read. It names its receiver, so that it
//! serves at no other.

use serde::{Deserialize, Serialize};
use track::Millis;

use super::{
    keys::{PublicKey, Purpose, SecretKey, ServerId, Signature, random},
    wire,
};
use crate::{Error, now_ms};

#[derive(Serialize, Deserialize)]
pub struct Seal {
    pub claim: Claim,
    signature: Signature,
}

#[derive(Serialize, Deserialize)]
pub struct Claim {
    pub from: ServerId,
    pub to: ServerId,
    pub sent: Millis,
    pub nonce: [u8; 16],
    pub body_hash: [u8; blake3::OUT_LEN],
}

impl Seal {
    pub fn new(key: &SecretKey, to: ServerId, body: &[u8]) -> Result<Self, Error> {
        let claim = Claim {
            from: key.id(),
            to,
            sent: now_ms(),
            nonce: random()?,
            body_hash: blake3::hash(body).into(),
        };
        let signature = key.sign(Purpose::Call, &claim)?;
        Ok(Self { claim, signature })
    }

    pub fn is_by(&self, key: &PublicKey) -> bool {
        key.signed(Purpose::Call, &self.claim, &self.signature)
    }
}

impl Claim {
    pub fn seal_reply(&self, key: &SecretKey, reply: &[u8]) -> Result<String, Error> {
        wire::to_text(&key.sign(Purpose::Reply, &self.with_reply(reply))?)
    }

    pub fn is_answered_by(&self, key: &PublicKey, seal: &str, reply: &[u8]) -> bool {
        let is_its = |signature| key.signed(Purpose::Reply, &self.with_reply(reply), &signature);
        wire::from_text(seal).is_ok_and(is_its)
    }

    fn with_reply(&self, reply: &[u8]) -> (&Self, [u8; blake3::OUT_LEN]) {
        (self, blake3::hash(reply).into())
    }
}
