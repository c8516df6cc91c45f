//! Holds the translation to the texts in the source.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use futures::{FutureExt, executor::block_on, future::join};
use proc_macro2::{TokenStream, TokenTree};

use super::*;
use crate::text::{capitalized, counted, duration};

#[derive(Default)]
struct Source {
    /// Each text, with the names that follow it in its macro.
    marked: BTreeMap<String, BTreeSet<String>>,
    /// Words that stand bare in a `view!`.
    bare: BTreeSet<String>,
    literals: BTreeSet<String>,
}

impl Source {
    fn of(folder: &str) -> Self {
        let mut source = Self::default();
        source.read(Path::new(folder));
        source
    }

    fn read(&mut self, path: &Path) {
        if path.is_dir() {
            fs::read_dir(path)
                .unwrap()
                .for_each(|entry| self.read(&entry.unwrap().path()));
        } else if !path.ends_with("tests.rs") {
            let code = fs::read_to_string(path).unwrap();
            let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
            self.walk("", code.parse().unwrap());
        }
    }

    /// `caller` is the function or macro that is given these tokens.
    fn walk(&mut self, caller: &str, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        let before = |place: usize, back| place.checked_sub(back).map(|it| tokens[it].to_string());
        for (place, token) in tokens.iter().enumerate() {
            let previous = || before(place, 1).unwrap_or_default();
            if let TokenTree::Group(group) = token {
                let name = before(place, 2).filter(|_| previous() == "!");
                self.walk(&name.unwrap_or_else(previous), group.stream());
            } else if let Ok(literal) = syn::parse2::<syn::LitStr>(token.clone().into()) {
                let text = literal.value();
                self.literals.insert(text.clone());
                match caller {
                    "t" | "later" if place == 0 => {
                        let names = tokens
                            .iter()
                            .map(TokenTree::to_string)
                            .collect::<BTreeSet<_>>();
                        assert!(places(&text).is_subset(&names), "{text} lacks a value");
                        self.marked.insert(text, names);
                    }
                    "counted" => {
                        _ = self
                            .marked
                            .insert(format!("{text}|counted"), BTreeSet::new())
                    }
                    "view" if previous() != "=" => _ = self.bare.insert(text),
                    _ => {}
                }
            }
        }
    }
}

fn places(text: &str) -> BTreeSet<String> {
    let parts = text.split('{').skip(1);
    parts
        .map(|part| part.split_once('}').unwrap().0.to_owned())
        .collect()
}

#[test]
fn every_text_has_a_translation_with_the_same_values() {
    let texts = Source::of("src").marked.into_keys();
    let lacking = texts.filter(|text| {
        CHINESE
            .get(&**text)
            .is_none_or(|it| places(it) != places(text))
    });
    assert_eq!(Vec::from_iter(lacking), [""; 0]);
}

#[test]
fn every_translation_has_a_text() {
    let (pages, model) = (Source::of("src"), Source::of("../server/crates/model/src"));
    let of_model = model
        .literals
        .iter()
        .flat_map(|text| [text.clone(), capitalized(text)]);
    let texts: BTreeSet<_> = pages.marked.into_keys().chain(of_model).collect();
    let unused = CHINESE.keys().filter(|text| !texts.contains(**text));
    assert_eq!(Vec::from_iter(unused), [&""; 0]);
}

#[test]
fn no_sentence_in_a_view_goes_unmarked() {
    let is_sentence = |text: &String| {
        let mut letters = text.trim().chars();
        letters.next().is_some_and(char::is_uppercase)
            && letters.next().is_some_and(char::is_lowercase)
    };
    let bare = Source::of("src").bare.into_iter().filter(is_sentence);
    assert_eq!(Vec::from_iter(bare), ["Ctrl", "Enter", "Tallyard"]);
}

#[test]
fn pages_that_share_a_thread_each_keep_their_language() {
    let page = async || {
        let first = counted(2u32, "family");
        let mut has_waited = false;
        poll_fn(|context| {
            context.waker().wake_by_ref();
            match std::mem::replace(&mut has_waited, true) {
                true => std::task::Poll::Ready(()),
                false => std::task::Poll::Pending,
            }
        })
        .await;
        format!("{first}, {}", duration(90))
    };
    let both = join(
        Language::Chinese.scope(page()),
        Language::English.scope(page()),
    );
    let (chinese, english) = block_on(both);
    assert_eq!(chinese, "2 个族, 1 分 30 秒");
    assert_eq!(english, "2 families, 1 min 30 s");
}

#[test]
fn a_value_stays_text() {
    let page = async { t!("{field} of {name}", field = "{name}", name = "Name|x") };
    assert_eq!(
        Language::English.scope(page).now_or_never().unwrap(),
        "{name} of Name|x"
    );
}
