//! Shows where in a query an error lies.

use model::sql::SqlSpan;
use unicode_width::UnicodeWidthStr;

use crate::cli::terminal;

/// The span's first line, with carets under the span. Empty if the query has no such line.
pub(super) fn point_at(sql: &str, span: SqlSpan) -> String {
    let Some(line) = sql.lines().nth(span.line.saturating_sub(1) as usize) else {
        return String::new();
    };
    let shown_before = |column: u32| {
        let start: String = line
            .chars()
            .take(column.saturating_sub(1) as usize)
            .collect();
        terminal::line(&start.replace('\t', "    "))
    };
    // Chinese takes two cells of a terminal for each character.
    let cells_before = |column| shown_before(column).width();
    let indent = cells_before(span.column);
    let end = cells_before(if span.end_line > span.line {
        u32::MAX
    } else {
        span.end_column
    });
    let number = span.line.to_string();
    format!(
        "\n{number} | {}\n{} | {}{}",
        shown_before(u32::MAX),
        " ".repeat(number.len()),
        " ".repeat(indent),
        "^".repeat(end.saturating_sub(indent).max(1)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(sql: &str, [line, column, end_line, end_column]: [u32; 4], expected: [&str; 2]) {
        let span = SqlSpan {
            line,
            column,
            end_line,
            end_column,
        };
        assert_eq!(point_at(sql, span), format!("\n{}", expected.join("\n")));
    }

    #[test]
    fn carets_lie_under_the_span() {
        check(
            "SELECT a\r\nFROM typs",
            [2, 6, 2, 10],
            ["2 | FROM typs", "  |      ^^^^"],
        );
        check(
            "SELECT '门', 宽",
            [1, 13, 1, 14],
            ["1 | SELECT '门', 宽", "  |              ^^"],
        );
        check("\tx", [1, 2, 1, 3], ["1 |     x", "  |     ^"]);
        check(
            "SELECT (1,\n2)",
            [1, 8, 2, 3],
            ["1 | SELECT (1,", "  |        ^^^"],
        );
        check("SELECT", [1, 7, 1, 7], ["1 | SELECT", "  |       ^"]);
    }
}
