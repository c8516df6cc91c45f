//! Text that is safe and easy to read in a terminal.

/// Spells out whatever a terminal would obey, or would reorder the line for, instead of showing it.
pub(super) fn line(text: &str) -> String {
    spell_out(text, &[])
}

fn spell_out(text: &str, kept: &[char]) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_command(c) && !kept.contains(&c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// As [`line`], but keeps line breaks and tabs.
pub(super) fn lines(text: &str) -> String {
    spell_out(&text.replace("\r\n", "\n"), &['\n', '\t'])
}

pub(super) fn is_command(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Such as "1 family" or "1,197 types".
pub(super) fn count(number: u64, one: &str, many: &str) -> String {
    let noun = if number == 1 { one } else { many };
    format!("{} {noun}", indicatif::HumanCount(number))
}

/// This program as it was called, for commands that we suggest. It may not be on the `PATH`.
pub(super) fn program() -> String {
    let called = std::env::args_os()
        .next()
        .unwrap_or_else(|| "tallyard".into());
    let called = line(&called.to_string_lossy());
    if called.contains(' ') {
        format!("\"{called}\"")
    } else {
        called
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_spelled_out_and_words_are_left() {
        assert_eq!(
            line("\u{1b}[2J门\t3' - 0\"\n\u{9b}\u{202e}"),
            r#"\u{1b}[2J门\t3' - 0"\n\u{9b}\u{202e}"#
        );
        assert_eq!(lines("a\r\nb\u{7}"), "a\nb\\u{7}");
    }
}
