//! Warehouses that ship to each other.

use std::{collections::BTreeMap, ops::Range};

use fastrand::Rng;
use track::Millis;

use super::{Clock, Plan, Second, Warehouse, products::Class, repack::SETTLED_S, unit::Load};

const ON_THE_ROAD_S: Range<Clock> = 60..180;

/// The classes of the cases that an item is moved between.
const REPACKS: [(Class, Class); 2] = [(Class::Frozen, Class::Dry), (Class::Dry, Class::Dry)];

pub struct Chain {
    sites: Vec<Warehouse>,
    /// By when each arrives: the site that it is bound for, and a pallet.
    road: BTreeMap<Clock, Vec<(usize, Load)>>,
    repack_every_s: Clock,
    now: Clock,
    rng: Rng,
}

impl Chain {
    /// A site that another `ships_to` gets all its goods that way. Every `repack_every_s`, at one
    /// of the sites, an item is put in a carton on another shelf. Half of those are frozen.
    ///
    /// # Panics
    /// If a site ships to one that is not among them.
    pub fn new(plans: &[Plan], repack_every_s: u32) -> Self {
        let mut sites: Vec<_> = plans.iter().cloned().map(Warehouse::new).collect();
        for customer in plans.iter().flat_map(|plan| &plan.ships_to) {
            let place = place_of(&sites, customer);
            for (hall, _) in &mut sites[place].halls {
                hall.inbound.get_or_insert_default();
            }
        }
        Self {
            sites,
            road: BTreeMap::new(),
            repack_every_s: repack_every_s.into(),
            now: 0,
            rng: Rng::with_seed(plans.first().map_or(0, |plan| plan.seed)),
        }
    }

    pub fn sites(&self) -> &[Warehouse] {
        &self.sites
    }

    pub fn sites_mut(&mut self) -> &mut [Warehouse] {
        &mut self.sites
    }

    /// What happened at each site.
    pub fn step(&mut self) -> Vec<Second> {
        self.advance(Warehouse::step)
    }

    /// As [`Warehouse::skip`].
    pub fn skip(&mut self, seconds: u64) {
        for _ in 0..seconds {
            self.advance(|site| {
                site.skip(1);
                Second::default()
            });
        }
    }

    /// As [`Warehouse::pause_until`]. Goods on the road stand still too.
    pub fn pause_until(&mut self, time: Millis) {
        for site in &mut self.sites {
            site.pause_until(time);
        }
    }

    fn advance(&mut self, step: fn(&mut Warehouse) -> Second) -> Vec<Second> {
        for (site, load) in self.road.remove(&self.now).unwrap_or_default() {
            let halls = &mut self.sites[site].halls;
            let hall = self.rng.usize(..halls.len());
            halls[hall]
                .0
                .inbound
                .get_or_insert_default()
                .push_back(load);
        }
        let mut seconds: Vec<_> = self.sites.iter_mut().map(step).collect();
        for from in 0..self.sites.len() {
            self.dispatch(from);
        }
        if self.now.checked_rem(self.repack_every_s) == Some(0) {
            self.repack(&mut seconds);
        }
        self.now += 1;
        seconds
    }

    fn dispatch(&mut self, from: usize) {
        let halls = self.sites[from].halls.iter_mut();
        let loads: Vec<_> = halls
            .flat_map(|(hall, _)| hall.outbound.drain(..))
            .collect();
        let customers = &self.sites[from].plan.ships_to;
        for load in loads {
            let to = place_of(&self.sites, &customers[self.rng.usize(..customers.len())]);
            let arrives = self.now + self.rng.u64(ON_THE_ROAD_S);
            self.road.entry(arrives).or_default().push((to, load));
        }
    }

    /// At the first site, in a random order, that has the goods for it.
    fn repack(&mut self, seconds: &mut [Second]) {
        let classes = REPACKS[self.rng.usize(..REPACKS.len())];
        let mut sites: Vec<_> = self.sites.iter_mut().zip(seconds).collect();
        self.rng.shuffle(&mut sites);
        for (site, second) in sites {
            for (hall, _) in &mut site.halls {
                if hall.repack(classes, SETTLED_S, self.now, second).is_some() {
                    return;
                }
            }
        }
    }
}

fn place_of(sites: &[Warehouse], id: &str) -> usize {
    let place = sites.iter().position(|site| site.plan.site == id);
    place.expect("a site ships only to sites of its chain")
}
