//! Spare copies, in storage, of what the catalog has of rules, sites and open alerts. Only a
//! recovery reads them. Each is JSON, in the envelope of every other object.

use std::sync::Arc;

use model::{alert::Alert, rule::Rule, site::Site};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use store::Checksum;
use tokio::task::spawn_blocking;

use crate::{Error, Shared, envelope, storage::site_folder};

pub const RULES: &str = "v1/rules";

/// It is written before each checkpoint, as the log that raised these alerts is then deleted.
#[derive(Serialize, Deserialize)]
pub struct SiteTranscript {
    pub site: Arc<Site>,
    /// Each with the webhook that its rule had.
    pub open_alerts: Vec<(Alert, Option<String>)>,
}

impl Shared {
    pub(crate) async fn transcribe_site(&self, id: &str, position: i64) -> Result<(), Error> {
        let transcript = SiteTranscript {
            site: self.settings().site(id)?.clone(),
            open_alerts: self.storage.catalog.alerts_open_at(id).await?,
        };
        let json = spawn_blocking(move || serde_json::to_string(&transcript));
        let json = json.await?.map_err(Error::internal)?;
        self.transcribe(&site_folder(id, "transcripts"), position, json)
            .await
    }

    /// Does nothing if storage has them as they are. The caller has the turn to edit.
    pub(crate) async fn transcribe_rules(&self) {
        let transcribed = async {
            let (catalog, settings) = (&self.storage.catalog, self.settings());
            let rules: Vec<&Rule> = settings.rules.values().collect();
            let json = serde_json::to_string(&rules).map_err(Error::internal)?;
            let number = match catalog.transcript(RULES).await? {
                Some(last) if last.digest == Checksum::of(json.as_bytes()) => return Ok(()),
                Some(last) => last.key.number(),
                None if rules.is_empty() => return Ok(()),
                None => 0,
            };
            let number = number.max(catalog.recovered_floor().await?) + 1;
            self.transcribe(RULES, number, json).await
        };
        if let Err(error) = transcribed.await {
            tracing::debug!(%error, "the spare copy of the rules waits for storage");
        }
    }

    async fn transcribe(&self, folder: &str, number: i64, json: String) -> Result<(), Error> {
        let packed = spawn_blocking(move || (Checksum::of(json.as_bytes()), envelope::pack(&json)));
        let (digest, packed) = packed.await?;
        let object = self.storage.put(folder, number, &packed?).await?;
        Ok(self.storage.catalog.put_transcript(&object, digest).await?)
    }
}

/// What a transcript says, and the digest of that.
pub fn read<T: DeserializeOwned>(object: &[u8]) -> Result<(T, Checksum), Error> {
    let json: String = envelope::unpack(object)?;
    let said = serde_json::from_str(&json).map_err(envelope::malformed)?;
    Ok((said, Checksum::of(json.as_bytes())))
}
