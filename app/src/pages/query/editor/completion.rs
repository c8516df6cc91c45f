//! What could be meant by the word at the caret.

use std::ops::Range;

use model::{
    parameters::ParameterUse,
    sql::{
        OWN_SCHEMA, SchemaListing, SqlColumn, TableName, quote_name,
        tokens::{Class, KEYWORDS, Token, is_in_word, tokens, written, written_table},
    },
    units,
};

use crate::{pages::query::suggest::Suggestion, text::counted};

const MAX_CANDIDATES: usize = 8;
const MAX_TABLES: usize = 8;
const FUNCTIONS: &str = "avg coalesce count date_part date_trunc length lower max median min now \
    nullif round split_part string_agg substr sum trim upper";

/// A word that is being typed.
#[derive(Clone, Debug, PartialEq)]
pub struct Partial {
    /// The bytes that a completion replaces.
    pub bytes: Range<usize>,
    /// Up to the caret, without quotes.
    pub typed: String,
    is_quoted: bool,
    /// The name before a dot that precedes it.
    qualifier: Option<String>,
    wants_table: bool,
}

impl Partial {
    pub fn at(sql: &str, caret: usize) -> Option<Self> {
        let (before, after) = sql.split_at_checked(caret)?;
        let mut earlier: Vec<_> = tokens(before).collect();
        let word = match earlier.last().map(|last| (last.class, last.is_open())) {
            Some((Class::Word | Class::Keyword, _) | (_, true)) => earlier.pop(),
            None | Some((Class::Space | Class::Mark, _)) => None,
            _ => return None,
        };
        let is_quoted = word.is_some_and(Token::is_open);
        let rest = if is_quoted {
            // An odd number of quotes ahead means that the first is this name's own.
            let line = after.lines().next().unwrap_or_default();
            let closing = line
                .find('"')
                .filter(|_| line.matches('"').count() % 2 == 1);
            closing.map_or(0, |place| place + 1)
        } else {
            after.find(|it| !is_in_word(it)).unwrap_or(after.len())
        };
        earlier.retain(|token| !matches!(token.class, Class::Space | Class::Comment));
        let (qualifier, lead) = match earlier[..] {
            [ref lead @ .., name, Token { text: ".", .. }] => (name.name(), lead.last()),
            _ => (None, earlier.last()),
        };
        let lead = lead.and_then(|token| token.name());
        Some(Self {
            bytes: caret - word.map_or(0, |word| word.text.len())..caret + rest,
            typed: word.and_then(Token::name).unwrap_or_default(),
            is_quoted,
            qualifier,
            wants_table: matches!(lead.as_deref(), Some("from" | "join")),
        })
    }

    /// Whether to offer completions without being asked.
    pub fn is_begun(&self) -> bool {
        !self.bytes.is_empty() || self.qualifier.is_some()
    }

    /// Each one's text is what to put in its place.
    pub fn candidates(&self, sql: &str, known: &Known) -> Vec<Suggestion> {
        let typed = self.typed.to_lowercase();
        let mut ranked = Vec::new();
        let mut offer = |name: &str, text: String, note: &str| {
            if let Some(place) = name.to_lowercase().find(&typed) {
                let note = note.to_owned();
                let rank = (place > 0, name.len() != typed.len());
                ranked.push((rank, Suggestion { text, note }));
            }
        };
        if self.wants_table {
            for schema in known.schemas {
                for table in &schema.tables {
                    let whole = written_table(&schema.name, table);
                    match &self.qualifier {
                        Some(name) if *name == schema.name => offer(table, written(table), "table"),
                        Some(_) => {}
                        None => offer(&whole, whole.clone(), "table"),
                    }
                }
            }
        } else {
            for column in known.columns {
                offer(&column.name, written(&column.name), &column.type_name);
            }
            if !self.is_quoted && self.qualifier.is_none() {
                let begins = |word: &&str| word.to_lowercase().starts_with(&typed);
                for keyword in KEYWORDS.split(' ').filter(begins) {
                    offer(keyword, keyword.to_owned(), "");
                }
                let units = units::sql_units().flat_map(|(it, _)| [it.into(), format!("to_{it}")]);
                for function in FUNCTIONS.split(' ').map(str::to_owned).chain(units) {
                    if begins(&&*function) {
                        offer(&function, format!("{function}("), "function");
                    }
                }
            }
            for usage in known.parameters {
                let note = format!(
                    "{} · {}",
                    usage.column_kind,
                    counted(usage.families, "family")
                );
                offer(&usage.name, quote_name(&usage.name), &note);
            }
        }
        // A word that is already whole is left alone, so that Enter after it starts a new line.
        let whole = sql.get(self.bytes.clone()).unwrap_or_default();
        let is_whole =
            |text: &str| text == whole || !self.is_quoted && text.eq_ignore_ascii_case(whole);
        if ranked.iter().any(|(_, it)| is_whole(&it.text)) {
            return Vec::new();
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        let mut best = Vec::<Suggestion>::new();
        for (_, candidate) in ranked {
            if best.len() < MAX_CANDIDATES && best.iter().all(|it| it.text != candidate.text) {
                best.push(candidate);
            }
        }
        best
    }

    /// The tables that the rest of the query names.
    pub fn tables_around(&self, sql: &str, schemas: &[SchemaListing]) -> Vec<TableName> {
        let around = [sql.get(..self.bytes.start), sql.get(self.bytes.end..)];
        let around = around.into_iter().flatten().flat_map(tokens);
        let names: Vec<_> = around.filter_map(Token::name).collect();
        let named = schemas
            .iter()
            .filter(|schema| schema.name == OWN_SCHEMA || names.contains(&schema.name));
        let tables = named.flat_map(|schema| {
            let tables = schema.tables.iter().filter(|table| names.contains(table));
            tables.map(|table| TableName {
                schema: schema.name.clone(),
                table: table.clone(),
            })
        });
        tables.take(MAX_TABLES).collect()
    }
}

pub struct Known<'a> {
    pub schemas: &'a [SchemaListing],
    /// Of the tables that the query names.
    pub columns: &'a [SqlColumn],
    pub parameters: &'a [ParameterUse],
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    /// `|` is the caret. Gives the text with its first candidate taken.
    fn check(marked: &str, expected: Option<&str>) {
        let schemas: Vec<_> = from_value(json!([
            {"name": "public", "tables": ["families", "types"]},
            {"name": "sheets", "tables": ["Price list"]},
        ]))
        .unwrap();
        let columns: Vec<_> = from_value(json!([{"name": "type_name", "type": "text"}])).unwrap();
        let usage = |name| json!({"name": name, "kinds": [], "column_kind": "length", "families": 1, "types": 1});
        let names = ["Rough Width", "Width", "3\" 宽度"];
        let parameters: Vec<_> = from_value(json!(names.map(usage))).unwrap();
        let known = Known {
            schemas: &schemas,
            columns: &columns,
            parameters: &parameters,
        };
        let mut sql = marked.replace('|', "");
        let completed = Partial::at(&sql, marked.find('|').unwrap()).and_then(|partial| {
            let first = partial.candidates(&sql, &known).into_iter().next()?;
            sql.replace_range(partial.bytes, &first.text);
            Some(sql.as_str())
        });
        assert_eq!(completed, expected, "{marked}");
    }

    #[test]
    fn names_are_completed_as_sql_writes_them() {
        check(
            "SELECT wid| FROM types",
            Some("SELECT \"Width\" FROM types"),
        );
        check(
            "SELECT \"rough w|, \"A\"",
            Some("SELECT \"Rough Width\", \"A\""),
        );
        check("SELECT \"Wi|dht\", \"A\"", Some("SELECT \"Width\", \"A\""));
        check("SELECT 宽|", Some("SELECT \"3\"\" 宽度\""));
        check("SELECT t.ty|", Some("SELECT t.type_name"));
        check("SELECT to_i|", Some("SELECT to_inch("));
        check("SELECT * FROM ty|", Some("SELECT * FROM types"));
        check("JOIN pri|", Some("JOIN sheets.\"Price list\""));
        check("JOIN sheets.|", Some("JOIN sheets.\"Price list\""));
    }

    #[test]
    fn whole_words_text_and_comments_are_left_alone() {
        for marked in [
            "FROM types|",
            "select|",
            "\"Width\"|",
            "'wid|",
            "-- wid|",
            "90|",
        ] {
            check(marked, None);
        }
    }
}
