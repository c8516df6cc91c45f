//! From a path, as any system writes it, to a collection and a name.

use unicode_normalization::UnicodeNormalization;

pub struct Location {
    pub collection: String,
    pub file_name: String,
}

impl Location {
    pub fn of(path: &str) -> Self {
        let mut parts = parts(path);
        let file_name = parts.pop().unwrap_or_default();
        Self {
            collection: parts.join("/"),
            file_name,
        }
    }

    /// The file's name without its extension, which is the family's name.
    pub fn stem(&self) -> &str {
        let name = &self.file_name;
        name.rsplit_once('.')
            .map_or(name.as_str(), |(stem, _)| stem.trim_end())
    }
}

/// The path relative to its root, with `/` between clean names.
pub fn clean(path: &str) -> String {
    parts(path).join("/")
}

/// Makes names that look equal be equal: macOS sends accents apart from their letters, and text
/// that was copied from a page has no-break spaces.
pub fn clean_name(name: &str) -> String {
    let name = printable(name);
    if name.is_ascii() {
        return name.trim().to_owned();
    }
    name.trim().replace('\u{a0}', " ").nfc().collect()
}

/// Turns tabs and line breaks into spaces, and drops other control characters.
pub fn printable(text: &str) -> String {
    let shown = |c: char| match c {
        _ if !c.is_control() => Some(c),
        _ => c.is_whitespace().then_some(' '),
    };
    text.chars().filter_map(shown).collect()
}

fn parts(path: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']).map(clean_name) {
        match part.as_bytes() {
            b"" | b"." => {}
            b".." => drop(parts.pop()),
            [drive, b':'] if parts.is_empty() && drive.is_ascii_alphabetic() => {}
            _ => parts.push(part),
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_give_a_clean_collection_and_name() {
        let cases = [
            ("A.rfa", "", "A"),
            ("revit/doors/A.b.RFA", "revit/doors", "A.b"),
            (r"C:\Library\Doors\A.rfa", "Library/Doors", "A"),
            (r"\\server\share\A.rfa", "server/share", "A"),
            ("/doors//./A.rfa", "doors", "A"),
            ("../../doors/old/../A.rfa", "doors", "A"),
            ("doors/.\0./A.rfa", "", "A"),
            (" doors /A\0\u{1b}\tB .rfa ", "doors", "A B"),
            ("Tu\u{308}ren/Stu\u{308}tze.rfa", "Türen", "Stütze"),
            ("Flush\u{a0}Door.rfa", "", "Flush Door"),
            (".625 in.rfa", "", ".625 in"),
        ];
        for (path, collection, name) in cases {
            let location = Location::of(path);
            assert_eq!(
                (location.collection.as_str(), location.stem()),
                (collection, name)
            );
        }
    }
}
