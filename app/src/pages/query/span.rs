//! Finds the part of a query that an error points at.

use model::sql::SqlSpan;

/// A query, cut in three around a span.
#[derive(Debug, PartialEq)]
pub struct Cut<'a> {
    pub before: &'a str,
    pub marked: &'a str,
    pub after: &'a str,
}

impl<'a> Cut<'a> {
    pub fn new(sql: &'a str, span: SqlSpan) -> Self {
        let start = offset(sql, span.line, span.column);
        let end = offset(sql, span.end_line, span.end_column).max(start);
        Self {
            before: &sql[..start],
            marked: &sql[start..end],
            after: &sql[end..],
        }
    }

    /// Only the lines that the span touches.
    pub fn excerpt(&self) -> Self {
        Self {
            before: self.before.rsplit('\n').next().unwrap_or_default(),
            marked: self.marked,
            after: self.after.split('\n').next().unwrap_or_default(),
        }
    }

    /// The span's ends as a browser counts them, in UTF-16.
    pub fn selection(&self) -> (u32, u32) {
        let units = |text: &str| text.encode_utf16().count() as u32;
        (units(self.before), units(self.before) + units(self.marked))
    }
}

/// The byte at a line and character, or the end of the line or text if it is past that.
fn offset(sql: &str, line: u32, column: u32) -> usize {
    let lines_before = sql
        .split_inclusive('\n')
        .take(line.saturating_sub(1) as usize);
    let start: usize = lines_before.map(str::len).sum();
    let letters = sql[start..].chars().take_while(|letter| *letter != '\n');
    start
        + letters
            .take(column.saturating_sub(1) as usize)
            .map(char::len_utf8)
            .sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(sql: &str, [line, column, end_line, end_column]: [u32; 4]) -> Cut<'_> {
        Cut::new(
            sql,
            SqlSpan {
                line,
                column,
                end_line,
                end_column,
            },
        )
    }

    #[test]
    fn columns_count_characters() {
        let cut = cut("SELECT\n'🚪', \"宽度\" x\nFROM types", [2, 6, 2, 10]);
        assert_eq!(
            cut.excerpt(),
            Cut {
                before: "'🚪', ",
                marked: "\"宽度\"",
                after: " x"
            }
        );
        assert_eq!(cut.selection(), (13, 17));
    }

    #[test]
    fn a_span_outside_the_text_marks_nothing() {
        assert_eq!(
            cut("SELECT", [1, 40, 9, 1]),
            Cut {
                before: "SELECT",
                marked: "",
                after: ""
            }
        );
        assert_eq!(
            cut("SELECT", [0, 0, 0, 0]),
            Cut {
                before: "",
                marked: "",
                after: "SELECT"
            }
        );
    }
}
