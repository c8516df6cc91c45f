//! What the library's address says, and the addresses that changes to it lead to.

use leptos::prelude::*;
use model::browse::LibraryFilter;
use serde::{Deserialize, Serialize};

use crate::address::{use_query_or_default, with_query};

#[derive(Clone, Copy)]
pub struct State {
    pub filter: Memo<LibraryFilter>,
    pub layout: Memo<Layout>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "view", rename_all = "lowercase")]
pub enum Layout {
    #[default]
    Pictures,
    Table,
}

impl State {
    pub fn from_address() -> Self {
        Self {
            filter: use_query_or_default(),
            layout: use_query_or_default(),
        }
    }

    /// The address after a change to the filter. It is of the first page unless the change says so.
    pub fn href(self, change: impl FnOnce(&mut LibraryFilter)) -> String {
        let mut filter = LibraryFilter {
            page: None,
            ..self.filter.get()
        };
        change(&mut filter);
        href(&filter, self.layout.get())
    }

    pub fn href_with_layout(self, layout: Layout) -> String {
        href(&self.filter.read(), layout)
    }

    /// The address that shows every current family, in the same order and layout.
    pub fn href_unfiltered(self) -> String {
        self.href(|filter| {
            *filter = LibraryFilter {
                sort: filter.sort,
                ..Default::default()
            }
        })
    }
}

fn href(filter: &LibraryFilter, layout: Layout) -> String {
    let filtered = with_query("/", filter);
    if layout == Layout::default() {
        filtered
    } else {
        with_query(&filtered, &layout)
    }
}
