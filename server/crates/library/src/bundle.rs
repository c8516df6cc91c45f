//! Bundles: small packs end to end in one object, byte for byte.
//!
//! Before each pack is a label with its key and length, in a frame that zstd tools skip. So a pack
//! keeps its name and its checksum, and damage to a bundle costs only the packs that it touches.

use std::ops::Range;

use bytes::Bytes;
use catalog::PackInfo;
use store::{Checksum, Key};

use crate::{Error, Library, Pack};

pub const BUNDLES: &str = "v1/bundles";

/// The first of zstd's magic numbers for skippable frames.
const MAGIC: [u8; 4] = 0x184D_2A50_u32.to_le_bytes();

/// Appends a pack, and gives the place of its first byte.
pub fn append(bundle: &mut Vec<u8>, key: &Key, pack: &[u8]) -> u64 {
    let label = format!("{key} {}", pack.len());
    bundle.extend(MAGIC);
    bundle.extend((label.len() as u32).to_le_bytes());
    bundle.extend(label.as_bytes());
    let start = bundle.len() as u64;
    bundle.extend(pack);
    start
}

/// The packs that match their checksums, whatever lies between them.
pub fn sound_packs(bundle: &[u8]) -> Vec<(Key, Range<usize>)> {
    let (mut packs, mut at) = (Vec::new(), 0);
    while at < bundle.len() {
        match labelled_at(bundle, at) {
            Some((key, range)) => {
                at = range.end;
                packs.push((key, range));
            }
            None => at += 1,
        }
    }
    packs
}

fn labelled_at(bundle: &[u8], at: usize) -> Option<(Key, Range<usize>)> {
    let (length, rest) = bundle[at..].strip_prefix(&MAGIC)?.split_first_chunk()?;
    let (label, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    let (key, length) = str::from_utf8(label).ok()?.split_once(' ')?;
    let (key, pack): (Key, _) = (key.parse().ok()?, rest.get(..length.parse().ok()?)?);
    let start = bundle.len() - rest.len();
    (Checksum::of(pack) == key.checksum()).then_some((key, start..start + pack.len()))
}

/// Reads packs in commit order, with one read for each bundle.
pub struct PackReader<'a> {
    library: &'a Library,
    /// The last bundle, with its bytes unless it has no good copy.
    last: Option<(Key, Option<Bytes>)>,
}

impl<'a> PackReader<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self {
            library,
            last: None,
        }
    }

    pub async fn read(&mut self, info: &PackInfo) -> Result<Pack, Error> {
        let object = &info.object;
        if object.key == info.key {
            return self.library.pack(info).await;
        }
        if self.last.as_ref().is_none_or(|(key, _)| *key != object.key) {
            let bundle = self.library.store().get(&object.group, &object.key).await;
            self.last = Some((object.key.clone(), bundle.ok()));
        }
        let range = info.slice.range.start as usize..info.slice.range.end as usize;
        match &self.last {
            Some((_, Some(bundle))) if range.end <= bundle.len() => {
                Ok(Pack::new(bundle.slice(range))?.without(&info.set_aside))
            }
            // Each pack may still be sound on some member.
            _ => self.library.pack(info).await,
        }
    }
}
