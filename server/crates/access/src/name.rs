//! The names of users and tokens.

use model::people::{FormError, MAX_NAME_CHARS};
use unicode_normalization::UnicodeNormalization;

/// The name as it is kept and shown.
pub(crate) fn checked(typed: &str) -> Result<String, FormError> {
    let name: String = typed.trim().nfc().take(MAX_NAME_CHARS + 1).collect();
    let fits = (1..=MAX_NAME_CHARS).contains(&name.chars().count());
    if fits && !name.contains(is_invisible) {
        Ok(name)
    } else {
        Err(FormError::BadName)
    }
}

/// The same for every way of typing one name: any letter case, width or composition of accents.
pub(crate) fn key(name: &str) -> String {
    name.nfkc().collect::<String>().to_lowercase()
}

/// Characters that could make one name look like another, or reorder the text around it. The two
/// joiners are not among them, because Persian and Indic names are spelled with those.
fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}'
        )
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_trimmed_and_may_be_in_any_script() {
        assert_eq!(checked("  图书管理员 ").as_deref(), Ok("图书管理员"));
        assert!(checked(&"é".repeat(MAX_NAME_CHARS)).is_ok());
    }

    #[test]
    fn empty_long_and_invisible_names_are_refused() {
        let long = "x".repeat(MAX_NAME_CHARS + 1);
        for name in [
            "",
            "   ",
            &long,
            "a\nb",
            "a\0",
            "ad\u{200b}min",
            "\u{202e}nimda",
        ] {
            assert_eq!(checked(name), Err(FormError::BadName), "{name:?}");
        }
    }

    #[test]
    fn case_width_and_composition_do_not_tell_names_apart() {
        assert_eq!(key("ＡＤＭＩＮ"), key("admin"));
        assert_eq!(key("Pru\u{308}fer"), key("PRÜFER"));
    }
}
