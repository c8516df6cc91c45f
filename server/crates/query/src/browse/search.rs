//! Finds words anywhere in a family. A word is any part of a text, so Chinese needs no splitting.

use datafusion::arrow::array::{Array, StringArray};
use library::index::IndexError;
use regex::bytes::{Regex, RegexBuilder};

use crate::{QueryError, aliases::AliasBook, scope::Scope};

const MAX_CHARS: usize = 300;
const MAX_WORDS: usize = 16;

pub struct Search {
    words: Vec<Needle>,
}

impl Search {
    pub fn new(text: &str) -> Result<Self, QueryError> {
        let words = words(text);
        if words.len() > MAX_WORDS {
            let detail = format!(
                "A search can have {MAX_WORDS} words. Leave some out, or put a phrase in quotes."
            );
            return Err(QueryError::invalid(detail));
        }
        Ok(Self {
            words: words
                .into_iter()
                .map(Needle::new)
                .collect::<Result<_, _>>()?,
        })
    }

    pub fn is_all_in(&self, text: &str) -> bool {
        self.words.iter().all(|word| word.is_in(text))
    }

    pub fn narrow(&self, scope: &mut Scope, aliases: &AliasBook) -> Result<(), IndexError> {
        for word in &self.words {
            if scope.count() > 0 {
                let found = families_with(word, scope, aliases)?;
                scope.retain(|row| found[row]);
            }
        }
        Ok(())
    }
}

/// Splits at spaces, except between quotes. A quote that opens no phrase is an inch mark.
fn words(text: &str) -> Vec<&str> {
    const QUOTES: [char; 3] = ['"', '“', '”'];
    let (mut words, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() {
        let phrase = rest
            .strip_prefix(QUOTES)
            .map(|inside| inside.split_once(QUOTES).unwrap_or((inside, "")));
        let (word, after) = phrase
            .or_else(|| rest.split_once(char::is_whitespace))
            .unwrap_or((rest, ""));
        words.extend(Some(word.trim()).filter(|word| !word.is_empty()));
        rest = after.trim_start();
    }
    words
}

/// By family row, whether the word is in its own texts, or in a type's name, a parameter's name or
/// a value.
fn families_with(
    word: &Needle,
    scope: &Scope,
    aliases: &AliasBook,
) -> Result<Vec<bool>, IndexError> {
    let segment = scope.segment();
    let (families, family_of_type) = (segment.families(), segment.family_of_type());
    let mut found = vec![false; families.id.len()];
    for column in [
        &families.name,
        &families.collection,
        &families.category,
        &families.omniclass,
        &families.tags,
    ] {
        word.find_rows(column, |row| found[row] = true);
    }
    word.find_rows(&segment.types()?.name, |row| {
        found[family_of_type[row] as usize] = true
    });

    let aliased = aliases.names_with(|name| word.is_in(name));
    let named = |name| word.is_in(name) || aliased.contains(name);
    segment.scan(
        segment.runs().filter(|run| named(run.name)),
        |run, block| {
            block
                .values(&run)
                .for_each(|(type_row, _)| found[family_of_type[type_row] as usize] = true);
        },
    )?;

    for block in 0..segment.block_count() {
        let block = segment.block(block)?;
        let mut terms = vec![false; block.terms.value.len()];
        word.find_rows(&block.terms.value, |term| terms[term] = true);
        if terms.contains(&true) {
            for (&type_row, &term) in block.type_rows().iter().zip(block.term_rows()) {
                found[family_of_type[type_row as usize] as usize] |= terms[term as usize];
            }
        }
    }
    Ok(found)
}

/// Text to be found inside other text, in any letter case.
pub struct Needle(Regex);

impl Needle {
    pub fn new(text: &str) -> Result<Self, QueryError> {
        if text.chars().count() > MAX_CHARS {
            return Err(QueryError::invalid(format!(
                "Text to search for can have {MAX_CHARS} characters."
            )));
        }
        let regex = RegexBuilder::new(&regex::escape(text.trim()))
            .case_insensitive(true)
            .build();
        regex.map(Self).map_err(QueryError::internal)
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.is_match(text.as_bytes())
    }

    /// Searches the array's one buffer rather than each short text, which is many times faster.
    /// The needle is not empty.
    fn find_rows(&self, texts: &StringArray, mut found: impl FnMut(usize)) {
        let offsets = texts.value_offsets();
        let bytes = &texts.value_data()[..offsets[texts.len()] as usize];
        let mut row = 0;
        while let Some(hit) = self.0.find_at(bytes, offsets[row] as usize) {
            while offsets[row + 1] as usize <= hit.start() {
                row += 1;
            }
            // All hits have as many characters: if this one runs past its text, so would any later.
            if hit.end() <= offsets[row + 1] as usize {
                found(row);
            }
            row += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_make_a_phrase_or_mark_inches() {
        assert_eq!(words("  oak   door "), ["oak", "door"]);
        assert_eq!(words(r#""fire door" oak"#), ["fire door", "oak"]);
        assert_eq!(words("“fire door”\u{3000}橡木"), ["fire door", "橡木"]);
        assert_eq!(words(r#"36" x 80""#), [r#"36""#, "x", r#"80""#]);
        assert_eq!(words(r#"oak "fire do"#), ["oak", "fire do"]);
        assert_eq!(words(r#""" " ""#), [""; 0]);
    }

    #[test]
    fn a_hit_across_two_texts_is_none() {
        let texts = StringArray::from(vec![
            Some("pi"),
            None,
            Some("ne"),
            Some(""),
            Some("PINE"),
            Some("p"),
            Some("ine pine"),
        ]);
        let mut rows = Vec::new();
        Needle::new("pine")
            .unwrap()
            .find_rows(&texts, |row| rows.push(row));
        assert_eq!(rows, [4, 6]);
    }
}
