//! The queries that this user has run in this browser.

use leptos::prelude::*;

use super::browser;
use crate::session::Session;

const MAX_QUERIES: usize = 30;

#[derive(Clone, Copy)]
pub struct History {
    /// The latest first.
    pub queries: RwSignal<Vec<String>>,
    session: Session,
}

impl History {
    pub fn new() -> Self {
        let history = Self {
            queries: RwSignal::default(),
            session: Session::current(),
        };
        Effect::new(move || history.queries.set(history.stored().unwrap_or_default()));
        history
    }

    pub fn remember(self, sql: &str) {
        // Another tab may have added to it.
        let mut queries = self.stored().unwrap_or_default();
        queries.insert(0, sql.to_owned());
        let mut seen = std::collections::HashSet::new();
        queries.retain(|query| !query.trim().is_empty() && seen.insert(query.clone()));
        queries.truncate(MAX_QUERIES);
        self.keep(queries);
    }

    pub fn clear(self) {
        self.keep(Vec::new());
    }

    fn keep(self, queries: Vec<String>) {
        _ = browser::store(&self.key(), &serde_json::json!(queries).to_string());
        self.queries.set(queries);
    }

    fn stored(self) -> Option<Vec<String>> {
        serde_json::from_str(&browser::stored(&self.key()).ok()??).ok()
    }

    fn key(self) -> String {
        format!("queries of {}", self.session.name())
    }
}
