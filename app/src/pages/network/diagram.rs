//! The sites as boxes, and their links as arrows. The tables say the same in words.

use std::collections::HashMap;

use leptos::prelude::*;
use model::network::{HostedSite, Network, SiteLink};

use super::{layout, peers};
use crate::{
    components::{Badge, Tone},
    text::{count, counted},
};

/// In pixels.
const BOX: (usize, usize) = (208, 92);
const GAP: (usize, usize) = (72, 20);

type Corner = (usize, usize);

pub fn diagram(network: &Network) -> AnyView {
    let ids = network.sites.iter().map(|site| &site.card.id);
    let numbers: HashMap<_, _> = ids.zip(0..).collect();
    let ends = |link: &SiteLink| Some((*numbers.get(&link.from)?, *numbers.get(&link.to)?));
    let known = network
        .links
        .iter()
        .filter_map(|link| Some((link, ends(link)?)));
    let (links, ends): (Vec<_>, Vec<_>) = known.unzip();
    let corner = |(column, row)| (column * (BOX.0 + GAP.0), row * (BOX.1 + GAP.1));
    let places = layout::place(numbers.len(), &ends).into_iter();
    let corners: Vec<Corner> = places.map(corner).collect();
    let width = corners.iter().map(|at| at.0 + BOX.0).max().unwrap_or(0);
    let height = corners.iter().map(|at| at.1 + BOX.1).max().unwrap_or(0);

    let arrows = links.iter().zip(ends).map(|(link, (from, to))| {
        let class = if link.error.is_some() { "stuck" } else { "" };
        view! { <path class=class d=arrow(corners[from], corners[to]) /> }
    });
    let boxes = network.sites.iter().zip(&corners);
    let boxes = boxes.map(|(site, &corner)| site_box(network, site, corner));
    view! {
        <div class="diagram" role="img" aria-label=t!("Diagram of the sites and links") tabindex="0">
            <div style=format!("width: {width}px; height: {height}px")>
                <svg width=width height=height>{arrows.collect_view()}</svg>
                {boxes.collect_view()}
            </div>
        </div>
    }
    .into_any()
}

/// One that goes back leaves from the left, and lies lower, so that two ways are two arrows.
fn arrow(from: Corner, to: Corner) -> String {
    let (way, level) = if to.0 > from.0 {
        (1.0, 0.5)
    } else {
        (-1.0, 0.75)
    };
    let point = |at: Corner, is_right: bool| {
        let x = at.0 + BOX.0 * usize::from(is_right);
        (x as f64, at.1 as f64 + BOX.1 as f64 * level)
    };
    let ((x0, y0), (x1, y1)) = (point(from, to.0 > from.0), point(to, to.0 < from.0));
    let inward = if to.0 < from.0 { -1.0 } else { 1.0 };
    let pull = GAP.0 as f64 * 0.55;
    let (c0, c1, barb) = (x0 + way * pull, x1 - inward * pull, x1 - inward * 7.0);
    let (above, below) = (y1 - 4.0, y1 + 4.0);
    format!("M{x0} {y0}C{c0} {y0} {c1} {y1} {x1} {y1}M{barb} {above}L{x1} {y1}L{barb} {below}")
}

fn site_box(network: &Network, site: &HostedSite, (left, top): Corner) -> AnyView {
    let card = &site.card;
    let (tone, text) = match (peers::absence(network, site), card.open_alerts) {
        (Some(absence), _) => absence,
        (None, 0) => (Tone::Good, t!("No open alerts").to_owned()),
        (None, open) => (Tone::Bad, counted(open, "open alert")),
    };
    let mut tags = counted(card.tags, "tag");
    if card.in_transit > 0 {
        tags += &t!(
            ", {in_transit} in transit",
            in_transit = count(card.in_transit)
        );
    }
    let (width, height) = BOX;
    let style = format!("left: {left}px; top: {top}px; width: {width}px; height: {height}px");
    view! {
        <div class="place-box" style=style>
            <strong class="clip">{card.title().to_owned()}</strong>
            <span class="clip muted">{tags}</span>
            <span><Badge tone text /></span>
        </div>
    }
    .into_any()
}
