//! The zones, on a plan and by their numbers.

use leptos::{html::Input, prelude::*};
use model::site::{Zone, ZoneKind};

use super::{
    draft::{Draft, Key},
    number::number_cell,
    plan::Plan,
};
use crate::{
    components::{Field, Icon, Table, choices, icon, number_heading, text_heading},
    pages::dashboard::Area,
};

const KINDS: [ZoneKind; 4] = [
    ZoneKind::Entry,
    ZoneKind::Belt,
    ZoneKind::Shelf,
    ZoneKind::Exit,
];

/// Each length's heading, and where a zone keeps it.
type Length = (&'static str, fn(&mut Zone) -> &mut f64);

const LENGTHS: [Length; 4] = [
    (later!("Left|edge"), |zone| &mut zone.x),
    (later!("Top"), |zone| &mut zone.y),
    (later!("Width"), |zone| &mut zone.w),
    (later!("Depth"), |zone| &mut zone.h),
];

pub fn kind_name(kind: ZoneKind) -> &'static str {
    match kind {
        ZoneKind::Entry => t!("Entry"),
        ZoneKind::Belt => t!("Belt"),
        ZoneKind::Shelf => t!("Shelf"),
        ZoneKind::Exit => t!("Exit"),
    }
}

#[component]
pub fn Zones(draft: RwSignal<Draft>) -> impl IntoView {
    let chosen = RwSignal::new(None::<Key>);
    let keys = move || Vec::from_iter(draft.read().zones.keys().copied());
    let add = move |_| {
        let key = draft.write().add_zone();
        chosen.set(Some(key));
    };
    let head = || {
        let lengths = LENGTHS.map(|(name, _)| number_heading(format!("{}, m", t!(name))));
        let first = [t!("Name"), t!("Kind")].map(text_heading).into_iter();
        Vec::from_iter(first.chain(lengths).chain([text_heading(t!("Action"))]))
    };
    let none = || {
        view! {
            <p class="muted">
                {t!("Add a zone for each place that an antenna is aimed at: a door, a belt, a shelf.")}
            </p>
        }
    };
    let name = move || draft.read().base.name.clone();
    let rename = move |event| draft.write().base.name = event_target_value(&event);
    view! {
        <div class="fields">
            <Field label=t!("Warehouse name")>
                <input value=untrack(name) prop:value=name on:input=rename />
            </Field>
            <button on:click=add><Icon path=icon::PLUS />{t!("Add zone")}</button>
        </div>
        <div class="laying-out">
            <div class="stack">
                <Plan draft chosen />
                <p class="hint">
                    {t!("Drag a zone to move it, or its corner to resize it. A square of the grid is a \
                    metre. A tag that falls silent in an exit has left the warehouse.")}
                </p>
            </div>
            <div class="stack records">
                <Show when=move || !draft.read().zones.is_empty() fallback=none>
                    <Table label=t!("Zones") head=head()>
                        <For each=keys key=|key| *key let:key><Row key draft chosen /></For>
                    </Table>
                </Show>
            </div>
        </div>
    }
}

#[component]
fn Row(key: Key, draft: RwSignal<Draft>, chosen: RwSignal<Option<Key>>) -> impl IntoView {
    let zone = Memo::new(move |_| draft.read().zones.get(&key).cloned());
    let name = move || zone.get().map(|zone| zone.id).unwrap_or_default();
    let label = move |field: &'static str| move || t!("{field} of {name}", field, name = name());
    let edit = move |change: &dyn Fn(&mut Zone)| {
        draft.write().zones.entry(key).and_modify(change);
    };
    let rename = move |event| edit(&|zone| zone.id = event_target_value(&event));
    let set_kind = move |event| {
        let name = event_target_value(&event);
        let kind = KINDS.into_iter().find(|&kind| kind_name(kind) == name);
        edit(&|zone| zone.kind = kind.unwrap_or(zone.kind));
    };
    let kinds = KINDS.map(|kind| (kind_name(kind), kind_name(kind).to_owned()));
    let kinds = choices(kinds, move || {
        zone.get().map_or("", |zone| kind_name(zone.kind))
    });
    let length = move |(field, part): Length| {
        let value = move || zone.get().map_or(0.0, |mut zone| *part(&mut zone));
        let set = move |metres: f64| edit(&|zone| *part(zone) = metres);
        number_cell(label(t!(field)), value, set)
    };
    // A zone that has just been added waits for its name.
    let field = NodeRef::<Input>::new();
    if chosen.get_untracked() == Some(key) {
        field.on_load(|field| {
            _ = field.focus();
            field.select();
        });
    }
    let choose = move |_| chosen.set(Some(key));
    let is_placed = move || zone.read().as_ref().and_then(Area::of).is_some();
    view! {
        <tr class:chosen=move || chosen.get() == Some(key) on:focusin=choose>
            <td>
                <input
                    node_ref=field
                    aria-label=t!("Zone name")
                    value=untrack(name)
                    prop:value=name
                    on:input=rename
                />
            </td>
            <td class="fit">
                <select aria-label=label(t!("Kind")) on:change=set_kind>{kinds}</select>
            </td>
            {LENGTHS.map(length)}
            <td class="actions fit">
                <button
                    class="quiet square"
                    aria-label=move || t!("Remove {name}", name = name())
                    title=t!("Remove")
                    on:click=move |_| draft.write().remove_zone(key)
                >
                    <Icon path=icon::CLOSE />
                </button>
                <button class="small" hidden=is_placed on:click=move |_| draft.write().place(key)>
                    {t!("Place")}
                </button>
            </td>
        </tr>
    }
}
