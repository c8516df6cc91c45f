//! Puts a question to every server, and plays this one's part in the others' questions.

use std::{collections::BTreeSet, time::Duration};

use futures::{FutureExt, TryFutureExt};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use super::{
    call::{Call, call_within},
    directory::{Directory, MAX_SERVERS, Stop},
    hubs::{Errand, Gather, Hub, Pending, Question, Report, gather},
    keys::ServerId,
    lists,
    part::Part,
    wire,
};
use crate::{Error, Shared, Table, Warehouse};

/// Whatever the asker allows.
const LONGEST_ERRAND: Duration = Duration::from_secs(600);

/// News goes to a list's holders, and on to the server that had the tag. That one may have heard it
/// later still, and its news goes back the same way.
const SETTLING_ROUNDS: u32 = 4;
const SETTLING_ROUND: Duration = Duration::from_secs(2);

const PING_EVERY: Duration = Duration::from_secs(2);
const PING_PATIENCE: Duration = Duration::from_secs(4);

/// Runs a [`Question`]'s queries. [`Error::Invalid`] and [`Error::TooLarge`] fail the whole query,
/// and any other error leaves this server out of its answer.
pub trait Answerer: Sync {
    fn answer<'a>(&'a self, question: &'a Question) -> Pending<'a, Part>;

    fn merge<'a>(&'a self, question: &'a Question, parts: Vec<Part>) -> Pending<'a, Part>;
}

#[derive(Serialize, Deserialize)]
pub struct Survey {
    pub part: Part,
    /// What the answer lacks, in sentences.
    pub gaps: Vec<String>,
}

struct ThisServer<'a> {
    shared: &'a Shared,
    answerer: &'a dyn Answerer,
}

impl Warehouse {
    /// With a `site`, only the servers that have one of that id are asked.
    pub async fn survey(
        &self,
        question: &Question,
        site: Option<&str>,
        within: Duration,
        answerer: &dyn Answerer,
    ) -> Result<Survey, Error> {
        let (shared, started) = (&*self.shared, Instant::now());
        let (hub, directory) = (ThisServer { shared, answerer }, shared.directory());
        let mut behind = BTreeSet::new();
        if question.table == Table::Items && !directory.route.is_empty() {
            behind = settle(&hub, &directory.route, within / 2).await?;
        }
        let errand = Gather {
            errand: Errand::Answer(question.clone()),
            within: within.saturating_sub(started.elapsed()),
            below: route_to(&directory, site, shared),
        };
        let mut report = gather(&hub, &errand).await?;
        if let Some(fault) = report.fault {
            return Err(Error::Invalid(fault));
        }
        let part = match report.part.take() {
            Some(part) => part,
            // With no other server's rows to give, this one's failure is the query's.
            None => {
                report.missing.remove(&hub.id());
                answerer.answer(question).await?
            }
        };
        let lacking = directory.name_sites(&report.missing).map(|sites| {
            format!("These sites' servers did not answer, so their rows are missing: {sites}.")
        });
        let unsettled = (!behind.is_subset(&report.missing)).then(|| {
            "The servers have yet to agree on which of them last had some tags, so those may be \
             counted twice, or at an earlier site."
                .to_owned()
        });
        let too_many = directory.is_cut_short.then(|| {
            format!("Only the nearest {MAX_SERVERS} servers were asked, which is the limit.")
        });
        let gaps = [lacking, unsettled, too_many].into_iter().flatten();
        Ok(Survey {
            part,
            gaps: gaps.collect(),
        })
    }
}

pub async fn take_part(
    shared: &Shared,
    answerer: &dyn Answerer,
    mut errand: Gather,
) -> Result<Report, Error> {
    let servers: BTreeSet<_> = errand.below.iter().map(|stop| stop.server).collect();
    if servers.len() < errand.below.len() || servers.len() > MAX_SERVERS {
        return Err(wire::malformed());
    }
    errand.within = errand.within.min(LONGEST_ERRAND);
    gather(&ThisServer { shared, answerer }, &errand).await
}

/// Has every server send the lists that it owes, so that each knows which tags are its to count.
/// Gives those that still may not.
async fn settle(
    hub: &ThisServer<'_>,
    route: &[Stop],
    within: Duration,
) -> Result<BTreeSet<ServerId>, Error> {
    let (mut away, mut behind) = (BTreeSet::new(), BTreeSet::new());
    for _ in 0..SETTLING_ROUNDS {
        let below = route.iter().filter(|stop| !away.contains(&stop.server));
        let round = Gather {
            below: below.copied().collect(),
            errand: Errand::Settle { away: away.clone() },
            within: SETTLING_ROUND.min(within / SETTLING_ROUNDS),
        };
        let report = gather(hub, &round).await?;
        away.extend(report.missing);
        behind = report.behind;
        if !report.was_busy {
            break;
        }
    }
    Ok(&away | &behind)
}

fn route_to(directory: &Directory, site: Option<&str>, shared: &Shared) -> Vec<Stop> {
    let Some(site) = site else {
        return directory.route.clone();
    };
    let has_it = |stop: &&Stop| {
        let card = directory.card(stop.server);
        card.is_some_and(|card| card.sites.iter().any(|(id, _)| id == site))
    };
    let hosts = directory.route.iter().filter(has_it);
    let hosts: Vec<_> = hosts.map(|&stop| Stop { level: 1, ..stop }).collect();
    // The site may be too new for the directory.
    match hosts.is_empty() && !shared.settings().sites.contains_key(site) {
        true => directory.route.clone(),
        false => hosts,
    }
}

impl Hub for ThisServer<'_> {
    fn id(&self) -> ServerId {
        self.shared.network.key.id()
    }

    fn seems_down(&self, server: ServerId) -> bool {
        self.shared.network.down.lock().contains(&server)
    }

    fn work<'a>(&'a self, errand: &'a Errand, until: Instant) -> Pending<'a, Report> {
        match errand {
            Errand::Settle { away } => lists::settle(self.shared, away, until).boxed(),
            Errand::Answer(question) => {
                let report = |part| Report {
                    part: Some(part),
                    ..Report::default()
                };
                let answer = self.answerer.answer(question);
                answer
                    .map_ok_or_else(
                        |error| Err(self.own_up(error)),
                        move |part| Ok(report(part)),
                    )
                    .boxed()
            }
        }
    }

    fn merge<'a>(&'a self, question: &'a Question, parts: Vec<Part>) -> Pending<'a, Part> {
        self.answerer.merge(question, parts)
    }

    /// A server that hangs would keep its branches waiting until no time was left for them.
    fn pass_on(&self, to: ServerId, gather: Gather, within: Duration) -> Pending<'_, Report> {
        let until_silent = async move {
            loop {
                sleep(PING_EVERY).await;
                if let Err(cause) =
                    call_within::<()>(self.shared, to, &Call::Ping, PING_PATIENCE).await
                {
                    return cause;
                }
            }
        };
        Box::pin(async move {
            let call = Call::Gather(gather);
            tokio::select! {
                report = call_within(self.shared, to, &call, within) => report.map_err(Error::Unavailable),
                cause = until_silent => Err(Error::Unavailable(cause)),
            }
        })
    }
}

impl ThisServer<'_> {
    /// The fault may lie in this server's rows or limits.
    fn own_up(&self, error: Error) -> Error {
        let sites = (self.shared.directory()).name_sites(&BTreeSet::from([self.id()]));
        match (error, sites) {
            (Error::Invalid(fault) | Error::TooLarge(fault), Some(sites)) => {
                Error::Invalid(format!("On the server of {sites}: {fault}"))
            }
            (error, _) => error,
        }
    }
}
