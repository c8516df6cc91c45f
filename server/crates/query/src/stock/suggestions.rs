//! Links that the library's GTINs and model numbers suggest.

use std::cmp::Reverse;

use model::link::{Candidate, Suggestion, Suggestions};
use warehouse::{Unlinked, Warehouse, product_key};

use super::{
    Types,
    codes::{self, MAX_MATCHES},
};
use crate::{Engine, QueryError};

const LISTED: usize = 500;

/// A shorter word in a product's name is more likely a size than a model number.
const LEAST_MODEL_CHARS: usize = 4;

impl Engine {
    pub async fn link_suggestions(&self, warehouse: &Warehouse) -> Result<Suggestions, QueryError> {
        let mut unlinked = warehouse.unlinked().await?;
        self.on_library(move |snapshot, conventions| {
            unlinked
                .sort_by(|a, b| (Reverse(a.tags), &a.product).cmp(&(Reverse(b.tags), &b.product)));
            let (types, all_keys) = (
                Types::current(snapshot)?,
                unlinked.iter().flat_map(keys).collect(),
            );
            let matches = codes::matches(&types, &conventions.aliases, &all_keys)?;
            let suggestions = unlinked.iter().filter_map(|code| {
                let found = keys(code)
                    .find_map(|key| matches.get(&key))
                    .filter(|it| it.len() < MAX_MATCHES)?;
                let candidates = found.iter().map(|it| Candidate {
                    found: types.describe(it.at),
                    parameter: it.parameter.clone(),
                    value: it.value.clone(),
                });
                Some(Suggestion {
                    product: code.product.clone(),
                    tags: code.tags,
                    candidates: candidates.collect(),
                })
            });
            Ok(Suggestions {
                unlinked: unlinked.len() as u64,
                suggestions: suggestions.take(LISTED).collect(),
            })
        })
        .await
    }
}

/// The whole code, and then each word of it that could be a model number.
fn keys(code: &Unlinked) -> impl Iterator<Item = Box<str>> {
    let words = code
        .product
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let models = words.filter(|word| {
        word.len() >= LEAST_MODEL_CHARS && word.contains(|c: char| c.is_ascii_digit())
    });
    [code.product.as_str()]
        .into_iter()
        .chain(models)
        .map(product_key)
}
