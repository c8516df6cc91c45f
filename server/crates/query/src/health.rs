//! The health page. Every check is counted, and only the findings that are shown get their families.

mod files;
mod likeness;
mod names;

use std::cmp::Reverse;

use library::index::{IndexError, State};
use model::{
    browse::{Condition, LibraryFilter},
    family::FamilyId,
    health::{
        Check, CheckCount, FINDINGS_PER_PAGE, Finding, FindingFilter, Findings, FoundFamily,
        Variant,
    },
};

use crate::{Engine, QueryError, browse::paging, conventions::Conventions, guids, scope::Scope};

const USUAL_MEGABYTES: f64 = 5.0;
const LISTED_VARIANTS: usize = 12;
const SAMPLE: usize = 6;
/// So many ids fit an address.
const LINKED_IDS: usize = 300;

/// A scope's place, and a family's row in it.
type Member = (usize, usize);

struct Suspicion {
    title: String,
    /// Each with about how many families it has.
    ways: Vec<(u64, String, Way)>,
    aliased: bool,
}

/// Tells the families of one variant.
enum Way {
    Named { name: String, kind: String },
    Shared { name: String, guid: String },
    Release(u16, Vec<Member>),
    These(Vec<Member>),
}

impl Engine {
    pub async fn findings(&self, filter: FindingFilter) -> Result<Findings, QueryError> {
        if filter
            .max_megabytes
            .is_some_and(|it| !it.is_finite() || it < 0.0)
        {
            return Err(QueryError::invalid(
                "The limit in megabytes is a number from 0 up.",
            ));
        }
        self.on_library(move |snapshot, conventions| {
            Ok(findings(
                &Scope::all(snapshot, State::Current),
                conventions,
                &filter,
            )?)
        })
        .await
    }
}

fn findings(
    scopes: &[Scope],
    conventions: &Conventions,
    filter: &FindingFilter,
) -> Result<Findings, IndexError> {
    let megabytes = filter.max_megabytes.unwrap_or(USUAL_MEGABYTES);
    let release = filter
        .min_revit_version
        .unwrap_or_else(|| files::usual_release(scopes));
    let [guids, names] = names::of_guids(scopes)?;
    let [kinds, spellings] = names::of_parameters(scopes, &conventions.aliases)?;
    let [duplicates, near] = likeness::duplicates(scopes)?;
    let (large, old) = (files::large(scopes, megabytes), files::old(scopes, release));
    let all = Check::ALL
        .into_iter()
        .zip([guids, kinds, names, spellings, duplicates, near, large, old]);
    let mut all: Vec<_> = all.collect();

    let count = |(check, found): &(Check, Vec<_>)| CheckCount {
        check: *check,
        findings: found.len() as u64,
    };
    let checks = all.iter().map(count).collect();
    let is_chosen = |(check, found): &(Check, Vec<_>)| {
        filter.check.map_or(!found.is_empty(), |it| it == *check)
    };
    let (check, mut found) = all.swap_remove(all.iter().position(is_chosen).unwrap_or(0));
    found.sort_by_cached_key(|it| {
        (
            it.aliased,
            Reverse(it.ways.iter().map(|way| way.0).sum::<u64>()),
            it.title.clone(),
        )
    });
    let (page, places) = paging(filter.page, FINDINGS_PER_PAGE as usize, found.len());
    Ok(Findings {
        families: scopes.iter().map(|scope| scope.count() as u64).sum(),
        checks,
        check,
        max_megabytes: megabytes,
        min_revit_version: release,
        page,
        findings: found
            .drain(places)
            .map(|it| it.finding(scopes))
            .collect::<Result<_, _>>()?,
    })
}

impl Suspicion {
    fn new(title: impl Into<String>, ways: Vec<(u64, String, Way)>) -> Self {
        Self {
            title: title.into(),
            ways,
            aliased: false,
        }
    }

    fn finding(mut self, scopes: &[Scope]) -> Result<Finding, IndexError> {
        self.ways.sort_by(|a, b| (b.0, &a.1).cmp(&(a.0, &b.1)));
        let omitted = self.ways.len().saturating_sub(LISTED_VARIANTS) as u64;
        let listed = self.ways.into_iter().take(LISTED_VARIANTS);
        let variants = listed.map(|(_, label, way)| way.variant(label, scopes));
        Ok(Finding {
            title: self.title,
            variants: variants.collect::<Result<_, _>>()?,
            omitted,
            aliased: self.aliased,
        })
    }
}

impl Way {
    fn variant(self, label: String, scopes: &[Scope]) -> Result<Variant, IndexError> {
        let (mut filter, members) = (LibraryFilter::default(), self.members(scopes)?);
        let found = |&(scope, row): &Member| {
            let families = scopes[scope].segment().families();
            FoundFamily {
                id: FamilyId(families.id.value(row)),
                name: families.name.value(row).to_owned(),
                collection: families.collection.value(row).to_owned(),
            }
        };
        let mut name_it = |param| {
            filter.set_conditions(vec![Condition {
                param,
                ..Condition::default()
            }]);
            filter.exact = true;
        };
        match self {
            Self::Named { name, kind } => {
                name_it(name);
                filter.kind = kind;
            }
            Self::Shared { name, guid } => {
                name_it(name);
                filter.guid = guid;
            }
            Self::Release(year, _) => filter.revit_version.push(year.to_string()),
            Self::These(_) => filter
                .id
                .extend(members.iter().take(LINKED_IDS).map(|it| found(it).id)),
        }
        let sample = members.iter().take(SAMPLE).map(found).collect();
        Ok(Variant {
            label,
            families: members.len() as u64,
            sample,
            filter,
        })
    }

    fn members(&self, scopes: &[Scope]) -> Result<Vec<Member>, IndexError> {
        let mut members = Vec::new();
        for (place, scope) in scopes.iter().enumerate() {
            match self {
                Self::Release(_, members) | Self::These(members) => return Ok(members.clone()),
                Self::Named { name, kind } => {
                    let runs = scope.segment().runs_named(name);
                    scope.segment().scan(
                        runs.filter(|run| kind.is_empty() || run.kind == kind),
                        |run, block| {
                            let rows = block
                                .values(&run)
                                .filter_map(|(type_row, _)| scope.family_of(type_row));
                            members.extend(rows.map(|row| (place, row)));
                        },
                    )?;
                }
                Self::Shared { name, guid } => {
                    let uses = guids::uses(scope.segment())?;
                    let uses = uses
                        .iter()
                        .filter(|it| *it.guid == **guid && *it.name == **name);
                    members.extend(
                        uses.flat_map(|it| it.families(scope))
                            .map(|row| (place, row)),
                    );
                }
            }
        }
        members.sort();
        members.dedup();
        Ok(members)
    }
}

fn members(scopes: &[Scope]) -> impl Iterator<Item = Member> {
    let rows = |(place, scope)| Scope::family_rows(scope).map(move |row| (place, row));
    scopes.iter().enumerate().flat_map(rows)
}
