//! Packs: JSON Lines in zstd frames. The first frame is a header, and each later one holds whole
//! records, so that it can be read by itself. `docs/formats.md` specifies the format.

mod encode;
mod outline;

use std::iter;

use bytes::Bytes;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use zstd::zstd_safe;

pub use encode::{Encoded, encode};
pub use outline::{Change, Outline, Uploaded};

const FORMAT: &str = "tallyard-pack";
const VERSION: u32 = 1;
/// Above the largest family, which has a frame almost to itself.
const MAX_FRAME_BYTES: u64 = 256_000_000;

/// The records of one commit, still compressed.
#[derive(Clone, Debug)]
pub struct Pack {
    frames: Bytes,
    /// Sequence numbers, in order.
    set_aside: Vec<i64>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum PackError {
    #[error(
        "A pack is in format {0}, and this Tallyard reads up to format {VERSION}. Run a newer \
         release."
    )]
    Newer(u32),
    #[error("A pack cannot be read: {0}")]
    Malformed(String),
}

/// Later versions keep the first two fields.
#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
    /// The number in the key of the last pack that had been committed when this one was planned.
    /// It tells a recovery that that pack counts, and that it should be there.
    #[serde(skip_serializing_if = "Option::is_none")]
    follows: Option<i64>,
}

impl Header {
    fn read(frame: &[u8]) -> Result<Self, PackError> {
        let header: Self = read_line(frame, 0)?;
        if header.format != FORMAT {
            return Err(malformed(format!("it is a {:?}", header.format)));
        }
        if header.version > VERSION {
            return Err(PackError::Newer(header.version));
        }
        Ok(header)
    }
}

impl Pack {
    pub fn new(mut bytes: Bytes) -> Result<Self, PackError> {
        Header::read(&split_frame(&mut bytes)?)?;
        Ok(Self {
            frames: bytes,
            set_aside: Vec::new(),
        })
    }

    pub(crate) fn without(mut self, set_aside: &[i64]) -> Self {
        self.set_aside = set_aside.to_vec();
        self
    }

    /// The text of each frame of records, with those that are set aside.
    pub fn frames(&self) -> impl Iterator<Item = Result<String, PackError>> + Send + use<> {
        let mut rest = self.frames.clone();
        let frames = iter::from_fn(move || (!rest.is_empty()).then(|| split_frame(&mut rest)));
        frames.map(|frame| decompress(&frame?))
    }

    pub(crate) fn sets_aside(&self, sequence: i64) -> bool {
        self.set_aside.binary_search(&sequence).is_ok()
    }
}

/// Parses one line of one frame.
pub fn read_line<T: DeserializeOwned>(frame: &[u8], line: u32) -> Result<T, PackError> {
    let text = decompress(frame)?;
    let found = text.lines().nth(line as usize);
    parse(found.ok_or_else(|| malformed("a frame ends early"))?)
}

/// Takes the first frame off `bytes`. On an error it takes everything, so that reading ends.
fn split_frame(bytes: &mut Bytes) -> Result<Bytes, PackError> {
    match zstd_safe::find_frame_compressed_size(bytes) {
        Ok(length) => Ok(bytes.split_to(length)),
        Err(code) => {
            bytes.clear();
            Err(malformed(zstd_safe::get_error_name(code)))
        }
    }
}

fn decompress(frame: &[u8]) -> Result<String, PackError> {
    let Ok(Some(size @ ..=MAX_FRAME_BYTES)) = zstd_safe::get_frame_content_size(frame) else {
        return Err(malformed("a frame gives no size, or too large a one"));
    };
    let bytes = zstd::bulk::decompress(frame, size as usize).map_err(malformed)?;
    String::from_utf8(bytes).map_err(malformed)
}

pub fn parse<'a, T: Deserialize<'a>>(line: &'a str) -> Result<T, PackError> {
    serde_json::from_str(line).map_err(malformed)
}

fn malformed(cause: impl ToString) -> PackError {
    PackError::Malformed(cause.to_string())
}
