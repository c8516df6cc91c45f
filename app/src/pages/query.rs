//! Questions to the library: composed, written as SQL, or saved. Each is in its page's address.

mod answer;
mod chart;
mod composer;
mod editor;
mod plan;
mod results;
mod run;
mod save;
mod saved;
mod span;
mod stages;
mod suggest;

use leptos::prelude::*;
use leptos_router::hooks::use_location;
use model::{
    compose::{Composition, Join},
    saved::Chart,
    units::UnitSystem,
};
use serde::{Deserialize, Serialize};

pub use self::{
    composer::Composer,
    editor::SqlEditor,
    saved::{SavedList, SavedPage},
    stages::stage_table,
};
use crate::{
    address::{use_query_or_default, with_query},
    components::{Heading, PageTabs},
};

const COMPOSER: &str = "/query";
const EDITOR: &str = "/query/sql";
const SAVED: &str = "/query/saved";
pub(super) const SHEETS: &str = "/query/sheets";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Asked {
    /// A composition, as JSON.
    #[serde(skip_serializing_if = "String::is_empty")]
    q: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    sql: String,
    /// The saved query that is being edited.
    saved: Option<i64>,
    show: Option<Look>,
    page: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Look {
    Table,
    Bar,
    Line,
    Plan,
}

impl Look {
    fn chart(self) -> Option<Chart> {
        match self {
            Self::Bar => Some(Chart::Bar),
            Self::Line => Some(Chart::Line),
            Self::Table | Self::Plan => None,
        }
    }
}

impl From<Chart> for Look {
    fn from(chart: Chart) -> Self {
        match chart {
            Chart::Bar => Self::Bar,
            Chart::Line => Self::Line,
        }
    }
}

/// The page's address.
#[derive(Clone, Copy)]
struct Here {
    path: Memo<String>,
    asked: Memo<Asked>,
}

impl Here {
    fn current() -> Self {
        Self {
            path: use_location().pathname,
            asked: use_query_or_default(),
        }
    }

    /// With a change, and from the answer's first page.
    fn href(self, change: impl FnOnce(&mut Asked)) -> String {
        let mut asked = self.asked.get();
        asked.page = None;
        change(&mut asked);
        with_query(&self.path.read(), &asked)
    }

    fn chart(self) -> Option<Chart> {
        self.asked.read().show?.chart()
    }
}

/// The composer, with a table chosen to join.
pub(super) fn joining(schema: &str, table: &str, units: UnitSystem) -> String {
    let join = Join {
        schema: schema.to_owned(),
        table: table.to_owned(),
        ..Join::default()
    };
    let composition = Composition {
        units,
        join: Some(join),
        ..Composition::default()
    };
    let asked = Asked {
        q: serde_json::to_string(&composition).unwrap_or_default(),
        ..Asked::default()
    };
    with_query(COMPOSER, &asked)
}

#[component]
pub fn QueryHeading() -> impl IntoView {
    const PAGES: [(&str, &str); 4] = [
        (COMPOSER, later!("Compose")),
        (EDITOR, later!("Editor")),
        (SAVED, later!("Saved")),
        (SHEETS, later!("Sheets")),
    ];
    view! { <Heading title=t!("Query") /> <PageTabs label=t!("Query") pages=&PAGES /> }
}
