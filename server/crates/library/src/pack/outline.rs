//! What the catalog would know of a pack, read back from its bytes.

use bytes::Bytes;
use catalog::{Contents, Place};
use chrono::{DateTime, Utc};
use model::family::{FamilyId, StoredFile};
use serde_json::value::RawValue;
use store::{Checksum, Slice};

use super::{Header, PackError, decompress, malformed, parse, split_frame};
use crate::{
    draft::Draft,
    name::Name,
    record::{Line, Verb},
};

pub struct Outline {
    pub follows: Option<i64>,
    pub json_bytes: u64,
    pub changes: Vec<Change>,
}

/// A record, without its family's types.
pub struct Change {
    pub sequence: i64,
    pub id: FamilyId,
    pub revision: u32,
    pub author: String,
    pub time: DateTime<Utc>,
    pub verb: Verb,
    pub upload: Option<Uploaded>,
}

pub struct Uploaded {
    pub name: Name,
    pub tags: Vec<String>,
    pub contents: Contents,
    pub files: Vec<StoredFile>,
    pub place: Place,
}

impl Outline {
    pub fn of(mut pack: Bytes) -> Result<Self, PackError> {
        let header = split_frame(&mut pack)?;
        let mut outline = Self {
            follows: Header::read(&header)?.follows,
            json_bytes: decompress(&header)?.len() as u64,
            changes: Vec::new(),
        };
        let mut start = header.len() as u64;
        while !pack.is_empty() {
            let bytes = split_frame(&mut pack)?;
            let frame = Slice {
                range: start..start + bytes.len() as u64,
                checksum: Checksum::of(&bytes),
            };
            start = frame.range.end;
            let text = decompress(&bytes)?;
            outline.json_bytes += text.len() as u64;
            for (line, json) in (0..).zip(text.lines()) {
                let frame = frame.clone();
                let change = Change::new(parse(json)?, Place { frame, line });
                outline.changes.push(change?);
            }
        }
        Ok(outline)
    }
}

impl Change {
    fn new(line: Line<Box<RawValue>>, place: Place) -> Result<Self, PackError> {
        let checksum = |file: &Option<StoredFile>| {
            let parsed = file.as_ref().map(|file| file.blake3.parse());
            parsed.transpose().map_err(malformed)
        };
        let upload = match (line.action, &line.family) {
            (Verb::Upload, Some(family)) => {
                let draft = Draft::from_json(family.get()).map_err(malformed)?;
                Some(Uploaded {
                    contents: Contents {
                        type_count: draft.type_count,
                        content: draft.checksum,
                        original: checksum(&line.original)?,
                        catalog: checksum(&line.catalog)?,
                    },
                    name: draft.name,
                    tags: draft.tags,
                    files: line.original.into_iter().chain(line.catalog).collect(),
                    place,
                })
            }
            (Verb::Upload, None) => return Err(malformed("an upload has no family")),
            _ => None,
        };
        Ok(Self {
            sequence: line.sequence,
            id: line.id,
            revision: line.revision,
            author: line.author,
            time: line.time,
            verb: line.action,
            upload,
        })
    }
}
