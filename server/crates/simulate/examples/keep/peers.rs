//! The plain ways to keep small documents: a file each, and a row each.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    thread,
};

use anyhow::anyhow;

use crate::Batch;

/// Each writer has a subfolder of its own, so that none waits for another's lock on a folder.
pub fn files(shares: &[Vec<Batch>], roots: &[PathBuf]) -> anyhow::Result<()> {
    thread::scope(|scope| {
        let mut writers = Vec::new();
        for (writer, share) in shares.iter().enumerate() {
            for root in roots {
                let folder = root.join(writer.to_string());
                writers.push(scope.spawn(move || write_files(share, &folder)));
            }
        }
        let mut ends = writers.into_iter().map(|writer| writer.join());
        ends.try_for_each(|end| Ok(end.map_err(|_| anyhow!("a writer panicked"))??))
    })
}

fn write_files(share: &[Batch], folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let entries = File::open(folder)?;
    for batch in share {
        for (number, family) in batch {
            let mut file = File::create_new(folder.join(format!("{number}.json")))?;
            file.write_all(family.as_bytes())?;
            file.sync_all()?;
        }
        entries.sync_all()?;
    }
    Ok(())
}

/// One row goes fastest by `INSERT`, and many by `COPY`.
pub fn scripts(shares: &[Vec<Batch>], folder: &Path) -> anyhow::Result<()> {
    for (writer, share) in shares.iter().enumerate() {
        let mut script = BufWriter::new(File::create(folder.join(format!("{writer}.sql")))?);
        for batch in share {
            if let [(number, family)] = &batch[..] {
                let family = family.replace('\'', "''");
                writeln!(
                    script,
                    "INSERT INTO families VALUES ({number}, '{family}');"
                )?;
                continue;
            }
            writeln!(script, "COPY families FROM STDIN;")?;
            for (number, family) in batch {
                writeln!(script, "{number}\t{}", family.replace('\\', r"\\"))?;
            }
            writeln!(script, r"\.")?;
        }
        script.flush()?;
    }
    Ok(())
}
