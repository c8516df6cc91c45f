//! Keeps the composition and the address in step, in both directions.

use leptos::prelude::*;
use model::{
    compose::{Composition, Field},
    sql::TableName,
};

use crate::{
    api::fetched, components::use_go, pages::query::Here, session::Session, timer::TypingPause,
};

#[derive(Clone, Copy)]
pub struct Draft {
    /// As the controls show it.
    pub now: RwSignal<Composition>,
    /// As the address has it, which is behind while the user types.
    pub settled: Memo<Composition>,
    pub is_unreadable: Memo<bool>,
    /// The columns of the table that is joined, once they are known.
    pub joined_columns: Memo<Vec<Field>>,
    /// Why they will not be.
    pub join_failure: Memo<Option<String>>,
    here: Here,
    go: Callback<(String, bool)>,
    /// What the address is known to hold.
    sent: StoredValue<Composition>,
    /// Whether this stretch of typing has its entry in the history yet. It gets only one.
    is_typing: StoredValue<bool>,
    pause: TypingPause,
}

impl Draft {
    pub fn new(here: Here) -> Self {
        let units = Session::current().units();
        let read = Memo::new(move |_| serde_json::from_str(&here.asked.read().q).ok());
        let settled = Memo::new(move |_| {
            read.get().unwrap_or_else(|| Composition {
                units,
                ..Composition::default()
            })
        });
        let table = Memo::new(move |_| {
            let join = settled.read().join.clone()?;
            let (schema, table) = (join.schema, join.table);
            Some(TableName { schema, table })
        });
        let listing = fetched(move |api| {
            let table = table.get()?;
            Some(async { Ok::<_, ()>(api.columns(table).await) })
        });
        let draft = Self {
            now: RwSignal::new(settled.get_untracked()),
            settled,
            is_unreadable: Memo::new(move |_| {
                read.read().is_none() && !here.asked.read().q.is_empty()
            }),
            joined_columns: Memo::new(move |_| match listing.get().as_deref() {
                Some(Ok(listing)) => listing.columns.iter().map(Field::joined).collect(),
                _ => Vec::new(),
            }),
            join_failure: Memo::new(move |_| Some((*listing.get()?).clone().err()?.detail)),
            here,
            go: use_go(),
            sent: StoredValue::new(settled.get_untracked()),
            is_typing: StoredValue::new(false),
            pause: TypingPause::default(),
        };
        Effect::new(move || draft.follow(settled.get()));
        draft
    }

    /// A step that Back undoes.
    pub fn change(self, change: impl FnOnce(&mut Composition)) {
        self.now.update(|composition| {
            change(composition);
            let outputs = composition.outputs();
            composition.sort.retain(|sort| outputs.contains(&sort.by));
        });
        self.is_typing.set_value(false);
        self.send();
    }

    /// A keystroke, which reaches the address after a pause.
    pub fn type_in(self, change: impl FnOnce(&mut Composition)) {
        self.now.update(change);
        self.pause.then(move || {
            self.send();
            self.is_typing.set_value(true);
        });
    }

    /// A part of the composition, which changes only when that part does.
    pub fn part<T>(self, part: impl Fn(&Composition) -> T + Send + Sync + 'static) -> Memo<T>
    where
        T: PartialEq + Send + Sync + 'static,
    {
        Memo::new(move |_| self.now.with(&part))
    }

    fn follow(self, settled: Composition) {
        if settled != *self.sent.read_value() {
            self.pause.cancel();
            self.is_typing.set_value(false);
            self.sent.set_value(settled.clone());
            self.now.set(settled);
        }
    }

    fn send(self) {
        self.pause.cancel();
        let composition = self.now.get_untracked();
        if composition != *self.sent.read_value() {
            let json = serde_json::to_string(&composition).unwrap_or_default();
            self.sent.set_value(composition);
            let href = untrack(|| self.here.href(|asked| asked.q = json));
            self.go.run((href, self.is_typing.get_value()));
        }
    }
}
