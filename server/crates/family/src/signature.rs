//! What a file is, by its first bytes. It lets a message say what a renamed file really holds.

use model::family::Picture;

pub const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
pub const ZIP: &[u8] = b"PK";

const BINARY: &[(&[u8], &str)] = &[
    (COMPOUND_FILE, "a Revit or older Office file"),
    (b"PK\x03\x04", "a zip archive or an Office document"),
    (b"Rar!", "a RAR archive"),
    (b"7z\xbc\xaf", "a 7-Zip archive"),
    (b"\x1f\x8b", "a gzip archive"),
    (b"%PDF", "a PDF document"),
    (b"AC10", "an AutoCAD drawing"),
    (Picture::PNG_SIGNATURE, "a PNG image"),
    (Picture::JPEG_SIGNATURE, "a JPEG image"),
];

/// The binary format that `bytes` are in, if it is a well-known one.
pub fn binary_format(bytes: &[u8]) -> Option<&'static str> {
    let known = BINARY
        .iter()
        .find(|(signature, _)| bytes.starts_with(signature));
    known.map(|&(_, format)| format)
}

/// Completes the sentence "It is …".
pub fn describe(bytes: &[u8]) -> &'static str {
    let start = bytes[..bytes.len().min(512)].trim_ascii_start();
    match binary_format(bytes) {
        Some(format) => format,
        None if start.starts_with(b"version https://git-lfs") => {
            "a Git LFS pointer to the real file"
        }
        None if start.starts_with(b"<") => "a web page or XML, as a failed download leaves",
        None if start
            .iter()
            .all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace()) =>
        {
            "plain text"
        }
        None => "in some other format, or damaged",
    }
}
