//! The schedules that have been uploaded.

use leptos::prelude::*;
use model::{people::Permission, schedule::Comparison, shared::Document};

use super::tabs;
use crate::{
    address::with_query,
    api::{Inlet, Operation, load, operation},
    components::{
        Confirmed, Empty, FileButton, Heading, Loaded, Panel, Refusal, Sent, Time, icon, use_go,
    },
    session::Session,
    text::counted,
};

#[component]
pub fn Schedules() -> impl IntoView {
    let delete = operation(|api, name| api.delete_schedule(name));
    let all = load(move || delete.version().get(), |api, _| api.schedules());
    let may_edit = Session::current().may(Permission::LinkGoods);
    view! {
        <div class="narrow stack">
            <Heading title=t!("Stock") />
            {tabs()}
            {may_edit.then(|| view! { <Uploading /> })}
            <Refusal operation=delete />
            <Loaded data=all let:all>{list(&all.schedules, may_edit.then_some(delete))}</Loaded>
        </div>
    }
}

fn href(name: &str) -> String {
    with_query("/stock/schedule", &[("name", name)])
}

#[component]
fn Uploading() -> impl IntoView {
    let (sent, go) = (Sent::<Comparison>::default(), use_go());
    Effect::new(move || {
        if let Some((_, Ok(comparison))) = &*sent.read() {
            go.run((href(&comparison.document.name), false));
        }
    });
    view! {
        <Panel
            title=t!("Upload a schedule")
            hint=t!("In Revit, choose File, Export, Reports, Schedule. It needs the fields Family and Type, \
                or Model. It replaces any schedule of the same name.")
        >
            <FileButton label=t!("Choose a schedule") inlet=Inlet::Schedule sent />
        </Panel>
    }
}

fn list(schedules: &[Document], delete: Option<Operation<String, ()>>) -> AnyView {
    if schedules.is_empty() {
        return view! {
            <Empty icon=icon::ROWS title=t!("There are no schedules yet")>
                <p>{t!("A project's schedule shows here what it needs against what is on hand.")}</p>
            </Empty>
        }
        .into_any();
    }
    let line = |Document {
                    name,
                    entries,
                    saved_by,
                    saved_at,
                }: Document| {
        let (question, link) = (
            t!("Delete “{name}”?", name),
            view! { <a href=href(&name)>{name.clone()}</a> },
        );
        view! {
            <li>
                <div>
                    <h2>{link}</h2>
                    <p class="muted">{t!("{types}, uploaded by {saved_by} on ", types = counted(entries, "type"), saved_by)} <Time at=saved_at /></p>
                </div>
                {delete.map(|delete| view! { <Confirmed question on_yes=move || drop(delete.dispatch(name.clone())) /> })}
            </li>
        }
    };
    view! { <ul class="rules" aria-label=t!("Schedules")>{schedules.iter().cloned().map(line).collect_view()}</ul> }.into_any()
}
