//! Writes a site's log. Whatever arrives during one write shares the next.

use std::time::Duration;

use store::Key;
use tokio::{sync::mpsc, task::spawn_blocking, time::timeout};
use track::{Entry, Millis};

use super::{Job, Tracker, applier::Step, given::Given, state::Batch};
use crate::{Error, Shared, envelope, now_ms, storage::site_folder};

/// Batches stop joining a log object once their bodies add up to this.
const OBJECT_BODY_BYTES: usize = 4_000_000;

/// Writes wait for the saver once it is this many archives behind.
const ARCHIVES_BEHIND: usize = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(10);

pub struct Writer<'a> {
    shared: &'a Shared,
    tracker: &'a Tracker,
    position: i64,
    /// The object at `position`, unless a checkpoint has taken its place.
    last: Option<Key>,
    given: Given,
    arrived: Millis,
    steps: mpsc::Sender<Step>,
}

enum Failure {
    /// The log is as it was.
    Refused(Error),
    /// The object may or may not count.
    InDoubt(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl<'a> Writer<'a> {
    pub fn new(
        shared: &'a Shared,
        tracker: &'a Tracker,
        position: i64,
        given: Given,
        steps: mpsc::Sender<Step>,
    ) -> Self {
        Self {
            shared,
            tracker,
            position,
            last: None,
            given,
            arrived: Millis::MIN,
            steps,
        }
    }

    /// At a stop, it ends once the queue is empty.
    pub async fn run(mut self, queue: &mut mpsc::UnboundedReceiver<Job>) -> Result<(), Error> {
        let catalog = &self.shared.storage.catalog;
        let last = catalog.log(&self.tracker.id, self.position - 1, 1).await?;
        self.last = last.into_iter().next().map(|(_, object)| object.key);
        while let Some(mut jobs) = self.next_jobs(queue).await {
            let entries = jobs
                .iter_mut()
                .flat_map(|job| job.entries.drain(..))
                .collect();
            let refuse = |jobs: Vec<Job>, error: &Error| {
                for job in jobs {
                    job.answer(Err(error.clone()));
                }
            };
            match self.write(entries).await {
                Ok(()) => self.pass_on(Step::Answer(jobs)).await,
                Err(Failure::Refused(error)) => refuse(jobs, &error),
                Err(Failure::InDoubt(error)) => {
                    refuse(jobs, &error);
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    async fn next_jobs(&self, queue: &mut mpsc::UnboundedReceiver<Job>) -> Option<Vec<Job>> {
        let first = match self.shared.stop.run_until_cancelled(queue.recv()).await {
            Some(first) => first,
            None => {
                queue.close();
                queue.recv().await
            }
        }?;
        let size = |job: &Job| job.room.as_ref().map_or(0, |room| room.bytes);
        let (mut bytes, mut jobs) = (size(&first), vec![first]);
        while bytes < OBJECT_BODY_BYTES
            && let Ok(job) = queue.try_recv()
        {
            bytes += size(&job);
            jobs.push(job);
        }
        Some(jobs)
    }

    /// Edits go first, so that no read is weighed under settings older than its own answer.
    async fn write(&mut self, entries: Vec<Entry>) -> Result<(), Failure> {
        let settings = self.shared.settings();
        let layout = self.given.new_layout(&self.tracker.id, &settings);
        self.append(layout.into_iter().collect(), None).await?;
        let links = self.given.new_links(&self.tracker.id, &settings);
        self.append(links.into_iter().collect(), None).await?;
        let upload = Some(settings.items.number()).filter(|&last| last > self.given.item_list);
        self.append(Vec::new(), upload).await?;
        self.append(self.given.new_rules(&settings), None).await?;

        let most_rows = ARCHIVES_BEHIND * self.shared.options.archive_rows;
        let mut unsaved = self.tracker.unsaved_rows.subscribe();
        let has_room = unsaved.wait_for(|&rows| rows <= most_rows);
        if !entries.is_empty() && timeout(LONGEST_WAIT, has_room).await.is_err() {
            return Err(self.tracker.busy().into());
        }
        self.append(entries, None).await
    }

    async fn append(&mut self, entries: Vec<Entry>, item_list: Option<i64>) -> Result<(), Failure> {
        if entries.is_empty() && item_list.is_none() {
            return Ok(());
        }
        // The server's clock may be set back, and the engine's must not be.
        self.arrived = self.arrived.max(now_ms());
        let batch = Batch {
            arrived: self.arrived,
            entries,
            item_list,
        };
        let packed = spawn_blocking(|| (envelope::pack(&batch), batch));
        let (packed, batch) = packed.await.map_err(Error::from)?;
        let (storage, site, packed) = (&self.shared.storage, &self.tracker.id, packed?);
        let (folder, position) = (site_folder(site, "log"), self.position + 1);
        let object = storage.put_after(&folder, position, self.last.as_ref(), &packed);
        let object = object.await?;
        let size_bytes = packed.bytes.len();
        let has_reads = |entry: &Entry| matches!(entry, Entry::Reads(it) if !it.reads.is_empty());
        let read_bytes = size_bytes * usize::from(batch.entries.iter().any(has_reads));
        let appended = storage
            .catalog
            .append_log(site, position, &object, read_bytes);
        (storage.catalog.in_time(appended))
            .await
            .map_err(|error| Failure::InDoubt(error.into()))?;

        (self.position, self.last) = (position, Some(object.key));
        self.given.item_list = item_list.unwrap_or(self.given.item_list);
        for entry in &batch.entries {
            self.given.note(entry);
        }
        self.pass_on(Step::Apply { batch, size_bytes }).await;
        Ok(())
    }

    async fn pass_on(&self, step: Step) {
        // An applier that has failed ends the writer too.
        self.steps.send(step).await.ok();
    }
}
