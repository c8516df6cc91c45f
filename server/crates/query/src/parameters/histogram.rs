//! Bins whose edges are round in the user's units.

use model::{
    kind::Kind,
    parameters::Bin,
    units::{self, UnitSystem},
};

const MOST_BINS: usize = 30;

/// With fewer, the list of values says it all.
const LEAST_DISTINCT: usize = 5;

/// `numbers` are in SI units, one for each type.
pub fn histogram(mut numbers: Vec<f64>, kind: &Kind, system: UnitSystem) -> Vec<Bin> {
    numbers.sort_unstable_by(f64::total_cmp);
    if numbers.chunk_by(|a, b| a == b).count() < LEAST_DISTINCT {
        return Vec::new();
    }
    let unit = units::display_unit(kind, system);
    let [least, greatest] =
        [0, numbers.len() - 1].map(|at| unit.map_or(numbers[at], |unit| unit.from_si(numbers[at])));
    let whole_numbers = numbers.iter().all(|number| number.fract() == 0.0) && unit.is_none();
    let step = round_step((greatest - least) / MOST_BINS as f64).max(if whole_numbers {
        1.0
    } else {
        0.0
    });
    let edge = |place: usize| {
        let shown = ((least / step).floor() + place as f64) * step;
        unit.map_or(shown, |unit| unit.to_si(shown))
    };
    // Numbers at the far ends of floating point have no round edges.
    if !(edge(0) < edge(1) && edge(0).is_finite() && edge(MOST_BINS + 2).is_finite()) {
        return Vec::new();
    }

    let write = |number: Option<&f64>| {
        number
            .map(|&si| units::format_exact(kind, si, system))
            .unwrap_or_default()
    };
    let (mut bins, mut rest) = (Vec::new(), numbers.as_slice());
    while !rest.is_empty() {
        let (from, to) = (edge(bins.len()), edge(bins.len() + 1));
        let inside;
        (inside, rest) = rest.split_at(rest.partition_point(|&number| number < to));
        bins.push(Bin {
            from,
            to,
            min: write(inside.first()),
            max: write(inside.last()),
            types: inside.len() as u64,
        });
    }
    bins
}

/// The least of 1, 2, 5, 10, 20… (and their tenths) that is at least `step`.
fn round_step(step: f64) -> f64 {
    let power = 10f64.powf(step.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|&round| round >= step)
        .unwrap_or(10.0 * power)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_are_round_in_millimetres() {
        let bins = histogram(
            vec![0.61, 0.7, 0.7, 0.799, 0.9, 2.4],
            &Kind::Length,
            UnitSystem::Metric,
        );
        let edges: Vec<_> = bins
            .iter()
            .map(|bin| (bin.from, bin.to, bin.types))
            .collect();
        assert_eq!(
            edges[..4],
            [(0.6, 0.7, 1), (0.7, 0.8, 3), (0.8, 0.9, 0), (0.9, 1.0, 1)]
        );
        assert_eq!(edges.last(), Some(&(2.4, 2.5, 1)));
    }

    #[test]
    fn whole_numbers_get_whole_bins() {
        let bins = histogram(
            vec![1.0, 2.0, 3.0, 4.0, 5.0],
            &Kind::Integer,
            UnitSystem::Metric,
        );
        assert_eq!(
            bins.iter().map(|bin| bin.from).collect::<Vec<_>>(),
            [1.0, 2.0, 3.0, 4.0, 5.0]
        );
    }

    #[test]
    fn few_or_extreme_numbers_get_none() {
        for numbers in [
            vec![1.0, 1.0, 2.0],
            vec![f64::MIN, -1.0, 0.0, 1.0, f64::MAX],
        ] {
            assert_eq!(histogram(numbers, &Kind::Number, UnitSystem::Metric), []);
        }
    }
}
