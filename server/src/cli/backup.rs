//! `tallyard backup`: what storage cannot give back, in one file.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, BufWriter},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use catalog::{Backup, BackupError, Catalog, TableRows};
use tempfile::NamedTempFile;

use super::{serve::Place, terminal};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The file to write. An earlier backup there is replaced once the new one is whole
    file: PathBuf,
    #[command(flatten)]
    place: Place,
}

/// Takes no lock on the data folder, so the server may keep running.
pub(super) async fn run(Args { file, place }: Args) -> anyhow::Result<()> {
    let name = file.display();
    if (file.symlink_metadata())
        .is_ok_and(|found| !found.is_file() || (found.len() > 0 && header(&file).is_err()))
    {
        bail!("{name} exists and is not a backup. Give the name of a new file.");
    }
    let catalog = Catalog::connect(&place.existing_catalog()?).await?;
    let written = write(&catalog, &file).await;
    catalog.close().await;
    let tables = written.with_context(|| format!("No backup was written to {name}"))?;
    println!("Wrote {name}: {}.", rows_in_words(&tables));
    println!("It holds secrets, such as password hashes. Keep it private, and on another disk.");
    Ok(())
}

async fn write(catalog: &Catalog, file: &Path) -> Result<Vec<TableRows>, BackupError> {
    let file = std::path::absolute(file)?;
    let folder = file.parent().unwrap_or(&file);
    // Only its owner can read it.
    let partial = NamedTempFile::new_in(folder)?;
    let mut encoder = zstd::Encoder::new(partial, 0)?;
    encoder.include_checksum(true)?;
    let mut out = BufWriter::new(encoder);
    let tables = catalog.back_up(&mut out).await?;
    let partial = out.into_inner().map_err(io::Error::from)?.finish()?;
    partial.as_file().sync_all()?;
    partial.persist(&file).map_err(io::Error::from)?;
    #[cfg(unix)]
    File::open(folder)?.sync_all()?;
    Ok(tables)
}

/// Reads the file through first, so that a damaged one is refused before a long recovery.
pub(super) fn open(file: &Path) -> anyhow::Result<Backup<impl BufRead + use<>>> {
    let checked = || {
        let backup = header(file)?;
        let whole = zstd::stream::copy_decode(File::open(file)?, io::sink());
        whole.map_err(|error| BackupError::Damaged(error.to_string()))?;
        anyhow::Ok(backup)
    };
    checked().with_context(|| format!("{} cannot be restored", file.display()))
}

fn header(file: &Path) -> anyhow::Result<Backup<impl BufRead + use<>>> {
    let decoder = zstd::Decoder::new(File::open(file)?)?;
    Ok(Backup::open(BufReader::new(decoder))?)
}

/// Such as "5 rows (tokens 2, users 3)".
pub(super) fn rows_in_words(tables: &[TableRows]) -> String {
    let filled = tables.iter().filter(|table| table.rows > 0);
    let each = filled.map(|t| format!("{} {}", t.table, indicatif::HumanCount(t.rows)));
    let mut each: Vec<_> = each.collect();
    each.sort();
    let rows = terminal::count(tables.iter().map(|t| t.rows).sum(), "row", "rows");
    terminal::line(&format!("{rows} ({})", each.join(", ")))
}
