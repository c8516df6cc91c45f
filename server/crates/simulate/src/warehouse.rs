//! A warehouse that runs a second at a time, for ever, and knows where everything really is.

mod chain;
pub mod csv;
mod floor;
mod hall;
mod incidents;
mod memory;
mod products;
mod radio;
mod repack;
mod unit;

use std::{collections::BTreeMap, sync::Arc};

use fastrand::Rng;
use model::{epc::Epc, item::ItemKind, rule::Rule, site::Site, tag_memory::UserMemory};
use track::{Listed, Measurement, Millis, Reads};

pub use self::{chain::Chain, incidents::ROUND_OF_INCIDENTS_S, products::Trade};
use self::{hall::Hall, radio::Radio};

/// Seconds since the warehouse opened, empty.
type Clock = u64;

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The site's id.
    pub site: String,
    pub name: String,
    pub trade: Trade,
    pub seed: u64,
    pub start: Millis,
    /// Each is a whole floor with its own doors, belt, shelves and readers.
    pub halls: usize,
    /// Without one, a pallet's cases go from the dock to their shelves all at once.
    pub has_belt: bool,
    /// The sites of its [`Chain`] that its pallets go on to.
    pub ships_to: Vec<String>,
    /// In each hall. Its belt takes a case at a time, and holds pallets back if they come faster.
    pub pallet_every_s: u32,
    pub cases_a_pallet: u32,
    pub items_a_case: u32,
    /// The mean time that a case spends on its shelf.
    pub stored_s: u32,
    /// The share of cases that are put in an aisle, whatever they hold.
    pub misplaced: f32,
    /// Doors and belts scan every second.
    pub shelf_period_s: u32,
    /// The chance that a scan hears a tag in its own zone.
    pub read_rate: f32,
    /// Adds unequal antennas, weak tags and stray reads.
    pub rough: bool,
    /// How often, in each hall, an item is moved to a case on another shelf. 0 is never.
    pub repack_every_s: u32,
    /// From this second on, each of the [rules](Warehouse::rules) is broken in turn.
    pub incidents_from_s: Option<u32>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            site: "north".to_owned(),
            name: "North warehouse".to_owned(),
            trade: Trade::Groceries,
            seed: 1,
            // 08:00 UTC on 6 January 2025.
            start: 1_736_150_400_000,
            halls: 1,
            has_belt: true,
            ships_to: Vec::new(),
            pallet_every_s: 45,
            cases_a_pallet: 4,
            items_a_case: 12,
            stored_s: 1200,
            misplaced: 0.0,
            shelf_period_s: 5,
            read_rate: 0.8,
            rough: false,
            repack_every_s: 60,
            incidents_from_s: None,
        }
    }
}

/// What happened in one second.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Second {
    pub time: Millis,
    /// New tags, for the item list.
    pub arrived: Vec<Tag>,
    /// In the order of their times.
    pub reads: Reads,
    /// The user memory of the written tags that a dock heard.
    pub memories: BTreeMap<Epc, UserMemory>,
    pub measurements: Vec<Measurement>,
    /// Each item that changed case, and its new one.
    pub repacked: Vec<(Epc, Epc)>,
}

/// A tag as it really is.
#[derive(Clone, Debug, PartialEq)]
pub struct Tag {
    pub epc: Epc,
    pub kind: ItemKind,
    pub product: &'static str,
    pub class: &'static str,
    pub zone: Arc<str>,
    pub container: Option<Epc>,
    /// When it came into the zone.
    pub since: Millis,
}

impl Tag {
    pub fn listed(&self) -> Listed {
        Listed {
            epc: self.epc.clone(),
            kind: self.kind,
            class: self.class.to_owned(),
            link: String::new(),
        }
    }
}

pub struct Warehouse {
    plan: Plan,
    now: Clock,
    halls: Vec<(Hall, Radio)>,
    /// Apart from the halls', so that goods move and are heard the same whether or not they are written.
    write_rng: Rng,
}

impl Warehouse {
    pub fn new(plan: Plan) -> Self {
        // Two sites with one seed must not have the same tags.
        let seed = plan.site.bytes().fold(plan.seed, |seed, byte| {
            Rng::with_seed(seed ^ u64::from(byte)).u64(..)
        });
        let mut rng = Rng::with_seed(seed);
        let first_serial = rng.u64(..1 << 36);
        let halls = (0..plan.halls).map(|number| {
            let hall = Hall::new(&plan, number, first_serial, rng.fork());
            (hall, Radio::new(&plan, number, rng.fork()))
        });
        Self {
            halls: halls.collect(),
            plan,
            now: 0,
            write_rng: rng,
        }
    }

    pub fn site(&self) -> Site {
        floor::site(&self.plan)
    }

    /// Only incidents break them.
    pub fn rules(&self) -> Vec<Rule> {
        incidents::rules(&self.plan)
    }

    /// When the next second begins.
    pub fn time(&self) -> Millis {
        self.plan.time(self.now)
    }

    /// How many seconds it has run.
    pub fn seconds(&self) -> u64 {
        self.now
    }

    /// Lets time pass in which nothing moves and nothing is read.
    pub fn pause_until(&mut self, time: Millis) {
        self.plan.start += time - self.time();
    }

    pub fn step(&mut self) -> Second {
        let mut second = Second {
            time: self.time(),
            ..Second::default()
        };
        for (hall, radio) in &mut self.halls {
            hall.advance(&self.plan, self.now, &mut second);
            radio.listen(hall, self.now, &mut second);
            radio.measure(hall, self.now, &mut second);
        }
        second.reads.reads.sort_by_key(|read| read.time);
        self.now += 1;
        second
    }

    /// Goods move just as they would by [`Warehouse::step`], but nothing is read.
    pub fn skip(&mut self, seconds: u64) {
        for _ in 0..seconds {
            for (hall, _) in &mut self.halls {
                hall.advance(&self.plan, self.now, &mut Second::default());
            }
            self.now += 1;
        }
    }

    /// Every tag that is there now.
    pub fn stock(&self) -> impl Iterator<Item = Tag> {
        self.halls.iter().flat_map(|(hall, _)| {
            hall.units
                .values()
                .flat_map(|unit| unit.tags(&self.plan, &hall.zones))
        })
    }
}

impl Plan {
    fn time(&self, clock: Clock) -> Millis {
        self.start + clock as Millis * 1000
    }
}
