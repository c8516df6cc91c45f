//! A folder or a bucket. Each file at its top is a table, and so is each folder there.

mod json;
mod listing;
mod order;
mod parsed;
mod records;
mod table;
mod union;

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, OnceLock},
    time::Duration,
};

use datafusion::arrow::datatypes::Schema;
use futures::{StreamExt, TryStreamExt, stream};
use object_store::{ObjectMeta, ObjectStore, local::LocalFileSystem, path::Path};
use store::Bucket;

use self::{listing::Entry, records::Layout, table::FileTable};
pub use self::{order::FilesOrder, parsed::Parsed};
use super::{location::apart_from, source::Cause};

/// For one request with its body.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
const FILES_AT_ONCE: usize = 8;
/// Of one table, that an answer warns of.
const MAX_DOUBTFUL_FILES: usize = 3;

pub struct Files {
    place: Place,
    pub parsed: Parsed,
    folder: OnceLock<Arc<Folder>>,
}

enum Place {
    Disk { path: PathBuf, data: PathBuf },
    Bucket(Bucket),
}

/// A store, and the part of it that a source is.
struct Folder {
    store: Arc<dyn ObjectStore>,
    root: Path,
    bucket: Option<Bucket>,
    /// The real place of `root`, if that is on disk.
    disk: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    /// CSV, or a workbook.
    Sheet,
    Json(Layout),
    Parquet,
}

#[derive(Clone)]
pub struct File {
    folder: Arc<Folder>,
    meta: ObjectMeta,
    format: Format,
}

impl Files {
    pub fn on_disk(path: PathBuf, data: PathBuf, parsed: Parsed) -> Self {
        Self::new(Place::Disk { path, data }, parsed)
    }

    pub fn in_bucket(bucket: Bucket, parsed: Parsed) -> Self {
        Self::new(Place::Bucket(bucket), parsed)
    }

    fn new(place: Place, parsed: Parsed) -> Self {
        Self {
            place,
            parsed,
            folder: OnceLock::new(),
        }
    }

    pub async fn tables(&self) -> Result<BTreeMap<String, Entry>, Cause> {
        listing::tables(&self.folder().await?).await
    }

    /// Its files are listed anew for each query, and its columns are those of them all.
    pub async fn table(
        &self,
        source: &str,
        name: &str,
        entry: &Entry,
        warnings: &mut Vec<String>,
    ) -> Result<FileTable, Cause> {
        let files = entry.files().await?;
        let shapes: Vec<_> = files.iter().map(|file| self.parsed.shape(file)).collect();
        let mut shapes = stream::iter(shapes).buffered(FILES_AT_ONCE);
        let (mut fields, mut rows) = (Default::default(), 0);
        let mut doubts = Vec::new();
        while let Some(shape) = shapes.try_next().await? {
            doubts.push(shape.warning);
            fields = union::fields(&fields, shape.schema.fields())?;
            rows += shape.rows;
        }
        drop(shapes);
        let doubts = files.iter().zip(doubts);
        let doubts =
            doubts.filter_map(|(file, doubt)| Some(format!("In {source}, {}", file.says(doubt?))));
        warnings.extend(doubts.take(MAX_DOUBTFUL_FILES));
        Ok(FileTable {
            source: source.into(),
            name: name.to_owned(),
            schema: Arc::new(Schema::new(union::settled(&fields))),
            rows,
            files,
            parsed: self.parsed.clone(),
        })
    }

    /// A bucket's client is kept for its connections. A path is followed anew each time, since
    /// it may have become a link.
    async fn folder(&self) -> Result<Arc<Folder>, Cause> {
        match (&self.place, self.folder.get()) {
            (_, Some(folder)) => Ok(folder.clone()),
            (Place::Bucket(bucket), None) => {
                let store = bucket.top().connect(REQUEST_TIMEOUT);
                let root = Path::parse(bucket.folders().join("/"));
                let folder = Folder {
                    store: store.map_err(|error| error.to_string())?,
                    root: root.map_err(|error| error.to_string())?,
                    bucket: Some(bucket.clone()),
                    disk: None,
                };
                Ok(self.folder.get_or_init(|| Arc::new(folder)).clone())
            }
            (Place::Disk { path, data }, None) => {
                let (path, data) = (path.clone(), data.clone());
                let real = tokio::task::spawn_blocking(move || apart_from(&data, &path)).await;
                let real = real.map_err(|error| error.to_string())??;
                Ok(Arc::new(Folder {
                    store: Arc::new(LocalFileSystem::new()),
                    root: Path::from_absolute_path(&real).map_err(|error| error.to_string())?,
                    bucket: None,
                    disk: Some(real),
                }))
            }
        }
    }
}

impl Folder {
    fn explain(&self, error: &object_store::Error) -> Cause {
        match &self.bucket {
            Some(bucket) => bucket.explain(error),
            None => error.to_string(),
        }
    }

    /// An error of a reader, which may have the store's own within it.
    fn explain_within(&self, error: &(dyn std::error::Error + 'static)) -> Cause {
        let mut causes = std::iter::successors(Some(error), |cause| cause.source());
        let stores = causes.find_map(|cause| {
            let boxed = cause.downcast_ref::<Box<object_store::Error>>();
            cause.downcast_ref().or(boxed.map(|error| &**error))
        });
        match (stores, &self.bucket) {
            (Some(error), _) => self.explain(error),
            (None, Some(bucket)) => bucket.redact(&error.to_string()),
            (None, None) => error.to_string(),
        }
    }
}

impl Format {
    fn of(path: &Path) -> Option<Self> {
        match &*path.extension()?.to_ascii_lowercase() {
            "csv" | "tsv" | "xlsx" => Some(Self::Sheet),
            "json" => Some(Self::Json(Layout::MaybeWrapped)),
            "jsonl" | "ndjson" => Some(Self::Json(Layout::Bare)),
            "parquet" => Some(Self::Parquet),
            _ => None,
        }
    }
}

impl File {
    /// Differs whenever its bytes do, or how they are read.
    fn version(&self) -> String {
        let bucket = self.folder.bucket.as_ref().map(Bucket::to_string);
        format!("{bucket:?} {:?} {:?}", self.meta, self.format)
    }

    /// A cause or a warning, after the file's name.
    fn says(&self, cause: impl std::fmt::Display) -> Cause {
        let path = self.meta.location.as_ref();
        let within = path.strip_prefix(self.folder.root.as_ref());
        let name = within.and_then(|within| within.strip_prefix('/'));
        let name = name.or(self.meta.location.filename()).unwrap_or(path);
        format!("{name}: {cause}")
    }
}
