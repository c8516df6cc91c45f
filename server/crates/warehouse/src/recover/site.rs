//! One site: its last checkpoint that can be read, the log after that, and its histories.

use std::collections::BTreeMap;

use catalog::{FoundSite, Recovery, RecoveryError, Stored};
use model::{alert::Alert, rule::Rule, site::Site};
use store::Key;
use track::Millis;

use super::{
    covered, decode, failed, last_readable, last_transcript,
    lineage::{self, Lineage},
    loss, parts,
};
use crate::{
    history::{HandlingRow, ReadRow, Row, Sighting, StayRow, ValueRow},
    label, now_ms,
    tracker::Recalled,
    transcripts::SiteTranscript,
};

pub struct RecoveredSite {
    pub id: String,
    /// As its log last had them, and when that was.
    pub rules: BTreeMap<String, Rule>,
    pub written_us: i64,
    /// The alerts that were open when replay starts, and a time by which all others had cleared.
    pub open_alerts: Option<(Millis, OpenAlerts)>,
}

type OpenAlerts = Vec<(Alert, Option<String>)>;

/// The part of a log that could be read, and what was wrong with the rest.
#[derive(Default)]
struct Log {
    objects: Vec<store::Found>,
    unreadable: Vec<(Stored, String)>,
    gaps: usize,
}

/// Gives none if nothing that can be read says which site `folder` is of.
pub async fn recover(
    recovery: &mut Recovery,
    folder: &str,
    mut objects: Vec<Stored>,
) -> Result<Option<RecoveredSite>, RecoveryError> {
    let count = objects.len();
    let times = objects.iter().map(|stored| label::written_us(stored.key()));
    let written_us = times.max().unwrap_or(0);
    let mut take = |kind: &str| {
        let is_of_kind = |s: &mut Stored| s.key().folder().rsplit('/').next() == Some(kind);
        objects.extract_if(.., is_of_kind).collect::<Vec<_>>()
    };

    let transcript = last_transcript::<SiteTranscript>(recovery, take("transcripts")).await?;
    let (checkpoint, bad_checkpoints) = last_readable(recovery, take("checkpoints")).await?;
    let (checkpoint, recalled) = match checkpoint {
        Some((key, bytes)) => {
            let recalled = decode(&key, move || Recalled::from_checkpoint(&bytes)).await?;
            (Some(key), recalled)
        }
        None => (None, Recalled::default()),
    };
    let (log, recalled) = read_log(recovery, take("log"), checkpoint.as_ref(), recalled).await?;
    let (site, rules) = recalled.into_settings();
    let Some(site) = site.or_else(|| Some(Site::clone(&transcript.as_ref()?.1.site))) else {
        recovery.report.losses.push(format!(
            "A site is missing: none of the {count} objects in {folder} that can be read has its \
             layout."
        ));
        return Ok(None);
    };

    let (id, start) = (&site.id, checkpoint.as_ref().map_or(0, Key::number));
    let checkpointed = transcript.as_ref().map_or(0, |(key, _)| key.number());
    let end = log.objects.last().map_or(start, |found| found.key.number());
    let is_state_lost = end < checkpointed || (!bad_checkpoints.is_empty() && end == start);
    report(recovery, id, &log, is_state_lost);
    recovery.keep(&log.objects).await?;
    let histories = [
        parts::recover::<ReadRow>(recovery, id, take(ReadRow::HISTORY)).await?,
        parts::recover::<ValueRow>(recovery, id, take(ValueRow::HISTORY)).await?,
        parts::recover::<StayRow>(recovery, id, take(StayRow::HISTORY)).await?,
        parts::recover::<Sighting>(recovery, id, take(Sighting::HISTORY)).await?,
        parts::recover::<HandlingRow>(recovery, id, take(HandlingRow::HISTORY)).await?,
    ];
    let found = FoundSite {
        id: id.clone(),
        definition: serde_json::to_string(&site).map_err(failed)?,
        log: log.objects.into_iter().map(|found| found.key).collect(),
        parts: histories.into_iter().flatten().collect(),
        checkpoint,
    };
    recovery.add_site(&found).await?;

    let open_alerts = match transcript {
        // An engine that starts afresh would never clear an earlier alert.
        _ if found.checkpoint.is_none() => Some((now_ms(), Vec::new())),
        Some((key, said)) if checkpointed >= start => {
            Some((label::written_us(&key) / 1000, said.open_alerts))
        }
        _ => {
            let loss = format!("Open alerts of site {id} from before its checkpoint are missing.");
            recovery.report.losses.push(loss);
            None
        }
    };
    Ok(Some(RecoveredSite {
        id: found.id,
        rules,
        written_us,
        open_alerts,
    }))
}

async fn read_log(
    recovery: &Recovery,
    objects: Vec<Stored>,
    checkpoint: Option<&Key>,
    mut recalled: Recalled,
) -> Result<(Log, Recalled), RecoveryError> {
    let start = checkpoint.map_or(0, Key::number);
    let (before, after) = (objects.into_iter()).partition(|stored| stored.key().number() <= start);
    if let Some(checkpoint) = checkpoint {
        recovery.discard(&covered(before, checkpoint)).await?;
    }
    let Lineage { line, refuted } = Lineage::of(after);
    recovery.discard(&refuted).await?;

    let (mut log, mut previous) = (Log::default(), None);
    for stored in &line {
        log.gaps += usize::from(!lineage::follows(stored.key(), previous, Some(start)));
        previous = Some(stored.key());
        match recovery.read(stored).await {
            Ok((found, bytes)) => {
                recalled = decode(&found.key, move || recalled.with_log_object(&bytes)).await?;
                log.objects.push(found);
            }
            Err(cause) => log.unreadable.push((stored.clone(), cause)),
        }
    }
    Ok((log, recalled))
}

fn report(recovery: &mut Recovery, site: &str, log: &Log, is_state_lost: bool) {
    let what = format!("Part of the log of site {site}");
    let losses = &mut recovery.report.losses;
    let unreadable = log.unreadable.iter();
    losses.extend(unreadable.map(|(stored, cause)| loss(&what, stored, cause.clone())));
    if log.gaps > 0 || is_state_lost {
        losses.push(format!(
            "Site {site} lacks its last checkpoint or a stretch of its log. It goes on from what \
             is left, and places each tag anew when that is next heard."
        ));
    }
}
