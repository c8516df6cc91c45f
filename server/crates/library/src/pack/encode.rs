//! Writing a pack.

use std::io;

use bytes::Bytes;
use catalog::Place;
use store::{Checksum, Slice};
use zstd::bulk::Compressor;

use super::{FORMAT, Header, VERSION};
use crate::{draft::Draft, record::Line};

/// A frame ends with the record that takes it past this. Reading a family costs its whole frame,
/// and smaller frames compress worse.
const FRAME_BYTES: usize = 64 * 1024;
const COMPRESSION_LEVEL: i32 = 1;

pub struct Encoded {
    pub bytes: Bytes,
    pub checksum: Checksum,
    pub json_bytes: u64,
    /// One for each line, in order.
    pub places: Vec<Place>,
}

pub fn encode(follows: Option<i64>, lines: &[Line<Draft>]) -> io::Result<Encoded> {
    let mut compressor = Compressor::new(COMPRESSION_LEVEL)?;
    let mut text = serde_json::to_vec(&Header {
        format: FORMAT.to_owned(),
        version: VERSION,
        follows,
    })?;
    text.push(b'\n');
    let mut bytes = compressor.compress(&text)?;
    let mut json_bytes = text.len() as u64;
    let mut places = Vec::with_capacity(lines.len());

    let mut lines = lines.iter().peekable();
    while lines.peek().is_some() {
        text.clear();
        let mut count = 0;
        while let Some(line) = lines.next_if(|_| text.len() < FRAME_BYTES) {
            line.write(&mut text)?;
            count += 1;
        }
        let compressed = compressor.compress(&text)?;
        let frame = Slice {
            range: bytes.len() as u64..(bytes.len() + compressed.len()) as u64,
            checksum: Checksum::of(&compressed),
        };
        places.extend((0..count).map(|line| Place {
            frame: frame.clone(),
            line,
        }));
        bytes.extend(compressed);
        json_bytes += text.len() as u64;
    }
    Ok(Encoded {
        checksum: Checksum::of(&bytes),
        bytes: bytes.into(),
        json_bytes,
        places,
    })
}
