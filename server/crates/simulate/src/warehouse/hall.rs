//! How goods cross one hall.
//!
//! A pallet comes in at a dock. Its cases ride the belt one at a time, and go to their shelves. The
//! emptied pallet goes to an exit, takes on the cases whose time is up, and leaves.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    ops::Range,
    sync::Arc,
};

use fastrand::Rng;
use model::epc::Epc;

use super::{
    Clock, Plan, Second,
    floor::{self, AISLES, AREAS, AreaId, BELT, DOCKS, EXITS, QUARANTINE},
    products::{self, COMPANY, Class, Product},
    repack::SETTLED_S,
    unit::{Label, Load, Unit, UnitId},
};

const UNLOADING_S: Range<Clock> = 12..20;
const ON_THE_BELT_S: Clock = 5;
const LOADING_S: Range<Clock> = 15..25;

/// The share of dry goods that is held for inspection on the way in.
const INSPECTED: f32 = 0.2;
const INSPECTION_S: Range<Clock> = 120..300;

/// In rough conditions, the share of tags that are hard to read.
const WEAK: f32 = 0.05;

/// GS1's filter values.
const ITEM: u8 = 1;
const CASE: u8 = 2;
const UNIT_LOAD: u8 = 6;

/// The first digit of a GTIN tells a case from what is in it.
const CASE_INDICATOR: u32 = 100_000;

pub enum Job {
    Receive,
    ToBelt(UnitId),
    OffBelt(UnitId),
    Shelve(UnitId),
    Load(UnitId),
    /// A pallet, and then its cases.
    Leave(Vec<UnitId>),
    PutBack {
        item: Epc,
        from: UnitId,
        to: UnitId,
    },
}

pub struct Hall {
    pub units: BTreeMap<UnitId, Unit>,
    pub zones: Vec<Arc<str>>,
    /// A reader that is down, and until when.
    pub outage: Option<(usize, Clock)>,
    pub rng: Rng,
    agenda: BTreeMap<Clock, Vec<Job>>,
    /// The cases on shelves, by when each is due.
    pub to_ship: BTreeSet<(Clock, UnitId)>,
    /// At a site with suppliers, the pallets that wait for a dock. Any other makes its own.
    pub inbound: Option<VecDeque<Load>>,
    /// At a site with customers, the pallets that have left.
    pub outbound: Vec<Load>,
    belt_free: Clock,
    pallets: usize,
    /// Halls take serials in turn.
    next_serial: u64,
}

impl Hall {
    pub fn new(plan: &Plan, number: usize, first_serial: u64, rng: Rng) -> Self {
        let first_pallet = (number * plan.pallet_every_s as usize / plan.halls) as Clock;
        Self {
            units: BTreeMap::new(),
            zones: (0..AREAS.len())
                .map(|area| floor::zone_name(number, area).into())
                .collect(),
            outage: None,
            rng,
            agenda: BTreeMap::from([(first_pallet, vec![Job::Receive])]),
            to_ship: BTreeSet::new(),
            inbound: None,
            outbound: Vec::new(),
            belt_free: 0,
            pallets: 0,
            next_serial: first_serial + number as u64,
        }
    }

    pub fn advance(&mut self, plan: &Plan, now: Clock, second: &mut Second) {
        for job in self.agenda.remove(&now).unwrap_or_default() {
            match job {
                Job::Receive => self.receive(plan, now, second),
                Job::ToBelt(case) => self.carry(case, BELT, None, now),
                Job::OffBelt(case)
                    if self.units[&case].class() == Some(Class::Dry)
                        && self.rng.f32() < INSPECTED =>
                {
                    let held_s = self.rng.u64(INSPECTION_S);
                    self.hold(case, now, held_s);
                }
                Job::OffBelt(case) | Job::Shelve(case) => self.shelve(plan, case, now),
                Job::Load(pallet) => self.load(plan, pallet, now),
                Job::Leave(units) => {
                    let load = units.iter().filter_map(|id| self.units.remove_entry(id));
                    let load = load.collect();
                    if !plan.ships_to.is_empty() {
                        self.outbound.push(load);
                    }
                }
                Job::PutBack { item, from, to } => {
                    if [from, to]
                        .iter()
                        .all(|case| self.units.get(case).is_some_and(|case| case.due.is_some()))
                    {
                        self.move_item(&item, from, to, now, second);
                    }
                }
            }
        }
        if now.checked_rem(plan.repack_every_s.into()) == Some(0) {
            self.repack((Class::Dry, Class::Dry), SETTLED_S, now, second);
        }
        self.stage_incident(plan, now, second);
    }

    pub fn schedule(&mut self, time: Clock, job: Job) {
        self.agenda.entry(time).or_default().push(job);
    }

    fn receive(&mut self, plan: &Plan, now: Clock, second: &mut Second) {
        let mut load = match self.inbound.as_mut().map(VecDeque::pop_front) {
            None => vec![self.make_pallet(plan, now)],
            Some(Some(load)) => load,
            Some(None) => return self.schedule(now + 1, Job::Receive),
        };
        let dock = DOCKS.start + self.pallets % DOCKS.len();
        self.pallets += 1;
        let first_on_belt = self.belt_free.max(now + self.rng.u64(UNLOADING_S));
        self.belt_free = first_on_belt;
        let (pallet, epc) = (load[0].0, load[0].1.label.epc.clone());
        let mut next = now + 1;
        if self.inbound.is_none() {
            load.extend((0..plan.cases_a_pallet).map(|_| self.make_case(plan, now)));
            next = now + Clock::from(plan.pallet_every_s);
        }
        for (id, unit) in load {
            self.units.insert(id, unit);
            self.carry(id, dock, (id != pallet).then(|| epc.clone()), now);
            second
                .arrived
                .extend(self.units[&id].tags(plan, &self.zones));
            if id == pallet {
                continue;
            }
            if plan.has_belt {
                self.schedule(self.belt_free, Job::ToBelt(id));
                self.belt_free += ON_THE_BELT_S;
            }
            self.schedule(self.belt_free, Job::OffBelt(id));
        }
        self.schedule(self.belt_free, Job::Load(pallet));
        self.schedule(next.max(first_on_belt), Job::Receive);
    }

    fn make_pallet(&mut self, plan: &Plan, now: Clock) -> (UnitId, Unit) {
        let (pallet, label) = self.label(plan, None, now, |serial| {
            Epc::sscc(UNIT_LOAD, COMPANY, serial)
        });
        (pallet, Unit::new(label, Vec::new()))
    }

    fn make_case(&mut self, plan: &Plan, now: Clock) -> (UnitId, Unit) {
        let product = products::any(plan.trade, &mut self.rng);
        let mut label = |filter, reference| {
            self.label(plan, Some(product), now, |serial| {
                Epc::sgtin(filter, COMPANY, reference, serial)
            })
        };
        let items = (0..plan.items_a_case)
            .map(|_| label(ITEM, product.reference).1)
            .collect();
        let (case, label) = label(CASE, CASE_INDICATOR + product.reference);
        (case, Unit::new(label, items))
    }

    fn label(
        &mut self,
        plan: &Plan,
        product: Option<&'static Product>,
        now: Clock,
        code: impl Fn(u64) -> Epc,
    ) -> (UnitId, Label) {
        self.next_serial += plan.halls as u64;
        let weak = self.rng.f32() < WEAK && plan.rough;
        (
            self.next_serial,
            Label {
                epc: code(self.next_serial),
                product,
                weak,
                since: now,
                memory: None,
                is_written: false,
            },
        )
    }

    fn carry(&mut self, id: UnitId, area: AreaId, pallet: Option<Epc>, now: Clock) {
        let Some(unit) = self.units.get_mut(&id) else {
            return;
        };
        if let Some(due) = unit.due.take() {
            self.to_ship.remove(&(due, id));
        }
        (unit.area, unit.pallet, unit.hidden_until) = (area, pallet, 0);
        for label in unit.items.iter_mut().chain([&mut unit.label]) {
            (label.since, label.is_written) = (now, false);
        }
    }

    pub fn hold(&mut self, case: UnitId, now: Clock, held_s: Clock) {
        self.carry(case, QUARANTINE, None, now);
        self.schedule(now + held_s, Job::Shelve(case));
    }

    fn shelve(&mut self, plan: &Plan, case: UnitId, now: Clock) {
        let Some(class) = self.units[&case].class() else {
            return;
        };
        let is_misplaced = plan.misplaced > 0.0 && self.rng.f32() < plan.misplaced;
        let shelves = if is_misplaced {
            AISLES
        } else {
            class.shelves()
        };
        let (shelf, mean_s) = (self.rng.usize(shelves), Clock::from(plan.stored_s));
        self.carry(case, shelf, None, now);
        let due = now + mean_s / 2 + self.rng.u64(..=mean_s);
        self.units
            .entry(case)
            .and_modify(|unit| unit.due = Some(due));
        self.to_ship.insert((due, case));
    }

    fn load(&mut self, plan: &Plan, pallet: UnitId, now: Clock) {
        let (exit, leaves) = (
            EXITS.start + self.pallets % EXITS.len(),
            now + self.rng.u64(LOADING_S),
        );
        let epc = self.units[&pallet].label.epc.clone();
        // A pallet can leave fuller than it came, so that a backlog clears.
        let due = self
            .to_ship
            .range(..(now, 0))
            .take(2 * plan.cases_a_pallet as usize);
        let cases = due.map(|&(_, case)| case);
        let units: Vec<_> = [pallet].into_iter().chain(cases).collect();
        for &unit in &units {
            self.carry(unit, exit, (unit != pallet).then(|| epc.clone()), now);
        }
        self.schedule(leaves, Job::Leave(units));
    }
}
