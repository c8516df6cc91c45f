//! The page where SQL is typed.

mod browser;
mod completion;
mod examples;
mod field;
mod guide;
mod history;

use leptos::{html::Textarea, prelude::*};
use model::saved::Definition;

pub use self::field::Highlighted;
use self::{field::SqlField, guide::Guide, history::History};
use super::{
    EDITOR, Here, QueryHeading,
    results::Results,
    run::{Ask, Runner},
    save::SaveButton,
};
use crate::{
    api::fetched,
    components::{AddressForm, use_go},
};

#[component]
pub fn SqlEditor() -> impl IntoView {
    let (here, go, history) = (Here::current(), use_go(), History::new());
    // A plain form sends line ends as CRLF, and a text area holds them as LF.
    let sql = Memo::new(move |_| here.asked.read().sql.replace("\r\n", "\n"));
    let typed = RwSignal::new(sql.get_untracked());
    let field = NodeRef::<Textarea>::new();
    // Not part of the page's own data, which a source that is down would hold up.
    let schemas = fetched(|api| Some(api.schemas()));

    let runner = StoredValue::new(None::<Runner>);
    let run = Callback::new(move |()| {
        let text = typed.get_untracked();
        history.remember(&text);
        match runner.get_value() {
            Some(runner) if text == sql.get_untracked() => runner.run.refetch(),
            _ => go.run((untrack(|| here.href(|asked| asked.sql = text)), false)),
        }
    });
    let definition = Signal::derive(move || {
        (!typed.read().trim().is_empty()).then(|| Definition {
            sql: typed.get(),
            composition: None,
            chart: here.chart(),
        })
    });
    view! {
        <QueryHeading />
        <div class="query">
            <div class="stack">
                <div class="editor">
                    <AddressForm base=|| EDITOR.into() on_submit=move |_| run.run(())>
                        <SqlField field sql typed schemas run />
                        <div class="actions">
                            <button class="primary">{t!("Run")}</button>
                            <span class="hint"><kbd>"Ctrl"</kbd> " " <kbd>"Enter"</kbd></span>
                        </div>
                    </AddressForm>
                    <div class="actions"><SaveButton here definition /></div>
                </div>
                <Results here ask=Signal::derive(move || Ask::Sql(sql.get())) lend=runner field />
            </div>
            <Guide field schemas history />
        </div>
    }
}
