//! One picture: a row for each measure, a column for each sweep, and a line for each policy.

use std::path::Path;

use plotters::{
    coord::{
        Shift,
        ranged1d::{AsRangedCoord, ValueFormatter},
    },
    prelude::*,
};

use crate::{MEASURES, POLICIES, Sweep};

const PANEL: (u32, u32) = (440, 210);
const LEGEND_HEIGHT: u32 = 36;
const FONT: &str = "sans-serif";

/// Lines often lie on each other, so the earlier ones are wider. The colours are Okabe and Ito's.
const STROKES: [(RGBColor, u32); POLICIES.len()] = [
    (RGBColor(190, 190, 190), 8),
    (RGBColor(213, 94, 0), 4),
    (RGBColor(86, 180, 233), 3),
    (RGBColor(0, 0, 0), 1),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub fn draw(path: &Path, sweeps: &[Sweep]) -> anyhow::Result<()> {
    let (rows, columns) = (MEASURES.len(), sweeps.len());
    let size = (
        PANEL.0 * columns as u32,
        PANEL.1 * rows as u32 + LEGEND_HEIGHT,
    );
    let whole = SVGBackend::new(path, size).into_drawing_area();
    whole.fill(&WHITE)?;
    let (top, rest) = whole.split_vertically(LEGEND_HEIGHT);
    legend(&top)?;
    for (place, area) in rest.split_evenly((rows, columns)).iter().enumerate() {
        let (measure, sweep) = (place / columns, &sweeps[place % columns]);
        // One scale serves a whole row.
        let points = sweeps.iter().flat_map(|sweep| &sweep.points);
        let all = points.flat_map(|(_, figures)| figures.map(|figures| figures[measure]));
        let (least, most) = (
            all.clone().fold(f64::MAX, f64::min),
            all.fold(0.0, f64::max),
        );
        if most > 20.0 * least && least > 0.0 {
            panel(area, sweep, measure, (least / 2.0..most * 2.0).log_scale())?;
        } else {
            panel(area, sweep, measure, 0.0..most * 1.1)?;
        }
    }
    Ok(whole.present()?)
}

fn legend(area: &Area) -> anyhow::Result<()> {
    let lefts = (64..).step_by(130);
    for (((name, _), (colour, width)), left) in POLICIES.into_iter().zip(STROKES).zip(lefts) {
        let line = [(left, 18), (left + 36, 18)];
        area.draw(&PathElement::new(line, colour.stroke_width(width)))?;
        area.draw(&Text::new(name, (left + 44, 12), (FONT, 17)))?;
    }
    Ok(())
}

fn panel<Scale>(area: &Area, sweep: &Sweep, measure: usize, scale: Scale) -> anyhow::Result<()>
where
    Scale: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
{
    let points = &sweep.points;
    let mut chart = ChartBuilder::on(area)
        .caption(MEASURES[measure], (FONT, 17))
        .margin(8)
        .margin_right(20)
        .x_label_area_size(38)
        .y_label_area_size(56)
        .build_cartesian_2d(points[0].0..points[points.len() - 1].0, scale)?;
    let label = |value: &f64| ((value * 1000.0).round() / 1000.0).to_string();
    chart
        .configure_mesh()
        .x_desc(sweep.varied)
        .x_labels(6)
        .y_labels(6)
        .x_label_formatter(&label)
        .y_label_formatter(&label)
        .label_style((FONT, 15))
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .draw()?;
    for (policy, (colour, width)) in STROKES.into_iter().enumerate() {
        let line = points
            .iter()
            .map(|(x, figures)| (*x, figures[policy][measure]));
        chart.draw_series(LineSeries::new(line, colour.stroke_width(width)))?;
    }
    Ok(())
}
