//! The `BasicFileInfo` stream: a binary header, then `Key: value` lines in UTF-16.
//!
//! It also holds the path that the file was last saved to, which often names a person. Nothing but
//! the two fields below may leave this module.

use std::sync::LazyLock;

use regex::Regex;

/// Anchored to its key, because paths and build dates hold years too.
static RELEASE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(?:Format: |Revit Build: [^(\r\n]*? )(20[0-9]{2})(?-u:\b)")
        .expect("the pattern is valid")
});

/// German, French and Russian, by the codes that Revit gives its languages.
const DECIMAL_COMMA_LOCALES: [&str; 3] = ["DEU", "FRA", "RUS"];

#[derive(Debug, Default, PartialEq)]
pub struct FileInfo {
    pub release: Option<u16>,
    pub has_decimal_commas: bool,
}

impl FileInfo {
    pub fn read(stream: &[u8]) -> Self {
        // The header's length varies, so the lines may start on an odd byte.
        let decode = |start| {
            let bytes = stream.get(start..).unwrap_or_default();
            encoding_rs::UTF_16LE.decode_without_bom_handling(bytes).0
        };
        let text = [decode(0), decode(1)].join("\n");
        let saved_in = |locale| text.contains(&format!("Locale when saved: {locale}"));
        Self {
            release: RELEASE
                .captures(&text)
                .and_then(|found| found[1].parse().ok()),
            has_decimal_commas: DECIMAL_COMMA_LOCALES.into_iter().any(saved_in),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(header: &[u8], line: &str) -> FileInfo {
        let lines = format!("Central Model Path: D:\\2015 Format: 2016\\A.rfa\r\n{line}\r\n");
        let lines = lines.encode_utf16().flat_map(u16::to_le_bytes);
        FileInfo::read(&header.iter().copied().chain(lines).collect::<Vec<_>>())
    }

    #[test]
    fn the_release_is_never_taken_from_a_path_or_a_date() {
        let cases = [
            ("Format: 2023", Some(2023)),
            (
                "Revit Build: Autodesk Revit 2017 (Build: 20160225_1515(x64))",
                Some(2017),
            ),
            (
                "Revit Build: Autodesk Revit MEP 2010 - Beta (Build: 20090125_0900)",
                Some(2010),
            ),
            ("Revit Build: Autodesk Revit (Build: 2009 0125)", None),
            ("Revit Build: 20080303_1400", None),
        ];
        for (line, release) in cases {
            assert_eq!(read(b"\x0e\0", line).release, release, "{line}");
            assert_eq!(read(b"\x0e\0\0", line).release, release, "{line}");
        }
    }

    #[test]
    fn the_locale_hints_at_decimal_commas() {
        assert!(read(b"", "Locale when saved: DEU").has_decimal_commas);
        assert!(!read(b"", "Locale when saved: CHS").has_decimal_commas);
    }
}
