//! Where a tag is and what it is in, with how sure that is, in plain words.

use leptos::prelude::*;
use model::{
    epc::Epc,
    item::{Chance, Item, ItemDetail, ItemKind, Presence},
};

use crate::{
    api::SiteNames,
    components::{Bar, DAY_AND_CLOCK, Panel, TagLink, Time},
    pages::items::{is_container_unknown, zone_link},
    text::chance,
};

/// An alternative is worth showing from this chance up.
const NOTABLE: f32 = 0.01;
const MAX_CANDIDATES: usize = 5;

pub fn location(detail: &ItemDetail, names: &SiteNames) -> AnyView {
    let item = &detail.item;
    let time = |at: Option<_>| at.map(|at| view! { <Time at format=DAY_AND_CLOCK /> });
    let place = |site: &str| zone_link(names, site, item.zone.as_deref());
    let (since, heard) = (time(item.since), time(item.last_seen));
    let content = match item.presence.zip(item.site.as_deref()) {
        None => view! {
            <p class="verdict">{t!("No reader has heard it yet.")}</p>
            <p class="muted">{t!("It is known only from the item list.")}</p>
        }
        .into_any(),
        Some((Presence::Left, site)) => view! {
            <p class="verdict">{t!("It has left")} " " {place(site)} {t!(".")}</p>
            <p class="muted">{t!("It went out by an exit, and was last heard on")} " " {heard} {t!(".")}</p>
        }
        .into_any(),
        Some((Presence::Unheard, site)) => view! {
            <p class="verdict">{t!("It was last in")} " " {place(site)} {t!(".")}</p>
            <p class="muted">
                {t!("The antennas there are working, but have not heard it since")} " " {heard}
                {t!(". It may be shielded, or have gone where no antenna reaches.")}
            </p>
        }
        .into_any(),
        Some((Presence::Present, site)) => {
            let confidence = item.zone_confidence;
            let zones = odds(t!("Zones"), &detail.zones, |zone| zone.to_owned().into_any());
            view! {
                <p class="verdict">
                    {t!("It is {sure}in ", sure = sureness(confidence))} {place(site)} {aside(confidence)}
                </p>
                <p class="muted">
                    {t!("It came there on")} " " {since} {t!(", and was last heard on")} " " {heard} "."
                </p>
                {zones}
            }
            .into_any()
        }
    };
    view! { <Panel title=t!("Where it is")>{content}</Panel> }.into_any()
}

/// Nothing for a pallet, which goes in nothing, or for a tag that has never been read.
pub fn container(detail: &ItemDetail) -> Option<AnyView> {
    let item = &detail.item;
    let kind = item.kind.container().filter(|_| item.presence.is_some())?;
    let (noun, confidence) = (t!(kind.as_str()), item.container_confidence);
    let sure = sureness(confidence);
    let place = match item.container {
        Some(_) => t!("{on} {noun}", on = preposition(kind), noun),
        None => t!("{on} no {noun}", on = preposition(kind), noun),
    };
    let claim = match item.presence {
        Some(Presence::Left) => t!("It was {sure}{place}", sure, place),
        _ => t!("It is {sure}{place}", sure, place),
    };
    let is_unknown = is_container_unknown(item);
    let verdict = match item.container.clone() {
        None if is_unknown => t!("Its {noun} is not known yet", noun).into_any(),
        Some(epc) if is_unknown => {
            let words = t!("Its {noun} is not known. The likeliest is ", noun);
            view! { {words} <TagLink epc /> }.into_any()
        }
        Some(epc) => view! { {claim} " " <TagLink epc /> }.into_any(),
        None => claim.into_any(),
    };
    let evidence = match (&item.container, &detail.proven_in, detail.proven_at) {
        (None, ..) if is_unknown => {
            t!("It is among many {noun}s, and moving it will tell which is its own.", noun)
                .into_any()
        }
        (None, ..) => t!("No {noun} has been heard with it steadily enough.", noun).into_any(),
        (_, Some(zone), Some(at)) => view! {
            {t!("The two were heard together, and apart from every other {noun}, in {zone} on ", noun, zone)}
            <Time at format=DAY_AND_CLOCK /> "."
        }
        .into_any(),
        _ => t!("The two are heard together, but have not yet been heard apart from the {noun}s \
             around them. A belt or a door will settle it.", noun)
        .into_any(),
    };
    let confidence = confidence.filter(|_| item.container.is_some() || !is_unknown);
    let candidates = odds(t!("Containers"), &detail.containers, |name| {
        let link = |epc: Epc| view! { <TagLink epc /> };
        name.parse().ok().map(link).into_any()
    });
    let outer = detail
        .within
        .get(1)
        .filter(|_| !is_unknown)
        .map(|outer| outer_container(noun, outer));
    let panel = view! {
        <Panel title=t!("What it is in")>
            <p class="verdict">{verdict} {aside(confidence)}</p>
            <p class="muted">{evidence}</p>
            {outer}
            {candidates}
        </Panel>
    };
    Some(panel.into_any())
}

fn outer_container(noun: &str, outer: &Item) -> AnyView {
    let place = t!(
        "{on} {noun}",
        on = preposition(outer.kind),
        noun = t!(outer.kind.as_str())
    );
    let (words, epc) = (
        t!("That {noun} is {place} ", noun, place),
        outer.epc.clone(),
    );
    view! { <p>{words} <TagLink epc /> {t!(".")}</p> }.into_any()
}

fn preposition(container: ItemKind) -> &'static str {
    match container {
        ItemKind::Pallet => t!("on|a pallet"),
        _ => t!("in|a case"),
    }
}

fn sureness(confidence: Option<f32>) -> &'static str {
    match confidence {
        None => "",
        Some(0.99..) => t!("almost certainly "),
        Some(0.9..) => t!("very likely "),
        Some(0.7..) => t!("probably "),
        Some(_) => t!("possibly "),
    }
}

/// Ends a sentence.
fn aside(confidence: Option<f32>) -> String {
    confidence.map_or(t!(".").into(), |sure| {
        t!(" ({chance}).", chance = chance(sure).replace(' ', "\u{a0}"))
    })
}

/// The candidates side by side, where there is more than one to speak of.
fn odds(label: &'static str, all: &[Chance], name: impl Fn(&str) -> AnyView) -> Option<AnyView> {
    let notable = all.iter().filter(|one| one.chance >= NOTABLE);
    let line = |one: &Chance| {
        let part = (one.chance * 1000.0) as u64;
        view! {
            <li>
                <span>{name(&one.name)}</span>
                <span>{chance(one.chance)}</span>
                <Bar part whole=1000 />
            </li>
        }
    };
    let lines: Vec<_> = notable.take(MAX_CANDIDATES).map(line).collect();
    (lines.len() > 1).then(|| view! { <ul class="shares" aria-label=label>{lines}</ul> }.into_any())
}
