//! Gives the engine what the writer has logged, while the writer goes on to the next object.

use std::sync::Arc;

use catalog::AlertChange;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use track::Entry;

use super::{
    Job, Tracker, listed,
    state::{Batch, Outcome},
};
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
    shared: &Arc<Shared>,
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
    shared: &Arc<Shared>,
    tracker: &Arc<Tracker>,
    batch: Batch,
    size_bytes: usize,
) -> Result<(), Error> {
    let is_new_layout = matches!(batch.entries[..], [Entry::Site(_)]);
    let (site, items) = (tracker.clone(), shared.settings().items.clone());
    let own = shared.clone();
    let _recorded = tracker.recording.lock().await;
    let applied = tracker.with_state(move |state| {
        let outcome = state.apply(&site.id, &batch, size_bytes, &items)?;
        for entry in &batch.entries {
            own.network.lists.note_tags(listed::brought(entry));
        }
        site.unsaved_rows.send_replace(state.recent.len());
        Ok::<_, Error>((state.position, outcome))
    });
    let (position, Outcome { alerts, messages }) = applied.await??;
    if is_new_layout {
        tracker.feed.note_new_layout();
    }
    tracker.feed.note_reads();

    let catalog = &shared.storage.catalog;
    if !messages.is_empty() {
        let queued = catalog.queue_messages(&tracker.id, position, &messages);
        catalog.in_time(queued).await?;
        shared.network.messages_queued.notify_one();
    }
    if !alerts.is_empty() {
        let recorded = catalog.record_alerts(&tracker.id, position, &alerts);
        catalog.in_time(recorded).await?;
        let ids = alerts.iter().map(AlertChange::id);
        tracker.feed.note_alerts(ids);
        shared.deliveries_queued.notify_one();
    }
    Ok(())
}
