//! Checks families against the standards. Templates are no products, so none covers them.

use std::{cmp::Reverse, collections::BTreeMap};

use family::text::{clean_name, quoted};
use foldhash::{HashMap, HashSet};
use library::{
    fold,
    index::{IndexError, State},
};
use model::{
    browse::{Condition, Facet},
    family::FamilyId,
    standard::{CollectionScore, MAX_STANDARDS, Score, Standard, StandardScore, Standards},
};

use crate::{
    Engine, QueryError,
    browse::having,
    condition::{Test, same_text},
    conventions::Conventions,
    documents::Shelf,
    scope::Scope,
};

pub const STANDARDS: Shelf = Shelf {
    kind: "standard",
    most: MAX_STANDARDS,
    megabytes: 10,
};

const LISTED_COLLECTIONS: usize = 200;

/// Stands for every standard in a filter.
const ANY: &str = "*";

impl Engine {
    pub async fn standards(&self) -> Result<Standards, QueryError> {
        self.on_library(|snapshot, conventions| {
            Ok(scores(&Scope::all(snapshot, State::Current), conventions)?)
        })
        .await
    }

    /// It may ask for a parameter that no family has yet.
    pub async fn put_standard(
        &self,
        by: &str,
        mut standard: Standard,
    ) -> Result<Standard, QueryError> {
        let Standard {
            category,
            parameter,
            min,
            max,
            one_of,
            ..
        } = &mut standard;
        for text in [category, parameter, min, max].into_iter().chain(one_of) {
            *text = clean_name(text);
        }
        standard.one_of.retain(|value| !value.is_empty());
        standard.collection = family::clean_collection(&standard.collection);
        standard.check().map_err(QueryError::invalid)?;
        let checked = self.on_library(move |snapshot, conventions| {
            let scopes = Scope::all(snapshot, State::Current);
            Checker::new(&standard, &scopes, conventions)
                .test
                .check_bounds(&scopes)?;
            Ok(standard)
        });
        let standard = checked.await?;
        self.save(&STANDARDS, &standard.id, (&standard, 1), by)
            .await?;
        Ok(standard)
    }

    pub async fn delete_standard(&self, id: &str) -> Result<(), QueryError> {
        self.delete(&STANDARDS, id).await
    }

    /// For those of these families that fall short, a sentence on each standard.
    pub async fn breaches(
        &self,
        ids: Vec<FamilyId>,
    ) -> Result<BTreeMap<FamilyId, Vec<String>>, QueryError> {
        self.refresh_conventions().await?;
        if self.conventions().standards.is_empty() {
            return Ok(BTreeMap::new());
        }
        self.on_library(move |snapshot, conventions| {
            let ids: HashSet<_> = ids.iter().map(|id| id.0).collect();
            Ok(breaches(
                Scope::all(snapshot, State::Current),
                conventions,
                &ids,
            )?)
        })
        .await
    }
}

struct Checker<'a> {
    standard: &'a Standard,
    test: Test,
}

impl<'a> Checker<'a> {
    fn new(standard: &'a Standard, scopes: &[Scope], conventions: &Conventions) -> Self {
        let condition = Condition {
            param: standard.parameter.clone(),
            is: String::new(),
            min: standard.min.clone(),
            max: standard.max.clone(),
        };
        let test = Test {
            one_of: standard.one_of.clone(),
            refuses_empty: true,
            ..Test::new(
                scopes,
                Some(&conventions.aliases),
                &condition,
                standard.units,
            )
        };
        Self { standard, test }
    }

    fn all(scopes: &[Scope], conventions: &'a Conventions) -> Vec<Self> {
        let standards = conventions.standards.iter();
        standards
            .map(|standard| Self::new(standard, scopes, conventions))
            .collect()
    }

    /// Visits each family that it covers, with `None` if that passes, and else its types that fail.
    /// A family that lists no types has no value for any parameter.
    fn check(
        &self,
        scope: &Scope,
        mut visit: impl FnMut(usize, Option<&[usize]>),
    ) -> Result<(), IndexError> {
        let (
            segment,
            Standard {
                category,
                collection,
                ..
            },
        ) = (scope.segment(), self.standard);
        let inside = format!("{}/", fold(collection));
        let tests = [
            (!category.is_empty())
                .then(|| having(scope, Facet::Category, |it| same_text(it, category))),
            (!collection.is_empty()).then(|| {
                having(scope, Facet::Collection, |it| {
                    (fold(it) + "/").starts_with(&inside)
                })
            }),
        ];
        let is_covered = |&row: &usize| {
            !segment.families().template.value(row) && tests.iter().flatten().all(|it| it[row])
        };
        let (passing, mut failing) = (self.test.passing(segment)?, Vec::new());
        for row in scope.family_rows().filter(is_covered) {
            failing.clear();
            failing.extend(segment.types_of(row).filter(|&type_row| !passing[type_row]));
            let passes = failing.is_empty() && !segment.types_of(row).is_empty();
            visit(row, (!passes).then_some(&failing));
        }
        Ok(())
    }
}

fn scores(scopes: &[Scope], conventions: &Conventions) -> Result<Standards, IndexError> {
    let checkers = Checker::all(scopes, conventions);
    let (mut scores, mut by_collection) = (
        vec![Score::default(); checkers.len()],
        HashMap::<_, Score>::default(),
    );
    for scope in scopes {
        let collections = &scope.segment().families().collection;
        let mut verdicts = vec![None; scope.segment().families().id.len()];
        for (checker, score) in checkers.iter().zip(&mut scores) {
            checker.check(scope, |row, failing| {
                score.count(failing.is_none());
                *verdicts[row].get_or_insert(true) &= failing.is_none();
            })?;
        }
        for (row, verdict) in verdicts.into_iter().enumerate() {
            if let Some(passes) = verdict {
                by_collection
                    .entry(collections.value(row))
                    .or_default()
                    .count(passes);
            }
        }
    }
    let mut collections = Vec::from_iter(by_collection);
    collections.sort_by_key(|&(name, score)| (score.percent(), Reverse(score.covered), name));
    let listed = collections.iter().take(LISTED_COLLECTIONS);
    let standards = conventions.standards.iter().cloned().zip(scores);
    Ok(Standards {
        standards: standards
            .map(|(standard, score)| StandardScore { standard, score })
            .collect(),
        collections: listed
            .map(|&(name, score)| CollectionScore {
                collection: name.to_owned(),
                score,
            })
            .collect(),
        omitted: collections.len().saturating_sub(LISTED_COLLECTIONS) as u64,
    })
}

pub fn keep_failing(
    scopes: &mut [Scope],
    conventions: &Conventions,
    id: &str,
) -> Result<(), QueryError> {
    let chosen = conventions
        .standards
        .iter()
        .filter(|it| id == ANY || same_text(&it.id, id));
    let checkers: Vec<_> = chosen
        .map(|it| Checker::new(it, scopes, conventions))
        .collect();
    if checkers.is_empty() && id != ANY {
        return Err(QueryError::invalid(format!(
            "There is no standard {}.",
            quoted(id)
        )));
    }
    for scope in scopes {
        let mut fails = vec![false; scope.segment().families().id.len()];
        for checker in &checkers {
            checker.check(scope, |row, failing| fails[row] |= failing.is_some())?;
        }
        scope.retain(|row| fails[row]);
    }
    Ok(())
}

fn breaches(
    mut scopes: Vec<Scope>,
    conventions: &Conventions,
    ids: &HashSet<i64>,
) -> Result<BTreeMap<FamilyId, Vec<String>>, IndexError> {
    let (checkers, mut breaches) = (
        Checker::all(&scopes, conventions),
        BTreeMap::<_, Vec<_>>::new(),
    );
    for scope in &mut scopes {
        let families = scope.segment().families().id.clone();
        scope.retain(|row| ids.contains(&families.value(row)));
        for checker in checkers.iter().filter(|_| scope.count() > 0) {
            let (types, requirement) = (scope.segment().types()?, checker.standard.requirement());
            let name = |&type_row: &usize| quoted(types.name.value(type_row));
            checker.check(scope, |row, failing| {
                let fault = match failing {
                    None => return,
                    Some([]) => "this family lists no types".to_owned(),
                    Some([only]) => format!("{} does not", name(only)),
                    Some([first, others @ ..]) => {
                        format!("{} and {} more do not", name(first), others.len())
                    }
                };
                let breach =
                    format!("A standard says that every type has {requirement}, but {fault}.");
                breaches
                    .entry(FamilyId(families.value(row)))
                    .or_default()
                    .push(breach);
            })?;
        }
    }
    Ok(breaches)
}
