//! Proof that a call or a reply comes from the other holder of a key, and is whole.
//!
//! A call's seal is a header, so a stranger's body is never read. It names its side of the pairing,
//! so that it cannot be turned back on its sender.

use std::str::FromStr;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use track::Millis;

use crate::Error;

/// Of the seal, and of the calls and replies under it.
pub const VERSION: &str = "1";

#[derive(Clone, Serialize, Deserialize)]
pub struct Key([u8; blake3::KEY_LEN]);

#[derive(Serialize, Deserialize)]
pub struct Seal {
    pub claim: Claim,
    code: [u8; blake3::OUT_LEN],
}

#[derive(Serialize, Deserialize)]
pub struct Claim {
    pub pairing: String,
    pub is_from_inviter: bool,
    pub sent: Millis,
    pub nonce: [u8; 16],
    pub body_hash: [u8; blake3::OUT_LEN],
}

impl Key {
    pub fn generate() -> Result<Self, Error> {
        random().map(Self)
    }

    /// The key that takes the place of an invitation's, which people have seen.
    pub fn salted(&self, salt: &Self) -> Self {
        Self(self.code("salt", &salt.0).into())
    }

    pub fn reveal(&self) -> String {
        blake3::Hash::from(self.0).to_string()
    }

    pub fn seal(&self, claim: Claim) -> Result<Seal, Error> {
        let code = self.code("call", &to_bytes(&claim)?).into();
        Ok(Seal { claim, code })
    }

    pub fn made(&self, seal: &Seal) -> bool {
        to_bytes(&seal.claim).is_ok_and(|claim| self.code("call", &claim) == seal.code)
    }

    pub fn reply_code(&self, call: &Claim, reply: &[u8]) -> blake3::Hash {
        self.code("reply", &[&call.nonce, reply].concat())
    }

    /// A `blake3::Hash` compares in constant time.
    fn code(&self, purpose: &str, bytes: &[u8]) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new_keyed(&self.0);
        hasher.update(purpose.as_bytes()).update(&[0]);
        hasher.update(bytes).finalize()
    }
}

impl FromStr for Key {
    type Err = blake3::HexError;

    fn from_str(hex: &str) -> Result<Self, Self::Err> {
        blake3::Hash::from_hex(hex).map(|hash| Self(hash.into()))
    }
}

pub fn random<const BYTES: usize>() -> Result<[u8; BYTES], Error> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(bytes)
}

pub fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>, Error> {
    postcard::to_stdvec(value).map_err(Error::internal)
}

pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(bytes).ok()?;
    rest.is_empty().then_some(value)
}

/// The version, a dot, and the value in base64.
pub fn to_text(value: &impl Serialize) -> Result<String, Error> {
    let value = BASE64_URL_SAFE_NO_PAD.encode(to_bytes(value)?);
    Ok(format!("{VERSION}.{value}"))
}

/// The error completes a sentence about the text.
pub fn from_text<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let (version, value) = text.split_once('.').unwrap_or_default();
    if version != VERSION && version.parse::<u8>().is_ok() {
        return Err(format!(
            "is of version {version}, and this release of Tallyard reads version {VERSION}"
        ));
    }
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(value).ok();
    let value = bytes
        .filter(|_| version == VERSION)
        .and_then(|bytes| from_bytes(&bytes));
    value.ok_or_else(|| "is malformed or cut short".to_owned())
}
