//! Finds types by the GTINs and model numbers in their parameters.

use foldhash::{HashMap, HashSet};
use library::index::IndexError;
use warehouse::product_key;

use super::{Types, types::TypeAt};
use crate::aliases::AliasBook;

/// A name with one of these words holds a GTIN.
const GTIN_WORDS: [&str; 6] = ["gtin", "ean", "upc", "barcode", "条码", "条形码"];

/// A name that ends so, less its spaces and marks, holds a model number.
const MODEL_ENDINGS: [&str; 14] = [
    "articlenumber",
    "articleno",
    "artikelnummer",
    "catalognumber",
    "cataloguenumber",
    "itemnumber",
    "modelno",
    "modelnumber",
    "modelreference",
    "partno",
    "partnumber",
    "productcode",
    "productnumber",
    "sku",
];

pub struct Match {
    pub at: TypeAt,
    pub parameter: String,
    pub value: String,
}

/// A code that more types have tells none of them, so its matches stop here.
pub const MAX_MATCHES: usize = 20;

/// By each of these [keys](product_key) that any type has. A type is listed once.
pub fn matches(
    types: &Types,
    aliases: &AliasBook,
    keys: &HashSet<Box<str>>,
) -> Result<HashMap<Box<str>, Vec<Match>>, IndexError> {
    let models = aliases.names_with(|name| name == "Model");
    let mut found = HashMap::<_, Vec<Match>>::default();
    for (place, scope) in types.scopes.iter().enumerate().filter(|_| !keys.is_empty()) {
        let segment = scope.segment();
        let runs = segment
            .runs()
            .filter(|run| models.contains(run.name) || holds_a_code(run.name));
        segment.scan(runs, |run, block| {
            let values = &block.terms.value;
            let terms: Vec<_> = run
                .terms
                .clone()
                .map(|term| keys.get(&product_key(values.value(term))))
                .collect();
            for (row, term) in block.values(&run) {
                let is_product = |family| !segment.families().template.value(family);
                let Some(key) = terms[term - run.terms.start]
                    .filter(|_| scope.family_of(row).is_some_and(is_product))
                else {
                    continue;
                };
                let (at, known) = (
                    TypeAt { scope: place, row },
                    found.entry(key.clone()).or_default(),
                );
                if known.len() < MAX_MATCHES && known.iter().all(|it| it.at != at) {
                    known.push(Match {
                        at,
                        parameter: run.name.to_owned(),
                        value: values.value(term).to_owned(),
                    });
                }
            }
        })?;
    }
    Ok(found)
}

fn holds_a_code(name: &str) -> bool {
    let name = name.to_lowercase();
    let words: Vec<_> = name.split(|c: char| !c.is_alphabetic()).collect();
    let joined = words.concat();
    words.iter().any(|word| GTIN_WORDS.contains(word))
        || ["gtin", "barcode"].iter().any(|word| joined.contains(word))
        || joined == "model"
        || MODEL_ENDINGS.iter().any(|ending| joined.ends_with(ending))
}
