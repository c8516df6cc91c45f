//! Answers the rules that choose by parameter, for every type that goods are linked to.

use std::collections::BTreeMap;

use library::index::{Block, IndexError, Run, Segment, State};
use model::{
    browse::Condition,
    kind::Kind,
    rule::{ByParameter, Rule},
    units::{self, Notation, UnitSystem},
};
use track::{Choices, Limits};
use warehouse::Warehouse;

use super::{Types, types::TypeAt};
use crate::{
    Engine, QueryError,
    aliases::AliasBook,
    condition::{self, Test, passing_all},
    scope::Scope,
};

/// What the last choices were made from: the commit, the conventions' version, the links' edition
/// and the questions.
pub type Basis = Option<(i64, i64, u64, Vec<String>)>;

impl Engine {
    /// The sites get its choices first, or it would for a moment hold every tag to its own limits.
    pub async fn put_rule(&self, warehouse: &Warehouse, rule: Rule) -> Result<Rule, QueryError> {
        let Some(asked) = rule.parameters.clone() else {
            return Ok(warehouse.put_rule(rule).await?);
        };
        rule.check().map_err(QueryError::invalid)?;
        self.check_choice(asked.clone()).await?;
        let mut last = self.0.stock.choices.lock().await;
        self.choose(warehouse, Some(asked), &mut last).await?;
        Ok(warehouse.put_rule(rule).await?)
    }

    /// Refuses a parameter that no family has, since a rule that chooses nothing stays silent.
    async fn check_choice(&self, asked: ByParameter) -> Result<(), QueryError> {
        self.on_library(move |snapshot, conventions| {
            let scopes = Scope::all(snapshot, State::Current);
            let limits = [asked.above, asked.below]
                .into_iter()
                .filter(|name| !name.is_empty());
            let limits = limits.map(|param| Condition {
                param,
                ..Condition::default()
            });
            (asked.having.into_iter().chain(limits)).try_for_each(|condition| {
                Test::new(&scopes, Some(&conventions.aliases), &condition, asked.units)
                    .check(&scopes)
            })
        })
        .await
    }

    /// Gives the warehouses new choices, if anything that those rest on has changed.
    pub async fn choose_for(&self, warehouse: &Warehouse) -> Result<(), QueryError> {
        self.choose(warehouse, None, &mut *self.0.stock.choices.lock().await)
            .await
    }

    async fn choose(
        &self,
        warehouse: &Warehouse,
        coming: Option<ByParameter>,
        last: &mut Basis,
    ) -> Result<(), QueryError> {
        let rules = warehouse.rules().rules.into_iter();
        let asked: BTreeMap<_, _> = rules
            .flat_map(|it| it.parameters)
            .chain(coming)
            .map(|it| (it.question(), it))
            .collect();
        if asked.is_empty() {
            warehouse.set_choices(Choices::new()).await;
            *last = None;
            return Ok(());
        }
        let ((edition, links), snapshot) = (warehouse.all_links().await?, self.snapshot().await?);
        let conventions = self.conventions();
        let basis = Some((
            snapshot.commit(),
            conventions.version,
            edition,
            asked.keys().cloned().collect(),
        ));
        if *last == basis {
            return Ok(());
        }
        let choose = move || {
            let types = Types::current(&snapshot)?;
            let keys = links.iter().map(|link| link.key().into_owned());
            let mut linked: Vec<_> = keys
                .filter_map(|key| Some((types.by_key(&key)?, key)))
                .collect();
            linked.sort();
            let answer = |(question, asked)| {
                Ok((
                    question,
                    answer(&types, &conventions.aliases, &linked, &asked)?,
                ))
            };
            asked.into_iter().map(answer).collect()
        };
        warehouse
            .set_choices(self.0.workers.run_page(choose).await?)
            .await;
        *last = basis;
        Ok(())
    }
}

/// `linked` are in order.
fn answer(
    types: &Types,
    aliases: &AliasBook,
    linked: &[(TypeAt, String)],
    asked: &ByParameter,
) -> Result<BTreeMap<String, Limits>, IndexError> {
    let scopes = &types.scopes;
    let tests: Vec<_> = asked
        .having
        .iter()
        .map(|it| Test::new(scopes, Some(aliases), it, asked.units))
        .collect();
    let [above, below] = [&asked.above, &asked.below].map(|name| match name.as_str() {
        "" => Vec::new(),
        name => Vec::from_iter(condition::names(scopes, Some(aliases), name)),
    });
    let mut chosen = BTreeMap::new();
    for linked in linked.chunk_by(|a, b| a.0.scope == b.0.scope) {
        let segment = scopes[linked[0].0.scope].segment();
        let passing = passing_all(&tests, segment)?;
        let (above, below) = (
            limits(segment, &above, asked.units)?,
            limits(segment, &below, asked.units)?,
        );
        for (TypeAt { row, .. }, key) in linked.iter().filter(|(at, _)| passing[at.row]) {
            let limits = Limits {
                above: above[*row],
                below: below[*row],
            };
            if !tests.is_empty() || limits != Limits::default() {
                chosen.insert(key.clone(), limits);
            }
        }
    }
    Ok(chosen)
}

/// By type row.
fn limits(
    segment: &Segment,
    names: &[String],
    system: UnitSystem,
) -> Result<Vec<Option<f64>>, IndexError> {
    let mut limits = vec![None; segment.family_of_type().len()];
    segment.scan(
        names.iter().flat_map(|name| segment.runs_named(name)),
        |run, block| {
            let terms: Vec<_> = run
                .terms
                .clone()
                .map(|term| limit(&run, block, term, system))
                .collect();
            for (type_row, term) in block.values(&run) {
                limits[type_row] = limits[type_row].or(terms[term - run.terms.start]);
            }
        },
    )?;
    Ok(limits)
}

/// In the unit that a sensor would give it in. Many families have a temperature as text.
fn limit(run: &Run, block: &Block, term: usize, system: UnitSystem) -> Option<f64> {
    let shown =
        |kind: &Kind, si| units::display_unit(kind, system).map_or(si, |unit| unit.from_si(si));
    let text = block.terms.value.value(term);
    let number = block
        .number(term)
        .map(|si| shown(&Kind::named(run.kind), si));
    let bare = || {
        units::parse(
            &Kind::Number,
            text.trim_end_matches('%'),
            None,
            Notation::Unknown,
        )
        .ok()
    };
    let degrees = || units::parse_typed(&Kind::Temperature, text, system).ok();
    number
        .or_else(bare)
        .or_else(|| degrees().map(|si| shown(&Kind::Temperature, si)))
}
