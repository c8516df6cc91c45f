//! Exports, read back by other libraries than those that wrote them.

use std::io::{Cursor, Read};

use bytes::Bytes;
use calamine::{Data, Reader, Xlsx};
use datafusion::{
    arrow::util::pretty::pretty_format_batches,
    parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder,
};
use futures::StreamExt;
use model::sql::ExportFormat::{self, *};
use query::{Limits, QueryError};
use serde_json::{Value, json};

use crate::fixture::Fixture;

const MIXED: &str = r#"SELECT * FROM (VALUES
    ('=1+1', 900.0, true, TIMESTAMP '2026-03-01 06:00:00', 1),
    ('门, "<a>" & _x0041_', -0.5, NULL, NULL, 9007199254740993)
) AS t("=name", mm, ok, seen, id)"#;

/// What was sent, and the error that ended it.
async fn export(fixture: &Fixture, sql: &str, format: ExportFormat) -> (Bytes, Option<QueryError>) {
    let mut pieces = fixture.engine.export(sql.into(), format).await.unwrap();
    let mut file = Vec::new();
    while let Some(piece) = pieces.next().await {
        match piece {
            Ok(piece) => file.extend(piece),
            Err(error) => return (file.into(), Some(error)),
        }
    }
    (file.into(), None)
}

async fn whole(fixture: &Fixture, sql: &str, format: ExportFormat) -> Bytes {
    let (file, error) = export(fixture, sql, format).await;
    assert!(error.is_none(), "{error:?}");
    file
}

fn sheet(file: Bytes) -> Option<Vec<Vec<Data>>> {
    let mut workbook = Xlsx::new(Cursor::new(file)).ok()?;
    let range = workbook.worksheet_range_at(0)?.ok()?;
    Some(range.rows().map(<[_]>::to_vec).collect())
}

/// `None` if the file is not whole.
fn count_rows(file: Bytes, format: ExportFormat) -> Option<usize> {
    match format {
        Csv => {
            let text = std::str::from_utf8(&file).unwrap();
            (!text.contains("\n\"THIS EXPORT IS INCOMPLETE")).then(|| text.lines().count() - 1)
        }
        Json => Some(serde_json::from_slice::<Vec<Value>>(&file).ok()?.len()),
        Xlsx => Some(sheet(file)?.len() - 1),
        Parquet => {
            let reader = ParquetRecordBatchReaderBuilder::try_new(file).ok()?.build();
            Some(reader.ok()?.map(|batch| batch.unwrap().num_rows()).sum())
        }
    }
}

#[tokio::test]
async fn values_keep_their_types_and_no_text_becomes_a_formula() {
    let fixture = Fixture::empty(Limits::default()).await;
    assert_eq!(
        whole(&fixture, MIXED, Csv).await,
        "\u{feff}'=name,mm,ok,seen,id\n'=1+1,900,true,2026-03-01T06:00:00Z,1\n\
         \"门, \"\"<a>\"\" & _x0041_\",-0.5,,,9007199254740993\n"
    );
    let objects: Value = serde_json::from_slice(&whole(&fixture, MIXED, Json).await).unwrap();
    assert_eq!(
        objects[0],
        json!({"=name": "=1+1", "mm": 900.0, "ok": true, "seen": "2026-03-01T06:00:00Z", "id": 1})
    );

    let workbook = whole(&fixture, MIXED, Xlsx).await;
    let cells = sheet(workbook.clone()).unwrap();
    let text = |text: &str| Data::String(text.to_owned());
    assert_eq!(
        cells[1][..3],
        [text("=1+1"), Data::Float(900.0), Data::Bool(true)]
    );
    assert!(matches!(cells[1][3], Data::DateTime(day) if day.as_f64() == 46_082.25));
    let odd = [
        text("门, \"<a>\" & _x0041_"),
        Data::Float(-0.5),
        Data::Empty,
        Data::Empty,
        text("9007199254740993"),
    ];
    assert_eq!(cells[2], odd);
    let (mut parts, mut xml) = (
        zip::ZipArchive::new(Cursor::new(workbook)).unwrap(),
        String::new(),
    );
    parts.by_index(0).unwrap().read_to_string(&mut xml).unwrap();
    assert!(xml.contains("=1+1") && !xml.contains("<f"));

    let columns = whole(&fixture, MIXED, Parquet).await;
    let reader = ParquetRecordBatchReaderBuilder::try_new(columns).unwrap();
    let batches: Vec<_> = reader.build().unwrap().map(Result::unwrap).collect();
    let table = pretty_format_batches(&batches).unwrap().to_string();
    assert!(
        table.contains("2026-03-01T06:00:00 ") && table.contains("9007199254740993"),
        "{table}"
    );
}

#[tokio::test]
async fn an_export_has_every_row_and_every_column() {
    let limits = Limits {
        rows: 2,
        ..Limits::default()
    };
    let fixture = Fixture::empty(limits).await;
    for format in ExportFormat::ALL {
        for rows in [0, 9000] {
            let sql = format!("SELECT value, NULL AS nothing FROM range({rows})");
            let file = whole(&fixture, &sql, format).await;
            assert_eq!(count_rows(file, format), Some(rows), "{format:?}");
        }
    }
    let namesakes = "SELECT * FROM range(1) a, range(7, 8) b";
    assert_eq!(
        whole(&fixture, namesakes, Json).await,
        "[\n{\"value\":0,\"value (2)\":7}\n]\n"
    );
}

#[tokio::test]
async fn an_export_that_fails_does_not_look_whole() {
    let fixture = Fixture::empty(Limits::default()).await;
    for format in ExportFormat::ALL {
        // Parquet sends nothing before its first row group is full.
        let (columns, steps) = match format {
            Parquet => (12, 40),
            _ => (2, 3),
        };
        let noise = |of: &str| {
            let columns = (0..columns).map(|n| format!(", sqrt({of} + {n}.5) AS noise{n}"));
            columns.collect::<String>()
        };
        // A recursion gives its rows in order on any number of cores.
        let sql = format!(
            "WITH RECURSIVE r AS (
                SELECT 1 AS step, 0 AS fuse, value AS id {} FROM range(4096)
                UNION ALL SELECT step + 1, 1 / ({steps} - step), id + 4096 {} FROM r)
            SELECT * FROM r",
            noise("value"),
            noise("id + 4096"),
        );
        let (file, error) = export(&fixture, &sql, format).await;
        assert!(error.unwrap().to_string().contains("zero"), "{format:?}");
        assert!(!file.is_empty());
        assert_eq!(count_rows(file, format), None, "{format:?}");

        let early = "SELECT 1 / value FROM range(9)".to_owned();
        assert!(fixture.engine.export(early, format).await.is_err());
    }
    let long = "SELECT repeat('x', 32768)".to_owned();
    let refusal = fixture.engine.export(long, Xlsx).await.err().unwrap();
    assert!(
        refusal.to_string().contains("32767 characters"),
        "{refusal}"
    );
}

#[tokio::test]
async fn an_export_that_is_dropped_gives_up_its_turn() {
    let fixture = Fixture::empty(Limits::default()).await;
    for _ in 0..3 {
        let endless = "SELECT * FROM range(1000000000000)".to_owned();
        drop(fixture.engine.export(endless, Csv).await.unwrap());
    }
    assert_eq!(
        whole(&fixture, "SELECT 1 AS a", Csv).await,
        "\u{feff}a\n1\n"
    );
}
