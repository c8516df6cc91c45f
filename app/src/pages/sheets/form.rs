//! Uploading a sheet, and settling what it leaves open.

use leptos::{
    html::{Form, Input},
    prelude::*,
    task::spawn_local,
};
use model::source::{MAX_NAME_CHARS, Sheet, sql_name};
use web_sys::SubmitEvent;

use crate::{
    api::{Answer, upload_sheet},
    components::{Failed, Field, Notice, Panel, Tone, read_form, use_hydrated},
    text::{counted, stem},
};

#[component]
pub fn SheetForm(
    /// Rises with each sheet that is kept.
    uploads: RwSignal<u32>,
) -> impl IntoView {
    let (form, picker) = (NodeRef::<Form>::new(), NodeRef::<Input>::new());
    let (name, hydrated) = (RwSignal::new(String::new()), use_hydrated());
    // The share that has been sent, until the answer comes.
    let progress = RwSignal::new(None::<f64>);
    let outcome = RwSignal::new(None::<Answer<Sheet>>);
    let picked = move || picker.get_untracked()?.files()?.get(0);
    let suggest_name = move |_| {
        let file = picked().map(|file| file.name()).unwrap_or_default();
        name.set(sql_name(stem(&file)));
    };
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        let options = read_form::<Vec<(String, String)>>(&event);
        let Some((file, mut options)) = picked().zip(options) else {
            return;
        };
        options.retain(|(_, value)| !value.is_empty());
        let name = name.get_untracked();
        progress.set(Some(0.0));
        spawn_local(async move {
            let on_progress = move |sent| _ = progress.try_set(Some(sent));
            let answer = upload_sheet(&name, &options, &file, on_progress).await;
            if let (Ok(_), Some(Some(form))) = (&answer, form.try_get_untracked()) {
                form.reset();
                uploads.update(|count| *count += 1);
            }
            progress.try_set(None);
            outcome.try_set(Some(answer));
        });
    };
    let is_busy = move || progress.read().is_some();
    let was_refused = move || matches!(*outcome.read(), Some(Err(_)));
    let result = move || {
        outcome.get().map(|answer| match answer {
            Ok(sheet) => {
                let done = t!(
                    "Read {rows} into {name}.",
                    rows = counted(sheet.rows, "row"),
                    name = sheet.name
                );
                view! { <Notice tone=Tone::Good>{done}</Notice> }.into_any()
            }
            Err(problem) => view! { <Failed problem /> }.into_any(),
        })
    };
    view! {
        <Panel
            title=t!("Upload a sheet")
            hint=t!("A CSV or XLSX file of up to 10 MB, as it is. It replaces any sheet of the same name.")
        >
            <form class="stack" method="post" node_ref=form on:submit=send>
                <fieldset class="fields" disabled=move || !hydrated.get() || is_busy()>
                    <Field label=t!("File")>
                        <input type="file" required node_ref=picker on:change=suggest_name />
                    </Field>
                    <Field label=t!("Name in SQL")>
                        <input required maxlength=MAX_NAME_CHARS autocomplete="off" bind:value=name />
                    </Field>
                    <button>{t!("Upload")}</button>
                    <Show when=is_busy>
                        <progress value=move || progress.get() aria-label=t!("Upload")></progress>
                    </Show>
                </fieldset>
                {result}
                <details class="sheet-options" open=was_refused>
                    <summary>{t!("How to read it")}</summary>
                    <Options />
                </details>
            </form>
        </Panel>
    }
}

#[component]
fn Options() -> impl IntoView {
    view! {
        <div class="fields">
            <Field label=t!("Worksheet")><input name="worksheet" placeholder=t!("The first") /></Field>
            <Field label=t!("Header line")>
                <input name="header_line" type="number" min="1" placeholder=t!("Find it") />
            </Field>
            <Field label=t!("Decimal mark")>
                <select name="decimal">
                    <option value="">{t!("Work it out")}</option>
                    <option value="point">{t!("Point: 1,250.50")}</option>
                    <option value="comma">{t!("Comma: 1.250,50")}</option>
                </select>
            </Field>
            <Field label=t!("Order of dates")>
                <select name="dates">
                    <option value="">{t!("Work it out")}</option>
                    <option value="day_first">{t!("Day first: 31/12")}</option>
                    <option value="month_first">{t!("Month first: 12/31")}</option>
                </select>
            </Field>
        </div>
    }
}
