//! Tests of a type's parameters, for filters, standards and rules.

use std::collections::BTreeSet;

use library::index::{Block, IndexError, Run, Segment};
use model::{
    browse::Condition,
    kind::Kind,
    units::{self, UnitSystem},
};

use crate::{
    QueryError,
    aliases::AliasBook,
    scope::Scope,
    usage::{self, Usage},
};

/// A type passes if its value under any of the names does.
#[derive(Default)]
pub struct Test {
    /// As it was typed.
    pub asked: String,
    pub names: BTreeSet<String>,
    /// Empty for any.
    pub kind: String,
    pub one_of: Vec<String>,
    pub min: String,
    pub max: String,
    /// Revit saves an unset text parameter as empty text.
    pub refuses_empty: bool,
    pub system: UnitSystem,
}

/// The name as typed, or failing that in another letter case; with its aliases, if those are given.
pub fn names(scopes: &[Scope], aliases: Option<&AliasBook>, asked: &str) -> BTreeSet<String> {
    let segments = scopes.iter().map(Scope::segment);
    let mut names = BTreeSet::from([asked]);
    if segments
        .clone()
        .all(|segment| segment.runs_named(asked).next().is_none())
    {
        let saved = segments.flat_map(|segment| segment.run_table().name.iter().flatten());
        names.extend(saved.filter(|name| same_text(name, asked)));
    }
    names.extend(
        aliases
            .into_iter()
            .flat_map(|it| it.names_with(|name| same_text(name, asked))),
    );
    names.into_iter().map(String::from).collect()
}

/// By type row, whether it passes them all.
pub fn passing_all(tests: &[Test], segment: &Segment) -> Result<Vec<bool>, IndexError> {
    let mut all = vec![true; segment.family_of_type().len()];
    for test in tests {
        let own = test.passing(segment)?;
        all.iter_mut().zip(own).for_each(|(all, own)| *all &= own);
    }
    Ok(all)
}

impl Test {
    pub fn new(
        scopes: &[Scope],
        aliases: Option<&AliasBook>,
        condition: &Condition,
        system: UnitSystem,
    ) -> Self {
        let Condition {
            param,
            is,
            min,
            max,
        } = condition.clone();
        Self {
            names: names(scopes, aliases, &param),
            asked: param,
            one_of: Vec::from_iter((!is.is_empty()).then_some(is)),
            min,
            max,
            system,
            ..Self::default()
        }
    }

    /// Refuses a parameter that no family has, and bounds that do not suit it.
    pub fn check(&self, scopes: &[Scope]) -> Result<(), QueryError> {
        if Usage::of_any(scopes, &self.names)?.is_none() {
            let (asked, nearest) = (&self.asked, usage::suggest(scopes, &self.asked, &[])?);
            return Err(QueryError::invalid(format!(
                "No family here has a parameter named \"{asked}\".{nearest}"
            )));
        }
        self.check_bounds(scopes)
    }

    pub fn check_bounds(&self, scopes: &[Scope]) -> Result<(), QueryError> {
        let asked = &self.asked;
        for bound in [&self.min, &self.max]
            .into_iter()
            .filter(|bound| !bound.is_empty())
        {
            let Some(usage) = Usage::of_any(scopes, &self.names)? else {
                break;
            };
            let mut kinds = usage.kinds.iter().map(|(kind, _)| Kind::named(kind));
            let Some(kind) = kinds.find(Kind::is_numeric) else {
                return Err(QueryError::invalid(format!(
                    "{asked} is text, so it has no range. Give it a value instead."
                )));
            };
            units::parse_typed(&kind, bound, self.system)
                .map_err(|error| QueryError::invalid(format!("{asked}: \"{bound}\" {error}.")))?;
        }
        Ok(())
    }

    /// By type row.
    pub fn passing(&self, segment: &Segment) -> Result<Vec<bool>, IndexError> {
        let mut passed = vec![false; segment.family_of_type().len()];
        let runs = self.names.iter().flat_map(|name| segment.runs_named(name));
        let runs = runs.filter(|run| self.kind.is_empty() || run.kind == self.kind);
        segment.scan(runs, |run, block| {
            let terms = self.passing_terms(&run, block);
            for (type_row, term) in block.values(&run) {
                passed[type_row] |= terms[term - run.terms.start];
            }
        })?;
        Ok(passed)
    }

    /// By term of the run, whether it passes.
    fn passing_terms(&self, run: &Run, block: &Block) -> Vec<bool> {
        let kind = Kind::named(run.kind);
        let parse = |text: &str| {
            kind.is_numeric()
                .then(|| units::parse_typed(&kind, text, self.system).ok())
                .flatten()
        };
        let wanted: Vec<_> = self.one_of.iter().map(|text| (text, parse(text))).collect();
        let (least, greatest) = (parse(&self.min), parse(&self.max));
        // Pages round, and people type what they see. Formatting is slow, so only near misses try it.
        let is_shown_as = |number: f64, wanted: f64| {
            (number - wanted).abs() < 0.01 * wanted.abs()
                && parse(&units::format(&kind, number, self.system)) == Some(wanted)
        };
        let passes = |term| {
            let (number, text) = (block.number(term), block.terms.value.value(term).trim());
            let equal = |&(typed, wanted): &(&String, Option<f64>)| match number.zip(wanted) {
                Some((number, wanted)) => number == wanted || is_shown_as(number, wanted),
                None => same_text(text, typed),
            };
            (wanted.is_empty() || wanted.iter().any(equal))
                && !(self.refuses_empty && text.is_empty())
                && (self.min.is_empty()
                    || number
                        .zip(least)
                        .is_some_and(|(number, least)| number >= least))
                && (self.max.is_empty()
                    || number
                        .zip(greatest)
                        .is_some_and(|(number, greatest)| number <= greatest))
        };
        run.terms.clone().map(passes).collect()
    }
}

pub fn same_text(a: &str, b: &str) -> bool {
    a.chars()
        .flat_map(char::to_lowercase)
        .eq(b.chars().flat_map(char::to_lowercase))
}
