//! The top of a family's page: its picture, facts, downloads and cautions.

use std::{collections::BTreeSet, sync::Arc};

use leptos::prelude::*;
use model::{
    browse::{Facet, LibraryFilter},
    family::{Family, FamilyId, Parameter, StoredFamily},
    people::Permission,
};

use crate::{
    address::{self, with_query},
    api::{Operation, family_file},
    components::{Badge, Heading, Icon, Notice, Thumbnail, Tone, icon, use_hydrated},
    session::Session,
    text::{self, counted},
};

/// More warnings than this would push the types out of sight, so they are folded.
const UNFOLDED_WARNINGS: usize = 3;
const LISTED_MATERIALS: usize = 6;

#[component]
pub fn Overview(
    stored: Arc<StoredFamily>,
    retire: Operation<(FamilyId, bool), ()>,
) -> impl IntoView {
    let StoredFamily {
        id,
        revision,
        retired,
        ref family,
        ..
    } = *stored;
    let alt = t!("Picture of {name}", name = family.name);
    let template = family.template;
    let may_retire = Session::current().may(Permission::EditLibrary);
    view! {
        <div class="overview">
            <Thumbnail id revision exists=family.thumbnail.is_some() alt />
            <div class="stack">
                <Heading title=family.name.clone()>
                    {template.then(|| view! { <Badge text=t!("Template") /> })}
                    {retired.then(|| view! { <Badge tone=Tone::Warning text=t!("Retired") /> })}
                </Heading>
                <dl class="facts">{facts(&stored)}</dl>
                <div class="actions">
                    {downloads(&stored)}
                    {may_retire.then(|| view! { <Retire id retired retire /> })}
                </div>
            </div>
        </div>
    }
}

fn facts(stored: &StoredFamily) -> Vec<impl IntoView + use<>> {
    let family = &stored.family;
    let linked = |facet, value: Option<String>| {
        value
            .filter(|value| !value.is_empty())
            .map(|value| facet_link(facet, &value))
    };
    let plain = |value: Option<String>| value.map(IntoAny::into_any);
    let facts = [
        (
            t!("Category"),
            linked(Facet::Category, family.category.clone()),
        ),
        (
            t!("Collection"),
            linked(Facet::Collection, Some(family.collection.clone())),
        ),
        (
            t!("Revit release"),
            linked(
                Facet::RevitVersion,
                family.revit_version.map(|year| year.to_string()),
            ),
        ),
        (t!("Host"), plain(family.host.clone())),
        ("OmniClass", plain(family.omniclass.clone())),
        (
            t!("Revision"),
            plain(Some(t!(
                "{revision} of {latest_revision}",
                revision = stored.revision,
                latest_revision = stored.latest_revision
            ))),
        ),
        (t!("Materials"), materials(family)),
        (t!("Tags"), tags(family)),
    ];
    let fact = |(name, value): (&'static str, Option<AnyView>)| {
        value.map(|value| view! { <div><dt>{name}</dt><dd>{value}</dd></div> })
    };
    facts.into_iter().filter_map(fact).collect()
}

fn materials(family: &Family) -> Option<AnyView> {
    let values = family.types.iter().flat_map(|row| &row.parameters);
    let names: BTreeSet<_> = values.filter_map(Parameter::material).collect();
    let link = |name: &&str| view! { <li>{facet_link(Facet::Material, name)}</li> };
    let links = names.iter().take(LISTED_MATERIALS).map(link).collect_view();
    let rest = names.len().saturating_sub(LISTED_MATERIALS);
    let rest = (rest > 0).then(|| view! { <li>{t!("{rest} more", rest)}</li> });
    (!names.is_empty()).then(|| view! { <ul>{links}{rest}</ul> }.into_any())
}

fn tags(family: &Family) -> Option<AnyView> {
    let link = |tag: &String| view! { <li>{facet_link(Facet::Tag, tag)}</li> };
    let links = family.tags.iter().map(link).collect_view();
    (!family.tags.is_empty()).then(|| view! { <ul>{links}</ul> }.into_any())
}

/// Leads to the families that share `value`.
fn facet_link(facet: Facet, value: &str) -> AnyView {
    let mut filter = LibraryFilter::default();
    filter.chosen_mut(facet).push(value.to_owned());
    view! { <a href=with_query("/", &filter)>{value.to_owned()}</a> }.into_any()
}

fn downloads(stored: &StoredFamily) -> Vec<impl IntoView + use<>> {
    let files = [
        stored
            .original
            .as_ref()
            .map(|file| ("original", t!("Original"), Some(file))),
        stored
            .catalog
            .as_ref()
            .map(|file| ("catalog", t!("Type catalog"), Some(file))),
        Some(("json", "JSON", None)),
    ];
    let links = files
        .into_iter()
        .flatten()
        .enumerate()
        .map(|(rank, (part, label, file))| {
            let href = family_file(stored.id, stored.revision, part);
            let size =
                file.map(|file| view! { <span class="count">{text::size(file.size_bytes)}</span> });
            let name = file.map(|file| file.name.clone());
            view! {
                <a class="button" class:primary=rank == 0 href=href title=name download>
                    <Icon path=icon::DOWNLOAD />
                    <span class="unseen">{t!("Download")} " "</span>
                    {label}
                    {size}
                </a>
            }
        });
    links.collect()
}

#[component]
fn Retire(id: FamilyId, retired: bool, retire: Operation<(FamilyId, bool), ()>) -> impl IntoView {
    let hydrated = use_hydrated();
    let toggle = move |_| drop(retire.dispatch((id, !retired)));
    view! {
        <button class="end" disabled=move || !hydrated.get() on:click=toggle>
            {if retired { t!("Restore") } else { t!("Retire") }}
        </button>
    }
}

/// What to know before using the family.
#[component]
pub fn Cautions(stored: Arc<StoredFamily>, breaches: Vec<String>) -> impl IntoView {
    let StoredFamily {
        id,
        revision,
        latest_revision,
        retired,
        ref family,
        ..
    } = *stored;
    let caution = |words: String| view! { <Notice tone=Tone::Warning>{words}</Notice> };
    let too_new = Session::current()
        .too_old_for(family.revit_version)
        .zip(family.revit_version)
        .map(|(own, needed)| {
            caution(t!(
                "This family needs Revit {needed} or newer. Your Revit {own} cannot open it.",
                needed,
                own
            ))
        });
    let retired = retired.then(|| {
        caution(
            t!("This family is retired. Search and queries leave it out until it is restored.")
                .into(),
        )
    });
    let superseded = (revision < latest_revision).then(|| {
        view! {
            <Notice tone=Tone::Warning>
                {t!("This is revision {revision}, which has been replaced. ", revision)}
                <a href=address::family(id)>{t!("See the latest")}</a>
            </Notice>
        }
    });
    let breaches = breaches.into_iter().map(caution).collect_view();
    view! { {too_new} {retired} {superseded} {breaches} <Warnings warnings=family.warnings.clone() /> }
}

#[component]
fn Warnings(warnings: Vec<String>) -> impl IntoView {
    let number = warnings.len();
    let paragraphs = warnings
        .into_iter()
        .map(|warning| view! { <p>{warning}</p> })
        .collect_view();
    let content = if number <= UNFOLDED_WARNINGS {
        paragraphs.into_any()
    } else {
        let summary = t!(
            "{warnings} from reading the file",
            warnings = counted(number as u64, "warning")
        );
        view! { <details><summary>{summary}</summary>{paragraphs}</details> }.into_any()
    };
    (number > 0).then(|| view! { <Notice tone=Tone::Warning>{content}</Notice> })
}
