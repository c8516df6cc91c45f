//! The duty that checks every copy of every object, slowly enough that users do not notice.

use std::{ops::RangeInclusive, time::Duration};

use futures::TryStreamExt;
use model::storage::{ScrubCounts, ScrubSettings};

use crate::{
    Error, ScrubRecord, Scrubs, Store,
    copy::{BATCH_BYTES, weight},
};

/// How soon a scrub that skipped a member may be followed by another.
const MAKE_UP_AFTER: Duration = Duration::from_secs(24 * 3600);
const DAYS: RangeInclusive<u32> = 0..=365;
const MEGABYTES_PER_SECOND: RangeInclusive<u32> = 1..=10_000;

impl Store {
    /// Starts a scrub if one is due, and takes the one that is running to its end, from wherever
    /// it was left.
    pub async fn scrub(&self) -> Result<(), Error> {
        loop {
            let scrubs = self.registry.scrubs().await?;
            let is_due = scrubs.is_due || self.can_make_up_for(&scrubs);
            match scrubs.running {
                Some(scrub) => {
                    if self.resume(scrub, scrubs.settings).await? {
                        return Ok(());
                    }
                }
                None if is_due => self.registry.start_scrub().await?,
                None => return Ok(()),
            }
        }
    }

    /// One that is running starts again, so that it covers all damage done before this call.
    pub async fn start_scrub(&self) -> Result<(), Error> {
        Ok(self.registry.start_scrub().await?)
    }

    /// The schedule counts from now, or a scrub that was due would start again at once.
    pub async fn stop_scrub(&self) -> Result<(), Error> {
        Ok(self.registry.stop_scrub().await?)
    }

    pub async fn set_scrub(&self, settings: ScrubSettings) -> Result<(), Error> {
        if !DAYS.contains(&settings.every_days) {
            return Err(Error::Invalid(format!(
                "A scrub can be up to {} days after the last. 0 is only on demand.",
                DAYS.end()
            )));
        }
        if !MEGABYTES_PER_SECOND.contains(&settings.megabytes_per_second) {
            let (least, most) = MEGABYTES_PER_SECOND.into_inner();
            return Err(Error::Invalid(format!(
                "A scrub's rate must be from {least} to {most} megabytes a second."
            )));
        }
        Ok(self.registry.set_scrub(settings).await?)
    }

    fn can_make_up_for(&self, scrubs: &Scrubs) -> bool {
        scrubs.last.as_ref().is_some_and(|it| it.counts.skipped > 0)
            && scrubs.next_at.is_some()
            && scrubs.waited >= MAKE_UP_AFTER
            && self.layout().members().all(|member| member.is_readable())
    }

    /// Tells whether the scrub has ended. It has not if it was replaced, or its settings changed.
    async fn resume(&self, mut scrub: ScrubRecord, settings: ScrubSettings) -> Result<bool, Error> {
        self.check().await?;
        let bytes_per_second = u64::from(settings.megabytes_per_second) * 1_000_000;
        let mut names = Vec::from_iter(self.layout().groups.iter().map(|it| it.name.clone()));
        names.retain(|name| *name >= scrub.group);
        names.sort();
        let mut not_before = self.host.now();
        for name in names {
            if name != scrub.group {
                (scrub.group, scrub.after) = (name.clone(), None);
            }
            let batch_bytes = BATCH_BYTES.min(bytes_per_second / 4);
            let mut rest = self.objects_of(&name, scrub.after.clone(), batch_bytes);
            while let Some(batch) = rest.try_next().await? {
                let pause = not_before.saturating_duration_since(self.host.now());
                self.host.sleep(pause).await;
                let Ok(group) = self.layout().group(&name).cloned() else {
                    break;
                };
                let (objects, bytes) = (batch.len(), batch.iter().map(|it| it.size_bytes).sum());
                let seconds = weight(objects as u64, bytes) as f64 / bytes_per_second as f64;
                not_before = self.host.now() + Duration::from_secs_f64(seconds);

                // A draining member is given no new objects, so it is not expected to have them.
                let members: Vec<_> = group.staying().cloned().collect();
                let found = self.verify(&group, &members, &batch).await?;
                scrub.counts = add(scrub.counts, found);
                scrub.done.objects += objects as u64;
                scrub.done.bytes += bytes;
                scrub.after = batch.last().map(|entry| entry.key.clone());
                if !self.registry.save_scrub(&scrub, false).await?
                    || self.registry.scrubs().await?.settings != settings
                {
                    return Ok(false);
                }
            }
        }
        let has_ended = self.registry.save_scrub(&scrub, true).await?;
        if has_ended {
            tracing::info!(found = ?scrub.counts, "a scrub has ended");
        }
        Ok(has_ended)
    }
}

fn add(a: ScrubCounts, b: ScrubCounts) -> ScrubCounts {
    ScrubCounts {
        checked: a.checked + b.checked,
        repaired: a.repaired + b.repaired,
        lost: a.lost + b.lost,
        skipped: a.skipped + b.skipped,
    }
}
