//! An answer as a table, as CSV or as JSON.

use comfy_table::{CellAlignment, Table, presets};
use model::sql::{SqlAnswer, inert, plain};
use serde_json::Value;

use crate::cli::terminal;

pub(super) fn table(answer: &SqlAnswer) -> String {
    let mut table = Table::new();
    table.load_preset(presets::ASCII_MARKDOWN);
    table.set_header(
        answer
            .columns
            .iter()
            .map(|column| terminal::line(&column.name)),
    );
    for row in &answer.rows {
        table.add_row(row.iter().map(|value| terminal::line(&plain(value))));
    }
    for (shown, column) in table.column_iter_mut().zip(&answer.columns) {
        if matches!(column.type_name.as_str(), "integer" | "number") {
            shown.set_cell_alignment(CellAlignment::Right);
        }
    }
    format!(
        "{table}\n{}\n",
        terminal::count(answer.rows.len() as u64, "row", "rows")
    )
}

/// CSV is piped to terminals too, so only line breaks and tabs stay as they are.
pub(super) fn csv(answer: &SqlAnswer) -> anyhow::Result<String> {
    let safe = |text: String| terminal::lines(&text);
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(
        answer
            .columns
            .iter()
            .map(|column| safe(inert(&column.name))),
    )?;
    for row in &answer.rows {
        writer.write_record(row.iter().map(|value| match value {
            Value::String(text) => safe(inert(text)),
            other => safe(plain(other)),
        }))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// The API's answer, unchanged in meaning. JSON itself leaves some control characters bare.
pub(super) fn json(answer: &SqlAnswer) -> serde_json::Result<String> {
    let mut escaped = String::new();
    for c in serde_json::to_string(answer)?.chars() {
        if terminal::is_command(c) {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    Ok(escaped + "\n")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn answer() -> SqlAnswer {
        let answer = json!({
            "columns": [{"name": "=name", "type": "text"}, {"name": "mm", "type": "number"}],
            "rows": [["门\u{1b}[2J\u{9b}", -914.4], ["=1+1", null], ["-36", 5], [" @a,b", 0]],
            "truncated": false, "warnings": [], "elapsed_ms": 1.0,
        });
        serde_json::from_value(answer).unwrap()
    }

    #[test]
    fn a_table_aligns_numbers_and_obeys_nothing() {
        let expected = [
            r"| =name             |     mm |",
            r"|-------------------|--------|",
            r"| 门\u{1b}[2J\u{9b} | -914.4 |",
            r"| =1+1              |        |",
            r"| -36               |      5 |",
            r"|  @a,b             |      0 |",
            r"4 rows",
        ];
        assert_eq!(table(&answer()).lines().collect::<Vec<_>>(), expected);
    }

    #[test]
    fn csv_holds_no_formulas() {
        let expected = "'=name,mm\n门\\u{1b}[2J\\u{9b},-914.4\n'=1+1,\n-36,5\n\"' @a,b\",0\n";
        assert_eq!(csv(&answer()).unwrap(), expected);
    }

    #[test]
    fn json_reads_back_the_same_with_no_bare_control_characters() {
        let text = json(&answer()).unwrap();
        assert!(!text.trim_end().contains(char::is_control));
        assert_eq!(serde_json::from_str::<SqlAnswer>(&text).unwrap(), answer());
    }
}
