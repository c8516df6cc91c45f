//! Moves a site's newest rows from memory to storage, and checkpoints its state.

use std::{mem, sync::Arc, time::Duration};

use catalog::Save;
use tokio::{
    task::spawn_blocking,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use super::{State, Tracker, state::Tail};
use crate::{
    Error, Options, Shared, envelope::Packed, history::Recent, now_ms, storage::site_folder,
};

const LOOK_EVERY: Duration = Duration::from_secs(1);
const RETRY_AFTER: Duration = Duration::from_secs(2);

/// However quiet a site is.
const ARCHIVE_AFTER: Duration = Duration::from_secs(5 * 60);
const CHECKPOINT_AFTER: Duration = Duration::from_secs(60 * 60);

/// Reads expire by the part, so a part spans at most this share of their retention.
const PARTS_PER_RETENTION: u32 = 8;

/// What is to be written, as of one position in the log.
struct Sealed {
    after: i64,
    through: i64,
    rows: Arc<Recent>,
    checkpoint: Option<Packed>,
}

/// Checkpoints and ends once the log is `drained`.
pub async fn run(
    shared: &Arc<Shared>,
    tracker: &Arc<Tracker>,
    drained: &CancellationToken,
) -> Result<(), Error> {
    let mut applied = tracker.unsaved_rows.subscribe();
    loop {
        let news = timeout(LOOK_EVERY, applied.changed());
        let is_last = drained.run_until_cancelled(news).await.is_none();
        if let Some(sealed) = seal(&shared.options, tracker, is_last).await? {
            save(shared, tracker, sealed.into()).await?;
        }
        if is_last {
            return Ok(());
        }
    }
}

async fn seal(
    options: &Options,
    tracker: &Arc<Tracker>,
    is_last: bool,
) -> Result<Option<Sealed>, Error> {
    let _recorded = tracker.recording.lock().await;
    let mut state = tracker.lock().await?;
    let checkpoints = wants_checkpoint(&state.tail, options, is_last);
    if !checkpoints && !wants_archive(&state.recent, options) {
        return Ok(None);
    }
    let tracker = tracker.clone();
    spawn_blocking(move || {
        let state: &mut State = &mut state;
        let checkpoint = checkpoints.then(|| state.checkpoint()).transpose()?;
        if let Some(checkpoint) = &checkpoint {
            state.tail = Tail {
                checkpoint_bytes: checkpoint.bytes.len(),
                ..Tail::default()
            };
        }
        let rows = Arc::new(mem::take(&mut state.recent));
        state.saving = Some(rows.clone());
        tracker.unsaved_rows.send_replace(0);
        Ok(Some(Sealed {
            after: state.archived,
            through: state.position,
            rows,
            checkpoint,
        }))
    })
    .await?
}

/// Waiting until the log outweighs the checkpoint keeps the cost of each in step with the other.
fn wants_checkpoint(tail: &Tail, options: &Options, is_last: bool) -> bool {
    let is_long = tail.bytes >= options.checkpoint_bytes.max(tail.checkpoint_bytes);
    tail.since
        .is_some_and(|since| is_last || is_long || since.elapsed() >= CHECKPOINT_AFTER)
}

fn wants_archive(recent: &Recent, options: &Options) -> bool {
    let span = ARCHIVE_AFTER.min(options.read_retention / PARTS_PER_RETENTION);
    recent.arrived.is_some_and(|(first, _)| {
        recent.len() >= options.archive_rows || now_ms() - first >= span.as_millis() as i64
    })
}

async fn save(shared: &Arc<Shared>, tracker: &Tracker, sealed: Arc<Sealed>) -> Result<(), Error> {
    let save = loop {
        let (writing, site, sealed) = (shared.clone(), tracker.id.clone(), sealed.clone());
        match spawn_blocking(move || write(&writing, &site, &sealed)).await? {
            Err(error @ Error::Unavailable(_)) if !shared.stop.is_cancelled() => {
                tracing::debug!(site = &*tracker.id, %error, "a site's rows wait for storage");
                shared.stop.run_until_cancelled(sleep(RETRY_AFTER)).await;
            }
            written => break written?,
        }
    };
    let catalog = &shared.storage.catalog;
    catalog.in_time(catalog.save(&tracker.id, &save)).await?;
    let saved = tracker.with_state(move |state| {
        (state.archived, state.saving) = (sealed.through, None);
        drop(sealed);
    });
    saved.await
}

fn write(shared: &Shared, site: &str, sealed: &Sealed) -> Result<Save, Error> {
    let (storage, folder) = (&shared.storage, site_folder(site, "checkpoints"));
    if sealed.checkpoint.is_some() {
        storage.wait(shared.transcribe_site(site, sealed.through))?;
    }
    let put = |packed| storage.wait(storage.put(&folder, sealed.through, packed));
    Ok(Save {
        after: sealed.after,
        through: sealed.through,
        parts: sealed.rows.write(storage, site, sealed.through)?,
        checkpoint: sealed.checkpoint.as_ref().map(put).transpose()?,
    })
}
