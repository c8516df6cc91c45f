//! A segment on disk: a folder of Parquet files, named `FIRST-LAST-AS_OF-CHECKSUM`.
//!
//! Nothing is synced. The checksum finds torn and rotten files. It also covers the key of the
//! pack at `AS_OF`, and so finds segments that were built for another catalog.

use std::{
    cmp::Reverse,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    slice,
};

use arrow::{array::RecordBatch, compute::concat_batches};
use parking_lot::Mutex;
use parquet::{
    arrow::{
        ArrowWriter,
        arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder},
    },
    basic::{Compression, Encoding},
    file::properties::{EnabledStatistics, WriterProperties},
};

use super::{
    IndexError,
    tables::{Table, Tables},
};

/// Part of the checksum: changing it makes every node build its segments again.
const FORMAT: &str = "tallyard segment 1";

const TABLES: [&str; 6] = ["families", "marks", "types", "runs", "terms", "values"];

#[derive(Clone, Copy, Debug)]
pub(super) struct Commits {
    pub first: i64,
    pub last: i64,
    /// Revisions that had been replaced by this commit may be left out.
    pub as_of: i64,
}

#[derive(Clone, Debug)]
pub(super) struct Folder {
    pub commits: Commits,
    path: PathBuf,
}

impl Folder {
    /// The segments in `parent` by first commit. A merged one comes before those that it replaces.
    pub fn list(parent: &Path) -> io::Result<Vec<Self>> {
        fs::create_dir_all(parent)?;
        let mut folders = Vec::new();
        for entry in fs::read_dir(parent)? {
            folders.extend(Self::parse(entry?.path()));
        }
        folders.sort_by_key(|Self { commits, .. }| {
            (commits.first, Reverse((commits.last, commits.as_of)))
        });
        Ok(folders)
    }

    fn parse(path: PathBuf) -> Option<Self> {
        let mut parts = path.file_name()?.to_str()?.split('-');
        let mut number = || parts.next()?.parse().ok();
        let commits = Commits {
            first: number()?,
            last: number()?,
            as_of: number()?,
        };
        Some(Self { commits, path })
    }

    pub fn write(
        parent: &Path,
        commits: Commits,
        pack_key: &str,
        tables: &Tables,
    ) -> Result<Self, IndexError> {
        let files = [
            encode(slice::from_ref(&tables.families))?,
            encode(slice::from_ref(&tables.marks))?,
            encode(slice::from_ref(&tables.types))?,
            encode(slice::from_ref(&tables.runs))?,
            encode(&tables.terms)?,
            encode(&tables.values)?,
        ];
        let name = name(
            commits,
            pack_key,
            files.iter().map(|bytes| Ok(bytes.as_slice())),
        )?;
        let folder = Self {
            commits,
            path: parent.join(name),
        };
        fs::create_dir_all(&folder.path)?;
        for (table, bytes) in TABLES.into_iter().zip(files) {
            fs::write(folder.file(table), bytes).inspect_err(|_| folder.delete())?;
        }
        Ok(folder)
    }

    pub fn verify(&self, pack_key: &str) -> Result<(), IndexError> {
        let files = TABLES.into_iter().map(|table| File::open(self.file(table)));
        let sound = self.path.ends_with(name(self.commits, pack_key, files)?);
        sound.then_some(()).ok_or(IndexError::Checksum)
    }

    pub fn open(&self, table: &str) -> Result<TableFile, IndexError> {
        let file = File::open(self.file(table))?;
        let metadata = ArrowReaderMetadata::load(&file, ArrowReaderOptions::new())?;
        Ok(TableFile {
            file: Mutex::new(file),
            metadata,
        })
    }

    /// A failure wastes only space, and the next start tries again.
    pub fn delete(&self) {
        match fs::remove_dir_all(&self.path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                tracing::warn!(%error, path = %self.path.display(), "could not delete a segment");
            }
            _ => {}
        }
    }

    fn file(&self, table: &str) -> PathBuf {
        self.path.join(table).with_extension("parquet")
    }
}

/// An open table. It stays readable after its folder is deleted, for the queries that still use it.
#[derive(Debug)]
pub(super) struct TableFile {
    /// Cloned handles share one position, so readers take turns.
    file: Mutex<File>,
    metadata: ArrowReaderMetadata,
}

impl TableFile {
    pub fn read(&self, row_group: usize) -> Result<RecordBatch, IndexError> {
        let schema = self.metadata.schema();
        // An empty table has no row group.
        let Some(group) = self.metadata.metadata().row_groups().get(row_group) else {
            return Ok(RecordBatch::new_empty(schema.clone()));
        };
        let file = self.file.lock();
        let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(
            file.try_clone()?,
            self.metadata.clone(),
        )
        .with_row_groups(vec![row_group])
        .with_batch_size(group.num_rows() as usize)
        .build()?;
        Ok(concat_batches(
            schema,
            &reader.collect::<Result<Vec<_>, _>>()?,
        )?)
    }

    pub fn uncompressed_bytes(&self) -> usize {
        let groups = self.metadata.metadata().row_groups();
        groups
            .iter()
            .map(|group| group.total_byte_size() as usize)
            .sum()
    }

    pub fn read_whole<T: Table>(&self) -> Result<T, IndexError> {
        Ok(T::from_batch(&self.read(0)?)?)
    }
}

fn name(
    Commits { first, last, as_of }: Commits,
    pack_key: &str,
    files: impl Iterator<Item = io::Result<impl io::Read>>,
) -> io::Result<String> {
    let mut hasher = blake3::Hasher::new_derive_key(FORMAT);
    hasher.update(format!("{first} {last} {pack_key}").as_bytes());
    for file in files {
        hasher.update_reader(file?)?;
    }
    Ok(format!(
        "{first:010}-{last:010}-{as_of:010}-{:.16}",
        hasher.finalize().to_hex().as_str()
    ))
}

/// A Parquet file with a row group for each part. There is at least one part.
fn encode(parts: &[impl Table]) -> Result<Vec<u8>, IndexError> {
    let properties = WriterProperties::builder()
        .set_compression(Compression::LZ4_RAW)
        .set_dictionary_enabled(false)
        .set_statistics_enabled(EnabledStatistics::None)
        .set_max_row_group_row_count(None)
        .set_column_encoding("type_row".into(), Encoding::DELTA_BINARY_PACKED)
        .set_column_encoding("term".into(), Encoding::DELTA_BINARY_PACKED)
        .build();
    let mut writer =
        ArrowWriter::try_new(Vec::new(), parts[0].to_batch()?.schema(), Some(properties))?;
    for part in parts {
        writer.write(&part.to_batch()?)?;
        writer.flush()?;
    }
    Ok(writer.into_inner()?)
}
