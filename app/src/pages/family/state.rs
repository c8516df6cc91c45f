//! What a family's address says.

use leptos::prelude::*;
use model::family::FamilyId;
use serde::{Deserialize, Serialize};

use crate::{
    address::{self, use_query, with_query},
    api::Answer,
};

#[derive(Clone, Copy)]
pub struct State {
    id: Memo<Answer<FamilyId>>,
    query: Memo<Answer<Shown>>,
    pub tab: Memo<Tab>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Shown {
    /// The latest, if absent.
    pub revision: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub tab: Tab,
    /// Text that narrows the grid's types or parameters.
    #[serde(skip_serializing_if = "is_default")]
    pub find: String,
    /// Keeps in the grid the parameters that are the same in every type.
    #[serde(skip_serializing_if = "is_default")]
    pub all: bool,
    /// The parameter that orders the types.
    #[serde(skip_serializing_if = "is_default")]
    pub sort: String,
    #[serde(skip_serializing_if = "is_default")]
    pub descending: bool,
    pub page: Option<u32>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tab {
    #[default]
    Types,
    Stock,
    Revisions,
}

impl State {
    pub fn from_address(id: Memo<Answer<FamilyId>>) -> Self {
        let query = use_query::<Shown>();
        Self {
            id,
            query,
            tab: Memo::new(move |_| query.get().unwrap_or_default().tab),
        }
    }

    pub fn shown(self) -> Shown {
        self.query.get().unwrap_or_default()
    }

    /// The family and the revision to fetch.
    pub fn wanted(self) -> Answer<(FamilyId, Option<u32>)> {
        Ok((self.id.get()?, self.query.get()?.revision))
    }

    /// The address after a change. It is of the grid's first page unless the change says so.
    pub fn href(self, change: impl FnOnce(&mut Shown)) -> String {
        let mut shown = Shown {
            page: None,
            ..self.shown()
        };
        change(&mut shown);
        with_query(
            &self.id.get().map(address::family).unwrap_or_default(),
            &shown,
        )
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
