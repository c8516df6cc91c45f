//! Gives the engine what the writer has logged, while the writer goes on to the next object.

use std::sync::Arc;

use catalog::AlertChange;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use track::Entry;

use super::{Job, Tracker, state::Batch};
use crate::{Error, Shared};

pub const STEPS_AHEAD: usize = 4;

pub enum Step {
    Apply {
        batch: Batch,
        size_bytes: usize,
    },
    /// All that these jobs asked for came in earlier steps.
    Answer(Vec<Job>),
}

/// Cancels `drained` once the writer has ended and all that it logged is applied.
pub async fn run(
    shared: &Shared,
    tracker: &Arc<Tracker>,
    mut steps: mpsc::Receiver<Step>,
    drained: &CancellationToken,
) -> Result<(), Error> {
    while let Some(step) = steps.recv().await {
        match step {
            Step::Apply { batch, size_bytes } => apply(shared, tracker, batch, size_bytes).await?,
            Step::Answer(jobs) => jobs.into_iter().for_each(|job| job.answer(Ok(()))),
        }
    }
    drained.cancel();
    Ok(())
}

async fn apply(
    shared: &Shared,
    tracker: &Arc<Tracker>,
    batch: Batch,
    size_bytes: usize,
) -> Result<(), Error> {
    let is_new_layout = matches!(batch.entries[..], [Entry::Site(_)]);
    let (site, items) = (tracker.clone(), shared.settings().items.clone());
    let _alerts_recorded = tracker.recording.lock().await;
    let applied = tracker.with_state(move |state| {
        let changes = state.apply(&site.id, &batch, size_bytes, &items)?;
        site.unsaved_rows.send_replace(state.recent.len());
        Ok::<_, Error>((state.position, changes))
    });
    let (position, changes) = applied.await??;
    if is_new_layout {
        tracker.feed.note_new_layout();
    }
    tracker.feed.note_reads();

    if !changes.is_empty() {
        let catalog = &shared.storage.catalog;
        let recorded = catalog.record_alerts(&tracker.id, position, &changes);
        recorded.await?;
        let ids = changes.iter().map(AlertChange::id);
        tracker.feed.note_alerts(ids);
        shared.deliveries_queued.notify_one();
    }
    Ok(())
}
