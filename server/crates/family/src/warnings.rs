//! What was read with doubt, kept short enough for a person to read.

const MAX_WARNINGS: usize = 20;
const MAX_QUOTED_CHARS: usize = 60;

#[derive(Default)]
pub struct Warnings {
    listed: Vec<String>,
    omitted: usize,
}

impl Warnings {
    pub fn add(&mut self, warning: String) {
        if self.listed.contains(&warning) {
            return;
        }
        if self.listed.len() < MAX_WARNINGS {
            self.listed.push(warning);
        } else {
            self.omitted += 1;
        }
    }

    pub fn into_list(mut self) -> Vec<String> {
        if self.omitted > 0 {
            self.listed
                .push(format!("More warnings are not listed: {}.", self.omitted));
        }
        self.listed
    }
}

/// A file's own text, made fit to stand in a message: short, on one line and in quotes.
pub fn quoted(text: &str) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = chars.by_ref().take(MAX_QUOTED_CHARS).collect();
    let ellipsis = if chars.next().is_some() { "…" } else { "" };
    format!("\"{start}{ellipsis}\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn warnings_are_distinct_and_bounded() {
        let mut warnings = Warnings::default();
        for number in [0, 0, 0].into_iter().chain(1..MAX_WARNINGS + 5) {
            warnings.add(number.to_string());
        }
        let list = warnings.into_list();
        assert_eq!(list[..2], ["0", "1"]);
        assert_eq!(list[MAX_WARNINGS..], ["More warnings are not listed: 5."]);
    }

    #[test]
    fn quoted_text_is_short_and_has_no_control_characters() {
        assert_eq!(quoted("a\n\u{1b}[2J"), "\"a  [2J\"");
        assert_eq!(
            quoted(&"门".repeat(99)).chars().count(),
            MAX_QUOTED_CHARS + 3
        );
    }
}
