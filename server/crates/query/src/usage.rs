//! How much each parameter name is used, and as which kinds.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use library::index::{IndexError, Run};
pub use model::sql::quote_name as quote;
use model::{kind::Kind, parameters::ParameterUse};

use crate::scope::Scope;

/// A name with at least one value in scope.
#[derive(Default)]
pub struct Usage<'a> {
    pub families: u64,
    /// Each kind, with how many types have the name as that kind. The commonest is first.
    pub kinds: Vec<(&'a str, u64)>,
}

impl<'a> Usage<'a> {
    pub fn of(scopes: &'a [Scope], name: &'a str) -> Result<Option<Self>, IndexError> {
        let mut usage = Self::default();
        for scope in scopes {
            let runs: Vec<_> = scope.segment().runs_named(name).collect();
            if runs.len() == 1 {
                count(scope, runs, |run, families, types| {
                    usage.add(run.kind, families, types)
                })?;
                continue;
            }
            // One family may have the name as several kinds.
            let mut families = HashSet::default();
            scope.segment().scan(runs, |run, block| {
                let rows = block
                    .values(&run)
                    .filter_map(|(type_row, _)| scope.family_of(type_row));
                let types = rows.fold(0, |types, row| {
                    usage.families += u64::from(families.insert(row));
                    types + 1
                });
                if types > 0 {
                    usage.add(run.kind, 0, types);
                }
            })?;
        }
        Ok((!usage.kinds.is_empty()).then_some(usage))
    }

    /// As [`Usage::of`], for names that count as one. A family counts once for each that it has.
    pub fn of_any(
        scopes: &'a [Scope],
        names: impl IntoIterator<Item = &'a String>,
    ) -> Result<Option<Self>, IndexError> {
        let mut all = Self::default();
        for name in names {
            let own = Self::of(scopes, name)?.unwrap_or_default();
            all.families += own.families;
            own.kinds
                .into_iter()
                .for_each(|(kind, types)| all.add(kind, 0, types));
        }
        Ok((!all.kinds.is_empty()).then_some(all))
    }

    /// Every name that `wanted` accepts. A family that has a name as several kinds counts once for
    /// each, unlike in [`Usage::of`].
    pub fn of_all(
        scopes: &'a [Scope],
        wanted: impl Fn(&str) -> bool,
    ) -> Result<HashMap<&'a str, Self>, IndexError> {
        let mut names = HashMap::<_, Self>::default();
        for scope in scopes {
            let runs = scope.segment().runs().filter(|run| wanted(run.name));
            count(scope, runs, |run, families, types| {
                names
                    .entry(run.name)
                    .or_default()
                    .add(run.kind, families, types)
            })?;
        }
        Ok(names)
    }

    fn add(&mut self, kind: &'a str, families: u64, types: u64) {
        self.families += families;
        match self.kinds.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, count)) => *count += types,
            None => self.kinds.push((kind, types)),
        }
        self.kinds
            .sort_by_key(|&(kind, types)| (Reverse(types), kind));
    }

    pub fn commonest_kind(&self) -> Kind {
        Kind::named(self.kinds[0].0)
    }

    pub fn describe(&self, name: &str) -> ParameterUse {
        ParameterUse {
            name: name.to_owned(),
            english_name: family::english_parameter_name(name)
                .filter(|english| *english != name)
                .map(Into::into),
            alias: None,
            kinds: self
                .kinds
                .iter()
                .map(|(kind, _)| Kind::named(kind))
                .collect(),
            column_kind: self.commonest_kind(),
            families: self.families,
            types: self.kinds.iter().map(|(_, types)| types).sum(),
        }
    }
}

/// Gives the families and types of each run that has some in scope.
fn count<'a>(
    scope: &Scope,
    runs: impl IntoIterator<Item = Run<'a>>,
    mut counted: impl FnMut(Run<'a>, u64, u64),
) -> Result<(), IndexError> {
    if scope.is_whole() {
        for run in runs {
            let (families, types) = (run.family_count as u64, run.values.len() as u64);
            counted(run, families, types);
        }
        return Ok(());
    }
    scope.segment().scan(runs, |run, block| {
        let (mut families, mut types, mut last) = (0, 0, None);
        for row in block
            .values(&run)
            .filter_map(|(type_row, _)| scope.family_of(type_row))
        {
            families += u64::from(last.replace(row) != Some(row));
            types += 1;
        }
        if types > 0 {
            counted(run, families, types);
        }
    })
}

/// ` Did you mean "A" or "B"?` for the parameters and `others` most like `name`, or nothing.
pub fn suggest(scopes: &[Scope], name: &str, others: &[&str]) -> Result<String, IndexError> {
    const SUGGESTIONS: usize = 3;
    const LEAST_LIKENESS: f64 = 0.8;
    const COMPARED_CHARS: usize = 64;

    let fold = |name: &str| {
        name.chars()
            .take(COMPARED_CHARS)
            .collect::<String>()
            .to_lowercase()
            .replace('_', " ")
    };
    let asked = fold(name);
    let likeness = |other: &str| {
        let other = fold(other);
        let floor = if asked.len() > 2 && other.contains(&asked) {
            LEAST_LIKENESS
        } else {
            0.0
        };
        strsim::jaro_winkler(&asked, &other).max(floor)
    };
    let parameters = Usage::of_all(scopes, |_| true)?;
    let known = parameters
        .iter()
        .map(|(name, usage)| (*name, usage.families));
    let mut near: Vec<_> = known
        .chain(others.iter().map(|other| (*other, u64::MAX)))
        .map(|(other, families)| {
            let english = family::english_parameter_name(other).map_or(0.0, likeness);
            (likeness(other).max(english), families, other)
        })
        .filter(|&(likeness, ..)| likeness >= LEAST_LIKENESS)
        .collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)).then(a.2.cmp(b.2)));
    near.dedup_by_key(|&mut (.., other)| other);

    let quoted: Vec<_> = near
        .iter()
        .take(SUGGESTIONS)
        .map(|(.., other)| quote(other))
        .collect();
    Ok(if quoted.is_empty() {
        String::new()
    } else {
        format!(" Did you mean {}?", quoted.join(" or "))
    })
}
