//! Argon2id, kept off the threads that answer HTTP.

use std::{sync::Arc, time::Duration};

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use model::people::{FormError, MAX_PASSWORD_CHARS, MIN_PASSWORD_CHARS};
use tokio::{sync::Semaphore, task, time::timeout};
use unicode_normalization::UnicodeNormalization;

use crate::Error;

/// Each hash takes a core and 19 MiB.
const HASHES_AT_ONCE: usize = 2;
const LONGEST_WAIT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(crate) struct Hasher {
    turns: Arc<Semaphore>,
}

impl Default for Hasher {
    fn default() -> Self {
        Self {
            turns: Arc::new(Semaphore::new(HASHES_AT_ONCE)),
        }
    }
}

impl Hasher {
    /// Hashes a new password, if it is of an allowed length.
    pub(crate) async fn hash(&self, password: &str) -> Result<String, Error> {
        if !(MIN_PASSWORD_CHARS..=MAX_PASSWORD_CHARS).contains(&password.chars().count()) {
            return Err(FormError::BadPassword.into());
        }
        let hashed = self.run(password, |argon2, password| argon2.hash_password(password));
        match hashed.await? {
            Ok(hash) => Ok(hash.to_string()),
            Err(error) => Err(Error::Hashing(error.into())),
        }
    }

    /// Does the same work when there is no hash, so that its time does not tell who has an account.
    pub(crate) async fn verify(&self, password: &str, hash: Option<String>) -> Result<bool, Error> {
        self.run(password, move |argon2, password| match hash {
            Some(hash) => argon2.verify_password(password, hash.as_str()).is_ok(),
            None => {
                let _ = std::hint::black_box(argon2.hash_password(password));
                false
            }
        })
        .await
    }

    async fn run<T: Send + 'static>(
        &self,
        password: &str,
        work: impl FnOnce(Argon2<'static>, &[u8]) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let Ok(Ok(turn)) = timeout(LONGEST_WAIT, self.turns.clone().acquire_owned()).await else {
            return Err(FormError::Unavailable.into());
        };
        let password = password.to_owned();
        task::spawn_blocking(move || {
            // The turn goes with the work, which carries on if the request is dropped.
            let _turn = turn;
            // Keyboards differ in how they compose the same letter.
            let password: String = password.nfkc().collect();
            work(Argon2::default(), password.as_bytes())
        })
        .await
        .map_err(|error| Error::Hashing(error.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_password_matches_however_its_accents_were_typed() {
        let hasher = Hasher::default();
        let hash = hasher.hash("Türblatt 900").await.unwrap();
        assert!(hash.starts_with("$argon2id$"));
        let check = |password| hasher.verify(password, Some(hash.clone()));
        assert!(check("Tu\u{308}rblatt 900").await.unwrap());
        assert!(!check("türblatt 900").await.unwrap());
        assert!(!hasher.verify("Türblatt 900", None).await.unwrap());
    }
}
