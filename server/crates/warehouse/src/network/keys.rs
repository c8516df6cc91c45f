//! The Ed25519 keys by which servers know each other.

use std::fmt;

use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use serde::{Deserialize, Serialize};

use super::wire;
use crate::Error;

pub type Seed = [u8; 32];

pub struct SecretKey {
    pub seed: Seed,
    pair: Ed25519KeyPair,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PublicKey([u8; 32]);

/// The start of a server's public key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ServerId([u8; 8]);

#[derive(Clone, Serialize, Deserialize)]
pub struct Signature(Vec<u8>);

/// It is signed with the value, so that no signature serves for another.
#[derive(Clone, Copy, Serialize)]
pub enum Purpose {
    Call,
    Reply,
    Card,
}

impl SecretKey {
    pub fn generate() -> Result<Self, Error> {
        Self::from_seed(random()?)
    }

    pub fn from_seed(seed: Seed) -> Result<Self, Error> {
        let pair = Ed25519KeyPair::from_seed_unchecked(&seed).map_err(Error::internal)?;
        Ok(Self { seed, pair })
    }

    pub fn public(&self) -> PublicKey {
        let bytes = self.pair.public_key().as_ref();
        PublicKey(std::array::from_fn(|place| bytes[place]))
    }

    pub fn id(&self) -> ServerId {
        self.public().id()
    }

    pub fn sign(&self, purpose: Purpose, value: &impl Serialize) -> Result<Signature, Error> {
        let signature = self.pair.sign(&wire::to_bytes(&(purpose, value))?);
        Ok(Signature(signature.as_ref().to_vec()))
    }
}

impl PublicKey {
    pub fn id(&self) -> ServerId {
        ServerId(std::array::from_fn(|place| self.0[place]))
    }

    pub fn signed(&self, purpose: Purpose, value: &impl Serialize, signature: &Signature) -> bool {
        let key = UnparsedPublicKey::new(&ED25519, &self.0);
        let bytes = wire::to_bytes(&(purpose, value));
        bytes.is_ok_and(|bytes| key.verify(&bytes, &signature.0).is_ok())
    }
}

impl ServerId {
    /// As the catalog has it.
    pub fn number(self) -> i64 {
        i64::from_be_bytes(self.0)
    }

    pub fn of_number(number: i64) -> Self {
        Self(number.to_be_bytes())
    }
}

impl fmt::Display for ServerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.number())
    }
}

pub fn random<const BYTES: usize>() -> Result<[u8; BYTES], Error> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(bytes)
}
