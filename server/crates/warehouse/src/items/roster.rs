//! Every known tag once, in order of EPC: the item list, the engines' tags, and the forgotten.

use std::{iter::Peekable, sync::Arc, vec};

use catalog::PartFilter;
use model::epc::Epc;
use track::Millis;

use super::Known;
use crate::{
    Error, Shared,
    history::{Merge, Sighting, Source},
    item_list::{ItemList, Row},
};

#[derive(Clone, Copy)]
pub enum Scope<'a> {
    All,
    Tag(&'a Epc),
    /// The tags that are in a zone now, at one site or at any.
    Zone(Option<&'a str>, &'a str),
}

type Listed = Box<dyn Iterator<Item = Result<Row, Error>>>;

/// It blocks. Its tags are not yet located.
pub struct Roster<'a> {
    list: Arc<ItemList>,
    listed: Peekable<Listed>,
    followed: Peekable<vec::IntoIter<Sighting>>,
    forgotten: Peekable<Merge<'a, Sighting>>,
}

impl<'a> Roster<'a> {
    pub fn new(shared: &'a Shared, scope: Scope<'a>) -> Result<Self, Error> {
        let (settings, storage) = (shared.settings(), &shared.storage);
        let (site, epc) = match scope {
            Scope::All => (None, None),
            Scope::Tag(epc) => (None, Some(epc)),
            Scope::Zone(site, _) => (site, None),
        };
        let keep = move |row: &Sighting| epc.is_none_or(|epc| row.epc == *epc);

        let (mut followed, mut sources) = (Vec::new(), Vec::new());
        for tracker in settings.trackers_of(site) {
            let state = storage.wait(tracker.lock())?;
            let (engine, sighting) = (&state.engine, |tag| Sighting::new(&tracker.id, &tag));
            match scope {
                Scope::All => {
                    followed.reserve_exact(engine.epcs().count());
                    followed.extend(engine.tags().map(sighting));
                }
                Scope::Tag(epc) => followed.extend(engine.tag_state(epc).map(sighting)),
                Scope::Zone(_, zone) => {
                    followed.extend(engine.tags_in(zone).map(sighting));
                    continue;
                }
            }
            let unsaved = state.unsaved(Millis::MIN, keep);
            drop(state);
            sources.extend(Source::in_memory(unsaved));
            sources.extend(storage.sources(&tracker.id, &PartFilter::default())?);
        }
        sources.retain(|source| epc.is_none_or(|epc| source.spans(epc, |row| &row.epc)));
        followed.sort_unstable();
        let list = &settings.items;
        let listed: Listed = match scope {
            Scope::All => Box::new(list.changed(0, list.number())),
            Scope::Tag(epc) => Box::new(list.find([epc])?.into_iter().map(Ok)),
            Scope::Zone(..) => {
                let found = list.find(followed.iter().map(|sighting| &sighting.epc))?;
                Box::new(found.into_iter().map(Ok))
            }
        };
        Ok(Self {
            list: list.clone(),
            listed: listed.peekable(),
            followed: followed.into_iter().peekable(),
            forgotten: Merge::new(shared, sources, keep).peekable(),
        })
    }
}

impl Iterator for Roster<'_> {
    type Item = Result<Known, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(Err(error)) = self.forgotten.next_if(Result::is_err) {
            return Some(Err(error));
        }
        if let Some(Err(error)) = self.listed.next_if(Result::is_err) {
            return Some(Err(error));
        }
        let listed = self.listed.peek().and_then(|row| row.as_ref().ok());
        let forgotten = self.forgotten.peek().and_then(|row| row.as_ref().ok());
        let sighted = self.followed.peek().into_iter().chain(forgotten);
        let epcs = sighted.map(|sighting| &sighting.epc);
        let epc = epcs.chain(listed.map(|(epc, _)| epc)).min()?.clone();

        let listed = self
            .listed
            .next_if(|row| row.as_ref().is_ok_and(|(own, _)| *own == epc));
        let mut sighting = None;
        let is_of_tag = |sighting: &Sighting| sighting.epc == epc;
        while let Some(next) = self.followed.next_if(is_of_tag) {
            sighting = sighting.max(Some(next));
        }
        while let Some(Ok(next)) = self.forgotten.next_if(|r| r.as_ref().is_ok_and(is_of_tag)) {
            sighting = sighting.max(Some(next));
        }
        let listing = listed.and_then(Result::ok).map(|(_, listing)| listing);
        let link = self.list.link(&epc, listing.as_deref());
        Some(Ok(Known::new(epc, listing, link, sighting)))
    }
}
