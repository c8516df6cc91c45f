//! Sends picked files, a batch at a time, and keeps what became of them.

use std::{collections::VecDeque, mem};

use leptos::{ev, prelude::*, task::spawn_local};
use model::{files, problem::Problem};

use super::{
    outcome::Outcome,
    pick::{Picked, Selection},
};
use crate::api;

type Batch = Vec<Picked>;

/// It belongs to the whole app, not to the page, so an upload goes on while the user looks around.
#[derive(Clone, Copy)]
pub struct Uploads {
    waiting: StoredValue<VecDeque<Batch>>,
    /// Present while batches are being sent.
    pub(super) progress: RwSignal<Option<Progress>>,
    pub(super) outcomes: RwSignal<Vec<Outcome>>,
    pub(super) unsent: RwSignal<Unsent>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub files: u64,
    pub files_done: u64,
    pub bytes: u64,
    bytes_done: u64,
    /// Of the batch that is not yet answered.
    bytes_sent: u64,
}

#[derive(Default)]
pub(super) struct Unsent {
    pub batches: Vec<Batch>,
    pub cause: Option<Problem>,
}

impl Uploads {
    pub fn new() -> Self {
        let uploads = Self {
            waiting: StoredValue::default(),
            progress: RwSignal::default(),
            outcomes: RwSignal::default(),
            unsent: RwSignal::default(),
        };
        let ask_before_leaving = window_event_listener(ev::beforeunload, move |event| {
            if uploads.is_sending() {
                event.prevent_default();
            }
        });
        on_cleanup(|| ask_before_leaving.remove());
        uploads
    }

    pub fn current() -> Self {
        expect_context()
    }

    /// Sending counts for half of a batch, and the server's answer for the rest.
    pub fn percent(self) -> Option<u64> {
        let progress = self.progress.get()?;
        Some((100 * progress.bytes_done + 50 * progress.bytes_sent) / progress.bytes.max(1))
    }

    /// Joins the upload in progress, or starts one with a clean list of results.
    pub(super) fn add(self, selection: Selection) {
        if !self.is_sending() {
            self.outcomes.write().clear();
        }
        for path in selection.unreadable {
            self.record([Outcome::unreadable(&path)]);
        }
        let mut picked = selection.files;
        picked.sort_by(|a, b| a.path.cmp(&b.path));
        self.record(picked.iter().filter_map(Outcome::foregone));
        picked.retain(|file| Outcome::foregone(file).is_none());

        let sizes: Vec<_> = picked
            .iter()
            .map(|file| (file.path.clone(), file.bytes))
            .collect();
        let batch =
            |indexes: Vec<usize>| indexes.iter().map(|&index| picked[index].clone()).collect();
        self.enqueue(files::batches(&sizes).into_iter().map(batch).collect());
    }

    /// Sends a file that matched several families again, as part of `collection`.
    pub(super) fn choose(self, outcome: usize, collection: &str) {
        let mut batch = self.outcomes.write().remove(outcome).undecided;
        for file in &mut batch {
            file.path = format!("{collection}/{}", file.path);
        }
        self.enqueue(vec![batch]);
    }

    /// The batch under way is left to finish, so that every file sent has a result.
    pub(super) fn stop(self) {
        self.unsent
            .write()
            .batches
            .extend(self.waiting.write_value().drain(..));
    }

    pub(super) fn retry(self) {
        let unsent = mem::take(&mut *self.unsent.write());
        self.enqueue(unsent.batches);
    }

    pub(super) fn discard_unsent(self) {
        self.unsent.set(Unsent::default());
    }

    fn is_sending(self) -> bool {
        self.progress.read_untracked().is_some()
    }

    fn enqueue(self, batches: Vec<Batch>) {
        let idle = !self.is_sending();
        self.progress.update(|progress| {
            let progress = progress.get_or_insert_default();
            progress.files += batches.iter().map(Vec::len).sum::<usize>() as u64;
            progress.bytes += batches.iter().map(size).sum::<u64>();
        });
        self.waiting.write_value().extend(batches);
        if idle {
            spawn_local(self.send_all());
        }
    }

    async fn send_all(self) {
        while let Some(batch) = self.waiting.try_update_value(VecDeque::pop_front).flatten() {
            let (files, bytes) = (batch.len() as u64, size(&batch));
            self.send(batch).await;
            self.advance(|progress| {
                progress.files_done += files;
                progress.bytes_done += bytes;
                progress.bytes_sent = 0;
            });
        }
        self.progress.set(None);
    }

    async fn send(self, mut batch: Batch) {
        while !batch.is_empty() {
            let bytes = size(&batch) as f64;
            let report =
                move |share| self.advance(|progress| progress.bytes_sent = (share * bytes) as u64);
            let parts = batch.iter().map(|picked| (&*picked.path, &*picked.file));
            let problem = match api::upload(parts, report).await {
                Ok(answer) => {
                    return self.record(
                        answer
                            .results
                            .into_iter()
                            .map(|result| Outcome::answered(result, &batch)),
                    );
                }
                Err(problem) => problem,
            };
            if !self.drop_unreadable(&mut batch).await {
                self.unsent.update(|unsent| {
                    unsent.batches.push(batch);
                    unsent.cause = Some(problem);
                });
                return;
            }
        }
    }

    /// One file that cannot be read fails its whole request. Says whether there was such a file.
    async fn drop_unreadable(self, batch: &mut Batch) -> bool {
        let before = batch.len();
        for file in mem::take(batch) {
            if file.is_readable().await {
                batch.push(file);
            } else {
                self.record([Outcome::unreadable(&file.path)]);
            }
        }
        batch.len() < before
    }

    fn record(self, new: impl IntoIterator<Item = Outcome>) {
        self.outcomes.write().extend(new);
    }

    fn advance(self, change: impl FnOnce(&mut Progress)) {
        self.progress.write().as_mut().map(change);
    }
}

fn size(batch: &Batch) -> u64 {
    batch.iter().map(|file| file.bytes).sum()
}
