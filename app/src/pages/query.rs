//! SQL in, a table out. The query that has run is in the address.

mod answer;
mod editor;
mod guide;
mod run;
mod span;

use leptos::{html::Textarea, prelude::*};
use serde::{Deserialize, Serialize};

use self::{answer::Outcome, editor::Editor, guide::Guide, run::use_run};
use crate::{
    address::{use_query_or_default, with_query},
    components::{Heading, Loaded, use_go},
};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Asked {
    sql: String,
    page: Option<u32>,
}

fn href(sql: &str, page: Option<u32>) -> String {
    with_query(
        "/query",
        &Asked {
            sql: sql.to_owned(),
            page,
        },
    )
}

#[component]
pub fn Query() -> impl IntoView {
    let asked = use_query_or_default::<Asked>();
    // A plain form sends line ends as CRLF, and a text area holds them as LF.
    let sql = Memo::new(move |_| asked.read().sql.replace("\r\n", "\n"));
    let page = Signal::derive(move || asked.read().page);
    let run = use_run(sql);
    let field = NodeRef::<Textarea>::new();

    let go = use_go();
    let on_run = move |text: String| {
        if text == sql.get_untracked() {
            run.refetch();
        } else {
            go.run((href(&text, None), false));
        }
    };
    view! {
        <Heading title="Query" />
        <div class="query">
            <div class="stack scrolling">
                <Editor field sql on_run />
                <Loaded data=run let:run><Outcome run page field /></Loaded>
            </div>
            <Guide />
        </div>
    }
}
