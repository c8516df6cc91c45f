//! Zip archives. A member is unpacked only when its turn comes.

use std::{
    io::{Cursor, Read},
    ops::RangeInclusive,
};

use bytes::Bytes;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{BIG5, Encoding, GBK, IBM866};
use model::files::{self, FileRole};
use zip::{ZipArchive, read::Config, result::ZipError, unstable::read::ZipIterable};

use crate::{limits::MEGABYTE, signature};

const MAX_DEPTH: usize = 3;
const MAX_MEMBERS: usize = 50_000;
const MAX_EXPANSION: u64 = 200;
/// Small uploads may expand further, since little is at stake.
const MIN_UNPACKED_BYTES: u64 = 100 * MEGABYTE as u64;
const MAX_UNPACKED_BYTES: u64 = 4_000 * MEGABYTE as u64;

/// The bytes that draw boxes in the Western and Cyrillic code pages.
const BOX_DRAWING: RangeInclusive<u8> = 0xb0..=0xdf;

#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    #[error("This is not a zip archive, whatever its name says. It is {0}.")]
    OtherFormat(&'static str),
    #[error("The archive is cut short or damaged. Copy it again from its source.")]
    Damaged,
    #[error("The archive holds no files.")]
    Empty,
    #[error("The file is locked by a password. Unpack the archive, and upload its files.")]
    Locked,
    #[error("The file is compressed by a rare method. Unpack the archive, and upload its files.")]
    Method,
    #[error("Archives are opened only {MAX_DEPTH} deep. Unpack this one, and upload its files.")]
    TooDeep,
    #[error("One upload's archives can hold {MAX_MEMBERS} files. Split this one, or unpack it.")]
    TooMany,
    #[error(
        "One upload's archives can unpack to {MAX_EXPANSION} times their size, and at most {} MB. Split this one, or unpack it.",
        MAX_UNPACKED_BYTES / MEGABYTE as u64
    )]
    TooLarge,
}

impl From<ZipError> for ArchiveError {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => Self::Locked,
            _ => Self::Damaged,
        }
    }
}

/// What the archives of one upload may still unpack. Nested ones draw on the same allowance.
pub struct Allowance {
    members: usize,
    bytes: u64,
}

impl Allowance {
    pub fn for_upload_of(bytes: u64) -> Self {
        let bytes = bytes.saturating_mul(MAX_EXPANSION);
        Self {
            members: MAX_MEMBERS,
            bytes: bytes.clamp(MIN_UNPACKED_BYTES, MAX_UNPACKED_BYTES),
        }
    }
}

pub struct Member {
    archive: ZipArchive<Cursor<Bytes>>,
    index: usize,
    /// As the archive declares it. No more than this is ever unpacked.
    pub size_bytes: u64,
}

impl Member {
    pub fn unpack(&self) -> Result<Bytes, ArchiveError> {
        let mut archive = self.archive.clone();
        let file = archive.by_index(self.index)?;
        if !zip::SUPPORTED_COMPRESSION_METHODS.contains(&file.compression()) {
            return Err(ArchiveError::Method);
        }
        let mut bytes = Vec::new();
        // Asking for one byte more reaches the member's end, where its checksum is tested.
        match file.take(self.size_bytes + 1).read_to_end(&mut bytes) {
            Ok(count) if count as u64 == self.size_bytes => Ok(bytes.into()),
            _ => Err(ArchiveError::Damaged),
        }
    }
}

/// The files in an archive that lies within `depth` others, with their paths.
pub fn open(
    bytes: Bytes,
    depth: usize,
    allowance: &mut Allowance,
) -> Result<Vec<(String, Member)>, ArchiveError> {
    if depth == MAX_DEPTH {
        return Err(ArchiveError::TooDeep);
    }
    if !bytes.starts_with(signature::ZIP) {
        return Err(ArchiveError::OtherFormat(signature::describe(&bytes)));
    }
    // The count comes from the archive's last record, before its whole directory is in memory.
    let count = ZipIterable::try_new(Cursor::new(&bytes), Config::default())?.len();
    let members_left = allowance
        .members
        .checked_sub(count)
        .ok_or(ArchiveError::TooMany)?;
    let archive = ZipArchive::new(Cursor::new(bytes))?;
    let code_page = code_page(&archive);

    let mut members = Vec::new();
    let mut bytes_left = allowance.bytes;
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index)?;
        let path = match (str::from_utf8(entry.name_raw()), code_page) {
            (Ok(path), _) => path.into(),
            (_, Some(code_page)) => code_page.decode_without_bom_handling(entry.name_raw()).0,
            (_, None) => entry.name()?,
        };
        if path.ends_with(['/', '\\']) {
            continue;
        }
        if !matches!(files::role(&path), FileRole::Stray(_)) {
            bytes_left = bytes_left
                .checked_sub(entry.size())
                .ok_or(ArchiveError::TooLarge)?;
        }
        let member = Member {
            archive: archive.clone(),
            index,
            size_bytes: entry.size(),
        };
        members.push((path.into_owned(), member));
    }
    if members.is_empty() {
        return Err(ArchiveError::Empty);
    }
    *allowance = Allowance {
        members: members_left,
        bytes: bytes_left,
    };
    Ok(members)
}

/// Windows writes names in the code page of its language, and does not say which. `None` is the
/// Western one that the zip format assumes.
fn code_page(archive: &ZipArchive<Cursor<Bytes>>) -> Option<&'static Encoding> {
    let names = archive
        .file_names_raw()
        .filter(|name| str::from_utf8(name).is_err());
    let names = names.collect::<Vec<_>>().join(&b' ');
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&names, true);
    match detector.guess(None, Utf8Detection::Deny) {
        guess if [GBK, BIG5, IBM866].contains(&guess) => Some(guess),
        // A Chinese name can be too short to guess from, but no Western one has these bytes.
        _ => names
            .iter()
            .any(|byte| BOX_DRAWING.contains(byte))
            .then_some(GBK),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use zip::{ZipWriter, write::SimpleFileOptions};

    use super::*;

    #[test]
    fn archives_share_one_allowance() {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        for name in ["A.rfa", "never unpacked.pdf"] {
            writer
                .start_file(name, SimpleFileOptions::default())
                .unwrap();
            writer.write_all(&[0; 100]).unwrap();
        }
        let bytes = Bytes::from(writer.finish().unwrap().into_inner());
        let second_error = |mut allowance| {
            assert_eq!(open(bytes.clone(), 0, &mut allowance).unwrap().len(), 2);
            open(bytes.clone(), 1, &mut allowance).err()
        };
        assert!(
            second_error(Allowance {
                members: 4,
                bytes: 200
            })
            .is_none()
        );
        assert!(matches!(
            second_error(Allowance {
                members: 3,
                bytes: 200
            }),
            Some(ArchiveError::TooMany)
        ));
        assert!(matches!(
            second_error(Allowance {
                members: 4,
                bytes: 199
            }),
            Some(ArchiveError::TooLarge)
        ));
    }
}
