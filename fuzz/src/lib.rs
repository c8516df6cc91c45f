//! What the fuzzer gives to each of Tallyard's own parsers, and what must hold of the result.

mod families;
mod frames;
mod goods;
mod tables;
mod typed;

use std::io::{Cursor, Write};

use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

pub struct Target {
    pub name: &'static str,
    /// Panics on a fault. Says whether the input was read, rather than refused.
    pub run: fn(&[u8]) -> bool,
    /// Good inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: [Target; 18] = [
    families::REVIT,
    families::PART_ATOM,
    families::CATALOG,
    families::JSON,
    families::ARCHIVE,
    tables::SHARED_PARAMETERS,
    tables::SCHEDULE,
    tables::SHEET,
    tables::WORKBOOK,
    goods::READS,
    goods::LISTS,
    goods::MESSAGE,
    goods::TAG_MEMORY,
    frames::ROWS,
    frames::PACK,
    typed::SQL_WORDS,
    typed::LOCATION,
    typed::EPCIS_FILTERS,
];

fn texts(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().to_vec()).collect()
}

fn zipped(files: &[(&str, &[u8])], method: CompressionMethod) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive
            .start_file(
                *name,
                SimpleFileOptions::default().compression_method(method),
            )
            .unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn every_seed_is_read() {
        for Target { name, run, seeds } in TARGETS {
            let outcomes = Vec::from_iter(seeds().iter().map(|seed| run(seed)));
            assert!(
                !outcomes.is_empty() && !outcomes.contains(&false),
                "{name}: {outcomes:?}"
            );
        }
    }

    /// Each is named for its target, a dot and its fault.
    #[test]
    fn no_finding_comes_back() {
        for entry in fs::read_dir("findings").unwrap() {
            let path = entry.unwrap().path();
            let target = TARGETS
                .iter()
                .find(|it| path.file_stem().unwrap() == it.name);
            (target.unwrap().run)(&fs::read(&path).unwrap());
        }
    }
}
