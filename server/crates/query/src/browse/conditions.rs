//! Keeps the families that have one type which meets every condition on a parameter.

use foldhash::HashSet;
use library::index::{Block, IndexError, Run};
use model::{
    browse::{Condition, LibraryFilter},
    kind::Kind,
    units::{self, UnitSystem},
};

use crate::{
    QueryError,
    scope::Scope,
    usage::{self, Usage},
};

const MAX_CONDITIONS: usize = 20;

pub struct Conditions {
    tests: Vec<Test>,
}

struct Test {
    names: HashSet<String>,
    condition: Condition,
    system: UnitSystem,
}

impl Conditions {
    pub fn new(scopes: &[Scope], filter: &LibraryFilter) -> Result<Self, QueryError> {
        let conditions = filter.conditions();
        if conditions.len() > MAX_CONDITIONS {
            return Err(QueryError::invalid(format!(
                "A filter can have {MAX_CONDITIONS} conditions. Remove some."
            )));
        }
        let system = filter.units.unwrap_or_default();
        let tests = conditions
            .into_iter()
            .map(|condition| Test::new(scopes, condition, system));
        Ok(Self {
            tests: tests.collect::<Result<_, _>>()?,
        })
    }

    pub fn narrow(&self, scope: &mut Scope) -> Result<(), IndexError> {
        if self.tests.is_empty() {
            return Ok(());
        }
        let segment = scope.segment();
        // By type row, how many of the tests it has passed without a gap.
        let mut passed = vec![0; segment.family_of_type().len()];
        for (number, test) in (0u8..).zip(&self.tests) {
            segment.scan(
                test.names.iter().flat_map(|name| segment.runs_named(name)),
                |run, block| {
                    let terms = test.passing_terms(&run, block);
                    for (type_row, term) in block.values(&run) {
                        if terms[term - run.terms.start] && passed[type_row] == number {
                            passed[type_row] += 1;
                        }
                    }
                },
            )?;
        }
        let all = self.tests.len() as u8;
        let rows = 0..segment.families().id.len();
        let keep: Vec<_> = rows
            .map(|row| passed[segment.types_of(row)].contains(&all))
            .collect();
        scope.retain(|row| keep[row]);
        Ok(())
    }
}

impl Test {
    /// The name as typed, or failing that in another letter case or language.
    fn new(scopes: &[Scope], condition: Condition, system: UnitSystem) -> Result<Self, QueryError> {
        let asked = condition.param.as_str();
        let usages = match Usage::of(scopes, asked)? {
            Some(usage) => [(asked, usage)].into_iter().collect(),
            None => Usage::of_all(scopes, |name| {
                same_text(name, asked)
                    || family::english_parameter_name(name)
                        .is_some_and(|name| same_text(name, asked))
            })?,
        };
        if usages.is_empty() {
            let nearest = usage::suggest(scopes, asked, &[])?;
            return Err(QueryError::invalid(format!(
                "No family here has a parameter named \"{asked}\".{nearest}"
            )));
        }

        let kinds = usages.values().flat_map(|usage| &usage.kinds);
        let numeric = kinds
            .map(|&(kind, types)| (types, Kind::named(kind)))
            .filter(|(_, kind)| kind.is_numeric());
        let commonest_numeric = numeric.max().map(|(_, kind)| kind);
        for bound in [&condition.min, &condition.max]
            .into_iter()
            .filter(|bound| !bound.is_empty())
        {
            let Some(kind) = &commonest_numeric else {
                return Err(QueryError::invalid(format!(
                    "{asked} is text, so it has no range. Give it a value instead."
                )));
            };
            units::parse_typed(kind, bound, system)
                .map_err(|error| QueryError::invalid(format!("{asked}: \"{bound}\" {error}.")))?;
        }
        let names = usages.into_keys().map(Into::into).collect();
        Ok(Self {
            names,
            condition,
            system,
        })
    }

    /// By term of the run, whether it passes.
    fn passing_terms(&self, run: &Run, block: &Block) -> Vec<bool> {
        let Condition { is, min, max, .. } = &self.condition;
        let kind = Kind::named(run.kind);
        let parse = |text: &str| {
            kind.is_numeric()
                .then(|| units::parse_typed(&kind, text, self.system).ok())
                .flatten()
        };
        let (wanted, least, greatest) = (parse(is), parse(min), parse(max));
        // Pages round, and people type what they see. Formatting is slow, so only near misses try it.
        let is_shown_as = |number: f64, wanted: f64| {
            (number - wanted).abs() < 0.01 * wanted.abs()
                && parse(&units::format(&kind, number, self.system)) == Some(wanted)
        };
        let passes = |term| {
            let number = block.number(term);
            let equal = || match number.zip(wanted) {
                Some((number, wanted)) => number == wanted || is_shown_as(number, wanted),
                None => same_text(block.terms.value.value(term).trim(), is),
            };
            (is.is_empty() || equal())
                && (min.is_empty()
                    || number
                        .zip(least)
                        .is_some_and(|(number, least)| number >= least))
                && (max.is_empty()
                    || number
                        .zip(greatest)
                        .is_some_and(|(number, greatest)| number <= greatest))
        };
        run.terms.clone().map(passes).collect()
    }
}

fn same_text(a: &str, b: &str) -> bool {
    a.chars()
        .flat_map(char::to_lowercase)
        .eq(b.chars().flat_map(char::to_lowercase))
}
