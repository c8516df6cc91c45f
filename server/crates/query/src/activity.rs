//! The queries that are running on this node, and the latest that ran on several.

use std::{collections::BTreeMap, sync::Arc, time::Instant};

use model::cluster::{QueryRun, Stage};
use parking_lot::Mutex;

const MAX_SQL_CHARS: usize = 500;
const ENDED_KEPT: usize = 10;

#[derive(Clone, Default)]
pub struct Activity(Arc<Mutex<Runs>>);

#[derive(Default)]
struct Runs {
    begun: u64,
    all: BTreeMap<u64, (Instant, QueryRun)>,
}

/// The query is running until this is dropped.
pub struct Listed(pub Entry);

#[derive(Clone)]
pub struct Entry {
    activity: Activity,
    number: u64,
}

impl Activity {
    pub fn begin(&self, sql: &str) -> Listed {
        let run = QueryRun {
            node: String::new(),
            sql: sql.chars().take(MAX_SQL_CHARS).collect(),
            started_at: catalog::now(),
            elapsed_ms: 0.0,
            running: true,
            retries: 0,
            stages: Vec::new(),
        };
        let (activity, mut runs) = (self.clone(), self.0.lock());
        runs.begun += 1;
        let number = runs.begun;
        runs.all.insert(number, (Instant::now(), run));
        Listed(Entry { activity, number })
    }

    /// Their `node` is left empty.
    pub fn list(&self) -> Vec<QueryRun> {
        let shown = |(started, run): &(Instant, QueryRun)| match run.running {
            true => QueryRun {
                elapsed_ms: milliseconds_since(*started),
                ..run.clone()
            },
            false => run.clone(),
        };
        self.0.lock().all.values().map(shown).collect()
    }
}

impl Entry {
    pub fn note_stages(&self, stages: Vec<Stage>) {
        self.change(|run| run.stages = stages);
    }

    pub fn note_retry(&self) {
        self.change(|run| (run.retries, run.stages) = (run.retries + 1, Vec::new()));
    }

    fn change(&self, change: impl FnOnce(&mut QueryRun)) {
        if let Some((_, run)) = self.activity.0.lock().all.get_mut(&self.number) {
            change(run);
        }
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        let all = &mut self.0.activity.0.lock().all;
        match all.remove(&self.0.number) {
            Some((started, mut run)) if run.retries > 0 || !run.stages.is_empty() => {
                (run.running, run.elapsed_ms) = (false, milliseconds_since(started));
                all.insert(self.0.number, (started, run));
                let ended = all.iter().rev().filter(|(_, (_, run))| !run.running);
                if let Some(oldest) = ended.map(|(&number, _)| number).nth(ENDED_KEPT) {
                    all.remove(&oldest);
                }
            }
            _ => {}
        }
    }
}

fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}
