//! The objects that have no good copy, and what they held.

use leptos::prelude::*;
use model::{
    held::HeldFamily,
    lost::{LOST_PER_PAGE, LostFilter, LostObject, LostObjects},
};

use crate::{
    address::{self, use_query_or_default, with_query},
    api::watch,
    components::{Loaded, Pager, Paging, Panel, Table, text_heading},
    text::{capitalized, count, counted},
};

const FAMILIES_IN_SIGHT: usize = 8;

#[component]
pub(super) fn Lost() -> impl IntoView {
    let filter = use_query_or_default::<LostFilter>();
    let lost = watch(move || filter.get(), |api, filter| api.lost_objects(filter));
    view! {
        <Loaded data=lost secondary=true let:lost>
            {(lost.total > 0).then(|| panel(&lost, filter.get_untracked()))}
        </Loaded>
    }
}

fn panel(lost: &LostObjects, filter: LostFilter) -> AnyView {
    let head = [t!("Object"), t!("Families")].map(text_heading).into();
    let rows = lost.objects.iter().map(row).collect_view();
    let paging = Paging::new(filter.page, LOST_PER_PAGE, lost.total);
    view! {
        <Panel
            title=t!("Objects with no good copy")
            hint=t!("Copy each from a backup to the same path under a member of its group, then scrub. \
                A Revit file or type catalog is also mended by uploading the same file again.")
        >
            <Table label=t!("Objects with no good copy") head>{rows}</Table>
            <Pager paging href=|page| with_query("/admin/storage", &LostFilter { page }) />
        </Panel>
    }
    .into_any()
}

fn row(LostObject { key, held }: &LostObject) -> AnyView {
    let links = |families: &[HeldFamily]| {
        view! { <ul class="held">{families.iter().map(link).collect_view()}</ul> }.into_any()
    };
    let (first, rest) = (held.families).split_at(FAMILIES_IN_SIGHT.min(held.families.len()));
    let unlisted = held.family_count.saturating_sub(held.families.len() as u64);
    let more = (!rest.is_empty()).then(|| {
        view! {
            <details>
                <summary>{t!("{number} more", number = count(rest.len() as u64 + unlisted))}</summary>
                {links(rest)}
                {(unlisted > 0).then(|| t!("and {others}", others = counted(unlisted, "other")))}
            </details>
        }
    });
    view! {
        <tr>
            <th scope="row">
                {capitalized(&held.what)}
                <p class="muted"><code>{key.clone()}</code></p>
            </th>
            <td>{if first.is_empty() { t!("None").into_any() } else { links(first) }}{more}</td>
        </tr>
    }
    .into_any()
}

fn link(family: &HeldFamily) -> AnyView {
    let old =
        (!family.is_current).then(|| t!(" (old revision {revision})", revision = family.revision));
    view! {
        <li>
            <a href=address::family(family.id) title=family.collection.clone()>
                {family.name.clone()}
            </a>
            <span class="muted">{old}</span>
        </li>
    }
    .into_any()
}
