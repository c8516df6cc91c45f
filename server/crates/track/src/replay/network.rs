//! Replays several sites in step, and carries their messages. Each sees only its own reads and the
//! bytes that are sent to it.

use std::collections::VecDeque;

use model::site::Site;

use super::{Output, Replay, batch_of, median};
use crate::{
    Entry, Event, Links, Message, Millis, Policy, Read, Reads, Traffic,
    clock::{EPOCH_MS, epoch_of},
};

/// A read this far past most of its piece does not move the other sites' time.
const MAX_LEAD_MS: Millis = 3_600_000;

/// A read this far behind its site is too late to be weighed.
const LATE_MS: Millis = 30_000;

pub struct Network {
    ids: Vec<String>,
    replays: Vec<Replay>,
    /// Whether any site ships to another. If not, they need not keep in step.
    is_linked: bool,
    /// To whom, and what.
    post: VecDeque<(String, Vec<u8>)>,
    totals: Totals,
}

#[derive(Debug, Default)]
pub struct Totals {
    pub traffic: Traffic,
    /// Reads that came after their site had been brought past their time.
    pub late_reads: u64,
}

impl Network {
    /// Each replay has been set up for its site.
    pub fn new(sites: &[Site], mut replays: Vec<Replay>, policy: Policy) -> Self {
        let mut is_linked = false;
        for (site, replay) in sites.iter().zip(&mut replays) {
            let supplies =
                |from: &Site, to: &Site| from.id != to.id && from.ships_to.contains(&to.id);
            let suppliers = sites.iter().filter(|other| supplies(other, site));
            let suppliers: Vec<_> = suppliers.map(|other| other.id.clone()).collect();
            if !suppliers.is_empty() || sites.iter().any(|other| supplies(site, other)) {
                replay.set_up(&Entry::Links(Links { policy, suppliers }));
                is_linked = true;
            }
        }
        Self {
            ids: sites.iter().map(|site| site.id.clone()).collect(),
            replays,
            is_linked,
            post: VecDeque::new(),
            totals: Totals::default(),
        }
    }

    /// Takes the file's next reads, by site. `out` is given a site's id and its output.
    pub fn read(&mut self, piece: Vec<Reads>, out: &mut impl FnMut(&str, Output)) {
        if !self.is_linked {
            for (site, reads) in piece.into_iter().enumerate() {
                self.at(site, out, |replay, mut out| replay.read(reads, &mut out));
            }
            return;
        }
        let Some(typical) = median(piece.iter().flat_map(|reads| &reads.reads)) else {
            return;
        };
        let time = |read: &Read| Some(read.time).filter(|&time| time <= typical + MAX_LEAD_MS);
        let mut queues: Vec<&[Read]> = piece.iter().map(|reads| &reads.reads[..]).collect();
        while let Some(next) = queues
            .iter()
            .filter_map(|queue| queue.first().map(time))
            .min()
        {
            let second = next.map(|time| epoch_of(time) * EPOCH_MS);
            if let Some(second) = second {
                self.pass_to(second, out);
            }
            for (site, queue) in queues.iter_mut().enumerate() {
                let is_due = |read: &&Read| time(read) <= second.map(|start| start + EPOCH_MS - 1);
                let reads: Vec<_> = queue.iter().take_while(is_due).cloned().collect();
                *queue = &queue[reads.len()..];
                let now = self.replays[site].engine.clock.now();
                let late = reads.iter().filter(|read| Some(read.time + LATE_MS) < now);
                self.totals.late_reads += late.count() as u64;
                if !reads.is_empty() {
                    let batch = batch_of(reads, &piece[site].readers);
                    self.at(site, out, |replay, mut out| {
                        replay.take(batch, typical, &mut out)
                    });
                }
            }
            self.deliver(out);
        }
    }

    /// `end` is the time of the recording's last read.
    pub fn finish(mut self, end: Millis, out: &mut impl FnMut(&str, Output)) -> Totals {
        for site in 0..self.replays.len() {
            self.at(site, out, |replay, mut out| replay.finish(end, &mut out));
        }
        self.deliver(out);
        self.totals
    }

    /// Beliefs are noted once the messages before their time have been delivered.
    fn pass_to(&mut self, time: Millis, out: &mut impl FnMut(&str, Output)) {
        for site in 0..self.replays.len() {
            self.at(site, out, |replay, mut out| {
                let until = replay.next_belief.map_or(time, |next| next.min(time));
                replay.advance(until, None, &mut out);
            });
        }
        self.deliver(out);
        for site in 0..self.replays.len() {
            if self.replays[site].next_belief.is_some() {
                self.at(site, out, |replay, mut out| {
                    replay.note_beliefs(time, &mut out);
                    replay.advance(time, None, &mut out);
                });
            }
        }
        self.deliver(out);
    }

    fn deliver(&mut self, out: &mut impl FnMut(&str, Output)) {
        while let Some((to, bytes)) = self.post.pop_front() {
            let site = self.ids.iter().position(|id| *id == to);
            if let Some((site, message)) = site.zip(Message::decode(&bytes).ok()) {
                self.totals.traffic += message.traffic();
                let (entry, now) = (
                    Entry::Message(message),
                    self.replays[site].engine.clock.now(),
                );
                self.at(site, out, |replay, mut out| {
                    replay.apply(now.unwrap_or(0), &entry, &mut out);
                });
            }
        }
    }

    /// Does something at one site, and posts whatever it sends.
    fn at(
        &mut self,
        site: usize,
        out: &mut impl FnMut(&str, Output),
        act: impl FnOnce(&mut Replay, &mut dyn FnMut(Output)),
    ) {
        act(&mut self.replays[site], &mut |output| match output {
            Output::Event(Event::Send { to, message }) => {
                self.post.push_back((to, message.encode()))
            }
            output => out(&self.ids[site], output),
        });
    }
}
