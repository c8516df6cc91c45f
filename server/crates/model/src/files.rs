//! What a file's name says. The upload page, `import` and the server all go by it.

use std::collections::HashMap;

/// The most that one request may carry: the largest file with its type catalog.
pub const MAX_BODY_BYTES: u64 = 300_000_000;
pub const MAX_FILE_BYTES: u64 = 250_000_000;

/// Requests of this size keep a progress bar moving, and are cheap to send again.
const BATCH_BYTES: u64 = 16_000_000;
const BATCH_FILES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    Family,
    Template,
    /// A text file. Only its contents tell whether it really is a type catalog.
    Catalog,
    Json,
    JsonLines,
    Archive,
    /// Not for the library, with the reason.
    Stray(&'static str),
}

pub fn role(path: &str) -> FileRole {
    use FileRole::*;

    let path = path.trim().to_lowercase();
    let mut parts = path.rsplit(['/', '\\']);
    let name = parts.next().unwrap_or_default();
    if name.starts_with("._") || name == ".ds_store" || parts.any(|part| part == "__macosx") {
        return Stray("macOS keeps this file for its own use.");
    }
    if name == "thumbs.db" || name == "desktop.ini" {
        return Stray("Windows keeps this file for its own use.");
    }
    if name.starts_with("~$") {
        return Stray("This is a lock file that a program left behind.");
    }
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    match extension {
        "rfa" | "rft" if is_backup(stem) => Stray("This is one of Revit's numbered backups."),
        "rfa" => Family,
        "rft" => Template,
        "txt" => Catalog,
        "json" => Json,
        "jsonl" | "ndjson" => JsonLines,
        "zip" => Archive,
        "rvt" | "rte" => Stray("This is a Revit project. Save its families as .rfa files first."),
        "csv" => Stray("A .csv file is a lookup table. A type catalog's name ends in .txt."),
        "7z" | "rar" | "gz" | "tar" | "tgz" => {
            Stray("Only zip archives are opened. Unpack this one first.")
        }
        _ => Stray("This is not a family, a type catalog, JSON or a zip archive."),
    }
}

/// Revit counts backups from `.0001`. `Door.2024` and `Door.1200` are names that people chose.
fn is_backup(stem: &str) -> bool {
    stem.rsplit_once(".0").is_some_and(|(_, digits)| {
        digits.len() == 3 && digits.bytes().all(|byte| byte.is_ascii_digit())
    })
}

/// What a family's path and its type catalog's have in common. Other files have no such key.
pub fn pairing_key(path: &str) -> Option<String> {
    let (stem, _) = path.rsplit_once('.')?;
    matches!(role(path), FileRole::Family | FileRole::Catalog)
        .then(|| stem.trim().to_lowercase().replace('\\', "/"))
}

/// Groups files, given by path and size, into requests of modest size, and returns their indexes.
/// A type catalog always goes with its family.
pub fn batches(files: &[(String, u64)]) -> Vec<Vec<usize>> {
    let mut sets: Vec<Vec<usize>> = Vec::new();
    let mut set_of_key = HashMap::new();
    for (index, (path, _)) in files.iter().enumerate() {
        let next = sets.len();
        let set = pairing_key(path).map_or(next, |key| *set_of_key.entry(key).or_insert(next));
        match sets.get_mut(set) {
            Some(set) => set.push(index),
            None => sets.push(vec![index]),
        }
    }

    let mut batches: Vec<Vec<usize>> = Vec::new();
    let mut batch_bytes = 0;
    for set in sets {
        let bytes: u64 = set.iter().map(|&index| files[index].1).sum();
        match batches.last_mut() {
            Some(batch) if batch_bytes + bytes <= BATCH_BYTES && batch.len() < BATCH_FILES => {
                batch.extend(set);
                batch_bytes += bytes;
            }
            _ => {
                batches.push(set);
                batch_bytes = bytes;
            }
        }
    }
    batches
}

#[cfg(test)]
mod tests {
    use super::{FileRole::*, *};

    #[test]
    fn roles_follow_extensions_in_any_case() {
        let cases = [
            ("doors/A.rfa", Family),
            (r"doors\A.RFA", Family),
            (".625 in Sheathing.rfa", Family),
            ("Door.2024.rfa", Family),
            ("Pipe 1.050 in.rfa", Family),
            ("A.Rft", Template),
            ("A.TXT", Catalog),
            ("a.json", Json),
            ("a.ndjson", JsonLines),
            ("a.rfa.zip", Archive),
        ];
        for (path, expected) in cases {
            assert_eq!(role(path), expected, "{path}");
        }
    }

    #[test]
    fn strays_have_a_reason() {
        let cases = [
            ("A.0001.RFA", "backups"),
            ("doors/._A.rfa", "macOS"),
            ("__MACOSX/doors/A.rfa", "macOS"),
            ("Thumbs.db", "Windows"),
            ("~$A.txt", "lock file"),
            ("Tower.rvt", "project"),
            ("A.csv", "lookup table"),
            ("rfa", "not a family"),
        ];
        for (path, words) in cases {
            assert!(
                matches!(role(path), Stray(reason) if reason.contains(words)),
                "{path}"
            );
        }
    }

    #[test]
    fn a_catalog_stays_with_its_family() {
        let files = [
            ("d/A.rfa", BATCH_BYTES),
            ("d/B.rfa", 1),
            ("e/A.txt", 1),
            ("d/a.TXT", 1),
        ];
        let files = files.map(|(path, bytes)| (path.to_owned(), bytes));
        assert_eq!(batches(&files), [vec![0, 3], vec![1, 2]]);
    }

    #[test]
    fn small_files_are_batched_by_count() {
        let files: Vec<_> = (0..=BATCH_FILES).map(|n| (format!("{n}.rfa"), 1)).collect();
        let sizes: Vec<_> = batches(&files).iter().map(Vec::len).collect();
        assert_eq!(sizes, [BATCH_FILES, 1]);
    }
}
