//! The URL that a reader sends its reads to, with a token that can do nothing else.

use leptos::prelude::*;
use model::people::{CreatedToken, NewToken};

use crate::{
    address::with_query,
    api::{Api, operation, site_route},
    components::{ApiForm, CopyField, NameField, Notice, Panel, Tone},
};

#[component]
pub fn ReaderUrl(site: String) -> impl IntoView {
    let create = operation(move |api: Api, token: NewToken| {
        let site = Some(site.clone());
        api.create_token(NewToken { site, ..token })
    });
    view! {
        <Panel
            title=t!("Connect a reader")
            hint=t!("Each reader gets a URL of its own, to paste into its webhook settings. The URL \
                can only post this warehouse's reads and sensor values, and its token can also ask \
                what to write to tags. If a reader sends a name of its own, as Impinj's send \
                their hostname, enter that name.")
        >
            <ApiForm operation=create submit=t!("Make URL")><NameField label=t!("Reader name") /></ApiForm>
            {move || create.value().get()?.ok().map(urls)}
        </Panel>
    }
}

fn urls(CreatedToken { token, secret }: CreatedToken) -> impl IntoView {
    let (site, origin) = (token.site.unwrap_or_default(), location().origin());
    let origin = origin.unwrap_or_default();
    let url = |route, query: &[(&str, &String)]| {
        with_query(&format!("{origin}{}", site_route(&site, route)), &query)
    };
    let reads = url("reads", &[("reader", &token.name), ("token", &secret)]);
    let sensors = url("sensors", &[("token", &secret)]);
    let host = location().hostname().unwrap_or_default();
    let unreachable = matches!(&*host, "localhost" | "127.0.0.1" | "[::1]").then(|| {
        let advice = t!(
            "A reader on another machine cannot reach {host}. Put this server's address on your \
             network in its place.",
            host
        );
        view! { <p>{advice}</p> }
    });
    view! {
        <Notice tone=Tone::Good>
            <p>
                {t!("Copy it now: it is not shown again. It works until its token is revoked under")} " "
                <a href="/account">{t!("Account")}</a>
                {t!(", or you are no longer an active supervisor or admin.")}
            </p>
            <CopyField label=t!("URL for reads") text=reads />
            <CopyField label=t!("URL for sensor values") text=sensors />
            {unreachable}
        </Notice>
    }
}
