//! What the zones that a tag was in measured, against the limits that rules set.

use chrono::{DateTime, Utc};
use leptos::prelude::*;
use model::item::Exposure;

use crate::{
    components::{DAY_AND_CLOCK, Panel, Time},
    text::{capitalized, reading},
};

/// The share of the values' range that is left clear above and below them.
const MARGIN: f64 = 0.15;

/// In percent of the plot.
const LABEL_HEIGHT: f64 = 10.0;

/// Nothing if no zone that the tag was in has a sensor.
pub fn chart(exposure: &Exposure) -> Option<AnyView> {
    let plot = Plot::new(exposure)?;
    let (start, end) = (plot.start, exposure.until);
    let value = |value| reading(&exposure.metric, value);
    let limits = [
        (t!("Upper limit"), exposure.above),
        (t!("Lower limit"), exposure.below),
    ];
    let limits = limits.into_iter().filter_map(|(side, limit)| {
        let (top, words) = (plot.y(limit?), format!("{side} {}", value(limit?)));
        Some(view! { <p class="limit" style=format!("top: {top:.2}%")><span>{words}</span></p> })
    });
    let is_apart = plot.y(plot.lowest) - plot.y(plot.highest) > LABEL_HEIGHT;
    let ticks = [plot.highest].into_iter();
    let ticks = ticks.chain(is_apart.then_some(plot.lowest)).map(|tick| {
        let top = format!("top: {:.2}%", plot.y(tick));
        view! { <span class="level" style=top>{value(tick)}</span> }
    });
    let (line, beyond) = plot.paths();
    let verdict = match (exposure.above.or(exposure.below), beyond.is_empty()) {
        (None, _) => t!("No rule sets a limit for it."),
        (_, true) => t!("They stayed within the limit."),
        (_, false) => t!("The shaded parts are beyond the limit."),
    };
    let summary = t!(
        "The zones that it was in measured from {lowest} to {highest}. {verdict}",
        lowest = value(plot.lowest),
        highest = value(plot.highest),
        verdict
    );
    let (ticks, limits) = (ticks.collect_view(), limits.collect_view());
    let title = capitalized(&exposure.metric);
    let panel = view! {
        <Panel title>
            <p class="hint">{summary}</p>
            <div class="exposure">
                <div class="plot">
                    <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
                        <path class="beyond" d=beyond />
                        <path class="line" d=line />
                    </svg>
                    {ticks}
                    {limits}
                </div>
                <p class="axis">
                    <Time at=start format=DAY_AND_CLOCK />
                    <Time at=end format=DAY_AND_CLOCK />
                </p>
            </div>
        </Panel>
    };
    Some(panel.into_any())
}

/// Places times and values, in percent from the top left corner.
struct Plot<'a> {
    exposure: &'a Exposure,
    start: DateTime<Utc>,
    lowest: f64,
    highest: f64,
    /// The values at the lower and upper edges.
    edges: (f64, f64),
}

impl<'a> Plot<'a> {
    fn new(exposure: &'a Exposure) -> Option<Self> {
        let values = || exposure.points.iter().filter_map(|point| point.value);
        let (lowest, highest) = (values().reduce(f64::min)?, values().reduce(f64::max)?);
        let limits = || exposure.above.into_iter().chain(exposure.below);
        let bottom = limits().fold(lowest, f64::min);
        let top = limits().fold(highest, f64::max);
        let margin = if top > bottom {
            MARGIN * (top - bottom)
        } else {
            1.0
        };
        Some(Self {
            exposure,
            start: exposure.points.first()?.time,
            lowest,
            highest,
            edges: (bottom - margin, top + margin),
        })
    }

    fn x(&self, time: DateTime<Utc>) -> f64 {
        let whole = (self.exposure.until - self.start).num_milliseconds().max(1);
        100.0 * (time - self.start).num_milliseconds() as f64 / whole as f64
    }

    fn y(&self, value: f64) -> f64 {
        let (bottom, top) = self.edges;
        100.0 * (top - value) / (top - bottom)
    }

    /// The line, which steps and has gaps, and the areas between it and a limit that it is beyond.
    fn paths(&self) -> (String, String) {
        let Exposure { above, below, .. } = *self.exposure;
        let points = &self.exposure.points;
        let ends = points.iter().skip(1).map(|next| self.x(next.time));
        let (mut line, mut beyond, mut is_joined) = (String::new(), String::new(), false);
        for (point, to) in points.iter().zip(ends.chain([100.0])) {
            if let Some(value) = point.value {
                let (from, y) = (self.x(point.time), self.y(value));
                let pen = if is_joined { 'L' } else { 'M' };
                line += &format!("{pen}{from:.2} {y:.2}H{to:.2}");
                let broken =
                    (above.filter(|&above| value > above)).or(below.filter(|&below| value < below));
                if let Some(limit) = broken.map(|limit| self.y(limit)) {
                    beyond += &format!("M{from:.2} {y:.2}H{to:.2}V{limit:.2}H{from:.2}Z");
                }
            }
            is_joined = point.value.is_some();
        }
        (line, beyond)
    }
}

#[cfg(test)]
mod tests {
    use model::item::Point;

    use super::*;

    #[test]
    fn the_line_breaks_where_there_is_no_sensor_and_only_excursions_are_shaded() {
        let time = |second| DateTime::from_timestamp(second, 0).unwrap();
        let points = [(0, Some(0.0)), (25, None), (50, Some(10.0))];
        let points = points.map(|(second, value)| Point {
            time: time(second),
            value,
        });
        let exposure = Exposure {
            metric: "temperature".into(),
            above: Some(5.0),
            below: None,
            points: points.into(),
            until: time(100),
        };
        let (line, beyond) = Plot::new(&exposure).unwrap().paths();
        assert_eq!(line, "M0.00 88.46H25.00M50.00 11.54H100.00");
        assert_eq!(beyond, "M50.00 11.54H100.00V50.00H50.00Z");
    }
}
