//! The loading, failed and empty states that every view has.

use std::sync::Arc;

use leptos::{prelude::*, reactive::wrappers::write::SignalSetter};
use leptos_router::hooks::use_url;
use model::problem::Problem;
use serde::{Serialize, de::DeserializeOwned};

use super::{Heading, Icon, Notice, Tone};
use crate::{address::with_query, api::Remote, history::Places};

/// Shows an answer. While a newer one loads, the old one stays, dimmed.
#[component]
pub fn Loaded<T, F, V>(
    data: Remote<T>,
    /// Says nothing of loading or failure, because another view of the same answer does.
    #[prop(optional)]
    secondary: bool,
    /// The page's heading if this fails, for a page that takes its heading from the answer.
    #[prop(optional)]
    heading: Option<&'static str>,
    children: F,
) -> impl IntoView
where
    T: Serialize + DeserializeOwned + Send + Sync + 'static,
    F: Fn(Arc<T>) -> V + Send + Sync + 'static,
    V: IntoView + 'static,
{
    let retry = Callback::new(move |()| data.refetch());
    let places = expect_context::<Places>();
    Effect::new(move || {
        if data.read().is_some() {
            places.restore();
        }
    });
    let content = move || match data.get() {
        Some(Ok(answer)) => children(answer).into_any(),
        Some(Err(problem)) if !secondary => {
            let heading = heading.map(|title| view! { <Heading title /> });
            view! { {heading} <Failed problem retry /> }.into_any()
        }
        _ => ().into_any(),
    };
    awaited(content.into(), secondary)
}

/// The part of [`Loaded`] that need not be compiled again for each of its uses.
fn awaited(content: ViewFn, secondary: bool) -> impl IntoView {
    let pending = ArcRwSignal::new(false);
    let busy = Signal::<bool>::from(pending.clone());
    let set_pending =
        SignalSetter::map(move |now: bool| pending.set(now && !cfg!(feature = "ssr")));
    let fallback = move || {
        (!secondary).then(|| view! { <p class="loading" role="status">{t!("Loading…")}</p> })
    };
    view! {
        <div class="loaded" aria-busy=move || busy.get().to_string()>
            <Transition fallback set_pending>{move || content.run()}</Transition>
        </div>
    }
}

#[component]
pub fn Failed(problem: Problem, #[prop(optional)] retry: Option<Callback<()>>) -> impl IntoView {
    let remedy = match (problem.status, retry) {
        (401, _) => view! { <SignInAgain /> }.into_any(),
        (500.., Some(retry)) => {
            view! { <button type="button" on:click=move |_| retry.run(())>{t!("Try again")}</button> }
                .into_any()
        }
        _ => ().into_any(),
    };
    view! { <Notice tone=Tone::Bad><p>{problem.detail}</p>{remedy}</Notice> }
}

#[component]
fn SignInAgain() -> impl IntoView {
    let url = use_url();
    let href = move || {
        let here = url.with(|url| format!("{}?{}", url.path(), url.search()));
        with_query("/sign-in", &[("next", here.trim_end_matches('?'))])
    };
    view! { <a class="button" href=href rel="external">{t!("Sign in")}</a> }
}

/// Stands where there is nothing to show. Its children say what to do next.
#[component]
pub fn Empty(icon: &'static str, title: &'static str, children: Children) -> impl IntoView {
    view! {
        <div class="empty">
            <Icon path=icon />
            <h2>{title}</h2>
            {children()}
        </div>
    }
}
