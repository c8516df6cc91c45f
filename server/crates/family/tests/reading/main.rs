//! The reader, through its public interface.

mod archives;
mod batches;
mod catalogs;
mod damage;
mod json;
mod revit;
mod samples;
mod schedules;
mod shared;

use std::io::{Cursor, Write};

use family::{Content, Entry, File};
use model::{
    family::{Family, FamilyType, Parameter},
    kind::Kind,
};
use zip::{ZipWriter, write::SimpleFileOptions};

fn file(path: &str, bytes: impl AsRef<[u8]>) -> File {
    File {
        path: path.to_owned(),
        bytes: bytes.as_ref().to_vec().into(),
    }
}

fn read(files: impl IntoIterator<Item = File>) -> Vec<Entry> {
    family::read_files(files.into_iter().collect()).collect()
}

/// One line an entry: its file, and what became of it.
fn outcomes(files: impl IntoIterator<Item = File>) -> Vec<String> {
    let line = |Entry { file, content }| match content {
        Content::Revit { family, .. } | Content::Json(family) => {
            format!(
                "{file}: [{}] {}, types: {}",
                family.collection,
                family.name,
                family.types.len()
            )
        }
        Content::Catalog {
            collection, name, ..
        } => format!("{file}: catalog of [{collection}] {name}"),
        Content::Skipped(reason) => format!("{file}: skipped: {reason}"),
        Content::Rejected(cause) => format!("{file}: rejected: {cause}"),
    };
    read(files).into_iter().map(line).collect()
}

#[track_caller]
fn family_of(file: File) -> Family {
    match read([file]).as_slice() {
        [
            Entry {
                content: Content::Revit { family, .. } | Content::Json(family),
                ..
            },
        ] => family.clone(),
        other => panic!("expected one family, and got {other:?}"),
    }
}

#[track_caller]
fn check_rejected(file: File, words: &str) {
    match read([file.clone()]).as_slice() {
        [
            Entry {
                content: Content::Rejected(cause),
                ..
            },
        ] => assert!(cause.contains(words), "{words:?} is not in: {cause}"),
        _ => panic!(
            "expected a rejection with {words:?}, and got {:?}",
            outcomes([file])
        ),
    }
}

#[track_caller]
fn value<'a>(of: &'a FamilyType, name: &str) -> &'a Parameter {
    of.parameters
        .iter()
        .find(|parameter| parameter.name == name)
        .expect(name)
}

fn door() -> Family {
    let parameter = |name: &str, kind, value: &str, number| Parameter {
        name: name.to_owned(),
        unit: (kind == Kind::Length).then(|| "mm".to_owned()),
        kind,
        value: value.to_owned(),
        number,
        ..Parameter::default()
    };
    let sized = |name: &str, width: u16, wood| FamilyType {
        name: name.to_owned(),
        parameters: vec![
            parameter(
                "Width",
                Kind::Length,
                &width.to_string(),
                Some(f64::from(width) / 1e3),
            ),
            parameter("Rough Width", Kind::Length, "1000", Some(1.0)),
            parameter("Glazed", Kind::Boolean, "No", Some(0.0)),
            Parameter {
                guid: Some("6f1c2a9e-0b47-4d53-9a86-1e5d7c30b4f2".to_owned()),
                ..parameter("Leaf Material", Kind::Material, wood, None)
            },
        ],
    };
    Family {
        name: "Door".to_owned(),
        category: Some("Doors".to_owned()),
        omniclass: Some("23.30.10.00".to_owned()),
        host: Some("Wall".to_owned()),
        revit_version: Some(2024),
        types: vec![
            sized("Narrow", 800, "Pine & <Oak>"),
            sized("Wide", 900, "橡木"),
        ],
        ..Family::default()
    }
}

fn door_file(path: &str) -> File {
    file(path, simulate::revit_file(&door()))
}

fn zipped(files: impl IntoIterator<Item = File>) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for File { path, bytes } in files {
        archive
            .start_file(path, SimpleFileOptions::default())
            .unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}
