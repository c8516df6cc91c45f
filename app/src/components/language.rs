//! The switch between languages.

use leptos::prelude::*;
use leptos_router::hooks::use_url;

use super::{Icon, icon};
use crate::Language;

/// A plain form, which the server answers with a cookie and this page again.
#[component]
pub fn LanguageSwitch() -> impl IntoView {
    let url = use_url();
    let here = move || {
        let here = url.with(|url| format!("{}?{}", url.path(), url.search()));
        here.trim_end_matches('?').to_owned()
    };
    let others = Language::ALL
        .into_iter()
        .filter(|it| *it != Language::current());
    let offer = |language: Language| {
        view! {
            <button class="quiet" name="language" value=language.tag() lang=language.tag()>
                <Icon path=icon::GLOBE />
                {language.name()}
            </button>
        }
    };
    view! {
        <form class="language" method="post" action="/language" aria-label=t!("Language")>
            <input type="hidden" name="next" value=here />
            {others.map(offer).collect_view()}
        </form>
    }
}
