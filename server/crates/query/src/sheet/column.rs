//! Gives each column a name, and the type that its cells share.

use std::{collections::BTreeSet, ops::Range, sync::Arc};

use datafusion::arrow::{
    array::{
        Array, ArrayRef, BooleanArray, Date32Array, Float64Array, Int64Array, NullArray,
        RecordBatch, TimestampMillisecondArray,
    },
    datatypes::DataType,
};
use family::text::{Warnings, quoted};
use model::{
    source::{DateOrder, DecimalMark, sql_name},
    units::Notation,
};

use super::{
    Reading, SheetError,
    body::{Body, Written},
    dates,
    numbers::{Amount, is_amount},
};

const DAY_MS: i64 = 86_400_000;
const MAX_NAME_CHARS: usize = 200;

/// What stands for no value among numbers or dates.
const BLANKS: [&str; 8] = ["-", "--", "–", "—", "n/a", "na", "#n/a", "null"];

/// A heading that ends with one of these is over codes, even if they are all digits.
#[rustfmt::skip]
const CODES: [&str; 14] = [
    "code", "sku", "ean", "gtin", "upc", "model", "article", "phone", "zip", "postcode",
    "artikelnummer", "型号", "编号", "编码",
];

/// Words in the heading of dates, and the numbers that a spreadsheet has for the years 1982 to 2064.
const DATES: [&str; 6] = ["date", "valid", "until", "updated", "datum", "日期"];
const SPREADSHEET_DAYS: Range<u32> = 30_000..60_000;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Number,
    Date,
    Flag,
    Text,
}

/// With each column's heading.
pub(super) fn typed(
    body: Body,
    likely: Notation,
    reading: Reading,
    warnings: &mut Warnings,
) -> Result<(RecordBatch, Vec<String>), SheetError> {
    let mut names = Names::default();
    let mut plans = Vec::new();
    for (place, column) in body.columns.iter().enumerate() {
        let name = names.claim(&column.heading, place);
        let sort = sort(column, &name, &body.lines, reading, warnings);
        plans.push((column, name, sort));
    }

    // A column that does not show its own notation or order is likely to have the sheet's.
    let of_sort = |sort| plans.iter().filter(move |it| it.2 == sort).map(|it| it.0);
    let notation = likely.settled_by(of_sort(Sort::Number).flat_map(digits));
    let cells = of_sort(Sort::Date).flat_map(Written::cells);
    let telling = cells.filter_map(|(_, text)| dates::read(text).filter(|it| it.order.is_some()));
    let order = dates::order(telling.collect::<Vec<_>>().iter());

    let (mut columns, mut headings) = (Vec::new(), Vec::new());
    let options = reading.options().cloned().unwrap_or_default();
    for (column, name, sort) in plans {
        let text: ArrayRef = Arc::new(column.texts.clone());
        let values = match sort {
            // It takes the type that the table's other files give it.
            _ if reading.options().is_none() && text.null_count() == text.len() => {
                Ok(Arc::new(NullArray::new(text.len())) as ArrayRef)
            }
            Sort::Text => Ok(text.clone()),
            Sort::Flag => {
                let flags = column.texts.iter().map(|text| flag(text?));
                Ok(Arc::new(flags.collect::<BooleanArray>()) as ArrayRef)
            }
            Sort::Number => {
                let notation = match options.decimal {
                    Some(DecimalMark::Point) => Notation::Point,
                    Some(DecimalMark::Comma) => Notation::Comma,
                    None => notation.settled_by(digits(column)),
                };
                numbers(column, notation, &body.lines)
            }
            Sort::Date => {
                if column
                    .cells()
                    .all(|(_, text)| dates::could_start_with_year(text))
                {
                    warnings.add(format!(
                        "{name} was read with its years last. If they come first, write all four digits."
                    ));
                }
                moments(column, options.dates, order, &body.lines)
            }
        };
        let values = match (values, reading) {
            (Err(doubt), Reading::File(_)) => {
                warnings.add(format!("{name} is text. {doubt}"));
                text.clone()
            }
            (values, _) => values?,
        };
        let loss = loss(column, &values, &body.lines);
        columns.push((name.clone(), values, true));
        headings.push(column.heading.clone());
        match (loss, reading, columns.last_mut()) {
            (Some(_), Reading::File(_), Some((_, values, _))) => *values = text,
            (Some(loss), ..) => {
                let spare = names.claim(&format!("{name} as written"), 0);
                warnings.add(format!("{name} {loss}. {spare} has the cells' own text."));
                columns.push((spare, text, true));
                headings.push(column.heading.clone());
            }
            (None, ..) => {}
        }
    }
    let rows = RecordBatch::try_from_iter_with_nullable(columns).map_err(|_| SheetError::Empty)?;
    Ok((rows, headings))
}

#[derive(Default)]
struct Names(BTreeSet<String>);

impl Names {
    fn claim(&mut self, heading: &str, place: usize) -> String {
        let mut stem: String = sql_name(heading).chars().take(MAX_NAME_CHARS).collect();
        if stem.is_empty() {
            stem = format!("column_{}", place + 1);
        }
        let (mut name, mut count) = (stem.clone(), 1);
        while !self.0.insert(name.clone()) {
            count += 1;
            name = format!("{stem}_{count}");
        }
        name
    }
}

/// Words such as "on request" may stand among numbers or dates. Anything else with a digit in it
/// makes the column text.
fn sort(
    column: &Written,
    name: &str,
    lines: &[usize],
    reading: Reading,
    warnings: &mut Warnings,
) -> Sort {
    let is_text_in_table = matches!(reading, Reading::File(Some(schema))
        if schema.field_with_name(name).is_ok_and(|field| *field.data_type() == DataType::Utf8));
    let is_code = |(row, text): (usize, &str)| {
        let is_padded = Amount::split(text).is_some_and(|it| it.is_code()) && is_amount(text);
        !column.is_number[row] && (is_padded || (text.starts_with('+') && text.contains(' ')))
    };
    let last_word = name.rsplit('_').next().unwrap_or(name);
    if is_text_in_table || CODES.contains(&last_word) || column.cells().any(is_code) {
        return Sort::Text;
    }
    let cells = || column.cells().filter(|(_, text)| !is_blank(text));
    let count = cells().count();
    if count > 0 && cells().all(|(_, text)| flag(text).is_some()) {
        return Sort::Flag;
    }
    let is_day = |(_, text): (_, &str)| {
        text.parse()
            .is_ok_and(|day| SPREADSHEET_DAYS.contains(&day))
    };
    if count > 0 && name.split('_').any(|word| DATES.contains(&word)) && cells().all(is_day) {
        warnings.add(format!(
            "{name} looks like dates that were saved as numbers. If so, format them as dates."
        ));
    }
    let with_digits =
        || cells().filter(|(_, text)| text.contains(char::is_numeric) && *text != "#DIV/0!");
    let is_date: fn(&str) -> bool = |text| dates::read(text).is_some();
    let tests = [
        (Sort::Date, "a date", is_date),
        (Sort::Number, "a number", is_amount),
    ];
    let candidates = with_digits().count();
    for (sort, noun, fits) in tests {
        let few = candidates / 4;
        let misfits = with_digits().filter(|(_, text)| !fits(text));
        match misfits.take(few + 1).collect::<Vec<_>>()[..] {
            [] if candidates > 0 && candidates * 2 >= count => return sort,
            ref all @ [(row, text), ..] if all.len() <= few => warnings.add(format!(
                "{name} is text, because {} in line {} is not {noun}.",
                quoted(text),
                lines[row]
            )),
            _ => {}
        }
    }
    Sort::Text
}

fn is_blank(text: &str) -> bool {
    BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(text))
}

fn flag(text: &str) -> Option<bool> {
    let among = |words: [&str; 2]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    (among(["yes", "true"]) || among(["no", "false"])).then(|| among(["yes", "true"]))
}

/// Those that were typed, and so show a notation.
fn digits(column: &Written) -> impl Iterator<Item = &str> {
    let typed = column.cells().filter(|(row, _)| !column.is_number[*row]);
    typed.filter_map(|(_, text)| Some(Amount::split(text)?.digits))
}

fn numbers(column: &Written, notation: Notation, lines: &[usize]) -> Result<ArrayRef, SheetError> {
    let (mut values, mut is_whole) = (vec![None; lines.len()], true);
    for (row, text) in column.cells() {
        let Some(amount) = Amount::split(text) else {
            continue;
        };
        let value = match column.is_number[row] {
            true => amount.value(Notation::Point),
            false => amount.value(notation),
        };
        let value = value.map_err(|_| SheetError::DecimalMark(lines[row], quoted(text)))?;
        // 12.00 is a price, whose half is not to be rounded.
        let decimals = amount.digits.rsplit_once(['.', ',']);
        is_whole &= value.fract() == 0.0
            && value.abs() < 1e15
            && amount.unit.is_none()
            && decimals.is_none_or(|(_, after)| after.len() == 3);
        values[row] = Some(value);
    }
    Ok(if is_whole {
        let whole = values.iter().map(|value| value.map(|value| value as i64));
        Arc::new(whole.collect::<Int64Array>())
    } else {
        Arc::new(Float64Array::from(values))
    })
}

fn moments(
    column: &Written,
    chosen: Option<DateOrder>,
    likely: Option<DateOrder>,
    lines: &[usize],
) -> Result<ArrayRef, SheetError> {
    let spelt: Vec<_> = column.texts.iter().map(|it| dates::read(it?)).collect();
    let order = chosen.or(dates::order(spelt.iter().flatten())).or(likely);
    let moment = |(row, date): (usize, &Option<dates::Spelt>)| {
        let doubt = || SheetError::DateOrder(lines[row], quoted(column.texts.value(row)));
        let moment = date.as_ref().map(|it| it.moment(order).ok_or_else(doubt));
        moment.transpose()
    };
    let moments = spelt.iter().enumerate().map(moment);
    let moments = moments.collect::<Result<Vec<_>, _>>()?;
    Ok(if moments.iter().flatten().all(|ms| ms % DAY_MS == 0) {
        let days = moments.iter().map(|ms| ms.map(|ms| (ms / DAY_MS) as i32));
        Arc::new(days.collect::<Date32Array>())
    } else {
        Arc::new(TimestampMillisecondArray::from(moments).with_timezone("UTC"))
    })
}

/// What the text says that the values do not. It follows the column's name in a sentence.
fn loss(column: &Written, values: &ArrayRef, lines: &[usize]) -> Option<String> {
    let is_lost = |(row, text): &(usize, &str)| values.is_null(*row) && !is_blank(text);
    if let Some((row, text)) = column.cells().find(is_lost) {
        let (text, line) = (quoted(text), lines[row]);
        return Some(format!("is empty for words such as {text} in line {line}"));
    }
    let amounts = column.cells().filter(|_| values.data_type().is_numeric());
    let units = amounts.filter_map(|(_, text)| Amount::split(text)?.unit);
    let units = Vec::from_iter(units.collect::<BTreeSet<_>>());
    (units.len() > 1).then(|| format!("mixes {}, and none was converted", units.join(" and ")))
}
