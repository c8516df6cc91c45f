//! Random secrets, and the hashes that stand for them in the catalog.

use std::fmt;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};

use crate::Error;

/// A session's cookie, a token, a set-up code or a generated password. It has no `Display`, and its
/// `Debug` is blank, so that it cannot reach a log by accident.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    /// Holds 192 random bits after `prefix`.
    pub(crate) fn generate(prefix: &str) -> Result<Self, Error> {
        Ok(Self(format!("{prefix}{}", random_text::<24>()?)))
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// A fast hash is enough for a secret that is too random to guess. Hashes compare in constant time.
    pub(crate) fn hash(&self) -> blake3::Hash {
        blake3::hash(self.0.as_bytes())
    }

    pub(crate) fn stored(&self) -> String {
        self.hash().to_string()
    }
}

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

pub(crate) fn new_id() -> Result<String, Error> {
    random_text::<12>()
}

fn random_text<const BYTES: usize>() -> Result<String, Error> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes)?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}
