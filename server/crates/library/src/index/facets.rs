//! What each family of a segment has in each facet.

use foldhash::HashMap;
use model::{browse::Facet, family::names_a_material, kind::Kind};

use super::{
    IndexError,
    segment::{Run, Segment},
};

/// For each family row, a set of the facet's values.
#[derive(Debug)]
pub struct FacetColumn {
    values: Vec<String>,
    /// Where each family's codes start, and then their number.
    starts: Vec<u32>,
    codes: Vec<u32>,
}

impl FacetColumn {
    /// The distinct values. A code is a place in this list.
    pub fn values(&self) -> &[String] {
        &self.values
    }

    pub fn codes(&self, family_row: usize) -> &[u32] {
        &self.codes[self.starts[family_row] as usize..self.starts[family_row + 1] as usize]
    }
}

pub(super) fn build(segment: &Segment, facet: Facet) -> Result<FacetColumn, IndexError> {
    let families = segment.families();
    let mut builder = Builder::default();
    match facet {
        Facet::Category => builder.add_column(families.category.iter()),
        Facet::Collection => builder.add_column(families.collection.iter()),
        Facet::RevitVersion => {
            builder.add_column(
                families
                    .revit_version
                    .iter()
                    .map(|year| Some(year?.to_string())),
            );
        }
        Facet::Tag => {
            for (row, tags) in (0..).zip(families.tags.iter().flatten()) {
                for tag in tags.split(", ") {
                    let code = builder.code(tag);
                    builder.pairs.extend(code.map(|code| (row, code)));
                }
            }
        }
        Facet::Manufacturer => {
            let english = |name| family::english_parameter_name(name).unwrap_or(name);
            let runs = segment
                .runs()
                .filter(|run| english(run.name).eq_ignore_ascii_case("Manufacturer"));
            builder.add_runs(segment, runs, |_| true)?;
        }
        Facet::Material => {
            let runs = segment
                .runs()
                .filter(|run| run.kind == Kind::Material.as_str());
            builder.add_runs(segment, runs, names_a_material)?;
        }
    }
    Ok(builder.finish(families.id.len()))
}

#[derive(Default)]
struct Builder {
    codes: HashMap<String, u32>,
    /// Family row and code.
    pairs: Vec<(u32, u32)>,
}

impl Builder {
    fn code(&mut self, value: &str) -> Option<u32> {
        let next = self.codes.len() as u32;
        let known = self.codes.get(value).copied();
        let add = || (!value.is_empty()).then(|| *self.codes.entry(value.into()).or_insert(next));
        known.or_else(add)
    }

    fn add_column(&mut self, values: impl Iterator<Item = Option<impl AsRef<str>>>) {
        for (row, value) in (0..).zip(values) {
            let code = value.and_then(|value| self.code(value.as_ref()));
            self.pairs.extend(code.map(|code| (row, code)));
        }
    }

    fn add_runs<'a>(
        &mut self,
        segment: &Segment,
        runs: impl Iterator<Item = Run<'a>>,
        counts: impl Fn(&str) -> bool,
    ) -> Result<(), IndexError> {
        segment.scan_once(runs, |run, block| {
            let values = run.terms.clone().map(|term| block.terms.value.value(term));
            let code = |value| counts(value).then(|| self.code(value)).flatten();
            let codes: Vec<_> = values.map(code).collect();
            for (type_row, term) in block.values(&run) {
                let row = segment.family_of_type()[type_row];
                let code = codes[term - run.terms.start];
                self.pairs.extend(code.map(|code| (row, code)));
            }
        })
    }

    fn finish(mut self, family_count: usize) -> FacetColumn {
        self.pairs.sort_unstable();
        self.pairs.dedup();
        let mut values = vec![String::new(); self.codes.len()];
        for (value, code) in self.codes {
            values[code as usize] = value;
        }
        let start = |row| {
            self.pairs
                .partition_point(|&(family_row, _)| family_row < row) as u32
        };
        FacetColumn {
            values,
            starts: (0..=family_count as u32).map(start).collect(),
            codes: self.pairs.iter().map(|&(_, code)| code).collect(),
        }
    }
}
