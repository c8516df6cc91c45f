//! Brings the census up to date: from the uploads and moves since it last looked, or afresh if those
//! are not known. All of this blocks.

use std::{mem, sync::Arc};

use catalog::PartFilter;
use foldhash::HashMap;
use model::epc::Epc;
use track::Millis;

use super::census::{Census, Count, Place, Places, UNASKED};
use crate::{
    Error, Shared,
    history::{Merge, Sighting, Source},
    items::{Known, Roster, Scope},
    settings::Settings,
};

/// Past this many rows, only tags that are on hand are added.
const ROOMY_ROWS: usize = 5_000_000;

/// A site's reads wait while so many are looked up.
const TAGS_PER_LOCK: usize = 8_192;

impl Shared {
    /// It has every write that was answered before this call.
    pub(crate) fn count(&self, places: Places) -> Result<Count, Error> {
        let mut kept = self.census.lock();
        let settings = self.settings();
        if !settings.items.has_links() {
            return Ok(Count::default());
        }
        // Moves are taken only once, so a census that fails on the way is not kept.
        let (census, moved) = (kept.take(), self.take_moves(&settings)?);
        let can_go_on = |census: &Census| {
            !settings
                .items
                .relinks(census.list_number, settings.items.number())
                && census.len() < 2 * ROOMY_ROWS + moved.as_ref().map_or(0, |(_, on_hand)| *on_hand)
        };
        let mut census = match census.filter(can_go_on).zip(moved) {
            Some((census, (moved, _))) => self.catch_up(census, &settings, moved)?,
            None => self.count_afresh(&settings)?,
        };
        if places == Places::All {
            self.ask_history(&mut census, &settings)?;
        }
        Ok(kept.insert(census).count.clone())
    }

    /// With the number of tags at the sites. `None` if some site has lost track.
    fn take_moves(&self, settings: &Settings) -> Result<Option<(Vec<Epc>, usize)>, Error> {
        let mut all = Some((Vec::new(), 0));
        for tracker in settings.trackers.values() {
            let mut state = self.storage.wait(tracker.lock())?;
            all = all
                .zip(state.moved.replace(Vec::new()))
                .map(|((mut all, tags), own)| {
                    all.extend(own);
                    (all, tags + crate::live::tag_count(&state.engine) as usize)
                });
        }
        Ok(all)
    }

    fn count_afresh(&self, settings: &Settings) -> Result<Census, Error> {
        let mut census = Census::new(settings.items.number());
        for link in settings.items.product_links() {
            census.link_id(link);
        }
        let mut roster = Roster::new(self, Scope::All)?;
        loop {
            let tags = roster.by_ref().take(TAGS_PER_LOCK);
            let mut tags = tags.collect::<Result<Vec<_>, _>>()?;
            if tags.is_empty() {
                return Ok(census);
            } else if self.stop.is_cancelled() {
                return Err(Error::stopping());
            }
            tags.retain(|tag| tag.link.is_some());
            if census.len() >= ROOMY_ROWS {
                Known::locate(self, &mut tags)?;
                census.count.is_partial |=
                    tags.extract_if(.., |tag| tag.zone().is_none()).count() > 0;
            }
            let mut rows = Vec::new();
            for tag in tags {
                if let Some(row) = census.put(tag.epc, tag.listing, tag.link) {
                    census.set_last_site(row, tag.sighting);
                    rows.push(row);
                }
            }
            self.place(&mut census, settings, &rows)?;
        }
    }

    fn catch_up(
        &self,
        mut census: Census,
        settings: &Settings,
        mut moved: Vec<Epc>,
    ) -> Result<Census, Error> {
        let (list, mut rows) = (
            &settings.items,
            Vec::from_iter(census.contested.iter().copied()),
        );
        let after = mem::replace(&mut census.list_number, list.number());
        for changed in list.changed(after, list.number()) {
            let (epc, listing) = changed?;
            let link = list.link(&epc, Some(&listing));
            rows.extend(census.put(epc, Some(listing), link));
        }
        moved.retain(|epc| census.row(epc).map(|row| rows.push(row)).is_none());
        // Any other linked tag has a row already.
        moved.retain(|epc| census.count.is_partial || list.link(epc, None).is_some());
        let found = list.find(&moved)?;
        for epc in moved {
            let listing = found.get(&epc).cloned();
            let link = list.link(&epc, listing.as_deref());
            rows.extend(census.put(epc, listing, link));
        }
        rows.sort_unstable();
        rows.dedup();
        for rows in rows.chunks(TAGS_PER_LOCK) {
            self.place(&mut census, settings, rows)?;
        }
        Ok(census)
    }

    /// Gives each to the site that heard it last, which may be one that has since forgotten it.
    fn place(&self, census: &mut Census, settings: &Settings, rows: &[u32]) -> Result<(), Error> {
        let mut claims: Vec<Vec<(Millis, Place)>> = vec![Vec::new(); rows.len()];
        for tracker in settings.trackers.values() {
            let state = self.storage.wait(tracker.lock())?;
            for (&row, claims) in rows.iter().zip(&mut claims) {
                let tag = state.engine.tag_state(&census.count.tags[row as usize].0);
                let site = || Some(tracker.id.clone());
                claims.extend(tag.map(|tag| {
                    (
                        tag.last_seen,
                        Place {
                            site: site(),
                            zone: tag.zone,
                        },
                    )
                }));
            }
        }
        for (&row, mut claims) in rows.iter().zip(claims) {
            let count = &census.count;
            let site = count.places[count.place_of[row as usize] as usize]
                .site
                .clone();
            if site.is_some() && claims.iter().all(|(_, claim)| claim.site != site) {
                claims.insert(
                    0,
                    (count.last_seen[row as usize], Place { site, zone: None }),
                );
            }
            claims.sort_by_key(|&(last_seen, _)| last_seen);
            if let Some((last_seen, place)) = claims.pop() {
                census.set_place(row, place, last_seen);
            }
            match claims.iter().any(|(_, rival)| rival.zone.is_some()) {
                true => census.contested.insert(row),
                false => census.contested.remove(&row),
            };
        }
        Ok(())
    }

    fn ask_history(&self, census: &mut Census, settings: &Settings) -> Result<(), Error> {
        let tags = census.count.tags.clone();
        let rows = (0..)
            .zip(&*census.count.place_of)
            .filter(|(_, place)| **place == UNASKED);
        let mut unasked: Vec<(&Epc, u32)> =
            rows.map(|(row, _)| (&tags[row as usize].0, row)).collect();
        if unasked.is_empty() {
            return Ok(());
        }
        unasked.sort_unstable();
        let first_from = |epc: &Epc| unasked.get(unasked.partition_point(|(own, _)| *own < epc));
        let keep = |row: &Sighting| first_from(&row.epc).is_some_and(|(own, _)| **own == row.epc);
        let mut sources = Vec::new();
        for tracker in settings.trackers.values() {
            let unsaved = self
                .storage
                .wait(tracker.lock())?
                .unsaved(Millis::MIN, keep);
            sources.extend(Source::in_memory(unsaved));
            sources.extend(
                self.storage
                    .sources::<Sighting>(&tracker.id, &PartFilter::default())?,
            );
        }
        sources.retain(|it| first_from(&it.first.epc).is_some_and(|(own, _)| **own <= it.last.epc));
        // A tag's latest comes last.
        let sightings =
            Merge::new(self, sources, keep).map(|row| row.map(|it| (it.epc.clone(), it)));
        let mut latest = sightings.collect::<Result<HashMap<_, _>, _>>()?;
        for &(epc, row) in &unasked {
            census.set_last_site(row, latest.remove(epc));
        }
        Ok(())
    }
}

impl Census {
    fn set_last_site(&mut self, row: u32, sighting: Option<Sighting>) {
        let last_seen = sighting.as_ref().map_or(Millis::MIN, |it| it.last_seen);
        let site: Option<Arc<str>> = sighting.map(|it| it.site);
        self.set_place(row, Place { site, zone: None }, last_seen);
    }
}
