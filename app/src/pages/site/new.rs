//! Naming a new site.

use leptos::prelude::*;
use model::site::{NO_VERSION, Site, check_id};

use super::unless_supervisor;
use crate::{
    address,
    api::{Answer, Api, operation, problem},
    components::{ApiForm, Field, Heading, Panel, use_go},
    text::slug,
};

#[component]
pub fn NewSite() -> impl IntoView {
    if let Some(refusal) = unless_supervisor() {
        return refusal;
    }
    let (create, go) = (operation(create), use_go());
    Effect::new(move || {
        if let Some(Ok(site)) = create.value().get() {
            go.run((address::site_setup(&site.id), true));
        }
    });
    let suggestion = RwSignal::new(String::new());
    let suggest = move |event| suggestion.set(slug(&event_target_value(&event)));
    view! {
        <div class="narrow stack">
            <Heading title=t!("New warehouse") />
            <Panel
                title=t!("Name it")
                hint=t!("Its id goes in its readers' URLs and in SQL, and cannot be changed. Zones \
                    and readers come next.")
            >
                <ApiForm operation=create submit=t!("Create warehouse") keep=true>
                    <Field label=t!("Name")>
                        <input name="name" required autocomplete="off" on:input=suggest />
                    </Field>
                    <Field label=t!("Id")>
                        <input
                            name="id"
                            placeholder=suggestion
                            required=move || suggestion.read().is_empty()
                            autocomplete="off"
                            autocapitalize="none"
                        />
                    </Field>
                </ApiForm>
            </Panel>
        </div>
    }
    .into_any()
}

async fn create(api: Api, mut site: Site) -> Answer<Site> {
    site.id = match site.id.trim() {
        "" => slug(&site.name),
        typed => typed.to_owned(),
    };
    check_id(t!("A warehouse's id"), &site.id)
        .map_err(|fault| problem(400, t!("Bad id"), fault))?;
    Ok(api.put_site(site, Some(NO_VERSION.into())).await?.site)
}
