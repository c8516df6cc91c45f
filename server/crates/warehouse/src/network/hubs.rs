//! Takes an errand down a tree of hubs, and merges what comes back at each (MLSP).

use std::{
    collections::{BTreeSet, VecDeque},
    time::Duration,
};

use futures::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};

use super::{
    directory::{Stop, branches},
    keys::ServerId,
    part::{MAX_PART_BYTES, Part},
};
use crate::{Error, Table};

const CALLS_AT_ONCE: usize = 32;

/// A server that has stopped answering gets this long to show that it is back.
const BRIEFLY: Duration = Duration::from_secs(2);

/// A hub merges early once it holds this much.
const HELD_BYTES: usize = MAX_PART_BYTES / 10;

/// Two queries whose answers have the same columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub table: Table,
    /// Over one server's rows of the table.
    pub leaf: String,
    /// Over any number of answers to either query.
    pub merge: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Errand {
    /// Send the lists that are owed, without waiting on these servers.
    Settle {
        away: BTreeSet<ServerId>,
    },
    Answer(Question),
}

#[derive(Serialize, Deserialize)]
pub struct Gather {
    pub errand: Errand,
    pub within: Duration,
    pub below: Vec<Stop>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    pub part: Option<Part>,
    /// Why the question itself has no answer.
    pub fault: Option<String>,
    pub missing: BTreeSet<ServerId>,
    /// Whether lists were on the move, and the servers whose lists may still be out of date.
    pub was_busy: bool,
    pub behind: BTreeSet<ServerId>,
}

/// One server, as an errand needs it. [`Error::Invalid`] and [`Error::TooLarge`] are the question's
/// faults, and any other error is the server's.
pub trait Hub: Sync {
    fn id(&self) -> ServerId;

    fn seems_down(&self, server: ServerId) -> bool;

    fn work<'a>(&'a self, errand: &'a Errand, until: Instant) -> Pending<'a, Report>;

    fn merge<'a>(&'a self, question: &'a Question, parts: Vec<Part>) -> Pending<'a, Part>;

    fn pass_on(&self, to: ServerId, gather: Gather, within: Duration) -> Pending<'_, Report>;
}

pub type Pending<'a, T> = BoxFuture<'a, Result<T, Error>>;

/// It takes over from any hub that fails, while there is time.
pub async fn gather(hub: &impl Hub, gather: &Gather) -> Result<Report, Error> {
    match collect(hub, gather).await {
        Err(Error::Invalid(fault) | Error::TooLarge(fault)) => Ok(Report {
            fault: Some(fault),
            ..Report::default()
        }),
        other => other,
    }
}

async fn collect(hub: &impl Hub, gather: &Gather) -> Result<Report, Error> {
    let (errand, deadline) = (&gather.errand, Instant::now() + gather.within);
    let mut waiting = VecDeque::from_iter(branches(&gather.below));
    let mut running = FuturesUnordered::new();
    let own = timeout_at(deadline, hub.work(errand, deadline - margin(gather.within)));
    let own = own.map(|done| done.unwrap_or_else(|late| Err(Error::internal(late))));
    running.push(own.map(|done| (hub.id(), &[][..], done)).boxed());

    let (mut report, mut parts) = (Report::default(), Vec::new());
    loop {
        while running.len() < CALLS_AT_ONCE
            && let Some((server, mut below)) = waiting.pop_front()
        {
            let mut within = deadline.saturating_duration_since(Instant::now());
            if hub.seems_down(server) {
                waiting.extend(branches(std::mem::take(&mut below)));
                within = within.min(BRIEFLY);
            }
            let next = Gather {
                errand: errand.clone(),
                within: within - margin(within),
                below: below.to_vec(),
            };
            let passed = hub.pass_on(server, next, within);
            running.push(passed.map(move |done| (server, below, done)).boxed());
        }
        let Some((server, below, done)) = running.next().await else {
            break;
        };
        match done {
            Ok(Report {
                fault: Some(fault), ..
            }) => return Err(Error::Invalid(format!("{fault:.1000}"))),
            Ok(theirs) => {
                parts.extend(theirs.part);
                report.missing.extend(theirs.missing);
                report.behind.extend(theirs.behind);
                report.was_busy |= theirs.was_busy;
            }
            Err(fault @ (Error::Invalid(_) | Error::TooLarge(_))) => return Err(fault),
            Err(error) => {
                tracing::debug!(%server, %error, "a server is missing from an answer");
                report.missing.insert(server);
                waiting.extend(branches(below));
            }
        }
        if parts.iter().skip(1).map(Part::size_bytes).sum::<usize>() > HELD_BYTES {
            parts = Vec::from_iter(merge(hub, errand, parts).await?);
        }
    }
    report.part = merge(hub, errand, parts).await?;
    Ok(report)
}

/// The share of its time that a server keeps for merging and replying.
fn margin(within: Duration) -> Duration {
    within / 8
}

async fn merge(
    hub: &impl Hub,
    errand: &Errand,
    mut parts: Vec<Part>,
) -> Result<Option<Part>, Error> {
    match errand {
        Errand::Answer(question) if parts.len() > 1 => hub.merge(question, parts).await.map(Some),
        _ => Ok(parts.pop()),
    }
}
