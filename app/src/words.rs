//! The pages' words in the reader's language.
//!
//! A text is written in English, and that is its key in `app/words/`. Where one English word has two
//! meanings, a hint tells them apart: `Left|edge` reads `Left`.

use std::{
    cell::Cell, collections::HashMap, fmt::Display, future::poll_fn, pin::pin, sync::LazyLock,
};

/// A text in the reader's language. With values, each takes the place of its `{name}`.
macro_rules! t {
    (@value $name:ident) => {
        $name
    };
    (@value $name:ident $value:expr) => {
        $value
    };
    ($text:expr) => {
        $crate::words::translated($text)
    };
    ($text:literal, $($name:ident $(= $value:expr)?),+ $(,)?) => {
        $crate::words::filled(t!($text), &[$((stringify!($name), &t!(@value $name $($value)?))),+])
    };
}

/// Marks a text in a constant, which goes through `t!` where it is shown.
macro_rules! later {
    ($text:literal) => {
        $text
    };
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Language {
    #[default]
    English,
    Chinese,
}

thread_local! {
    /// Not a context, which event handlers and tasks would not see.
    static CURRENT: Cell<Language> = Cell::default();
}

static CHINESE: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let lines = include_str!("../words/zh-Hans.tsv").lines();
    lines.filter_map(|line| line.split_once('\t')).collect()
});

impl Language {
    pub const ALL: [Self; 2] = [Self::English, Self::Chinese];

    /// By the first part of a tag such as `zh-CN`.
    pub fn of(tag: &str) -> Option<Self> {
        let primary = |tag: &str| tag.split('-').next().map(str::to_ascii_lowercase);
        Self::ALL
            .into_iter()
            .find(|it| primary(it.tag()) == primary(tag))
    }

    pub fn tag(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Chinese => "zh-Hans",
        }
    }

    /// As its own readers call it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::English => "English",
            Self::Chinese => "简体中文",
        }
    }

    pub(crate) fn current() -> Self {
        CURRENT.get()
    }

    /// For a browser, which shows one page at a time.
    #[cfg(feature = "hydrate")]
    pub(crate) fn adopt(self) {
        CURRENT.set(self);
    }

    /// For a server, whose threads each render many pages by turns.
    pub async fn scope<T>(self, rendering: impl Future<Output = T>) -> T {
        let mut rendering = pin!(rendering);
        poll_fn(|context| {
            CURRENT.set(self);
            rendering.as_mut().poll(context)
        })
        .await
    }
}

/// `None` in English.
pub fn translation(text: &str) -> Option<&'static str> {
    match Language::current() {
        Language::English => None,
        Language::Chinese => CHINESE.get(text).copied(),
    }
}

/// Never give it a user's text.
pub fn translated(text: &str) -> &str {
    translation(text).unwrap_or_else(|| text.split_once('|').map_or(text, |(text, _hint)| text))
}

/// Braces within a value are left as they are.
pub fn filled(text: &str, values: &[(&str, &dyn Display)]) -> String {
    let mut parts = text.split('{');
    let mut whole = parts.next().unwrap_or_default().to_owned();
    for (name, rest) in parts.filter_map(|part| part.split_once('}')) {
        let value = values.iter().find(|(own, _)| *own == name);
        whole.extend(value.map(|(_, value)| value.to_string()));
        whole += rest;
    }
    whole
}

#[cfg(test)]
mod tests;
