//! Uploaded sheets, which the catalog keeps as Parquet.

use std::{collections::BTreeMap, error::Error, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use datafusion::{
    arrow::array::RecordBatch,
    catalog::{MemTable, TableProvider},
    parquet::{
        arrow::{ArrowWriter, arrow_reader::ParquetRecordBatchReader},
        basic::Compression,
        file::properties::WriterProperties,
    },
};
use model::source::{SHEETS, Sheet, SheetColumn, SheetOptions, Sheets};

use super::{Sources, checked_name, find_table};
use crate::{
    QueryError,
    sheet::{self, Reading},
    sql::{BATCH_ROWS, answer::type_name},
};

const MAX_SHEETS: i64 = 200;

type Failure = Box<dyn Error + Send + Sync>;

impl Sources {
    pub async fn sheets(&self) -> Result<Sheets, QueryError> {
        let summaries = self.catalog.sheets().await?;
        let sheets = summaries.iter().map(|json| serde_json::from_str(json));
        let sheets = sheets
            .collect::<Result<_, _>>()
            .map_err(QueryError::internal)?;
        Ok(Sheets { sheets })
    }

    /// Adds or replaces a sheet. One that cannot be read leaves the old one as it is.
    pub async fn put_sheet(
        &self,
        name: &str,
        file: Bytes,
        options: SheetOptions,
        by: &str,
    ) -> Result<Sheet, QueryError> {
        let name = checked_name(name)?;
        let read = move || {
            let table = sheet::read(&file, Reading::Upload(&options));
            let table = table.map_err(|error| QueryError::invalid(error.to_string()))?;
            let content = encode(&table.rows).map_err(QueryError::internal)?;
            Ok::<_, QueryError>((table, content))
        };
        let (table, content) = self.parsed.run(read).await.map_err(QueryError::invalid)??;

        let schema = table.rows.schema();
        let columns = schema.fields().iter().zip(table.headings);
        let columns = columns.map(|(field, heading)| SheetColumn {
            name: field.name().clone(),
            heading,
            type_name: type_name(field.data_type()).to_owned(),
        });
        let sheet = Sheet {
            name,
            rows: table.rows.num_rows() as u64,
            columns: columns.collect(),
            warnings: table.warnings,
            uploaded_by: by.to_owned(),
            uploaded_at: catalog::now(),
        };
        let summary = serde_json::to_string(&sheet).map_err(QueryError::internal)?;
        let put = self
            .catalog
            .put_sheet(&sheet.name, &summary, &content, MAX_SHEETS);
        if !put.await? {
            let detail = format!("There are {MAX_SHEETS} sheets, which is the limit. Remove one.");
            return Err(QueryError::Limit(detail));
        }
        Ok(sheet)
    }

    pub async fn delete_sheet(&self, name: &str) -> Result<(), QueryError> {
        let was_there = self.catalog.delete_sheet(name).await?;
        was_there.then_some(()).ok_or_else(|| no_sheet(name))
    }

    pub(super) async fn sheet_checksums(&self) -> Result<BTreeMap<String, String>, QueryError> {
        let catalog = self.catalog.clone();
        let checksums = self.at_home(async move { catalog.sheet_checksums().await });
        Ok(checksums.await?.into_iter().collect())
    }

    pub(super) async fn sheet(
        &self,
        checksums: &BTreeMap<String, String>,
        name: &str,
    ) -> Result<Arc<dyn TableProvider>, QueryError> {
        let (name, checksum) = find_table(checksums, SHEETS, name)?;
        let rows = match self.parsed.rows.get(checksum) {
            Some(rows) => rows,
            None => {
                let (catalog, wanted) = (self.catalog.clone(), name.clone());
                let found = self.at_home(async move { catalog.sheet_content(&wanted).await });
                let (checksum, content) = found.await?.ok_or_else(|| no_sheet(name))?;
                let rows = decode(&content).map_err(QueryError::internal)?;
                self.parsed.rows.insert(checksum, rows.clone());
                rows
            }
        };
        let table = MemTable::try_new(rows[0].schema(), vec![rows.to_vec()]);
        Ok(Arc::new(table.map_err(QueryError::internal)?))
    }
}

fn no_sheet(name: &str) -> QueryError {
    QueryError::NotFound(format!("There is no sheet {name:.80}."))
}

fn encode(rows: &RecordBatch) -> Result<String, Failure> {
    let properties =
        WriterProperties::builder().set_compression(Compression::ZSTD(Default::default()));
    let mut writer = ArrowWriter::try_new(Vec::new(), rows.schema(), Some(properties.build()))?;
    writer.write(rows)?;
    Ok(BASE64_STANDARD.encode(writer.into_inner()?))
}

/// At least one batch, which has the schema even if the sheet has no rows.
fn decode(content: &str) -> Result<Arc<[RecordBatch]>, Failure> {
    use datafusion::arrow::array::RecordBatchReader;

    let file = Bytes::from(BASE64_STANDARD.decode(content)?);
    let reader = ParquetRecordBatchReader::try_new(file, BATCH_ROWS)?;
    let empty = RecordBatch::new_empty(reader.schema());
    Ok(reader.chain([Ok(empty)]).collect::<Result<_, _>>()?)
}
