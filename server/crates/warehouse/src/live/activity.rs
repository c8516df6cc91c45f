//! A site's latest moves, and its flow by the minute.

use std::{
    collections::{BTreeMap, VecDeque},
    mem,
    sync::Arc,
};

use model::{
    epc::Epc,
    item::ItemKind,
    live::{Flow, Move},
};
use serde::{Deserialize, Serialize};
use track::Millis;

use crate::{Error, date, item_list::ItemList};

const MOVES_PER_UPDATE: usize = 1_000;
pub const MOVES_PER_SNAPSHOT: usize = 300;
const MINUTE_MS: Millis = 60_000;
const MINUTES: usize = 60;

#[derive(Default, Serialize, Deserialize)]
pub struct Activity {
    moves: VecDeque<Moved>,
    /// By the start of each minute, the tags that arrived and that left.
    flow: BTreeMap<Millis, (u32, u32)>,
    /// Since the last update: how many moves, and the earliest minute that changed.
    #[serde(skip)]
    news: (usize, Option<Millis>),
}

#[derive(Serialize, Deserialize)]
struct Moved {
    epc: Epc,
    from: Option<Arc<str>>,
    to: Option<Arc<str>>,
    time: Millis,
}

/// Its moves are yet to be given their kinds and products by [`describe`].
pub struct Shown {
    pub flow: Vec<Flow>,
    pub moves: Vec<Move>,
    pub more_moves: u64,
}

impl Activity {
    pub fn note(&mut self, epc: Epc, from: Option<Arc<str>>, to: Option<Arc<str>>, time: Millis) {
        if from.is_none() || to.is_none() {
            let minute = minute_of(time);
            let (arrived, left) = self.flow.entry(minute).or_default();
            *(if from.is_none() { arrived } else { left }) += 1;
            self.news.1 = Some(self.news.1.map_or(minute, |first| first.min(minute)));
            if self.flow.len() > MINUTES {
                self.flow.pop_first();
            }
        }
        if self.moves.len() == MOVES_PER_UPDATE {
            self.moves.pop_front();
        }
        self.moves.push_back(Moved {
            epc,
            from,
            to,
            time,
        });
        self.news.0 += 1;
    }

    /// The latest moves, and the hour up to `now`.
    pub fn latest(&self, now: Millis) -> Shown {
        let first_minute = minute_of(now) - (MINUTES as Millis - 1) * MINUTE_MS;
        Shown {
            flow: self.flow_from(first_minute),
            moves: self.last_moves(MOVES_PER_SNAPSHOT),
            more_moves: 0,
        }
    }

    /// What has happened since the last call.
    pub fn take_news(&mut self) -> Shown {
        let (moves, first_minute) = mem::take(&mut self.news);
        Shown {
            flow: first_minute.map_or_else(Vec::new, |minute| self.flow_from(minute)),
            moves: self.last_moves(moves),
            more_moves: moves.saturating_sub(self.moves.len()) as u64,
        }
    }

    fn flow_from(&self, first_minute: Millis) -> Vec<Flow> {
        let flow = |(&minute, &(arrived, left))| Flow {
            minute: date(minute),
            arrived,
            left,
        };
        self.flow.range(first_minute..).map(flow).collect()
    }

    pub fn last_moves(&self, count: usize) -> Vec<Move> {
        let moves = self.moves.range(self.moves.len().saturating_sub(count)..);
        let shown = |moved: &Moved| Move {
            epc: moved.epc.clone(),
            kind: ItemKind::default(),
            product: None,
            from: moved.from.as_deref().map(String::from),
            to: moved.to.as_deref().map(String::from),
            time: date(moved.time),
        };
        moves.map(shown).collect()
    }
}

/// Blocks, so it is done once the site's state is let go.
pub fn describe(moves: &mut [Move], items: &ItemList) -> Result<(), Error> {
    let found = items.find(moves.iter().map(|moved| &moved.epc))?;
    for moved in moves {
        if let Some(listing) = found.get(&moved.epc) {
            (moved.kind, moved.product) = (listing.kind, listing.product_name());
        }
    }
    Ok(())
}

fn minute_of(time: Millis) -> Millis {
    time - time.rem_euclid(MINUTE_MS)
}
