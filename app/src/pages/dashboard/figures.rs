//! The few numbers to be read from across a room.

use leptos::prelude::*;
use model::live::{Flow, ZoneCount};

use super::live::Live;
use crate::{
    components::{Icon, icon},
    text::count,
};

#[component]
pub fn Figures(
    live: Live,
    /// Flow and unheard tags are counted only for all goods together.
    is_whole: bool,
) -> impl IntoView {
    let in_zones = move |part: fn(&ZoneCount) -> u32| {
        let zones = live.zones.read();
        zones.values().map(part).map(u64::from).sum::<u64>()
    };
    let in_flow = move |part: fn(&Flow) -> u32| {
        let flow = live.flow.read();
        count(flow.values().map(part).map(u64::from).sum::<u64>())
    };
    let readers = Memo::new(move |_| {
        let all = live.health.read();
        let well = all.iter().filter(|reader| reader.faults.is_empty());
        (well.count() as u64, all.len() as u64)
    });
    let working = move || {
        let (well, all) = readers.get();
        t!("{well} of {all}", well = count(well), all = count(all))
    };
    let unheard = move || in_zones(|zone| zone.unheard);
    let tags = move || count(in_zones(|zone| zone.count));
    let open = move || live.open_alerts.get();
    let of_all = is_whole.then(|| {
        [
            figure(t!("Unheard"), move || count(unheard()), || None),
            figure(
                t!("In, last hour"),
                move || in_flow(|flow| flow.arrived),
                || None,
            ),
            figure(
                t!("Out, last hour"),
                move || in_flow(|flow| flow.left),
                || None,
            ),
        ]
    });
    view! {
        <dl class="figures" class:few=!is_whole>
            {figure(t!("Tags here"), tags, || None)}
            {of_all}
            {figure(t!("Readers OK"), working, move || readers.with(is_short).then_some("warning"))}
            {figure(t!("Open alerts"), move || count(open()), move || (open() > 0).then_some("bad"))}
        </dl>
    }
}

fn is_short((well, all): &(u64, u64)) -> bool {
    well < all
}

/// `trouble` gives the class of its tone, while it needs attention.
fn figure(
    label: &'static str,
    value: impl Fn() -> String + Send + 'static,
    trouble: impl Fn() -> Option<&'static str> + Send + Sync + 'static,
) -> AnyView {
    let trouble = Memo::new(move |_| trouble());
    let mark = move || trouble.get().map(|_| view! { <Icon path=icon::ALERT /> });
    view! {
        <div class=move || trouble.get().unwrap_or_default()>
            <dt>{label}{mark}</dt>
            <dd>{value}</dd>
        </div>
    }
    .into_any()
}
