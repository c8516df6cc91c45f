//! Items that are moved from one case to another.

use model::epc::Epc;

use super::{
    Clock, Second,
    hall::{Hall, Job},
    products::Class,
    unit::{Label, Unit, UnitId},
};

/// An item is taken from, or put in, only a case that has stood this long and has as long to go.
pub const SETTLED_S: Clock = 60;

impl Hall {
    /// Any settled case that fits, and that will stay on its shelf for `for_s`.
    pub fn pick(
        &mut self,
        now: Clock,
        for_s: Clock,
        fits: impl Fn(&Unit) -> bool,
    ) -> Option<UnitId> {
        let staying = self
            .to_ship
            .range((now + for_s, 0)..)
            .map(|&(_, case)| case);
        let settled = staying.filter(|case| {
            let case = &self.units[case];
            case.label.since + SETTLED_S <= now && case.hidden_until <= now && fits(case)
        });
        self.rng.choice(settled.collect::<Vec<_>>())
    }

    /// Moves an item from a case of one class to a case of another, on another shelf.
    pub fn repack(
        &mut self,
        classes: (Class, Class),
        for_s: Clock,
        now: Clock,
        second: &mut Second,
    ) -> Option<Job> {
        let own = |item: &&Label| {
            item.product
                .is_some_and(|product| product.class == classes.0)
                && item.since + SETTLED_S <= now
        };
        let from = self.pick(now, for_s, |case| case.class() == Some(classes.0))?;
        let (shelf, item) = (
            self.units[&from].area,
            self.units[&from].items.iter().find(own)?.epc.clone(),
        );
        let to = self.pick(now, for_s, |case| {
            case.class() == Some(classes.1) && case.area != shelf
        })?;
        self.move_item(&item, from, to, now, second);
        Some(Job::PutBack {
            item,
            from: to,
            to: from,
        })
    }

    pub fn move_item(
        &mut self,
        item: &Epc,
        from: UnitId,
        to: UnitId,
        now: Clock,
        second: &mut Second,
    ) -> Option<()> {
        let items = &mut self.units.get_mut(&from)?.items;
        let label = items.remove(items.iter().position(|label| label.epc == *item)?);
        let case = self.units.get_mut(&to)?;
        case.items.push(Label {
            since: now,
            ..label
        });
        second.repacked.push((item.clone(), case.label.epc.clone()));
        Some(())
    }
}
