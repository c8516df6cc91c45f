//! Messages and labels whose colour says how things stand.

use leptos::prelude::*;

use super::{Icon, icon};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tone {
    #[default]
    Plain,
    Good,
    Warning,
    Bad,
}

impl Tone {
    fn class(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Good => "good",
            Self::Warning => "warning",
            Self::Bad => "bad",
        }
    }
}

#[component]
pub fn Notice(#[prop(optional)] tone: Tone, children: Children) -> impl IntoView {
    let (path, role) = match tone {
        Tone::Plain => (icon::INFO, "note"),
        Tone::Good => (icon::CHECK, "status"),
        Tone::Warning => (icon::ALERT, "note"),
        Tone::Bad => (icon::ALERT, "alert"),
    };
    view! {
        <div class=format!("notice {}", tone.class()) role=role>
            <Icon path />
            <div>{children()}</div>
        </div>
    }
}

#[component]
pub fn Badge(#[prop(optional)] tone: Tone, #[prop(into)] text: String) -> impl IntoView {
    view! { <span class=format!("badge {}", tone.class())>{text}</span> }
}
