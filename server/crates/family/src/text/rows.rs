//! Splits text into rows and cells.
//!
//! It is not quite CSV, which is why no CSV library reads it: a quoted cell may follow a space, a
//! stray quote spoils only its own row, and Revit's `9 1/2""` with no quotes around it means `9 1/2"`.

use std::borrow::Cow;

use crate::limits::MAX_PARAMETERS;

/// Enough to tell that a row is over the limit. The type's name takes one.
const MAX_CELLS: usize = MAX_PARAMETERS + 2;

/// Files that were joined each keep their byte-order mark.
const MARK: char = '\u{feff}';

#[derive(Default)]
pub struct Row<'a> {
    pub line: usize,
    /// Trimmed. At least one is not empty.
    pub cells: Vec<Cow<'a, str>>,
}

#[derive(Clone)]
pub struct Rows<'a> {
    rest: &'a str,
    line: usize,
    delimiter: char,
}

impl<'a> Rows<'a> {
    /// The delimiter must be ASCII.
    pub fn new(text: &'a str, first_line: usize, delimiter: char) -> Self {
        Self {
            rest: text,
            line: first_line,
            delimiter,
        }
    }

    pub fn delimiter(&self) -> char {
        self.delimiter
    }

    /// The number of the next line.
    pub fn line(&self) -> usize {
        self.line
    }

    /// As `next`, in the room of an earlier row. It gives false at the end.
    pub fn next_into(&mut self, row: &mut Row<'a>) -> bool {
        while !self.rest.is_empty() {
            self.read(row);
            if row.cells.iter().any(|cell| !cell.is_empty()) {
                return true;
            }
        }
        false
    }

    fn read(&mut self, row: &mut Row<'a>) {
        row.line = self.line;
        row.cells.clear();
        loop {
            let cell = self.quoted_cell().unwrap_or_else(|| self.bare_cell());
            if row.cells.len() < MAX_CELLS {
                row.cells.push(cell);
            }
            match self.rest.strip_prefix(self.delimiter) {
                Some(rest) => self.rest = rest,
                None => break,
            }
        }
        self.rest = split_line(self.rest).1;
        self.line += 1;
    }

    /// Quotes count only where they enclose the whole cell, so that a stray one swallows no rows.
    fn quoted_cell(&mut self) -> Option<Cow<'a, str>> {
        let inside = self.skip_padding(self.rest).strip_prefix('"')?;
        let mut end = inside.find('"')?;
        while inside[end..].starts_with("\"\"") {
            end += 2 + inside[end + 2..].find('"')?;
        }
        let (cell, rest) = (&inside[..end], self.skip_padding(&inside[end + 1..]));
        if !rest.is_empty() && !rest.starts_with([self.delimiter, '\r', '\n']) {
            return None;
        }
        self.line += cell.matches('\n').count();
        self.rest = rest;
        Some(unescape(cell))
    }

    fn bare_cell(&mut self) -> Cow<'a, str> {
        let ends = |byte| byte == self.delimiter as u8 || byte == b'\r' || byte == b'\n';
        let end = self.rest.bytes().position(ends).unwrap_or(self.rest.len());
        let (cell, rest) = self.rest.split_at(end);
        self.rest = rest;
        unescape(cell)
    }

    fn skip_padding(&self, text: &'a str) -> &'a str {
        text.trim_start_matches(|c| matches!(c, ' ' | '\t' | MARK) && c != self.delimiter)
    }
}

impl<'a> Iterator for Rows<'a> {
    type Item = Row<'a>;

    fn next(&mut self) -> Option<Row<'a>> {
        let mut row = Row::default();
        self.next_into(&mut row).then_some(row)
    }
}

/// The first line and what follows it, whichever way lines end.
pub fn split_line(text: &str) -> (&str, &str) {
    let (line, rest) = text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
    let rest = rest.strip_prefix('\r').unwrap_or(rest);
    (line, rest.strip_prefix('\n').unwrap_or(rest))
}

fn unescape(cell: &str) -> Cow<'_, str> {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c.is_control() || c == MARK);
    if cell.as_bytes().contains(&b'"') {
        cell.replace("\"\"", "\"").into()
    } else {
        cell.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str, expected: &[(usize, &[&str])]) {
        let rows: Vec<_> = Rows::new(text, 1, ',').collect();
        assert_eq!(rows.len(), expected.len(), "{text}");
        for (row, (line, cells)) in rows.iter().zip(expected) {
            assert_eq!((row.line, row.cells.join("|")), (*line, cells.join("|")));
        }
    }

    #[test]
    fn inch_marks_with_and_without_quotes() {
        check(r#"TJI 9 1/2"", 9.5"#, &[(1, &["TJI 9 1/2\"", "9.5"])]);
        check(r#"24" x 36",24""#, &[(1, &["24\" x 36\"", "24\""])]);
        check(
            r#""24"" x 36""", "a, b" ,"""#,
            &[(1, &["24\" x 36\"", "a, b", ""])],
        );
    }

    #[test]
    fn lines_are_counted_past_empty_rows_and_breaks_in_cells() {
        let rows: &[(usize, &[&str])] = &[(1, &["a"]), (4, &["b\nc", "d"]), (6, &["e"])];
        check("a\r\n\r\n,,\r\"b\nc\",d\ne\n\u{1a}", rows);
    }

    #[test]
    fn a_joined_files_byte_order_mark_is_no_part_of_a_cell() {
        let rows: &[(usize, &[&str])] = &[(1, &["a"]), (2, &["a"]), (3, &["a,b"])];
        check("a\n\u{feff}a\n\u{feff}\"a,b\"", rows);
    }

    #[test]
    fn a_stray_quote_swallows_no_rows() {
        check("\"a,1\n\"b\",2", &[(1, &["\"a", "1"]), (2, &["b", "2"])]);
    }
}
