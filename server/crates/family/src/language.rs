//! English for the words that Revit saves in its user's language. The words are in `language.tsv`.

use std::sync::LazyLock;

use foldhash::HashMap;
use model::kind::Kind;
use unicode_normalization::UnicodeNormalization;

/// The English word by section and folded spelling.
static WORDS: LazyLock<HashMap<(&str, String), &str>> = LazyLock::new(|| {
    let folded =
        spellings().map(|(section, spelling, english)| ((section, fold(spelling)), english));
    folded.collect()
});

/// Unfolded, since a parameter's name is case-sensitive and is looked up for every value.
static PARAMETER_NAMES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let translations = parameter_translations();
    translations
        .map(|(english, other)| (other, english))
        .collect()
});

/// The English name of a built-in parameter that was saved in another language.
pub fn english_parameter_name(saved: &str) -> Option<&'static str> {
    PARAMETER_NAMES.get(saved).copied()
}

/// Each built-in parameter's English name, with one of its others.
pub fn parameter_translations() -> impl Iterator<Item = (&'static str, &'static str)> {
    spellings()
        .filter(|&(section, spelling, english)| section == "parameter" && spelling != english)
        .map(|(_, spelling, english)| (english, spelling))
}

/// The English heading of a schedule's column.
pub fn heading(saved: &str) -> Option<&'static str> {
    english("heading", saved).or_else(|| english("parameter", saved))
}

pub fn category(saved: &str) -> &str {
    english("category", saved).unwrap_or(saved)
}

pub fn host(saved: &str) -> &str {
    english("host", saved).unwrap_or(saved)
}

/// `Yes` or `No`.
pub fn boolean(saved: &str) -> Option<&'static str> {
    english("boolean", saved)
}

/// The kind that a Revit file, a type catalog or a person calls `saved`.
pub fn kind(saved: &str) -> Kind {
    match Kind::named(saved) {
        Kind::Other(_) => {}
        known => return known,
    }
    // A nested family's kind goes on to name its category, as in `<Family type: Doors>`.
    let head = saved
        .split([':', '：'])
        .next()
        .unwrap_or(saved)
        .trim_matches(['<', '>']);
    match english("kind", head) {
        Some(english) => Kind::named(english),
        None => Kind::named(&fold(saved)),
    }
}

fn english(section: &'static str, saved: &str) -> Option<&'static str> {
    WORDS.get(&(section, fold(saved))).copied()
}

fn fold(word: &str) -> String {
    let word: String = word.trim().nfkc().collect();
    word.to_lowercase().replace('_', " ").replace('’', "'")
}

/// Every section, spelling and English word in the table.
fn spellings() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    let rows = include_str!("language.tsv")
        .lines()
        .filter(|row| !row.starts_with('#'));
    rows.filter_map(|row| row.split_once('\t'))
        .flat_map(|(section, cells)| {
            let words = cells.split(['\t', '|']).filter(|word| !word.is_empty());
            let english = words.clone().next().unwrap_or_default();
            words.map(move |spelling| (section, spelling, english))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_is_read() {
        let models = [
            "Allgemeines Modell",
            "常规模型",
            "一般模型",
            "Обобщенные модели",
        ];
        for saved in models
            .into_iter()
            .chain(["Modèles génériques", "generic models"])
        {
            assert_eq!(category(saved), "Generic Models");
        }
        for saved in [
            "Length",
            "LENGTH",
            "Länge",
            "长度",
            "長度",
            "Длина",
            "Longueur",
        ] {
            assert_eq!(kind(saved), Kind::Length);
        }
        assert_eq!(kind("是／否"), Kind::Boolean);
        assert_eq!(kind("Да/Нет"), Kind::Boolean);
        assert_eq!(kind("视在功率"), Kind::ApparentPower);
        assert_eq!(kind("Electrical_Wattage"), Kind::Wattage);
        assert_eq!(kind("Family type: Generic Annotations"), Kind::FamilyType);
        assert_eq!((boolean("NEIN"), boolean("是")), (Some("No"), Some("Yes")));
        assert_eq!(english_parameter_name("Hersteller"), Some("Manufacturer"));
        assert_eq!(
            english_parameter_name("默认高程"),
            Some("Default Elevation")
        );
    }

    #[test]
    fn other_words_stay_as_saved() {
        assert_eq!(category("Puertas"), "Puertas");
        assert_eq!(kind("Longitud"), Kind::Other("longitud".into()));
        assert_eq!(english_parameter_name("Manufacturer"), None);
    }

    #[test]
    fn no_word_has_two_meanings() {
        for (section, spelling, meaning) in spellings() {
            assert_eq!(english(section, spelling), Some(meaning), "{spelling}");
            if section == "kind" {
                assert!(!matches!(kind(spelling), Kind::Other(_)), "{spelling}");
            }
        }
    }

    #[test]
    fn every_row_has_a_cell_for_each_language() {
        for row in include_str!("language.tsv")
            .lines()
            .filter(|row| !row.starts_with('#'))
        {
            assert_eq!(row.split('\t').count(), 7, "{row}");
        }
    }
}
