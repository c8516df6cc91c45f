//! Which zone each antenna is aimed at.

use std::time::Duration;

use leptos::prelude::*;
use model::{live::Snapshot, stock::Goods};

use super::{
    draft::{Aim, Draft, Key},
    number::number_cell,
};
use crate::{
    api::{Answer, Api},
    components::{Icon, Notice, Panel, Table, Tone, choices, icon, number_heading, text_heading},
    pages::dashboard::is_heard,
    timer,
};

const LISTENING_PERIOD: Duration = Duration::from_secs(2);

#[component]
pub fn Antennas(draft: RwSignal<Draft>, is_shown: Signal<bool>) -> impl IntoView {
    let keys = move || Vec::from_iter(draft.read().antennas.keys().copied());
    let zones = Memo::new(move |_| {
        let draft = draft.read();
        let zones = draft.zones.iter();
        let zones = zones.map(|(key, zone)| (key.to_string(), zone.id.clone()));
        let none = (String::new(), t!("Choose a zone").to_owned());
        Vec::from_iter([none].into_iter().chain(zones))
    });
    // The next port of the last reader.
    let add = move |_| {
        let mut draft = draft.write();
        let last = draft.antennas.values().next_back().cloned();
        let Aim { reader, port, .. } = last.unwrap_or_default();
        draft.add_antenna(reader, port.saturating_add(1));
    };
    let head = || {
        vec![
            text_heading(t!("Reader")),
            number_heading(t!("Port")),
            text_heading(t!("Zone")),
            number_heading(t!("Scans every, s")),
            text_heading(t!("Action")),
        ]
    };
    view! {
        <Panel title=t!("Antennas") hint=t!("An antenna's reads place tags once it has a zone.")>
            <Offers draft is_shown />
            <Show when=move || !draft.read().antennas.is_empty()>
                <div class="records">
                    <Table label=t!("Antennas") head=head()>
                        <For each=keys key=|key| *key let:key><Row key draft zones /></For>
                    </Table>
                </div>
            </Show>
            <div class="actions">
                <button on:click=add><Icon path=icon::PLUS />{t!("Add antenna")}</button>
            </div>
        </Panel>
    }
}

/// The antennas that are heard, but are not in the draft.
#[component]
fn Offers(draft: RwSignal<Draft>, is_shown: Signal<bool>) -> impl IntoView {
    let (api, heard) = (Api::current(), RwSignal::new(Answer::Ok(Vec::new())));
    Effect::new(move || {
        let (api, site) = (api.clone(), draft.read_untracked().base.id.clone());
        if is_shown.get() {
            timer::every(LISTENING_PERIOD, async move || {
                heard.set(
                    api.clone()
                        .snapshot(site.clone(), Goods::default())
                        .await
                        .map(heard_antennas),
                );
            });
        }
    });
    let offers = Memo::new(move |_| {
        let (mut offers, draft) = (heard.get()?, draft.read());
        let is_listed = |reader: &str, port| {
            let mut listed = draft.antennas.values();
            listed.any(|aim| aim.reader.trim() == reader && aim.port == port)
        };
        offers.retain(|(reader, port): &(String, u16)| !is_listed(reader, *port));
        Answer::Ok(offers)
    });
    let offer = move |(reader, port): (String, u16)| {
        let words = t!("{reader}, port {port}", reader, port);
        let add = move |_| draft.write().add_antenna(reader.clone(), port);
        view! { <button class="small" on:click=add><Icon path=icon::PLUS />{words}</button> }
    };
    move || {
        match offers.get() {
        Ok(offers) if offers.is_empty() => view! {
            <p class="muted">{t!("Listening. Antennas that are heard but not listed appear here.")}</p>
        }
        .into_any(),
        Ok(offers) => view! {
            <Notice tone=Tone::Warning>
                <p>{t!("These are heard, but have no zone:")}</p>
                <div class="actions">{offers.into_iter().map(offer).collect_view()}</div>
            </Notice>
        }
        .into_any(),
        Err(problem) => view! { <Notice tone=Tone::Bad>{problem.detail}</Notice> }.into_any(),
    }
    }
}

fn heard_antennas(Snapshot { state, .. }: Snapshot) -> Vec<(String, u16)> {
    let mut heard = Vec::new();
    for reader in state.readers.unwrap_or_default() {
        let antennas = reader.antennas.iter();
        let antennas = antennas.filter(|antenna| is_heard(antenna.last_heard, state.time));
        heard.extend(antennas.map(|antenna| (reader.name.clone(), antenna.port)));
    }
    heard.sort();
    heard
}

#[component]
fn Row(key: Key, draft: RwSignal<Draft>, zones: Memo<Vec<(String, String)>>) -> impl IntoView {
    let aim = Memo::new(move |_| draft.read().antennas.get(&key).cloned().unwrap_or_default());
    let reader = move || aim.get().reader;
    let name = move || {
        t!(
            "{reader}, port {port}",
            reader = reader(),
            port = aim.get().port
        )
    };
    let label = move |field: &'static str| move || t!("{field} of {name}", field, name = name());
    let edit = move |change: &dyn Fn(&mut Aim)| {
        draft.write().antennas.entry(key).and_modify(change);
    };
    let rename = move |event| edit(&|aim| aim.reader = event_target_value(&event));
    let set_zone = move |event| edit(&|aim| aim.zone = event_target_value(&event).parse().ok());
    let zone = move || {
        aim.get()
            .zone
            .map(|key| key.to_string())
            .unwrap_or_default()
    };
    let port = number_cell(
        || t!("Port").into(),
        move || aim.get().port.into(),
        move |port| edit(&|aim| aim.port = port as u16),
    );
    let period = number_cell(
        label(t!("Scan period")),
        move || aim.get().period_s,
        move |period_s| edit(&|aim| aim.period_s = period_s),
    );
    view! {
        <tr>
            <td>
                <input
                    aria-label=t!("Reader")
                    value=untrack(reader)
                    prop:value=reader
                    on:input=rename
                />
            </td>
            {port}
            <td>
                <select aria-label=label(t!("Zone")) on:change=set_zone>
                    {move || choices(zones.get(), zone)}
                </select>
            </td>
            {period}
            <td class="fit">
                <button
                    class="quiet square"
                    aria-label=move || t!("Remove {name}", name = name())
                    title=t!("Remove")
                    on:click=move |_| drop(draft.write().antennas.remove(&key))
                >
                    <Icon path=icon::CLOSE />
                </button>
            </td>
        </tr>
    }
}
