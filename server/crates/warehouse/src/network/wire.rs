//! How the values that servers exchange are written: postcard, bare, as text or compressed.

use std::io::Read;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::{Serialize, de::DeserializeOwned};

use crate::Error;

/// A seal has it, for the call and the reply under it.
const VERSION: &str = "1";
/// Of keys, cards and lists in the catalog, which outlast a change to the calls.
const STORED_VERSION: &str = "1";

pub fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>, Error> {
    postcard::to_stdvec(value).map_err(Error::internal)
}

pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(malformed()),
    }
}

pub fn to_text(value: &impl Serialize) -> Result<String, Error> {
    write(VERSION, value)
}

/// The error completes a sentence about the text.
pub fn from_text<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    read(VERSION, text)
}

/// Text for the catalog.
pub fn to_stored(value: &impl Serialize) -> Result<String, Error> {
    write(STORED_VERSION, value)
}

pub fn from_stored<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    let value = read(STORED_VERSION, text);
    value.map_err(|why| Error::internal(format_args!("a value in the catalog {why}.")))
}

/// The version, a dot, and the value in base64.
fn write(version: &str, value: &impl Serialize) -> Result<String, Error> {
    let value = BASE64_URL_SAFE_NO_PAD.encode(to_bytes(value)?);
    Ok(format!("{version}.{value}"))
}

fn read<T: DeserializeOwned>(known: &str, text: &str) -> Result<T, String> {
    let (version, value) = text.split_once('.').unwrap_or_default();
    if version != known && version.parse::<u8>().is_ok() {
        return Err(format!(
            "is of version {version}, and this release of Tallyard reads version {known}"
        ));
    }
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(value).ok();
    let value = bytes
        .filter(|_| version == known)
        .and_then(|bytes| from_bytes(&bytes).ok());
    value.ok_or_else(|| "is malformed or cut short".to_owned())
}

pub fn compress(bytes: &[u8]) -> Result<Vec<u8>, Error> {
    zstd::bulk::compress(bytes, zstd::DEFAULT_COMPRESSION_LEVEL).map_err(Error::internal)
}

pub fn expand(compressed: &[u8], most_bytes: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let decoder = zstd::Decoder::new(compressed).map_err(Error::internal)?;
    match decoder.take(most_bytes as u64 + 1).read_to_end(&mut bytes) {
        Ok(length) if length <= most_bytes => Ok(bytes),
        _ => Err(malformed()),
    }
}

pub fn malformed() -> Error {
    Error::Invalid("What the other server sent is malformed.".into())
}
