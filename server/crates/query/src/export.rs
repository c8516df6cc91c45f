//! A query's whole answer as a file, sent while it is made.

mod columnar;
mod text;
mod xlsx;

use std::{
    error::Error,
    io::{self, Write},
    mem,
    sync::Arc,
};

use bytes::Bytes;
use datafusion::arrow::{array::RecordBatch, datatypes::SchemaRef};
use futures::{
    FutureExt, SinkExt, StreamExt, TryStreamExt,
    channel::mpsc,
    stream::{self, BoxStream},
};
use library::index::Snapshot;
use model::sql::{ExportFormat, distinct_headings};
use parking_lot::Mutex;

use crate::{Engine, QueryError, sql::Sql};

/// An export that fails before it has this much is refused outright.
const PIECE_BYTES: usize = 64 << 10;

/// A file in pieces. Dropping it cancels its query.
pub type Export = BoxStream<'static, Result<Bytes, QueryError>>;

type Written = Result<(), Box<dyn Error + Send + Sync>>;

trait Encoder: Send {
    fn write(&mut self, batch: &RecordBatch) -> Written;

    /// Only this writes what makes the file valid: a closing bracket, a directory or a footer.
    fn finish(self: Box<Self>) -> Written;
}

impl Engine {
    /// Returns once the first piece is ready. If a later one is an error, the pieces before it do
    /// not make a valid file.
    pub async fn export(&self, text: String, format: ExportFormat) -> Result<Export, QueryError> {
        let (engine, snapshot) = (self.0.clone(), self.snapshot().await?);
        let (sender, pieces) = mpsc::channel(1);
        let run = async move {
            let (sql, mut after) = (engine.sql.clone(), sender.clone());
            let work = async move { write(&sql, &text, snapshot, format, sender).await };
            // In the pieces' own queue, an error cannot overtake one.
            if let Err(error) = engine.workers.run_export(work).await {
                let _ = after.feed(Err(error)).await;
            }
        };
        let run = run.into_stream().filter_map(async |()| None);
        let mut all = stream::select(pieces, run).boxed();
        let first = all.try_next().await?;

        let rest = stream::unfold(Some(all), move |all| async move {
            let mut all = all?;
            Some(match all.next().await? {
                Ok(piece) => (vec![Ok(piece)], Some(all)),
                Err(error) => {
                    let mark = (format == ExportFormat::Csv).then(|| text::broken_off(&error));
                    (mark.map(Ok).into_iter().chain([Err(error)]).collect(), None)
                }
            })
        });
        let first = stream::iter(first.map(Ok));
        // Compression polls a body again after its end.
        Ok(first.chain(rest.flat_map(stream::iter)).fuse().boxed())
    }
}

async fn write(
    sql: &Sql,
    text: &str,
    snapshot: Arc<Snapshot>,
    format: ExportFormat,
    mut sender: mpsc::Sender<Result<Bytes, QueryError>>,
) -> Result<(), QueryError> {
    let _listed = sql.activity.begin(text);
    let planned = sql.plan(text, snapshot).await?;
    let mut batches = planned.start(None).await?.batches;
    let unwritable = |cause| {
        let format = format.extension().to_uppercase();
        QueryError::Limit(format!(
            "The answer cannot be written as {format}: {cause}."
        ))
    };
    let outbox = Outbox::default();
    let mut encoder = encoder(format, batches.schema(), outbox.clone()).map_err(unwritable)?;
    let explain = |error| planned.explain(error);
    loop {
        let batch = batches.try_next().await.map_err(explain)?;
        if let gaps @ [_, ..] = &planned.gaps.sentences()[..] {
            let detail = format!("{} A file could not say so.", gaps.join(" "));
            return Err(QueryError::Warehouse(warehouse::Error::Unavailable(detail)));
        }
        let Some(batch) = batch else { break };
        encoder.write(&batch).map_err(unwritable)?;
        if let Some(piece) = outbox.take(PIECE_BYTES) {
            sender.send(Ok(piece)).await.map_err(QueryError::internal)?;
        }
    }
    encoder.finish().map_err(unwritable)?;
    // No waiting follows the last piece, so the time limit cannot fail a file that is whole.
    let last = outbox.take(0).unwrap_or_default();
    sender.feed(Ok(last)).await.map_err(QueryError::internal)
}

fn encoder(
    format: ExportFormat,
    schema: SchemaRef,
    out: Outbox,
) -> Result<Box<dyn Encoder>, Box<dyn Error + Send + Sync>> {
    // Two tables' columns of one name would be one key in JSON, and are refused by Parquet's readers.
    let headings = distinct_headings(schema.fields().iter().map(|field| field.name().clone()));
    Ok(match format {
        ExportFormat::Csv => Box::new(text::Csv::new(&headings, out)?),
        ExportFormat::Json => Box::new(text::Json::new(headings, out)?),
        ExportFormat::Xlsx => Box::new(xlsx::Workbook::new(headings, out)?),
        ExportFormat::Parquet => Box::new(columnar::Parquet::new(&schema, headings, out)?),
    })
}

/// Bytes that an encoder has written, and that have yet to be sent.
#[derive(Clone, Default)]
struct Outbox(Arc<Mutex<Vec<u8>>>);

impl Outbox {
    fn take(&self, least_bytes: usize) -> Option<Bytes> {
        let mut bytes = self.0.lock();
        (bytes.len() >= least_bytes).then(|| mem::take(&mut *bytes).into())
    }
}

impl Write for Outbox {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
