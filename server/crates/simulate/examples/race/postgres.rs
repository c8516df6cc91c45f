//! The peer: a row for each type, with its values in JSONB under a GIN index.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{BufRead, BufReader, BufWriter, Write},
    path::Path,
};

use anyhow::bail;
use family::Content;
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection, Row, postgres::PgRow};

use crate::Rows;

pub struct Postgres(PgConnection);

/// Writes the input of `COPY`, with quantities in SI units, and gives the number of families.
/// Nothing that `long_tail` generates needs escaping.
pub fn write_rows(library: &Path, rows: &Path) -> anyhow::Result<u32> {
    let (mut out, mut count) = (BufWriter::new(File::create(rows)?), 0);
    let lines = BufReader::new(File::open(library)?).lines();
    for line in lines {
        let mut entries = family::read_json_lines("library", line?.into());
        let Some(Content::Json(family)) = entries.next().map(|entry| entry.content) else {
            bail!("line {} is not a family", count + 1);
        };
        let category = family.category.unwrap_or_default();
        for each in family.types {
            let values = each.parameters.into_iter();
            let values = values.map(|it| (it.name, it.number.map_or(it.value.into(), Value::from)));
            let values = json!(BTreeMap::from_iter(values));
            writeln!(out, "{}\t{category}\t{}\t{values}", family.name, each.name)?;
        }
        count += 1;
    }
    out.flush()?;
    Ok(count)
}

impl Postgres {
    pub async fn connect(url: &str) -> anyhow::Result<Self> {
        Ok(Self(PgConnection::connect(url).await?))
    }

    pub async fn load(&mut self, rows: &Path) -> anyhow::Result<()> {
        let table = "CREATE TABLE types (family text, category text, type_name text, v jsonb)";
        self.0.execute(table).await?;
        let mut copy = self.0.copy_in_raw("COPY types FROM STDIN").await?;
        let mut file = BufReader::with_capacity(1 << 20, File::open(rows)?);
        while let bytes @ [_, ..] = file.fill_buf()? {
            let length = bytes.len();
            copy.send(bytes).await?;
            file.consume(length);
        }
        copy.finish().await?;
        for step in [
            "CREATE INDEX ON types (category)",
            "CREATE INDEX ON types USING gin (v jsonb_path_ops)",
            "VACUUM ANALYZE types",
        ] {
            self.0.execute(step).await?;
        }
        Ok(())
    }

    pub async fn ask(&mut self, sql: String) -> anyhow::Result<Rows> {
        // The simple protocol takes one trip, and sends each cell as text.
        let rows = sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut self.0);
        let cells = |row: &PgRow| (0..row.len()).map(|at| row.try_get_unchecked(at)).collect();
        Ok(rows.await?.iter().map(cells).collect::<Result<_, _>>()?)
    }
}
