//! Rebuilding the warehouses' part of the catalog: the item list, the rules and each `site`.

mod lineage;
mod parts;
mod site;

use std::collections::BTreeMap;

use bytes::Bytes;
use catalog::{NUMBER_GAP, Recovery, RecoveryError, Stored, Transcript};
use model::rule::Rule;
use serde::de::DeserializeOwned;
use store::{Found, Key};
use tokio::task::spawn_blocking;

use self::{lineage::Lineage, site::RecoveredSite};
use crate::{
    Error, envelope,
    item_list::ITEMS,
    label,
    storage::SITES,
    transcripts::{self, RULES},
};

/// What came back.
pub struct Recovered {
    pub rules: u64,
    sites: Vec<RecoveredSite>,
}

/// [`Recovered::reopen_alerts`] must follow.
pub async fn recover(recovery: &mut Recovery) -> Result<Recovered, RecoveryError> {
    item_list(recovery).await?;

    let mut folders = BTreeMap::<_, Vec<_>>::new();
    for stored in recovery.claim(SITES) {
        let (folder, _) = stored.key().folder().rsplit_once('/').unwrap_or_default();
        folders.entry(folder.to_owned()).or_default().push(stored);
    }
    let mut sites = Vec::new();
    for (folder, objects) in folders {
        sites.extend(site::recover(recovery, &folder, objects).await?);
    }
    let rules = rules(recovery, &sites).await?;
    Ok(Recovered { rules, sites })
}

impl Recovered {
    pub fn sites(&self) -> impl Iterator<Item = &str> {
        self.sites.iter().map(|site| site.id.as_str())
    }

    /// Records the alerts that were open at each site's checkpoint. It comes after a backup's rows
    /// are in, as those may be older. Replay then raises and clears the rest.
    pub async fn reopen_alerts(&self, recovery: &Recovery) -> Result<(), RecoveryError> {
        for site in &self.sites {
            if let Some((time_ms, open)) = &site.open_alerts {
                recovery.set_open_alerts(&site.id, *time_ms, open).await?;
            }
        }
        Ok(())
    }
}

/// Goes back from the last upload. Each object took in all that came after the one that it names.
async fn item_list(recovery: &mut Recovery) -> Result<(), RecoveryError> {
    let Lineage { mut line, refuted } = Lineage::of(recovery.claim(ITEMS));
    let (mut kept, mut is_whole) = (Vec::<Found>::new(), true);
    while let Some(stored) = line.pop() {
        let Some((found, bytes)) = read(recovery, &stored, "Part of the item list").await else {
            continue;
        };
        decode(&found.key, move || envelope::contents(&bytes)).await?;
        kept.push(found);
        let first_taken_in = match label::note(stored.key()) {
            Some(note) => {
                let named = line
                    .iter()
                    .rposition(|older| label::name_of(older.key()) == note);
                is_whole &= named.is_some();
                named.map_or(line.len(), |place| place + 1)
            }
            None => 0,
        };
        let taken_in = line.split_off(first_taken_in);
        recovery.discard(&covered(taken_in, stored.key())).await?;
    }
    if !is_whole {
        let loss = "The item list lacks some uploads. Upload the whole list again.";
        recovery.report.losses.push(loss.to_owned());
    }
    recovery.keep(&kept).await?;
    recovery.discard(&refuted).await?;
    let keys: Vec<_> = kept.into_iter().map(|found| found.key).collect();
    recovery.add_item_lists(&keys).await
}

/// Without their transcript, the rules are those that the site written to last had been given.
async fn rules(recovery: &mut Recovery, sites: &[RecoveredSite]) -> Result<u64, RecoveryError> {
    let objects = recovery.claim(RULES);
    let newest = objects.iter().map(|stored| stored.key().number()).max();
    let transcribed = last_transcript::<Vec<Rule>>(recovery, objects).await?;
    let is_newest = transcribed.as_ref().map(|(key, _)| key.number()) == newest;
    let latest = sites.iter().max_by_key(|site| site.written_us);
    let rules = match (transcribed, latest) {
        (Some((_, rules)), _) if is_newest => rules,
        (_, Some(site)) => site.rules.values().cloned().collect(),
        (older, None) => {
            let loss = "The last edits to rules are missing: their copy in storage is damaged.";
            (recovery.report.losses).extend((!is_newest).then(|| loss.to_owned()));
            older.map(|(_, rules)| rules).unwrap_or_default()
        }
    };
    for rule in &rules {
        let json = serde_json::to_string(rule).map_err(failed)?;
        recovery.catalog().put_rule(&rule.id, &json).await?;
    }
    Ok(rules.len() as u64)
}

async fn last_transcript<T: DeserializeOwned + Send + 'static>(
    recovery: &mut Recovery,
    objects: Vec<Stored>,
) -> Result<Option<(Key, T)>, RecoveryError> {
    let (last, _) = last_readable(recovery, objects).await?;
    let Some((key, bytes)) = last else {
        return Ok(None);
    };
    let (said, digest) = decode(&key, move || transcripts::read(&bytes)).await?;
    let transcript = Transcript { key, digest };
    recovery.add_transcript(&transcript).await?;
    Ok(Some((transcript.key, said)))
}

/// Of objects that each take the place of the one before, keeps the last that has a good copy.
/// Also gives the causes for which later ones were passed over.
async fn last_readable(
    recovery: &Recovery,
    mut objects: Vec<Stored>,
) -> Result<(Option<(Key, Bytes)>, Vec<String>), RecoveryError> {
    objects.sort_by_key(|stored| (stored.key().number(), label::written_us(stored.key())));
    let mut causes = Vec::new();
    while let Some(stored) = objects.pop() {
        match recovery.read(&stored).await {
            Ok((found, bytes)) => {
                recovery.keep(std::slice::from_ref(&found)).await?;
                recovery.discard(&covered(objects, &found.key)).await?;
                return Ok((Some((found.key, bytes)), causes));
            }
            Err(cause) => causes.push(cause),
        }
    }
    Ok((None, causes))
}

/// Those of `earlier` that `by` surely takes the place of. One from before an earlier recovery may
/// be an object that that recovery did not find.
fn covered(mut earlier: Vec<Stored>, by: &Key) -> Vec<Stored> {
    earlier.retain(|stored| by.number() - stored.key().number() < NUMBER_GAP);
    earlier
}

/// Reports an object with no good copy as a loss of `what`.
async fn read(recovery: &mut Recovery, stored: &Stored, what: &str) -> Option<(Found, Bytes)> {
    let read = recovery.read(stored).await;
    let lose = |cause| (recovery.report.losses).push(loss(what, stored, cause));
    read.map_err(lose).ok()
}

fn loss(what: &str, stored: &Stored, cause: String) -> String {
    format!("{what} is missing: {cause} ({}).", stored.key())
}

/// An object that matches its checksum and still cannot be decoded is not damaged. It may be a
/// newer release's, so recovery ends.
async fn decode<T: Send + 'static>(
    key: &Key,
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, RecoveryError> {
    let decoded = spawn_blocking(work).await.map_err(failed)?;
    decoded.map_err(|error| failed(format!("{key}: {error}")))
}

fn failed(cause: impl ToString) -> RecoveryError {
    RecoveryError::Failed(cause.to_string())
}
