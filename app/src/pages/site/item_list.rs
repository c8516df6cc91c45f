//! Uploading the item list.

use leptos::{prelude::*, task::spawn_local};
use model::receipt::Receipt;
use web_sys::{Event, HtmlInputElement};

use crate::{
    api::{Answer, upload_items},
    components::{Failed, Notice, Panel, Tone},
    text::{count, counted},
};

const EXAMPLE: &str = "epc,kind,product,class\n\
    3034257BF7194E4000001A85,item,Frozen peas,frozen\n\
    3134257BF4499602D2000000,case,Freezer box,freezer";

#[component]
pub fn ItemList() -> impl IntoView {
    // The share that has been sent, until the answer comes.
    let progress = RwSignal::new(None::<f64>);
    let outcome = RwSignal::new(None::<(String, Answer<Receipt>)>);
    let pick = move |event: Event| {
        let input = event_target::<HtmlInputElement>(&event);
        let Some(file) = input.files().and_then(|files| files.get(0)) else {
            return;
        };
        // Otherwise picking the same file again would not count as a change.
        input.set_value("");
        progress.set(Some(0.0));
        outcome.set(None);
        spawn_local(async move {
            let answer = upload_items(&file, move |sent| _ = progress.try_set(Some(sent))).await;
            progress.try_set(None);
            outcome.try_set(Some((file.name(), answer)));
        });
    };
    let is_busy = move || progress.read().is_some();
    let result = move || {
        outcome.get().map(|(name, answer)| match answer {
            Ok(answer) => receipt(&name, answer),
            Err(problem) => view! { <Failed problem /> }.into_any(),
        })
    };
    view! {
        <Panel
            title="Item list"
            hint="It says what each tag is on, and all warehouses share it. Tags that it lacks are \
                still located, but only listed cases and pallets can hold others."
        >
            <pre class="sample">{EXAMPLE}</pre>
            <p class="hint">
                "A kind is item, case or pallet. Rules choose tags by class. Optional columns "
                <code>"family"</code> " and " <code>"type_name"</code>
                " link a tag to the library. A tag that is listed again is updated."
            </p>
            <div class="progress">
                <label class="button">
                    "Choose a CSV file"
                    <input class="unseen" type="file" disabled=is_busy on:change=pick />
                </label>
                <Show when=is_busy>
                    <progress value=move || progress.get() aria-label="Upload"></progress>
                </Show>
            </div>
            {result}
        </Panel>
    }
}

fn receipt(file: &str, receipt: Receipt) -> AnyView {
    let Receipt {
        accepted,
        rejected,
        errors,
        warnings,
    } = receipt;
    let tone = match (accepted, rejected, warnings.len()) {
        (1.., 0, 0) => Tone::Good,
        (0, 1.., _) => Tone::Bad,
        _ => Tone::Warning,
    };
    let summary = format!(
        "{file}: {} accepted, {} rejected.",
        counted(accepted, "row"),
        count(rejected)
    );
    let unnamed = rejected.saturating_sub(errors.len() as u64);
    let unnamed = (unnamed > 0).then(|| format!("And {} more.", count(unnamed)));
    let lines = errors.into_iter().chain(unnamed).chain(warnings);
    let lines = lines.map(|line| view! { <li>{line}</li> }).collect_view();
    view! {
        <Notice tone>
            <p><strong>{summary}</strong> " " <a href="/items">"See the items"</a></p>
            <ul>{lines}</ul>
        </Notice>
    }
    .into_any()
}
