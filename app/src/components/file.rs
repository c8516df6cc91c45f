//! Sending one file, and what came of it.

use leptos::{prelude::*, task::spawn_local};
use model::receipt::Receipt;
use serde::de::DeserializeOwned;
use web_sys::{Event, HtmlInputElement};

use super::{Failed, Notice, Tone, use_hydrated};
use crate::{
    api::{Answer, Inlet},
    text::{count, counted},
};

/// The name of the file that was last sent, and the answer.
pub type Sent<T> = RwSignal<Option<(String, Answer<T>)>>;

/// Sends a file as soon as it is chosen, and says why if it is refused.
#[component]
pub fn FileButton<T>(label: &'static str, inlet: Inlet, sent: Sent<T>) -> impl IntoView
where
    T: DeserializeOwned + Send + Sync + 'static,
{
    // The share that has been sent, until the answer comes.
    let (progress, hydrated) = (RwSignal::new(None::<f64>), use_hydrated());
    let pick = move |event: Event| {
        let input = event_target::<HtmlInputElement>(&event);
        let Some(file) = input.files().and_then(|files| files.get(0)) else {
            return;
        };
        // Otherwise picking the same file again would not count as a change.
        input.set_value("");
        progress.set(Some(0.0));
        sent.set(None);
        spawn_local(async move {
            let answer = inlet
                .send(&file, move |sent| _ = progress.try_set(Some(sent)))
                .await;
            progress.try_set(None);
            sent.try_set(Some((file.name(), answer)));
        });
    };
    let is_busy = move || progress.read().is_some();
    let is_off = move || is_busy() || !hydrated.get();
    let refusal = move || {
        let problem = sent.read().as_ref()?.1.as_ref().err()?.clone();
        Some(view! { <Failed problem /> })
    };
    view! {
        <div class="progress">
            <label class="button">
                {label}
                <input class="unseen" type="file" disabled=is_off on:change=pick />
            </label>
            <Show when=is_busy>
                <progress value=move || progress.get() aria-label=t!("Upload")></progress>
            </Show>
        </div>
        {refusal}
    }
}

/// What was kept of a file, and each line that was not.
#[component]
pub fn Received(
    sent: Sent<Receipt>,
    /// Counts what was accepted.
    #[prop(default = |rows| counted(rows, "row"))]
    amount: fn(u64) -> String,
    /// Follows the summary.
    #[prop(optional, into)]
    next: ViewFn,
) -> impl IntoView {
    move || {
        let (file, receipt) = sent.get()?;
        let Receipt {
            accepted,
            rejected,
            errors,
            warnings,
        } = receipt.ok()?;
        let tone = match (accepted, rejected, warnings.len()) {
            (1.., 0, 0) => Tone::Good,
            (0, 1.., _) => Tone::Bad,
            _ => Tone::Warning,
        };
        let summary = t!(
            "{file}: {accepted} accepted, {rejected} rejected.",
            file,
            accepted = amount(accepted),
            rejected = count(rejected)
        );
        let unnamed = rejected.saturating_sub(errors.len() as u64);
        let unnamed = (unnamed > 0).then(|| t!("And {unnamed} more.", unnamed = count(unnamed)));
        let lines = errors.into_iter().chain(unnamed).chain(warnings);
        let (lines, next) = (
            lines.map(|line| view! { <li>{line}</li> }).collect_view(),
            next.run(),
        );
        Some(view! {
            <Notice tone>
                <p><strong>{summary}</strong> " " {next}</p>
                <ul>{lines}</ul>
            </Notice>
        })
    }
}
