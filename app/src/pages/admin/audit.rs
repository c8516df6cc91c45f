//! Who changed what, and when.

use leptos::prelude::*;
use model::audit::{AuditEntry, AuditFilter, AuditOutcome, AuditPage, ENTRIES_PER_PAGE};

use crate::{
    address::{use_query, use_query_or_default, with_query},
    api::load,
    components::{
        Badge, Empty, Heading, Loaded, Pager, Paging, Search, Select, Table, Time, Tone, icon,
        text_heading,
    },
    text::{capitalized, counted, titled},
};

const PATH: &str = "/admin/audit";

#[component]
pub fn Audit() -> impl IntoView {
    let asked = use_query::<AuditFilter>();
    let filter = use_query_or_default::<AuditFilter>();
    let found = load(
        move || asked.get(),
        |api, asked| async { api.audit(asked?).await },
    );
    let text = Signal::derive(move || filter.read().q.clone());
    let with_text = move |text| href(filter, |filter| filter.q = text);
    view! {
        <Heading title=t!("Audit log") />
        <div class="toolbar">
            <Search name="q" label=t!("Search the log") text href=with_text />
            <Loaded data=found secondary=true let:found>{narrowing(filter, &found)}</Loaded>
        </div>
        <Loaded data=found let:found>{results(filter, &found)}</Loaded>
    }
}

/// The address after a change. It is of the first page unless the change says so.
fn href(filter: Memo<AuditFilter>, change: impl FnOnce(&mut AuditFilter)) -> String {
    let mut filter = filter.get();
    filter.page = None;
    change(&mut filter);
    with_query(PATH, &filter)
}

fn narrowing(filter: Memo<AuditFilter>, found: &AuditPage) -> AnyView {
    let options = |any: &str, values: &[String], label: fn(&str) -> String| -> Vec<_> {
        let each = values.iter().map(|value| (value.clone(), label(value)));
        [(String::new(), any.into())]
            .into_iter()
            .chain(each)
            .collect()
    };
    let actors = options(t!("Everyone"), &found.actors, str::to_owned);
    let areas = options(t!("All areas"), &found.areas, capitalized);
    let outcomes = AuditOutcome::ALL.map(|outcome| outcome.as_str().to_owned());
    let outcomes = options(t!("Any outcome"), &outcomes, titled);
    let anyone = move || href(filter, |filter| filter.actor.clear());
    let any_area = move || href(filter, |filter| filter.area.clear());
    let any_outcome = move || href(filter, |filter| filter.outcome = None);
    view! {
        <div class="actions">
            <Select name="actor" label=t!("Person") options=actors base=anyone />
            <Select name="area" label=t!("Area") options=areas base=any_area />
            <Select name="outcome" label=t!("Outcome") options=outcomes base=any_outcome />
            <span class="hint">{counted(found.total, "entry")}</span>
        </div>
    }
    .into_any()
}

fn results(filter: Memo<AuditFilter>, found: &AuditPage) -> AnyView {
    if found.actors.is_empty() {
        return view! {
            <Empty icon=icon::ROWS title=t!("Nothing has been changed yet")>
                <p>{t!("Uploads, and changes to people, storage and warehouses, are listed here.")}</p>
            </Empty>
        }
        .into_any();
    }
    if found.total == 0 {
        return view! {
            <Empty icon=icon::SEARCH title=t!("No entries match")>
                <a class="button" href=PATH>{t!("Show all")}</a>
            </Empty>
        }
        .into_any();
    }
    let head = [t!("Time"), t!("Person"), t!("Action"), t!("Outcome")].map(text_heading);
    let rows = found.entries.iter().cloned().map(row).collect_view();
    let paging = Paging::new(filter.get_untracked().page, ENTRIES_PER_PAGE, found.total);
    view! {
        <div class="audit"><Table label=t!("Audit log") head=head.into()>{rows}</Table></div>
        <Pager paging href=move |page| href(filter, |filter| filter.page = page) />
    }
    .into_any()
}

fn row(entry: AuditEntry) -> AnyView {
    let tone = match entry.outcome {
        AuditOutcome::Done => Tone::Plain,
        AuditOutcome::Refused | AuditOutcome::Unanswered => Tone::Warning,
        AuditOutcome::Failed => Tone::Bad,
    };
    let outcome = titled(entry.outcome.as_str());
    let text = match entry.status.filter(|_| entry.outcome != AuditOutcome::Done) {
        Some(status) => format!("{outcome} ({status})"),
        None => outcome,
    };
    let token = entry.token.map(|name| t!("by token {name}", name));
    let through: Vec<_> = entry.address.into_iter().chain(token).collect();
    let action = entry.note.map(IntoAny::into_any).unwrap_or_else(|| {
        let action = capitalized(&entry.action.replace('_', " "));
        view! { {action} " " <code class="muted">{entry.request}</code> }.into_any()
    });
    view! {
        <tr>
            <td class="fit"><Time at=entry.time format=later!("%-d %b %Y, %H:%M:%S") /></td>
            <td>{entry.actor} " " <span class="muted">{through.join(" ")}</span></td>
            <td>{action}</td>
            <td class="fit"><Badge tone text /></td>
        </tr>
    }
    .into_any()
}
