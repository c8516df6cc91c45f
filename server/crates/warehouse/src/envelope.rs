//! The form of every object that warehouses store: a header, then postcard in one zstd frame.

use std::io::{BufWriter, Write};

use bytes::Bytes;
use serde::{Serialize, de::DeserializeOwned};
use store::Checksum;

use crate::Error;

const MAGIC: &[u8] = b"TALLY";
const VERSION: u8 = 1;
/// Random, so that no two writes share a key or a checksum, whatever they hold.
const NONCE_BYTES: usize = 8;
const ZSTD_LEVEL: i32 = 1;

pub struct Packed {
    pub bytes: Bytes,
    pub checksum: Checksum,
}

pub type Contents = BufWriter<zstd::Encoder<'static, Vec<u8>>>;

pub fn pack(value: &impl Serialize) -> Result<Packed, Error> {
    pack_with(|contents| write(value, contents))
}

/// What `fill` writes is compressed as it comes, and is never held whole.
pub fn pack_with(fill: impl FnOnce(&mut Contents) -> Result<(), Error>) -> Result<Packed, Error> {
    let nonce: [u8; NONCE_BYTES] = fastrand::u64(..).to_le_bytes();
    let header = [MAGIC, &[VERSION], &nonce].concat();
    let encoder = zstd::Encoder::new(header, ZSTD_LEVEL).map_err(Error::internal)?;
    let mut contents = BufWriter::new(encoder);
    fill(&mut contents)?;
    let encoder = contents.into_inner().map_err(Error::internal)?;
    let bytes = encoder.finish().map_err(Error::internal)?;
    Ok(Packed {
        checksum: Checksum::of(&bytes),
        bytes: bytes.into(),
    })
}

pub fn write(value: &impl Serialize, contents: impl Write) -> Result<(), Error> {
    let written = postcard::to_io(value, contents);
    written.map(drop).map_err(Error::internal)
}

pub fn unpack<T: DeserializeOwned>(object: &[u8]) -> Result<T, Error> {
    postcard::from_bytes(&contents(object)?).map_err(malformed)
}

pub fn contents(object: &[u8]) -> Result<Vec<u8>, Error> {
    match object.strip_prefix(MAGIC) {
        Some([VERSION, rest @ ..]) => {
            zstd::decode_all(rest.get(NONCE_BYTES..).unwrap_or_default()).map_err(malformed)
        }
        Some([version, ..]) => Err(Error::internal(format_args!(
            "a stored object is in format {version}, which needs a newer Tallyard."
        ))),
        _ => Err(malformed("it has no header")),
    }
}

pub fn malformed(cause: impl std::fmt::Display) -> Error {
    Error::internal(format_args!("a stored object is malformed: {cause}"))
}
