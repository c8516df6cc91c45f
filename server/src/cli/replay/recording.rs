//! Reads `reads.csv` in pieces, so that its size does not matter.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::mpsc::SyncSender,
};

use anyhow::{Context, ensure};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use flate2::{Compression, read::DeflateEncoder};
use model::receipt::Receipt;
use track::Reads;
use warehouse::formats::Recording;

use super::scenario::unreadable;

const PIECE_BYTES: usize = 256_000;

pub(super) struct Pieces {
    path: PathBuf,
    file: DecodeReaderBytes<File, Vec<u8>>,
}

impl Pieces {
    pub(super) fn open(path: &Path) -> anyhow::Result<Self> {
        let file = File::open(path).with_context(|| unreadable(path))?;
        let file = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(file);
        Ok(Self {
            path: path.to_owned(),
            file,
        })
    }

    /// Sends each piece's reads, by site, for as long as they are taken.
    pub(super) fn parse(
        mut self,
        sites: &[&str],
        send: SyncSender<Vec<Reads>>,
    ) -> anyhow::Result<Receipt> {
        let (mut recording, mut bytes) = (Recording::new(sites), Vec::new());
        let context = || unreadable(&self.path);
        loop {
            let mut piece = self.file.by_ref().take(PIECE_BYTES as u64);
            let is_last = piece.read_to_end(&mut bytes).with_context(context)? < PIECE_BYTES;
            let end = if is_last {
                bytes.len()
            } else {
                whole_lines(&bytes)
            };
            ensure!(
                bytes.len() - end < PIECE_BYTES,
                "{} has a line longer than the limit of {PIECE_BYTES} bytes.",
                self.path.display()
            );
            let reads = recording
                .read(&String::from_utf8_lossy(&bytes[..end]))
                .with_context(context)?;
            bytes.drain(..end);
            if send.send(reads).is_err() || is_last {
                return Ok(recording.into_receipt());
            }
        }
    }
}

/// The file's size once compressed as gzip does it.
pub(super) fn deflated_bytes(path: &Path) -> anyhow::Result<u64> {
    let deflate = |file| {
        io::copy(
            &mut DeflateEncoder::new(file, Compression::default()),
            &mut io::sink(),
        )
    };
    File::open(path)
        .and_then(deflate)
        .with_context(|| unreadable(path))
}

/// A carriage return at the very end may yet be followed by its line feed.
fn whole_lines(bytes: &[u8]) -> usize {
    let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
    bytes
        .iter()
        .rposition(|byte| b"\r\n".contains(byte))
        .map_or(0, |end| end + 1)
}
