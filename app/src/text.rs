//! Numbers and names, written for reading.

use crate::words::translation;

/// `1197` as `1,197`.
pub fn count(number: impl Into<u64>) -> String {
    let digits = number.into().to_string();
    let mut text = String::new();
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 family`, `36 families`, `1,197 types`.
pub fn counted(number: impl Into<u64>, noun: &str) -> String {
    if let Some(noun) = translation(&format!("{noun}|counted")) {
        return format!("{} {noun}", count(number));
    }
    let stem = noun.strip_suffix('y');
    match (number.into(), stem.filter(|stem| !stem.ends_with('a'))) {
        (1, _) => format!("1 {noun}"),
        (number, Some(stem)) => format!("{} {stem}ies", count(number)),
        (number, None) => format!("{} {noun}s", count(number)),
    }
}

/// To its two largest units: `45 s`, `3 min`, `1 h 30 min`, `2 days 4 h`.
pub fn duration(seconds: i64) -> String {
    let seconds = seconds.max(0).unsigned_abs();
    let (minutes, hours, days) = (seconds / 60, seconds / 3_600, seconds / 86_400);
    let in_seconds = |seconds| t!("{seconds} s", seconds);
    let in_minutes = |minutes| t!("{minutes} min", minutes);
    let in_hours = |hours| t!("{hours} h", hours);
    let (whole, rest, unit): (_, _, fn(u64) -> String) = match (days, hours, minutes) {
        (0, 0, 0) => return in_seconds(seconds),
        (0, 0, _) => (in_minutes(minutes), seconds % 60, in_seconds),
        (0, ..) => (in_hours(hours), minutes % 60, in_minutes),
        _ => (counted(days, "day"), hours % 24, in_hours),
    };
    match rest {
        0 => whole,
        _ => format!("{whole} {}", unit(rest)),
    }
}

/// A chance, which rounding never turns into a certainty.
pub fn chance(chance: f32) -> String {
    match chance {
        0.99.. => t!("over 99%").into(),
        ..0.01 => t!("under 1%").into(),
        _ => format!("{:.0}%", 100.0 * chance),
    }
}

/// A sensor's value. Sensors do not say their unit, so degrees name no scale.
pub fn reading(metric: &str, value: f64) -> String {
    let metric = metric.to_lowercase();
    let symbol = match &*metric {
        "humidity" => "%",
        _ if metric.starts_with("temp") => "°",
        _ => "",
    };
    // Adding zero turns a negative zero positive.
    let value = (value * 100.0).round() / 100.0 + 0.0;
    format!("{value}{symbol}").replace('-', "−")
}

/// What a name suggests as an id: `Cold store 2` as `cold-store-2`.
pub fn slug(name: &str) -> String {
    const MAX_CHARS: usize = 40;
    format!(
        "{:.MAX_CHARS$}",
        model::saved::view_name(name).replace('_', "-")
    )
}

/// `stem`, or failing that the first of `stem-2`, `stem-3`… that is free.
pub fn unused(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let (mut name, mut number) = (stem.to_owned(), 1);
    while is_taken(&name) {
        number += 1;
        name = format!("{stem}-{number}");
    }
    name
}

/// A file's name without its extension.
pub fn stem(file: &str) -> &str {
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}

pub fn size(bytes: u64) -> String {
    bytesize::ByteSize(bytes).display().si().to_string()
}

pub fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

/// One of the API's own words, such as a role, as a label.
pub fn titled(word: &str) -> String {
    t!(&capitalized(word)).to_owned()
}

/// For `<title>` and `<textarea>`, whose text Leptos does not escape when it renders HTML.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_and_agree_with_their_noun() {
        assert_eq!(counted(0u32, "type"), "0 types");
        assert_eq!(counted(1u32, "family"), "1 family");
        assert_eq!(counted(999u32, "family"), "999 families");
        assert_eq!(counted(1_197_000u32, "type"), "1,197,000 types");
        assert_eq!(counted(2u32, "day"), "2 days");
    }

    #[test]
    fn a_duration_keeps_its_two_largest_units() {
        assert_eq!(
            [-5, 59, 60, 90, 5_430, 86_400, 190_000].map(duration),
            [
                "0 s",
                "59 s",
                "1 min",
                "1 min 30 s",
                "1 h 30 min",
                "1 day",
                "2 days 4 h"
            ]
        );
    }

    #[test]
    fn no_chance_reads_as_certain() {
        assert_eq!(
            [0.0, 0.5, 0.996].map(chance),
            ["under 1%", "50%", "over 99%"]
        );
    }
}
