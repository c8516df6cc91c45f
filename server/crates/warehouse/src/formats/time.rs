//! Times as readers and spreadsheets write them. One that could mean two moments is refused.

use std::ops::Range;

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveTime};
use family::text::quoted;
use track::Millis;

use super::tally::Fault;

/// The years 1900 to 9999.
const POSSIBLE: Range<Millis> = -2_208_988_800_000..253_402_300_800_000;
const MAX_BYTES: usize = 80;

/// Each way to write a date, with those that look the same beside it.
const DATES: &[&[&str]] = &[
    &["%Y-%m-%d"],
    &["%Y/%m/%d"],
    &["%Y. %m. %d."],
    &["%Y.%m.%d"],
    &["%Y年%m月%d日"],
    &["%d.%m.%Y"],
    &["%d/%m/%Y", "%m/%d/%Y"],
    &["%d-%m-%Y", "%m-%d-%Y"],
    &["%d %B %Y"],
    &["%d. %B %Y"],
    &["%d-%B-%Y"],
    &["%a, %d %B %Y"],
    &["%B %d, %Y"],
    &["%A, %B %d, %Y"],
];
const ISO_BASIC: &str = "%Y%m%dT%H%M%S%.f%#z";
const TIMES: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// `offset` is for a time that has none of its own.
pub fn parse(text: &str, offset: Option<FixedOffset>) -> Result<Millis, Fault> {
    let time = match DateTime::parse_from_rfc3339(text) {
        Ok(time) => Ok(time.timestamp_millis()),
        Err(_) if text.len() > MAX_BYTES => Err(Doubt::Malformed),
        Err(_) => since_1970(text).map_or_else(|| spelt(text, offset), Ok),
    };
    check(text, time)
}

/// A count of microseconds since 1970. A reader whose clock was never set gives a small one.
pub fn parse_micros(text: &str) -> Result<Millis, Fault> {
    match text.parse::<i64>() {
        Ok(micros) => check(text, Ok(micros.div_euclid(1000))),
        Err(_) => parse(text, None),
    }
}

/// Such as `Z`, `UTC`, `+0100`, `-03` or `UTC+8`.
pub fn offset(text: &str) -> Option<FixedOffset> {
    let text = text.trim().to_ascii_uppercase();
    let named = ["UTC", "GMT", "Z"]
        .iter()
        .find_map(|name| text.strip_prefix(name));
    if named == Some("") {
        return FixedOffset::east_opt(0);
    }
    let (sign, digits) = named.unwrap_or(&text).split_at_checked(1)?;
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() == 4 => digits.split_at_checked(2)?,
        None => (digits, "0"),
    };
    let (hours, minutes) = (
        hours.parse::<u8>().ok()?,
        minutes.parse::<u8>().ok().filter(|&minutes| minutes < 60)?,
    );
    let seconds = i32::from(hours) * 3600 + i32::from(minutes) * 60;
    match sign {
        "+" => FixedOffset::east_opt(seconds),
        "-" => FixedOffset::west_opt(seconds),
        _ => None,
    }
}

enum Doubt {
    Malformed,
    DayOrMonth,
    ShortYear,
    NoOffset,
}

fn check(text: &str, time: Result<Millis, Doubt>) -> Result<Millis, Fault> {
    let cause = match time {
        Ok(time) if POSSIBLE.contains(&time) => return Ok(time),
        Ok(_) => "is outside the years 1900 to 9999",
        Err(Doubt::Malformed) => "is not a date and time such as 2026-03-02T08:00:00Z",
        Err(Doubt::DayOrMonth) => {
            "could have its day or its month first. Write the year first, as in 2026-03-02T08:00:00Z"
        }
        Err(Doubt::ShortYear) => "needs all four digits of its year, as in 2026-03-02T08:00:00Z",
        Err(Doubt::NoOffset) => {
            "has no time zone. End it with Z or an offset such as +01:00, or head its column \"time (UTC)\" or \"time (+01:00)\""
        }
    };
    Err(format!("The time {} {cause}.", quoted(text)))
}

/// From 2001 to 2286, the number of digits tells seconds from milli-, micro- and nanoseconds.
fn since_1970(text: &str) -> Option<Millis> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    if !whole
        .bytes()
        .chain(fraction.bytes())
        .all(|byte| byte.is_ascii_digit())
    {
        return None;
    }
    match whole.len() {
        10 => format!("{whole}{fraction:0<3.3}").parse().ok(),
        13 | 16 | 19 => whole[..13].parse().ok(),
        _ => None,
    }
}

/// The date that `text` starts with, and what follows it. Where the day or the month could come
/// first, that is the date with its day first, and the other is given too.
pub fn date(text: &str) -> Option<(NaiveDate, &str, Option<NaiveDate>)> {
    // A year of two digits could be taken for any other part.
    let read = |format: &&str| {
        NaiveDate::parse_and_remainder(text, format)
            .ok()
            .filter(|(date, _)| date.year() >= 1000)
    };
    DATES.iter().find_map(|formats| {
        let mut dates = formats.iter().filter_map(read);
        let (date, rest) = dates.next()?;
        let other = dates.map(|(other, _)| other).find(|other| *other != date);
        Some((date, rest, other))
    })
}

fn spelt(text: &str, assumed: Option<FixedOffset>) -> Result<Millis, Doubt> {
    if let Ok(time) = DateTime::parse_from_str(text, ISO_BASIC) {
        return Ok(time.timestamp_millis());
    }
    let (date, rest, other) = date(text).ok_or_else(|| {
        let mut formats = DATES.iter().copied().flatten();
        match formats.any(|format| NaiveDate::parse_and_remainder(text, format).is_ok()) {
            true => Doubt::ShortYear,
            false => Doubt::Malformed,
        }
    })?;
    if other.is_some() {
        return Err(Doubt::DayOrMonth);
    }
    let rest = rest.trim_start_matches(['T', ',', ' ']).replace(',', ".");
    let (time, rest) = TIMES
        .iter()
        .find_map(|format| NaiveTime::parse_and_remainder(&rest, format).ok())
        .ok_or(Doubt::Malformed)?;
    let offset = match rest.trim() {
        "" => assumed.ok_or(Doubt::NoOffset)?,
        own => offset(own).ok_or(Doubt::Malformed)?,
    };
    let time = date
        .and_time(time)
        .and_local_timezone(offset)
        .single()
        .ok_or(Doubt::Malformed)?;
    Ok(time.timestamp_millis())
}
