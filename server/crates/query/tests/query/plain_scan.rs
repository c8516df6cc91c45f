//! Whatever has happened to the library, a query's answer is that of a stock DataFusion which scans
//! plain tables of the same families.

mod library;
mod questions;

use datafusion::{
    arrow::{
        array::{Array, AsArray},
        compute::cast,
        datatypes::{DataType, Float64Type},
    },
    prelude::SessionContext,
};
use fastrand::Rng;
use query::Limits;
use serde_json::{Value, json};

use self::library::Library;
use crate::fixture::Fixture;

#[tokio::test]
async fn fast_paths_agree_across_uploads_revisions_retirements_and_merges() {
    let seeds = std::env::var("TALLYARD_SEEDS").map_or(3, |seeds| seeds.parse().unwrap());
    let (mut asked, mut grouped, mut with_rows) = (0, 0, 0);
    for seed in 0..seeds {
        let (mut rng, mut library) = (Rng::with_seed(seed), Library::default());
        let fixture = Fixture::empty(Limits::default()).await;
        // So many that some dictionaries get trigrams.
        library.upload(&fixture, &mut rng, 300).await;
        for step in 0..10 {
            match rng.u8(0..6) {
                0 => library.upload(&fixture, &mut rng, 200).await,
                1..3 => library.upload(&fixture, &mut rng, 5).await,
                3..5 => library.retire_or_restore(&fixture, &mut rng).await,
                // A second round finds the library at rest, and merges more.
                _ => {
                    for _ in 0..rng.u8(1..=2) {
                        fixture.index.maintain().await.unwrap();
                    }
                }
            }
            let plain = library.plain_tables();
            for _ in 0..12 {
                let sql = questions::any(&mut rng);
                let answer = fixture.sql(&sql).await.rows;
                let answer = sorted(answer.iter().map(|row| row.iter().map(cell).collect()));
                let expected = plain_answer(&plain, &sql).await;
                assert_eq!(answer, expected, "seed {seed}, step {step}: {sql}");

                let plan = fixture.rows(&format!("EXPLAIN {sql}")).await.to_string();
                asked += 1;
                grouped += usize::from(plan.contains(", grouped"));
                with_rows += usize::from(answer.len() > 1);
            }
        }
    }
    assert!(grouped * 4 > asked, "{grouped} of {asked} were grouped");
    assert!(with_rows * 4 > asked, "{with_rows} of {asked} had rows");
}

#[tokio::test]
async fn a_value_outside_the_rows_asked_about_cannot_fail_a_condition() {
    let fixture = Fixture::joinery().await;
    let sql = "SELECT family FROM types WHERE family = 'Innentür' AND CAST(type_name AS INT) > 5";
    assert_eq!(fixture.rows(sql).await, json!([["Innentür"]]));
    let refusal = fixture.refusal("SELECT family FROM types WHERE CAST(type_name AS INT) > 5");
    assert!(refusal.await.contains("Narrow"));
}

async fn plain_answer(plain: &SessionContext, sql: &str) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for batch in plain.sql(sql).await.unwrap().collect().await.unwrap() {
        let cells = |row| {
            let value = |column: &dyn Array| match column.data_type() {
                _ if column.is_null(row) => Value::Null,
                DataType::Boolean => column.as_boolean().value(row).into(),
                other if other.is_numeric() => {
                    let number = cast(&column.slice(row, 1), &DataType::Float64).unwrap();
                    number.as_primitive::<Float64Type>().value(0).into()
                }
                _ => {
                    let text = cast(&column.slice(row, 1), &DataType::Utf8).unwrap();
                    text.as_string::<i32>().value(0).into()
                }
            };
            batch.columns().iter().map(|it| cell(&value(it))).collect()
        };
        rows.extend((0..batch.num_rows()).map(cells));
    }
    sorted(rows)
}

/// The library's numbers are quarters, so their sums are exact in any order.
fn cell(value: &Value) -> String {
    let number = value.as_f64().map(|number| number.to_string());
    number.unwrap_or_else(|| value.to_string())
}

fn sorted(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<Vec<String>> {
    let mut rows = Vec::from_iter(rows);
    rows.sort();
    rows
}
