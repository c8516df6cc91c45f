//! How a quantity is spread over the types. Each bar leads to its families.

use std::sync::Arc;

use leptos::prelude::*;
use model::{
    browse::Condition,
    parameters::{Bin, ParameterValues},
    units,
};

use super::{families_href, having};
use crate::{
    components::Panel,
    session::Session,
    text::{count, counted},
};

/// As many as fit side by side on a phone.
const MAX_AXIS_LABELS: usize = 5;

#[component]
pub fn Histogram(values: Arc<ParameterValues>) -> impl IntoView {
    let system = Session::current().units();
    let kind = values.usage.kinds.first()?;
    let tallest = values.histogram.iter().map(|bin| bin.types).max()?;
    let label_every = values.histogram.len().div_ceil(MAX_AXIS_LABELS);

    let column = |(index, bin): (usize, &Bin)| {
        let edge = index.is_multiple_of(label_every).then(|| {
            let from = units::format(kind, bin.from, system);
            view! { <span class="edge" aria-hidden="true">{from}</span> }
        });
        let bar = (bin.types > 0).then(|| bar(&values.usage.name, bin, tallest));
        view! { <li>{bar}{edge}</li> }
    };
    let columns = values
        .histogram
        .iter()
        .enumerate()
        .map(column)
        .collect_view();
    Some(view! {
        <Panel title=t!("Distribution") hint=t!("By number of types. A bar leads to its families.")>
            <ol class="histogram">{columns}</ol>
        </Panel>
    })
}

fn bar(name: &str, bin: &Bin, tallest: u64) -> impl IntoView + use<> {
    let Bin {
        min, max, types, ..
    } = bin.clone();
    let range = if min == max {
        min.clone()
    } else {
        t!("{min} to {max}", min, max)
    };
    let words = format!("{range}: {}", counted(types, "type"));
    let href = families_href(
        Condition {
            min,
            max,
            ..having(name)
        },
        None,
    );
    let height = format!("height: {:.1}%", 100.0 * types as f64 / tallest as f64);
    let label = words.clone();
    view! {
        <a href=href aria-label=label title=words>
            <span class="count">{count(types)}</span>
            <span class="column" style=height></span>
        </a>
    }
}
