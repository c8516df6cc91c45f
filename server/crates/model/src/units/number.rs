//! Numbers as they are written around the world: `1,200.5`, `1 200,5`, `1.2e3`, `8 19/32`.

/// How a file writes numbers. It matters only for those like `1,200` and `1.200`, in which one
/// mark stands before exactly three digits. Any other number shows its own notation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// `1,200` is 1200, and `1.200` is 1.2.
    Point,
    /// `1,200` is 1.2, and `1.200` is 1200.
    Comma,
    /// Nothing is known. `1,200` is ambiguous, and `1.200` is 1.2.
    Unknown,
    /// The writer's language has decimal commas, though Revit writes points in every language
    /// unless told otherwise. `1,200` is 1.2, and `1.200` is ambiguous.
    LikelyComma,
    /// There are signs of both notations, so both numbers are ambiguous.
    Disputed,
}

impl Notation {
    /// The notation that these quantities show, or `self` if none of them shows one.
    pub fn settled_by(self, quantities: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut shown = quantities.into_iter().filter_map(|text| {
            let text = Some(text.as_ref()).filter(|text| text.contains(['.', ',']))?;
            let start = text.find(|c: char| c.is_ascii_digit() || c == '.' || c == ',')?;
            let (digits, _) = split_digits(&text[start..]);
            match (plain(digits, '.'), plain(digits, ',')) {
                (Some(_), None) => Some(Self::Point),
                (None, Some(_)) => Some(Self::Comma),
                _ => None,
            }
        });
        match shown.next() {
            None => self,
            Some(first) if shown.all(|other| other == first) => first,
            Some(_) => Self::Disputed,
        }
    }

    fn decimal_mark(self, lone_mark: char) -> Option<char> {
        match (self, lone_mark) {
            (Self::Point, _) | (Self::Unknown, '.') => Some('.'),
            (Self::Comma, _) | (Self::LikelyComma, ',') => Some(','),
            _ => None,
        }
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum NumberError {
    Malformed,
    Ambiguous,
}

/// Reads the unsigned number that `text` starts with, and returns what follows it.
pub(super) fn read(text: &str, notation: Notation) -> Result<(f64, &str), NumberError> {
    if let Some(fraction) = read_fraction(text) {
        return Ok(fraction);
    }
    let (digits, rest) = split_digits(text);
    let (exponent, rest) = split_exponent(rest);
    let value = if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        text[..digits.len() + exponent.len()].parse()
    } else {
        let plain = match (plain(digits, '.'), plain(digits, ',')) {
            (Some(by_point), Some(by_comma)) if by_point != by_comma => {
                let lone_mark = if digits.contains(',') { ',' } else { '.' };
                match notation.decimal_mark(lone_mark) {
                    Some('.') => by_point,
                    Some(_) => by_comma,
                    None => return Err(NumberError::Ambiguous),
                }
            }
            (by_point, by_comma) => by_point.or(by_comma).ok_or(NumberError::Malformed)?,
        };
        (plain + exponent).parse()
    };
    let value: f64 = value.map_err(|_| NumberError::Malformed)?;
    let after_gap = rest.strip_prefix('-').unwrap_or(rest).trim_start();
    Ok(match read_fraction(after_gap) {
        Some((fraction, rest)) if value.fract() == 0.0 => (value + fraction, rest),
        _ => (value, rest),
    })
}

/// Reads `19/32` or `½`.
fn read_fraction(text: &str) -> Option<(f64, &str)> {
    let glyphs = ["⅛", "¼", "⅜", "½", "⅝", "¾", "⅞"];
    let mut eighths = (1..).zip(glyphs);
    if !text.is_ascii()
        && let Some((count, glyph)) = eighths.find(|(_, glyph)| text.starts_with(glyph))
    {
        return Some((f64::from(count) / 8.0, &text[glyph.len()..]));
    }
    let (above, rest) = split_integer(text);
    let (below, rest) = split_integer(rest.strip_prefix(['/', '⁄'])?);
    let (above, below): (f64, f64) = (above.parse().ok()?, below.parse().ok()?);
    (below > 0.0).then_some((above / below, rest))
}

fn split_integer(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// Splits after the digits and the marks among them. A space or an apostrophe is such a mark only
/// before a group of three that is neither a fraction's top nor a count of inches.
fn split_digits(text: &str) -> (&str, &str) {
    let mut rest = split_integer(text).1;
    while let Some(mark) = rest.chars().next() {
        let (group, after) = split_integer(&rest[mark.len_utf8()..]);
        let joins = match mark {
            '.' | ',' => !group.is_empty(),
            _ => is_spacer(mark) && group.len() == 3 && !after.starts_with(['/', '"']),
        };
        if !joins {
            break;
        }
        rest = after;
    }
    text.split_at(text.len() - rest.len())
}

fn is_spacer(c: char) -> bool {
    matches!(c, ' ' | '\u{a0}' | '\u{2009}' | '\u{202f}' | '\'' | '’')
}

fn split_exponent(text: &str) -> (&str, &str) {
    let signed = text.strip_prefix(['e', 'E']);
    let unsigned = signed.map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest));
    match unsigned.map(split_integer) {
        Some((digits, rest)) if !digits.is_empty() => text.split_at(text.len() - rest.len()),
        _ => ("", text),
    }
}

/// `digits` without grouping and with a decimal point, if they are well formed with `decimal_mark`.
fn plain(digits: &str, decimal_mark: char) -> Option<String> {
    let (whole, decimals) = digits.split_once(decimal_mark).unwrap_or((digits, ""));
    let groups: Vec<&str> = whole.split(|c: char| !c.is_ascii_digit()).collect();
    let well_grouped = match groups.as_slice() {
        // Groups of two are India's, as in 12,34,567.
        [first, middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(|group| (2..=3).contains(&group.len()))
                && last.len() == 3
        }
        _ => true,
    };
    let well_formed = well_grouped && decimals.bytes().all(|byte| byte.is_ascii_digit());
    well_formed.then(|| format!("{}.{decimals}", groups.concat()))
}

#[cfg(test)]
mod tests {
    use super::{Notation::*, *};

    #[test]
    fn most_numbers_show_their_own_notation() {
        let cases = [
            ("60", 60.0),
            ("22.0", 22.0),
            (".625", 0.625),
            ("0,90", 0.9),
            ("0,900", 0.9),
            ("1234,567", 1234.567),
            ("1 200,5", 1200.5),
            ("1\u{202f}200", 1200.0),
            ("1'200.50", 1200.5),
            ("1,200.50", 1200.5),
            ("1.200,50", 1200.5),
            ("1,200,000", 1_200_000.0),
            ("12,34,567", 1_234_567.0),
            ("1,5E+03", 1500.0),
            ("2e-3", 0.002),
            ("3/4", 0.75),
            ("8 19/32", 8.59375),
            ("6-1/8", 6.125),
            ("1 127/128", 1.992_187_5),
            ("1½", 1.5),
        ];
        for (text, number) in cases {
            for notation in [Point, Comma, Unknown, LikelyComma, Disputed] {
                assert_eq!(read(text, notation), Ok((number, "")), "{text}");
            }
        }
    }

    #[test]
    fn a_lone_mark_before_three_digits_depends_on_the_notation() {
        let both = |notation| ["1,200", "1.200"].map(|text| read(text, notation).ok().map(|n| n.0));
        assert_eq!(both(Point), [Some(1200.0), Some(1.2)]);
        assert_eq!(both(Comma), [Some(1.2), Some(1200.0)]);
        assert_eq!(both(Unknown), [None, Some(1.2)]);
        assert_eq!(both(LikelyComma), [Some(1.2), None]);
        assert_eq!(both(Disputed), [None, None]);
    }

    #[test]
    fn other_values_settle_the_notation() {
        assert_eq!(Unknown.settled_by(["1,200", "900", "1 200"]), Unknown);
        assert_eq!(Unknown.settled_by(["1,200", "-0,90 m"]), Comma);
        assert_eq!(LikelyComma.settled_by(["1,200", "22.0"]), Point);
        assert_eq!(Point.settled_by(["0,90", "22.0"]), Disputed);
    }

    #[test]
    fn malformed_numbers_are_refused() {
        for text in ["", "x", "1,2,3", "23.30.10.00", "1.2,3", "NaN", "inf"] {
            assert_eq!(read(text, Point), Err(NumberError::Malformed), "{text}");
        }
    }
}
