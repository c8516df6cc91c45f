use query::QueryError;

use crate::fixture::Fixture;

/// Each query marks with `‹` and `›` the text that its error must point at.
async fn check(cases: &[(&str, &str)]) {
    let joinery = Fixture::joinery().await;
    for (marked, expected) in cases {
        let text = marked.replace(['‹', '›'], "");
        let outcome = joinery.engine.sql(text.clone()).await;
        let Err(QueryError::Invalid { detail, span }) = outcome else {
            panic!("{text}: {outcome:?}")
        };
        let mut lines: Vec<Vec<char>> = text
            .split('\n')
            .map(|line| line.chars().collect())
            .collect();
        if let Some(span) = span {
            lines[span.end_line as usize - 1].insert(span.end_column as usize - 1, '›');
            lines[span.line as usize - 1].insert(span.column as usize - 1, '‹');
        }
        assert_eq!(
            (
                String::from_iter(lines.join(&'\n')).as_str(),
                detail.as_str()
            ),
            (*marked, *expected)
        );
    }
}

#[tokio::test]
async fn unknown_names_suggest_the_nearest() {
    check(&[
        (r#"SELECT ‹"Widht"› FROM types"#, r#"No column or parameter is named "Widht". Did you mean "Width" or "宽度"?"#),
        ("SELECT 宽度,\n  ‹famly› FROM types", r#"No column or parameter is named "famly". Did you mean "family" or "family_id"?"#),
        ("SELECT ‹Code› FROM types", r#"A parameter's name goes in double quotes. Did you mean "Code"?"#),
        (r#"SELECT 1 FROM types WHERE category = ‹"Windows"›"#, r#"No column or parameter is named "Windows". Text goes in single quotes: 'Windows'."#),
        (r#"SELECT ‹"Code"› FROM families"#, r#""Code" is a column only of types. A subquery passes it on only if it selects it by name."#),
        ("SELECT * FROM ‹doors›", r#"There is no table "doors". The tables are families, types, parameters, items, stays, reads, measurements, alerts, stock. Others need their schema, as in sheets.prices."#),
        ("SELECT ‹entered› FROM stays", r#"No column or parameter is named "entered". Did you mean "entered_at"?"#),
        ("SELECT ‹family› FROM types, families", r#"More than one table here has "family". Put its table's name and a dot before it."#),
        ("SELECT ‹to_inches›(1)", "Invalid function 'to_inches'. Did you mean 'to_inch'?"),
    ])
    .await;
}

#[tokio::test]
async fn syntax_errors_point_at_their_place() {
    check(&[
        (
            "SELECT family\nFROM types\nWHERE ‹)›",
            "Expected an expression, but found ).",
        ),
        (
            "SELECT family FROM types ‹WHERE›",
            "Expected an expression, but the query ends.",
        ),
        ("SELECT ‹'›oak FROM types", "Unterminated string literal."),
        ("SELECT 1; ‹SELECT› 2", "Run one statement at a time."),
        (
            " -- nothing",
            "The query is empty. Try SELECT * FROM families.",
        ),
    ])
    .await;
}

#[tokio::test]
async fn nothing_is_written_and_no_file_is_read() {
    let joinery = Fixture::joinery().await;
    let file = joinery.segments().join("note.csv");
    std::fs::write(&file, "a\n1\n").unwrap();
    let path = file.display();
    for text in [
        format!("SELECT * FROM '{path}'"),
        format!("SELECT * FROM 'file://{path}'"),
        format!("SELECT * FROM read_csv('{path}')"),
        format!("CREATE EXTERNAL TABLE t STORED AS CSV LOCATION '{path}'"),
        format!("COPY families TO '{path}'"),
        format!("EXPLAIN ANALYZE COPY families TO '{path}'"),
        "SELECT * INTO copy FROM families".into(),
        "WITH one AS (SELECT 1) INSERT INTO families SELECT * FROM families".into(),
        "DELETE FROM families".into(),
        "DROP TABLE families".into(),
        "SET datafusion.execution.batch_size = 1".into(),
        "SELECT * FROM information_schema.df_settings".into(),
    ] {
        let outcome = joinery.engine.sql(text.clone()).await;
        assert!(
            matches!(outcome, Err(QueryError::Invalid { .. })),
            "{text}: {outcome:?}"
        );
    }
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "a\n1\n");
}
