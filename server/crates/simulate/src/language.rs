//! The languages that generated families are saved in. The words are in `language.tsv`.

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    English,
    German,
    Chinese,
}

impl Language {
    /// A word that has no translation stays in English, as in many real families.
    pub fn word(self, english: &str) -> &str {
        let column = match self {
            Self::English => return english,
            Self::German => 0,
            Self::Chinese => 1,
        };
        let mut rows = include_str!("language.tsv").lines();
        let row = rows.find_map(|row| row.strip_prefix(english)?.strip_prefix('\t'));
        row.and_then(|row| row.split('\t').nth(column))
            .unwrap_or(english)
    }

    /// Revit's code for the language.
    pub fn locale(self) -> &'static str {
        match self {
            Self::English => "ENU",
            Self::German => "DEU",
            Self::Chinese => "CHS",
        }
    }
}
