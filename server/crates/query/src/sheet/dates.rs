//! Dates in a column, whose other cells can tell whether the day or the month comes first.

use std::{borrow::Cow, sync::LazyLock};

use chrono::{Datelike, FixedOffset, NaiveDate};
use model::source::DateOrder;
use regex::Regex;
use warehouse::formats::time;

const MAX_BYTES: usize = 60;

/// A date with its year last, in two digits. Dots need the zeros that tell it from a version.
static SHORT_YEAR: LazyLock<Regex> = LazyLock::new(|| {
    let date = r"[0-9]{1,2}/[0-9]{1,2}/|[0-9]{2}\.[0-9]{2}\.|[0-9]{1,2}[- ][A-Za-z]{3,9}[- ]";
    Regex::new(&format!("^({date})([0-9]{{2}})( .*)?$")).expect("the pattern is valid")
});

pub struct Spelt {
    date: NaiveDate,
    /// The date with its month first, where that is another.
    other: Option<NaiveDate>,
    /// What this shows of the sheet's dates.
    pub order: Option<DateOrder>,
    /// The time of day, if there is one.
    clock: String,
}

pub fn read(text: &str) -> Option<Spelt> {
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    if text.len() > MAX_BYTES || digits < 3 {
        return None;
    }
    let text = match SHORT_YEAR.captures(text) {
        Some(parts) => {
            let century = if &parts[2] < "70" { 20 } else { 19 };
            let clock = parts.get(3).map_or("", |clock| clock.as_str());
            format!("{}{century}{}{clock}", &parts[1], &parts[2]).into()
        }
        None => Cow::from(text),
    };
    let (date, clock, other) = time::date(&text)?;
    let first = text.split(['/', '-']).next()?.parse::<u32>().ok();
    let is_numeric = !text[..text.len() - clock.len()].contains(char::is_alphabetic);
    let order = match first.filter(|_| is_numeric && date.day() > 12) {
        Some(first) if first == date.day() => Some(DateOrder::DayFirst),
        Some(first) if first == date.month() => Some(DateOrder::MonthFirst),
        _ => None,
    };
    let spelt = Spelt {
        date,
        other,
        order,
        clock: clock.to_owned(),
    };
    spelt.millis(date).map(|_| spelt)
}

/// Such as `24/03/15`.
pub fn could_start_with_year(text: &str) -> bool {
    let date = text.split(' ').next().unwrap_or(text);
    let fits = |format| NaiveDate::parse_from_str(date, format).is_ok();
    date.len() == "yy/mm/dd".len() && ["%y/%m/%d", "%y.%m.%d"].into_iter().any(fits)
}

/// The order that these dates show, unless they show none or both.
pub fn order<'a>(dates: impl Iterator<Item = &'a Spelt>) -> Option<DateOrder> {
    let mut shown = dates.filter_map(|date| date.order);
    let first = shown.next()?;
    shown.all(|other| other == first).then_some(first)
}

impl Spelt {
    /// Since 1970. `None` if that depends on an order that is not known.
    pub fn moment(&self, order: Option<DateOrder>) -> Option<i64> {
        self.millis(match (self.other, order) {
            (Some(_), None) => return None,
            (Some(other), Some(DateOrder::MonthFirst)) => other,
            _ => self.date,
        })
    }

    /// A time with no zone is UTC.
    fn millis(&self, date: NaiveDate) -> Option<i64> {
        if self.clock.is_empty() {
            return Some(date.and_hms_opt(0, 0, 0)?.and_utc().timestamp_millis());
        }
        time::parse(&format!("{date}{}", self.clock), FixedOffset::east_opt(0)).ok()
    }
}
