//! Asks a question, and takes the step that it leads to.

use leptos::{html::Dialog, prelude::*};
use model::storage::StorageStatus;
use web_sys::SubmitEvent;

use super::Question;
use crate::{
    api::{Api, operation},
    components::{Refusal, read_form},
};

#[component]
pub(super) fn Asking(
    question: Question,
    asking: RwSignal<Option<Question>>,
    on_done: Callback<StorageStatus>,
) -> impl IntoView {
    let ((title, effect, verb), fields) = (question.wording(), question.fields());
    let removes = matches!(question, Question::Remove(_) | Question::RemoveGroup(_));
    let step = operation(Api::take_step);
    let dialog = NodeRef::<Dialog>::new();
    dialog.on_load(|dialog| drop(dialog.show_modal()));
    let close = move || dialog.get_untracked().iter().for_each(|open| open.close());
    Effect::new(move || {
        if let Some(Ok(status)) = step.value().get() {
            close();
            untrack(|| on_done.run(status));
        }
    });
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        if let Some(form) = read_form(&event).filter(|_| !step.pending().get_untracked()) {
            step.value().set(None);
            step.dispatch(question.step(form));
        }
    };
    let busy = move || step.pending().get();
    let forget = move |_| asking.set(None);
    view! {
        <dialog node_ref=dialog aria-labelledby="question" on:close=forget>
            <form class="stack" method="post" on:submit=send>
                <div>
                    <h2 id="question">{title}</h2>
                    <p class="hint">{effect}</p>
                </div>
                {fields}
                <Refusal operation=step />
                <div class="actions">
                    <button class="primary" class:danger=removes aria-busy=move || busy().to_string()>
                        {verb}
                    </button>
                    <button type="button" autofocus=removes on:click=move |_| close()>{t!("Cancel")}</button>
                    <span class="hint" role="status">{move || busy().then_some(t!("Working…"))}</span>
                </div>
            </form>
        </dialog>
    }
}
