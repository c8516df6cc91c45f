//! What each check finds, with the families behind it.

use std::sync::Arc;

use leptos::prelude::*;
use model::{
    health::{
        self, Check, CheckCount, FINDINGS_PER_PAGE, Finding, FindingFilter, FoundFamily, Variant,
    },
    people::Permission,
};
use web_sys::SubmitEvent;

use super::{FINDINGS, tabs};
use crate::{
    address::{self, use_query, use_query_or_default, with_query},
    api::load,
    components::{
        AddressForm, Badge, Choice, Empty, Field, Heading, Loaded, Pager, Paging, Tone, icon,
        read_form, use_go,
    },
    pages::parameters::new_alias,
    session::Session,
    text::{count, counted},
};

/// Beside a GUID, kind or name. Where families are the finding itself, more are named.
const EXAMPLES: usize = 3;

#[component]
pub fn Findings() -> impl IntoView {
    let (asked, filter) = (use_query::<FindingFilter>(), use_query_or_default());
    let found = load(
        move || asked.get(),
        |api, asked| async { api.findings(asked?).await },
    );
    view! {
        <Heading title=t!("Health") />
        {tabs()}
        <Loaded data=found let:found>{content(filter, found)}</Loaded>
    }
}

/// A check's name, and why what it finds matters.
fn words(check: Check) -> (&'static str, &'static str) {
    match check {
        Check::Guids => (
            t!("One name, several GUIDs"),
            t!(
                "Revit takes these for different parameters, so one column of a schedule cannot show them all."
            ),
        ),
        Check::Kinds => (
            t!("One name, several kinds"),
            t!("Their values cannot be compared with each other, or filtered as one."),
        ),
        Check::Names => (
            t!("One GUID, several names"),
            t!("A project keeps whichever name it meets first."),
        ),
        Check::Spellings => (
            t!("Spellings of one name"),
            t!(
                "These differ only in letter case, spaces or language. An alias makes them one in filters and SQL."
            ),
        ),
        Check::Duplicates => (
            t!("Duplicates"),
            t!("These have the same file, or the same types and values."),
        ),
        Check::NearDuplicates => (
            t!("Near duplicates"),
            t!("These are so much alike that one may be a copy of another."),
        ),
        Check::Large => (
            t!("Large files"),
            t!("A large family slows every project that loads it."),
        ),
        Check::Old => (
            t!("Old files"),
            t!("Revit upgrades an old family each time that it is loaded."),
        ),
    }
}

/// The address after a change. It is of the first page unless the change says so.
fn href(filter: Memo<FindingFilter>, change: impl FnOnce(&mut FindingFilter)) -> String {
    let mut filter = FindingFilter {
        page: None,
        ..filter.get()
    };
    change(&mut filter);
    with_query(FINDINGS, &filter)
}

fn content(filter: Memo<FindingFilter>, found: Arc<health::Findings>) -> AnyView {
    if found.families == 0 {
        return view! {
            <Empty icon=icon::PULSE title=t!("There is nothing to check")><p>{t!("Findings appear here as families are uploaded.")}</p></Empty>
        }
        .into_any();
    }
    let (shown, (title, why)) = (found.check, words(found.check));
    let choice = |&CheckCount { check, findings }| {
        let href = move || href(filter, |filter| filter.check = Some(check));
        view! { <Choice href chosen=move || check == shown>{words(check).0} <span class="count">{count(findings)}</span></Choice> }
    };
    let total = found
        .checks
        .iter()
        .find(|it| it.check == shown)
        .map_or(0, |it| it.findings);
    let paging = Paging::new(Some(found.page), FINDINGS_PER_PAGE, total);
    let checked = t!(
        "Checked {families}.",
        families = counted(found.families, "family")
    );
    let list = match total {
        0 => view! { <Empty icon=icon::CHECK title=t!("Nothing found")><p>{checked}</p></Empty> }.into_any(),
        _ => view! { <ul class="sources">{found.findings.iter().map(|it| finding(shown, it)).collect_view()}</ul> }.into_any(),
    };
    let (checks, limit) = (
        found.checks.iter().map(choice).collect_view(),
        limit(filter, &found),
    );
    view! {
        <div class="history checks">
            <nav aria-label=t!("Checks")>{checks}</nav>
            <section class="stack" aria-label=title>
                <p class="muted">{why}</p>
                {limit}
                {list}
                <Pager paging href=move |page| href(filter, |it| (it.check, it.page) = (Some(shown), page)) />
            </section>
        </div>
    }
    .into_any()
}

/// Where the check has a limit, the form that sets it.
fn limit(filter: Memo<FindingFilter>, found: &health::Findings) -> Option<AnyView> {
    let (check, go) = (found.check, use_go());
    let (name, label, value, step) = match check {
        Check::Large => (
            "max_megabytes",
            t!("Larger than (MB)"),
            found.max_megabytes.to_string(),
            t!("any"),
        ),
        Check::Old => (
            "min_revit_version",
            t!("Older than Revit"),
            found.min_revit_version.to_string(),
            "1",
        ),
        _ => return None,
    };
    let base = move || {
        href(filter, |it| {
            it.check = Some(check);
            it.max_megabytes.take_if(|_| check == Check::Large);
            it.min_revit_version.take_if(|_| check == Check::Old);
        })
    };
    let send = move |event: &SubmitEvent| {
        if let Some(filter) = read_form::<FindingFilter>(event) {
            go.run((with_query(FINDINGS, &filter), false));
        }
    };
    let form = view! {
        <AddressForm base on_submit=send>
            <div class="fields">
                <Field label><input type="number" name=name value=value min="0" max="9999" step=step required /></Field>
                <button>{t!("Check")}</button>
            </div>
        </AddressForm>
    };
    Some(form.into_any())
}

fn finding(check: Check, finding: &Finding) -> AnyView {
    let may_alias = check == Check::Spellings && Session::current().may(Permission::EditLibrary);
    let remedy = match finding.aliased {
        true => Some(view! { <Badge tone=Tone::Good text=t!("Has an alias") /> }.into_any()),
        false => may_alias.then(|| {
            let href = new_alias(&finding.title, finding.variants.iter().map(|it| &*it.label));
            view! { <a class="button small end" href=href>{t!("Make an alias")}</a> }.into_any()
        }),
    };
    let omitted = (finding.omitted > 0)
        .then(|| view! { <p class="hint">{t!("And {omitted} more.", omitted = count(finding.omitted))}</p> });
    view! {
        <li>
            <div class="source-head"><h2>{finding.title.clone()}</h2>{remedy}</div>
            <ul class="variants">{finding.variants.iter().map(variant).collect_view()}</ul>
            {omitted}
        </li>
    }
    .into_any()
}

fn variant(variant: &Variant) -> impl IntoView + use<> {
    let is_whole = variant.label.is_empty();
    let family = |it: &FoundFamily| {
        let collection =
            is_whole.then(|| view! { <span class="count">{it.collection.clone()}</span> });
        view! { <li><a href=address::family(it.id)>{it.name.clone()}</a> " " {collection}</li> }
    };
    let sample = variant
        .sample
        .iter()
        .take(if is_whole { usize::MAX } else { EXAMPLES });
    let label = (!is_whole).then(|| view! { <span class="label">{variant.label.clone()}</span> });
    view! {
        <li>
            <div>{label}<a href=with_query("/", &variant.filter)>{counted(variant.families, "family")}</a></div>
            <ul>{sample.map(family).collect_view()}</ul>
        </li>
    }
}
