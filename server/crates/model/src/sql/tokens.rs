//! Cuts SQL into words, for colour and completion. Any text will do, however unfinished.

use super::{OWN_SCHEMA, quote_name};

pub const KEYWORDS: &str = "ALL ANALYZE AND AS ASC BETWEEN BY CASE CAST CROSS DESC DISTINCT ELSE END \
    EXCEPT EXISTS EXPLAIN FALSE FILTER FIRST FROM FULL GROUP HAVING ILIKE IN INNER INTERSECT \
    INTERVAL IS JOIN LAST LEFT LIKE LIMIT NOT NULL NULLS OFFSET ON OR ORDER OUTER OVER PARTITION \
    RIGHT SELECT THEN TRUE TRY_CAST UNION USING VALUES WHEN WHERE WITH";

/// Written bare, these are functions rather than names.
const ALSO_RESERVED: [&str; 4] = ["user", "current_date", "current_time", "current_timestamp"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Keyword,
    Word,
    /// A name in double quotes.
    Quoted,
    Text,
    Number,
    Comment,
    Space,
    Mark,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
}

/// Together they are the whole of `sql`.
pub fn tokens(mut sql: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let first = sql.chars().next()?;
        let run = |fits: fn(char) -> bool| sql.find(|it| !fits(it)).unwrap_or(sql.len());
        let (class, length) = match first {
            '"' => (Class::Quoted, quoted_length(sql, first)),
            '\'' => (Class::Text, quoted_length(sql, first)),
            '-' if sql.starts_with("--") => (Class::Comment, run(|it| it != '\n')),
            '/' if sql.starts_with("/*") => {
                let end = sql[2..].find("*/").map(|inside| inside + 4);
                (Class::Comment, end.unwrap_or(sql.len()))
            }
            '0'..='9' => (Class::Number, run(|it| is_in_word(it) || it == '.')),
            _ if is_in_word(first) => match run(is_in_word) {
                length if is_keyword(&sql[..length]) => (Class::Keyword, length),
                length => (Class::Word, length),
            },
            _ if first.is_whitespace() => (Class::Space, run(char::is_whitespace)),
            _ => (Class::Mark, first.len_utf8()),
        };
        let (text, rest) = sql.split_at(length);
        sql = rest;
        Some(Token { class, text })
    })
}

/// Inside quotes, a doubled quote is one.
fn quoted_length(sql: &str, quote: char) -> usize {
    let mut length = 0;
    while sql[length..].starts_with(quote) {
        match sql[length + 1..].find(quote) {
            Some(inside) => length += inside + 2,
            None => return sql.len(),
        }
    }
    length
}

pub fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn is_keyword(word: &str) -> bool {
    KEYWORDS.split(' ').any(|it| it.eq_ignore_ascii_case(word))
}

impl Token<'_> {
    /// The name that it stands for.
    pub fn name(self) -> Option<String> {
        match self.class {
            Class::Word | Class::Keyword => Some(self.text.to_ascii_lowercase()),
            Class::Quoted => {
                let inside = &self.text[1..];
                let inside = inside
                    .strip_suffix('"')
                    .filter(|_| !self.is_open())
                    .unwrap_or(inside);
                Some(inside.replace("\"\"", "\""))
            }
            _ => None,
        }
    }

    /// It is a quoted name that has not been closed.
    pub fn is_open(self) -> bool {
        self.class == Class::Quoted && self.text.matches('"').count() % 2 == 1
    }
}

/// A name, in quotes only if it needs them.
pub fn written(name: &str) -> String {
    let is_plain = name.starts_with(|it: char| it.is_ascii_lowercase())
        && name
            .chars()
            .all(|it| matches!(it, 'a'..='z' | '0'..='9' | '_'));
    if is_plain && !is_keyword(name) && !ALSO_RESERVED.contains(&name) {
        name.to_owned()
    } else {
        quote_name(name)
    }
}

pub fn written_table(schema: &str, table: &str) -> String {
    if schema == OWN_SCHEMA {
        written(table)
    } else {
        format!("{}.{}", written(schema), written(table))
    }
}

#[cfg(test)]
mod tests {
    use super::{Class::*, *};

    #[test]
    fn quotes_and_comments_hide_what_is_in_them() {
        let sql = "select 'it''s -- x',\"宽\"\"度\"/* ' */1.5--\"\n'open";
        let found: Vec<_> = tokens(sql).map(|it| (it.class, it.text)).collect();
        let expected = [
            (Keyword, "select"),
            (Space, " "),
            (Text, "'it''s -- x'"),
            (Mark, ","),
            (Quoted, "\"宽\"\"度\""),
            (Comment, "/* ' */"),
            (Number, "1.5"),
            (Comment, "--\""),
            (Space, "\n"),
            (Text, "'open"),
        ];
        assert_eq!(found, expected);
        for (end, _) in sql.char_indices() {
            let start = &sql[..end];
            assert_eq!(tokens(start).map(|it| it.text).collect::<String>(), start);
        }
    }
}
