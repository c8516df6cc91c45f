//! All that is known of one tag.

use std::{iter, sync::Arc};

use futures::future::try_join;
use model::{
    alert::{AlertFilter, AlertState},
    epc::Epc,
    item::{Chance, ITEMS_PER_PAGE, ItemDetail, Items, RuleProgress, Stay},
};
use track::{Millis, TagDetail, TagState};

use super::{Known, Roster, Scope, exposure, joined};
use crate::{
    Error, Shared, Warehouse, date,
    history::{Merge, Source, StayRow},
    network::elsewhere,
    now_ms, unless_empty,
};

pub const MAX_STAYS: usize = 200;

pub struct Visit {
    pub site: Arc<str>,
    pub stay: StayRow,
    /// When it ended, or else the site's time now.
    pub until: Millis,
}

impl Warehouse {
    /// From every server that has had it.
    pub async fn item(&self, epc: &Epc) -> Result<ItemDetail, Error> {
        let (own, far) = try_join(self.own_item(epc), elsewhere(&self.shared, epc)).await?;
        match joined::join(own.into_iter().chain(far.details).collect()) {
            Some(whole) => Ok(ItemDetail {
                far_sites: far.sites,
                warnings: far.warnings,
                ..whole
            }),
            None if far.warnings.is_empty() => Err(Error::NotFound(format!(
                "The tag {epc} is not on the item list, and no zone's antenna has heard it."
            ))),
            None => Err(Error::Unavailable(far.warnings.join(" "))),
        }
    }

    pub(crate) async fn own_item(&self, epc: &Epc) -> Result<Option<ItemDetail>, Error> {
        let (shared, tag) = (self.shared.clone(), epc.clone());
        let detail = self.shared.look_ups.run(move || detail(&shared, &tag));
        let Some(mut detail) = detail.await? else {
            return Ok(None);
        };
        let filter = AlertFilter {
            state: AlertState::All,
            epc: Some(epc.clone()),
            ..AlertFilter::default()
        };
        detail.alerts = self.alerts(&filter).await?.alerts;
        Ok(Some(detail))
    }
}

fn detail(shared: &Shared, epc: &Epc) -> Result<Option<ItemDetail>, Error> {
    let Some(tag) = Roster::new(shared, Scope::Tag(epc))?.next().transpose()? else {
        return Ok(None);
    };
    let visits = visits(shared, epc)?;
    let mut detail = ItemDetail {
        item: tag.item(),
        family: tag.linked(|link| &link.family).map(String::from),
        type_name: tag.linked(|link| &link.type_name).map(String::from),
        zones: Vec::new(),
        containers: Vec::new(),
        proven_in: None,
        proven_at: None,
        within: Vec::new(),
        contents: Items {
            items: Vec::new(),
            total: 0,
        },
        exposures: exposure::exposures(shared, &tag, &visits)?,
        stays: visits.into_iter().map(Visit::shown).collect(),
        rules: Vec::new(),
        alerts: Vec::new(),
        far_sites: Vec::new(),
        warnings: Vec::new(),
    };
    if let Some(site) = tag.site() {
        add_beliefs(shared, site, &mut detail)?;
    }
    Ok(Some(detail))
}

/// What the site's engine makes of the tag, unless it has forgotten it.
fn add_beliefs(shared: &Shared, site: &str, detail: &mut ItemDetail) -> Result<(), Error> {
    let settings = shared.settings();
    let tracker = settings.tracker(site)?;
    let state = shared.storage.wait(tracker.lock())?;
    let Some(TagDetail {
        state: own,
        zones,
        containers,
        proven,
        mut contents,
        rules,
        ..
    }) = state.engine.tag(&detail.item.epc)
    else {
        return Ok(());
    };
    let container = |tag: &TagState| state.engine.tag_state(tag.container.as_ref()?);
    let within: Vec<_> = iter::successors(container(&own), container).collect();
    contents.sort();
    let first_page = contents.iter().take(ITEMS_PER_PAGE as usize);
    let held: Vec<_> = first_page
        .filter_map(|epc| state.engine.tag_state(epc))
        .collect();
    drop(state);

    let tags = within.iter().chain(&held).chain([&own]);
    let listed = settings.items.find(tags.map(|tag| &tag.epc))?;
    let shown = |state| Known::at(&tracker.id, state, &listed).item();
    detail.within = within.into_iter().map(shown).collect();
    detail.item = shown(own);
    detail.contents.items = held.into_iter().map(shown).collect();
    detail.contents.total = contents.len() as u64;
    (detail.zones, detail.containers) = (chances(zones), chances(containers));
    detail.proven_in = proven.as_ref().map(|(zone, _)| zone.to_string());
    detail.proven_at = proven.map(|(_, time)| date(time));
    for progress in rules {
        let rule = settings.rules.get(&progress.rule);
        let name = rule.and_then(|rule| unless_empty(rule.name.as_deref()?));
        detail.rules.push(RuleProgress {
            rule_name: name.unwrap_or(&progress.rule).to_owned(),
            rule: progress.rule,
            elapsed_s: progress.elapsed_ms as f64 / 1000.0,
            limit_s: progress.limit_ms as f64 / 1000.0,
            running: progress.running,
        });
    }
    Ok(())
}

fn chances(chances: Vec<(impl ToString, f32)>) -> Vec<Chance> {
    let chance = |(name, chance): (String, f32)| Chance { name, chance };
    let named = chances.into_iter().map(|(of, p)| (of.to_string(), p));
    named.map(chance).collect()
}

/// The tag's latest stays at every site, oldest first.
fn visits(shared: &Shared, epc: &Epc) -> Result<Vec<Visit>, Error> {
    let (storage, mut visits) = (&shared.storage, Vec::new());
    let keep = |row: &StayRow| row.epc == *epc;
    for tracker in shared.settings().trackers.values() {
        let (state, mut sources) = tracker.lock_with_stays(storage)?;
        let open: Vec<_> = state.engine.open_stays_of(epc).collect();
        let (now, unsaved) = (
            state.engine.time_at(now_ms()),
            state.unsaved(Millis::MIN, keep),
        );
        drop(state);

        sources.retain(|source| source.spans(epc, |row| &row.epc));
        sources.extend(Source::in_memory(unsaved));
        let open = open.into_iter().map(|stay| Ok(stay.into()));
        for stay in Merge::new(shared, sources, keep).chain(open) {
            let stay = stay?;
            visits.push(Visit {
                site: tracker.id.clone(),
                until: stay.left_at.unwrap_or(now).max(stay.entered_at),
                stay,
            });
            if visits.len() > 2 * MAX_STAYS {
                keep_latest(&mut visits);
            }
        }
    }
    keep_latest(&mut visits);
    Ok(visits)
}

fn keep_latest(visits: &mut Vec<Visit>) {
    visits.sort_by_key(|visit| visit.stay.entered_at);
    visits.drain(..visits.len().saturating_sub(MAX_STAYS));
}

impl Visit {
    fn shown(self) -> Stay {
        Stay {
            site: self.site.to_string(),
            zone: self.stay.zone.to_string(),
            container: self.stay.container,
            entered_at: date(self.stay.entered_at),
            left_at: self.stay.left_at.map(date),
        }
    }
}
