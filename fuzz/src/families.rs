//! The files that become families.

use std::io::{Cursor, Read};

use family::{Content, File};
use model::units::{self, UnitSystem};
use zip::CompressionMethod;

use crate::{Target, texts, zipped};

pub const REVIT: Target = Target {
    name: "revit",
    run: |bytes| read("a.rfa", bytes),
    seeds: || generated(".rfa"),
};

/// Few changes to a whole file leave its container sound enough to reach this stream.
pub const PART_ATOM: Target = Target {
    name: "part-atom",
    run: |bytes| read("a.rfa", &simulate::compound_file(&[("PartAtom", bytes)])),
    seeds: || {
        let stream = |file| {
            let (mut file, mut xml) = (
                cfb::CompoundFile::open(Cursor::new(file)).unwrap(),
                Vec::new(),
            );
            file.open_stream("PartAtom")
                .unwrap()
                .read_to_end(&mut xml)
                .unwrap();
            xml
        };
        generated(".rfa").into_iter().map(stream).collect()
    },
};

pub const CATALOG: Target = Target {
    name: "catalog",
    run: |bytes| {
        let mut family = model::family::Family::default();
        let is_read = family::apply_catalog(&mut family, &file("a.txt", bytes)).is_ok();
        show(&family);
        is_read
    },
    seeds: || {
        texts(&[
            ",Width##LENGTH##FEET,Cost##CURRENCY##,Fire##OTHER##,Tilt##ANGLE##DEGREES\n\
             \"3' - 0\"\"\",3' 0 1/2\",\"$1,200.50\",1,45°\nB,2.5 m,,0,1e1\n",
            "Doors\r\n;宽度##length##millimeters;Area##AREA##SQUARE_METERS\r\n甲;1.200,5;2,4 m²\r\n",
        ])
    },
};

pub const JSON: Target = Target {
    name: "json",
    run: |bytes| read("a.json", bytes),
    seeds: || {
        let door = r#"{"name": "Tür", "collection": "a/b", "category": "Doors", "revit_version": 2024, "tags": ["x"], "types": [{"name": "T", "parameters": [{"name": "Width", "kind": "length", "value": "3' - 0\"", "unit": "mm", "number": 0.9144, "guid": "0a000000-0000-4000-8000-000000000001"}, {"Name": "Glazed", "value": true, "inherited": false}]}]}"#;
        texts(&[
            door,
            &format!("[{door},\n{door}]"),
            &format!("{door}\r\n{door}"),
        ])
    },
};

pub const ARCHIVE: Target = Target {
    name: "archive",
    run: |bytes| read("a.zip", bytes),
    seeds: || {
        let family: &[u8] = br#"{"name": "A", "types": []}"#;
        let files = ["门/a.json", "b.jsonl", "b.txt"].map(|name| (name, family));
        let methods = [CompressionMethod::Stored, CompressionMethod::Deflated];
        methods.map(|method| zipped(&files, method)).into()
    },
};

fn generated(extension: &str) -> Vec<Vec<u8>> {
    let files = simulate::library(1, 8).into_iter();
    files
        .filter(|it| it.path.ends_with(extension))
        .map(|it| it.bytes)
        .collect()
}

fn file(path: &str, bytes: &[u8]) -> File {
    File {
        path: path.to_owned(),
        bytes: bytes.to_vec().into(),
    }
}

fn read(path: &str, bytes: &[u8]) -> bool {
    let families =
        family::read_files(vec![file(path, bytes)]).filter_map(|entry| match entry.content {
            Content::Revit { family, .. } | Content::Json(family) => Some(family),
            _ => None,
        });
    families.inspect(show).count() > 0
}

/// JSON has no spelling for a number that is not finite.
fn show(family: &model::family::Family) {
    for value in family.types.iter().flat_map(|it| &it.parameters) {
        if let Some(si) = value.number {
            assert!(si.is_finite(), "{value:?}");
            for system in [UnitSystem::Metric, UnitSystem::Imperial] {
                units::format(&value.kind, si, system);
            }
        }
    }
}
