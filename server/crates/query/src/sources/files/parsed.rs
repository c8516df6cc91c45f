//! Reads files, and remembers what it found in each for as long as that stays the same.

use std::sync::Arc;

use bytes::Bytes;
use datafusion::{
    arrow::{
        array::RecordBatch,
        datatypes::{Schema, SchemaRef},
    },
    datasource::physical_plan::parquet::metadata::DFParquetMetadata,
    parquet::arrow::parquet_to_arrow_schema,
};
use moka::sync::Cache;
use object_store::ObjectStoreExt;
use tokio::sync::Semaphore;

use super::{Cause, File, Format, json, union};
use crate::{
    sheet::{self, Reading, SheetError, Table},
    sql::{BATCH_ROWS, slices},
};

/// Of a file that is read whole, which Parquet is not.
const MAX_FILE_BYTES: u64 = 64_000_000;
const ROWS_CACHE_BYTES: u64 = 128 << 20;
const SHAPES_CACHE_BYTES: u64 = 16 << 20;
const AT_ONCE: usize = 2;
/// Whole files of one source that are on their way, or wait for a parser.
const FETCHED_AT_ONCE: usize = 4;

#[derive(Clone)]
pub struct Parsed {
    shapes: Cache<String, Shape>,
    pub rows: Cache<String, Arc<[RecordBatch]>>,
    fetching: Arc<Semaphore>,
    parsing: Arc<Semaphore>,
}

#[derive(Clone)]
pub(super) struct Shape {
    pub schema: SchemaRef,
    pub rows: usize,
    pub warning: Option<String>,
}

impl Parsed {
    pub fn new() -> Self {
        let weight = |bytes: usize| u32::try_from(bytes).unwrap_or(u32::MAX);
        let shapes = Cache::builder().max_capacity(SHAPES_CACHE_BYTES).weigher(
            move |key: &String, it: &Shape| {
                let warning = it.warning.as_ref().map_or(0, String::len);
                weight(key.len() + it.schema.fields().size() + warning)
            },
        );
        let rows = Cache::builder().max_capacity(ROWS_CACHE_BYTES).weigher(
            move |key: &String, rows: &Arc<[RecordBatch]>| {
                let sizes = rows.iter().map(RecordBatch::get_array_memory_size);
                weight(key.len() + sizes.sum::<usize>())
            },
        );
        Self {
            shapes: shapes.build(),
            rows: rows.build(),
            fetching: Arc::new(Semaphore::new(FETCHED_AT_ONCE)),
            parsing: Arc::new(Semaphore::new(AT_ONCE)),
        }
    }

    /// Shares the caches and the parsers, but not the downloads, which a slow source would hold.
    pub fn for_source(&self) -> Self {
        Self {
            fetching: Arc::new(Semaphore::new(FETCHED_AT_ONCE)),
            ..self.clone()
        }
    }

    /// Runs a parser on a thread of its own, few at once, since each holds a whole file.
    pub async fn run<T: Send + 'static>(
        &self,
        parse: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Cause> {
        let turn = self.parsing.clone().acquire_owned().await;
        let task = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            parse()
        });
        task.await.map_err(|_| "The file is damaged.".to_owned())
    }

    /// From all of the file: a field that only its last record has is a column too.
    pub(super) async fn shape(&self, file: &File) -> Result<Shape, Cause> {
        let key = file.version();
        if let Some(shape) = self.shapes.get(&key) {
            return Ok(shape);
        }
        let shape = match file.format {
            Format::Parquet => parquet_shape(file).await,
            Format::Json(layout) => {
                self.parse(file, move |bytes| json::shape(&bytes, layout))
                    .await
            }
            Format::Sheet => {
                let shape = |table: Table| Shape {
                    schema: table.rows.schema(),
                    rows: table.rows.num_rows(),
                    warning: Some(table.warnings.join(" ")).filter(|all| !all.is_empty()),
                };
                let read = move |bytes: Bytes| sheet_table(&bytes, None).map(shape);
                self.parse(file, read).await
            }
        };
        let shape = shape.map_err(|cause| file.says(cause))?;
        self.shapes.insert(key, shape.clone());
        Ok(shape)
    }

    /// The rows of a sheet or of JSON, with those of the table's columns that the file has.
    pub(super) async fn batches(
        &self,
        file: &File,
        table: &SchemaRef,
    ) -> Result<Vec<RecordBatch>, Cause> {
        let own = self.shape(file).await?.schema;
        let fields = table.fields().iter();
        let fields = fields.filter(|field| own.fields().find(field.name()).is_some());
        let schema = Arc::new(Schema::new(fields.cloned().collect::<Vec<_>>()));
        let key = format!("{} {schema}", file.version());
        let rows = match self.rows.get(&key) {
            Some(rows) => rows,
            None => {
                let format = file.format;
                let read = move |bytes: Bytes| match format {
                    Format::Json(layout) => json::rows(&bytes, layout, schema),
                    _ => Ok(vec![union::conform(
                        &sheet_table(&bytes, Some(&schema))?.rows,
                        &schema,
                    )?]),
                };
                let rows = self.parse(file, read).await;
                let rows: Arc<[_]> = rows.map_err(|cause| file.says(cause))?.into();
                self.rows.insert(key, rows.clone());
                rows
            }
        };
        let rows = rows.iter().cloned();
        Ok(rows.flat_map(|rows| slices(rows, BATCH_ROWS)).collect())
    }

    async fn parse<T: Send + 'static>(
        &self,
        file: &File,
        parse: impl FnOnce(Bytes) -> Result<T, Cause> + Send + 'static,
    ) -> Result<T, Cause> {
        if file.meta.size > MAX_FILE_BYTES {
            return Err(format!(
                "It is larger than the limit of {} MB. Split it, or save it as Parquet.",
                MAX_FILE_BYTES / 1_000_000
            ));
        }
        let _room = self.fetching.acquire().await;
        let (folder, path) = (&file.folder, &file.meta.location);
        let bytes = folder.store.get_range(path, 0..file.meta.size).await;
        let bytes = bytes.map_err(|error| folder.explain(&error))?;
        self.run(move || parse(bytes)).await?
    }
}

fn sheet_table(bytes: &[u8], table: Option<&Schema>) -> Result<Table, Cause> {
    match sheet::read(bytes, Reading::File(table)) {
        Ok(table) => Ok(table),
        Err(SheetError::Empty) => Ok(Table {
            rows: RecordBatch::new_empty(Arc::new(Schema::empty())),
            headings: Vec::new(),
            warnings: Vec::new(),
        }),
        Err(SheetError::NoHeader) => Err("No line near its top reads as headings.".to_owned()),
        Err(error) => Err(error.to_string()),
    }
}

async fn parquet_shape(file: &File) -> Result<Shape, Cause> {
    let reader = DFParquetMetadata::new(&*file.folder.store, &file.meta);
    let metadata = reader.fetch_metadata().await;
    let metadata = metadata.map_err(|error| file.folder.explain_within(&error))?;
    let about = metadata.file_metadata();
    let schema = parquet_to_arrow_schema(about.schema_descr(), about.key_value_metadata());
    Ok(Shape {
        schema: Arc::new(schema.map_err(|error| error.to_string())?),
        rows: about.num_rows().max(0) as usize,
        warning: None,
    })
}
