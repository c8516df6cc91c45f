//! A query's text: its limits, its syntax tree, and where each word stands.

use std::collections::BTreeSet;

use datafusion::sql::sqlparser::{
    ast,
    dialect::GenericDialect,
    parser::{Parser, ParserError},
    tokenizer::{Location, Span, Token, TokenWithSpan, Tokenizer},
};
use model::sql::SqlSpan;

use super::size;
use crate::QueryError;

pub const MAX_SQL_BYTES: usize = 128 << 10;

/// Of brackets and subqueries.
const MAX_NESTING: usize = 50;

pub struct Statement {
    pub tree: ast::Statement,
    pub words: Words,
}

/// The tokens of a query, less spaces and comments.
pub struct Words(Vec<TokenWithSpan>);

impl Statement {
    pub fn parse(text: &str) -> Result<Self, QueryError> {
        if text.len() > MAX_SQL_BYTES {
            let limit = MAX_SQL_BYTES >> 10;
            return Err(QueryError::Limit(format!(
                "The query is longer than the limit of {limit} KB."
            )));
        }
        let text = text.trim_start_matches('\u{feff}');
        let mut tokens = Tokenizer::new(&GenericDialect, text)
            .tokenize_with_location()
            .map_err(|error| QueryError::Invalid {
                detail: sentence(&error.message),
                span: Some(character_at(error.location)),
            })?;
        let parser = Parser::new(&GenericDialect).with_recursion_limit(MAX_NESTING);
        let parsed = parser
            .with_tokens_with_locations(tokens.clone())
            .parse_statements();
        tokens.retain(|word| !matches!(word.token, Token::Whitespace(_)));
        let words = Words(tokens);

        let tree = match <[_; 1]>::try_from(parsed.map_err(|error| words.syntax_error(error))?) {
            Ok([tree]) => tree,
            Err(none) if none.is_empty() => {
                return Err(QueryError::invalid(
                    "The query is empty. Try SELECT * FROM families.",
                ));
            }
            Err(_) => {
                let after_first = words
                    .0
                    .iter()
                    .skip_while(|word| word.token != Token::SemiColon)
                    .nth(1);
                let span = after_first.map(|word| span(word.span));
                return Err(QueryError::Invalid {
                    detail: "Run one statement at a time.".into(),
                    span,
                });
            }
        };
        if !only_reads(&tree) {
            return Err(QueryError::Invalid {
                detail: "SQL here only reads: send a SELECT, or EXPLAIN one.".into(),
                span: words.0.first().map(|word| span(word.span)),
            });
        }
        size::check(&tree).map_err(QueryError::Limit)?;
        Ok(Self { tree, words })
    }
}

fn only_reads(tree: &ast::Statement) -> bool {
    match tree {
        ast::Statement::Explain { statement, .. } => {
            matches!(**statement, ast::Statement::Query(_))
        }
        other => matches!(other, ast::Statement::Query(_)),
    }
}

impl Words {
    /// What may be a parameter: a name in quotes, or one in a script that has no letter case to lose.
    pub fn quoted_names(&self) -> Vec<&str> {
        let names = self.0.iter().filter_map(|word| match &word.token {
            Token::Word(word) if word.quote_style.is_some() => Some(word.value.as_str()),
            Token::Word(word) if word.value.to_uppercase() == word.value.to_lowercase() => {
                Some(word.value.as_str())
            }
            _ => None,
        });
        names.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The first name or string that reads as `text`.
    pub fn find(&self, text: &str) -> Option<Found<'_>> {
        self.0.iter().enumerate().find_map(|(place, word)| {
            let (typed, quoted) = match &word.token {
                Token::Word(word) => (word.value.as_str(), word.quote_style.is_some()),
                Token::SingleQuotedString(text) => (text.as_str(), true),
                _ => return None,
            };
            let before = place
                .checked_sub(1)
                .map(|place| self.0[place].token.to_string().to_uppercase());
            let compared = matches!(before.as_deref(), Some("=" | "<>" | "LIKE" | "ILIKE"));
            let same = typed == text || (!quoted && typed.eq_ignore_ascii_case(text));
            same.then(|| Found {
                typed,
                span: span(word.span),
                compared,
            })
        })
    }

    fn syntax_error(&self, error: ParserError) -> QueryError {
        let (ParserError::ParserError(message) | ParserError::TokenizerError(message)) = error
        else {
            return QueryError::Limit(format!(
                "The query nests deeper than the limit of {MAX_NESTING} levels."
            ));
        };
        // The parser gives a place only as the end of its message, and none for the end of the text.
        let place = self.0.iter().find_map(|word| {
            Some((
                message.strip_suffix(&word.span.start.to_string())?,
                word.span,
            ))
        });
        let (message, place) = match place {
            Some((message, place)) => (message, Some(span(place))),
            None => (message.as_str(), self.0.last().map(|word| span(word.span))),
        };
        let message = message
            .replace("Expected: ", "Expected ")
            .replace("found: EOF", "but the query ends");
        QueryError::Invalid {
            detail: sentence(&message.replace("found: ", "but found ")),
            span: place,
        }
    }
}

pub struct Found<'a> {
    /// As the user wrote it, without quotes.
    pub typed: &'a str,
    pub span: SqlSpan,
    /// It stands on the right of a comparison.
    pub compared: bool,
}

pub fn sentence(message: &str) -> String {
    let message = message.trim();
    if message.ends_with(['.', '?']) {
        message.to_owned()
    } else {
        format!("{message}.")
    }
}

fn span(Span { start, end }: Span) -> SqlSpan {
    SqlSpan {
        line: start.line as u32,
        column: start.column as u32,
        end_line: end.line as u32,
        end_column: end.column as u32,
    }
}

fn character_at(start: Location) -> SqlSpan {
    span(Span::new(
        start,
        Location::new(start.line, start.column + 1),
    ))
}
