//! A line chart. Places are in percent from the top left corner.

use chrono::{DateTime, NaiveDate, NaiveTime};
use leptos::prelude::*;
use serde_json::Value;

use super::{Data, label};
use crate::pages::query::answer::{is_numeric, readable, rounded};

const MAX_LINES: usize = 6;
const MAX_DOTTED_POINTS: usize = 100;
const TICKS: usize = 5;

pub struct Lines {
    title: String,
    lines: Vec<Line>,
    x_ticks: Vec<Tick>,
    y_ticks: Vec<Tick>,
}

struct Line {
    name: String,
    points: Vec<Point>,
}

struct Point {
    x: f64,
    /// A row with no number is a gap in its line.
    y: Option<f64>,
    note: String,
}

type Tick = (f64, String);

impl Lines {
    /// A first column of numbers or times is a scale, and the other labels then tell lines apart.
    /// Otherwise there is one line, with its rows evenly spaced.
    pub(super) fn new(data: &Data) -> Self {
        let first = data
            .labels
            .first()
            .map(|&place| &data.answer.columns[place]);
        let is_number = first.is_some_and(is_numeric);
        let is_time = first.is_some_and(|it| ["timestamp", "date"].contains(&&*it.type_name));
        let is_scale = is_number || is_time;
        let (along, apart) = data.labels.split_at(match is_scale {
            true => 1,
            false => data.labels.len(),
        });
        let mut rows: Vec<_> = (data.rows.iter().enumerate())
            .filter_map(|(place, row)| match is_scale {
                true => Some((position(&row[along[0]])?, row)),
                false => Some((place as f64, row)),
            })
            .collect();
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));

        let ends = [rows.first(), rows.last()].map(|row| row.map_or(0.0, |row| row.0));
        let (mut across, (bottom, top)) = (Axis::between(ends[0], ends[1]), data.extent());
        let (up, y_ticks) = Axis::between(bottom, top).rounded();
        let mut x_ticks = Vec::<Tick>::new();
        if is_number {
            (across, x_ticks) = across.rounded();
        } else {
            for (x, row) in &rows {
                let x = across.place(*x);
                let is_clear = |last: &Tick| x - last.0 >= 100.0 / TICKS as f64;
                if x_ticks.last().is_none_or(is_clear) {
                    x_ticks.push((x, label(row, along)));
                }
            }
        }

        let mut lines = Vec::<Line>::new();
        for (x, row) in rows {
            let name = label(row, apart);
            let point = Point {
                x: across.place(x),
                y: data.value(row).map(|value| 100.0 - up.place(value)),
                note: format!(
                    "{}: {}",
                    label(row, data.labels),
                    readable(&row[data.measure])
                ),
            };
            match lines.iter_mut().find(|line| line.name == name) {
                Some(line) => line.points.push(point),
                None => lines.push(Line {
                    name,
                    points: vec![point],
                }),
            }
        }
        Self {
            title: data.title(),
            lines,
            x_ticks,
            y_ticks,
        }
    }

    pub fn view(mut self) -> AnyView {
        let all = self.lines.len();
        self.lines
            .sort_by_key(|line| usize::MAX - line.points.len());
        self.lines.truncate(MAX_LINES);
        let numbered = || (self.lines.iter()).zip((0..).map(|number| format!("series-{number}")));
        let path = |(line, class): (&Line, String)| view! { <path class=class d=line.path() /> };
        let dots = numbered().filter(|(line, _)| line.points.len() <= MAX_DOTTED_POINTS);
        let dots = dots.flat_map(|(line, class)| {
            line.points.iter().filter_map(move |point| {
                let style = format!("left: {:.2}%; top: {:.2}%", point.x, point.y?);
                let (class, note) = (format!("spot {class}"), point.note.clone());
                Some(view! { <span class=class style=style title=note></span> })
            })
        });
        let key = |(line, class): (&Line, String)| {
            view! {
                <li>
                    <svg viewBox="0 0 24 4" aria-hidden="true"><path class=class d="M0 2H24" /></svg>
                    {line.name.clone()}
                </li>
            }
        };
        let legend = (all > 1).then(|| {
            let more = (all > MAX_LINES)
                .then(|| t!("{number} more are not drawn", number = all - MAX_LINES));
            let more = more.map(|more| view! { <li>{more}</li> });
            view! { <ul class="keys">{numbered().map(key).collect_view()}{more}</ul> }
        });
        let ticks = |ticks: &[Tick], class: &'static str| {
            let tick = |(place, text): &Tick| {
                let style = format!("--at: {place:.2}%");
                view! { <span class=class style=style><span class="clip">{text.clone()}</span></span> }
            };
            ticks.iter().map(tick).collect_view()
        };
        view! {
            <div class="lines" role="img" aria-label=t!("Line chart of {title}", title = self.title)>
                {ticks(&self.y_ticks, "up")}
                {ticks(&self.x_ticks, "across")}
                <svg viewBox="0 0 100 100" preserveAspectRatio="none">
                    {numbered().map(path).collect_view()}
                </svg>
                {dots.collect_view()}
            </div>
            {legend}
        }
        .into_any()
    }
}

impl Line {
    fn path(&self) -> String {
        let (mut path, mut pen) = (String::new(), 'M');
        for point in &self.points {
            if let Some(y) = point.y {
                path += &format!("{pen}{:.2} {y:.2}", point.x);
            }
            pen = if point.y.is_some() { 'L' } else { 'M' };
        }
        path
    }
}

/// A number, or a time in milliseconds.
fn position(value: &Value) -> Option<f64> {
    let Some(text) = value.as_str() else {
        return value.as_f64();
    };
    let time = match text.parse::<NaiveDate>() {
        Ok(day) => day.and_time(NaiveTime::MIN).and_utc(),
        Err(_) => DateTime::parse_from_rfc3339(text).ok()?.to_utc(),
    };
    Some(time.timestamp_millis() as f64)
}

struct Axis {
    from: f64,
    to: f64,
}

impl Axis {
    fn between(from: f64, to: f64) -> Self {
        let margin = if to > from { 0.0 } else { 1.0 };
        Self {
            from: from - margin,
            to: to + margin,
        }
    }

    /// Widened to steps of 1, 2 or 5 times a power of ten.
    fn rounded(self) -> (Self, Vec<Tick>) {
        let rough = (self.to - self.from) / TICKS as f64;
        let power = 10f64.powf(rough.log10().floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power);
        let step = steps.find(|&step| step >= rough).unwrap_or(10.0 * power);
        let (first, last) = ((self.from / step).floor(), (self.to / step).ceil());
        let axis = Self::between(first * step, last * step);
        let ticks = (0..=TICKS + 1).map(|tick| first + tick as f64);
        let ticks = ticks.filter(|&tick| tick <= last).map(|tick| tick * step);
        let ticks = ticks.map(|at| (axis.place(at), rounded(at))).collect();
        (axis, ticks)
    }

    fn place(&self, value: f64) -> f64 {
        100.0 * (value - self.from) / (self.to - self.from)
    }
}

#[cfg(test)]
mod tests {
    use model::sql::SqlAnswer;
    use serde_json::json;

    use super::{super::roles, *};

    fn check(types: &[&str], rows: Value, expected: &[&str]) {
        let columns = types.iter().map(|it| json!({"name": it, "type": it}));
        let answer: SqlAnswer = serde_json::from_value(json!({
            "columns": columns.collect::<Vec<_>>(), "rows": rows,
            "truncated": false, "warnings": [], "elapsed_ms": 0,
        }))
        .unwrap();
        let (labels, measures) = roles(&answer);
        let data = Data {
            answer: &answer,
            rows: &answer.rows,
            labels: &labels,
            measure: measures[0],
        };
        let paths: Vec<_> = Lines::new(&data).lines.iter().map(Line::path).collect();
        assert_eq!(paths, expected);
    }

    #[test]
    fn numbers_and_times_are_scales_and_other_labels_part_lines() {
        check(
            &["number", "integer"],
            json!([[100, 10], [0, 0], [10, 5]]),
            &["M0.00 100.00L10.00 50.00L100.00 0.00"],
        );
        check(
            &["date", "text", "number"],
            json!([
                ["2026-01-01", "a", 5],
                ["2026-01-02", "b", 10],
                ["2026-01-05", "a", 0]
            ]),
            &["M0.00 50.00L100.00 100.00", "M25.00 0.00"],
        );
    }

    #[test]
    fn text_is_evenly_spaced_and_a_null_is_a_gap() {
        check(
            &["text", "number"],
            json!([["c", 10], ["a", null], ["b", 5]]),
            &["M0.00 0.00M100.00 50.00"],
        );
    }
}
