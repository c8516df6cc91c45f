//! An answer as charts: one for each column of numbers, since their scales may differ.

mod line;

use std::{collections::HashSet, sync::Arc};

use leptos::prelude::*;
use model::{saved::Chart, sql::SqlAnswer};
use serde_json::Value;

use self::line::Lines;
use super::answer::{FAMILY_ID, is_numeric, page_of, readable};
use crate::{
    components::{Empty, icon},
    text::count,
};

const MAX_CHARTS: usize = 6;
const MAX_BARS: usize = 50;
const MAX_POINTS: usize = 1000;

#[component]
pub fn Charts(answer: Arc<SqlAnswer>, chart: Chart) -> impl IntoView {
    let (mut labels, measures) = roles(&answer);
    if measures.is_empty() || answer.rows.is_empty() {
        return view! {
            <Empty icon=icon::SLIDERS title=t!("There are no numbers to draw")>
                <p>{t!("Add a column of numbers, such as a count for each group.")}</p>
            </Empty>
        }
        .into_any();
    }
    let most = match chart {
        Chart::Bar => MAX_BARS,
        Chart::Line => MAX_POINTS,
    };
    let rows = &answer.rows[..answer.rows.len().min(most)];
    if chart == Chart::Bar {
        labels.truncate(needed(rows, &labels));
    }
    let figure = |&measure: &usize| {
        let data = Data {
            answer: &answer,
            rows,
            labels: &labels,
            measure,
        };
        let drawing = match chart {
            Chart::Bar => bars(&data),
            Chart::Line => Lines::new(&data).view(),
        };
        view! { <figure><figcaption>{data.title()}</figcaption>{drawing}</figure> }
    };
    let figures = measures.iter().take(MAX_CHARTS).map(figure).collect_view();
    let cut = (answer.rows.len() > most).then(|| {
        t!(
            "Only the first {most} rows are drawn.",
            most = count(most as u64)
        )
    });
    view! {
        {cut.map(|cut| view! { <p class="hint">{cut}</p> })}
        <div class="charts">{figures}</div>
    }
    .into_any()
}

/// The places of the columns that name a row, and of those that measure it. The first column names
/// it even if it is a number, as a width does when types are counted by width.
fn roles(answer: &SqlAnswer) -> (Vec<usize>, Vec<usize>) {
    let columns = &answer.columns;
    let is_id = |place: &usize| [FAMILY_ID, "type_id"].contains(&&*columns[*place].name);
    let places: Vec<_> = (0..columns.len()).filter(|place| !is_id(place)).collect();
    let is_first_of_several =
        |place| answer.rows.len() > 1 && places.len() > 1 && place == places[0];
    let is_label = |&place: &usize| !is_numeric(&columns[place]) || is_first_of_several(place);
    let (labels, measures): (Vec<_>, Vec<_>) = places.iter().copied().partition(is_label);
    if measures.is_empty() {
        return labels
            .into_iter()
            .partition(|&place| !is_numeric(&columns[place]));
    }
    (labels, measures)
}

/// How many of the first labels tell the rows apart as well as all of them do.
fn needed(rows: &[Vec<Value>], labels: &[usize]) -> usize {
    let distinct = |count| {
        let names = rows.iter().map(|row| label(row, &labels[..count]));
        names.collect::<HashSet<_>>().len()
    };
    let most = distinct(labels.len());
    (1..labels.len())
        .find(|&count| distinct(count) == most)
        .unwrap_or(labels.len())
}

/// What one chart draws.
struct Data<'a> {
    answer: &'a SqlAnswer,
    rows: &'a [Vec<Value>],
    labels: &'a [usize],
    measure: usize,
}

impl Data<'_> {
    fn title(&self) -> String {
        let name = |&place: &usize| &*self.answer.columns[place].name;
        let labels: Vec<_> = self.labels.iter().map(name).collect();
        match labels.join(t!(" and ")) {
            labels if labels.is_empty() => name(&self.measure).to_owned(),
            labels => t!("{name} by {labels}", name = name(&self.measure), labels),
        }
    }

    fn value(&self, row: &[Value]) -> Option<f64> {
        row[self.measure].as_f64()
    }

    /// The least and the greatest value, with zero between them.
    fn extent(&self) -> (f64, f64) {
        let values = || self.rows.iter().filter_map(|row| self.value(row));
        (values().fold(0.0, f64::min), values().fold(0.0, f64::max))
    }
}

fn label(row: &[Value], places: &[usize]) -> String {
    let part = |&place: &usize| match readable(&row[place]) {
        text if text.is_empty() || row[place].is_null() => t!("(none)").to_owned(),
        text => text,
    };
    places.iter().map(part).collect::<Vec<_>>().join(" · ")
}

fn bars(data: &Data) -> AnyView {
    let (least, greatest) = data.extent();
    let percent = |length: f64| 100.0 * length / (greatest - least).max(f64::MIN_POSITIVE);
    let bar = |row: &Vec<Value>| {
        let value = data.value(row).unwrap_or_default();
        let (left, width) = (percent(value.min(0.0) - least), percent(value.abs()));
        let text = label(row, data.labels);
        let page = |&place: &usize| page_of(&data.answer.columns, row, place);
        let name = match data.labels.iter().find_map(page) {
            Some(href) => view! { <a href=href>{text.clone()}</a> }.into_any(),
            None => text.clone().into_any(),
        };
        view! {
            <li>
                <span class="name" title=text>{name}</span>
                <span class="track">
                    <span style=format!("margin-left: {left:.2}%; width: {width:.2}%")></span>
                </span>
                <span class="number">{readable(&row[data.measure])}</span>
            </li>
        }
    };
    view! { <ol class="bars">{data.rows.iter().map(bar).collect_view()}</ol> }.into_any()
}
