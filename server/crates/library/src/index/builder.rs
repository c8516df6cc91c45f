//! Turns pack records, or the rows of other segments, into a segment's tables.

use std::collections::BTreeMap;

use arrow::array::{Array, StringArray, StringBuilder};
use foldhash::HashMap;
use model::{
    family::{Family, FamilyId},
    kind::Kind,
};

use super::{
    BYTES_PER_ROW, IndexError,
    snapshot::{State, View},
    tables::{Families, Marks, Runs, Tables, Terms, Types, Values},
};
use crate::{Action, Record};

/// Small enough that a rare parameter is cheap to load, large enough that a full scan is too.
const BLOCK_VALUES: usize = 32 * 1024;

#[derive(Default)]
pub(super) struct Builder {
    families: Vec<FamilyRow>,
    marks: BTreeMap<i64, bool>,
    type_ids: StringBuilder,
    type_names: StringBuilder,
    family_of_type: Vec<u32>,
    runs: HashMap<(Kind, String), Run>,
    /// What the records added so far count for against a segment's limit.
    record_rows: usize,
}

struct FamilyRow {
    id: i64,
    revision: i64,
    sequence: i64,
    name: String,
    collection: String,
    template: bool,
    category: Option<String>,
    omniclass: Option<String>,
    host: Option<String>,
    revit_version: Option<i64>,
    type_count: i64,
    has_thumbnail: bool,
}

#[derive(Default)]
struct Run {
    terms: HashMap<Term, u32>,
    /// Type row and term, by type row.
    values: Vec<(u32, u32)>,
}

#[derive(PartialEq, Eq, Hash)]
struct Term {
    value: String,
    number_bits: Option<u64>,
    unit: Option<String>,
    guid: Option<String>,
}

impl Run {
    fn intern(&mut self, term: Term) -> u32 {
        let next = self.terms.len() as u32;
        *self.terms.entry(term).or_insert(next)
    }
}

impl Builder {
    pub fn record_rows(&self) -> usize {
        self.record_rows
    }

    pub fn add_record(&mut self, record: Record) {
        match record.action {
            Action::Upload { family, .. } => {
                self.add_family(record.id, record.revision, record.sequence, family)
            }
            Action::Retire => _ = self.marks.insert(record.id.0, true),
            Action::Restore => _ = self.marks.insert(record.id.0, false),
        }
    }

    fn add_family(&mut self, id: FamilyId, revision: u32, sequence: i64, family: Family) {
        self.record_rows += rows(&[&family.name, &family.collection]);
        self.push_family(FamilyRow {
            id: id.0,
            revision: revision.into(),
            sequence,
            name: family.name,
            collection: family.collection,
            template: family.template,
            category: family.category,
            omniclass: family.omniclass,
            host: family.host,
            revit_version: family.revit_version.map(i64::from),
            type_count: family.types.len() as i64,
            has_thumbnail: family.thumbnail.is_some(),
        });
        for family_type in family.types {
            let type_row = self.push_type(&type_id(id, &family_type.name), &family_type.name);
            self.record_rows += rows(&[&family_type.name]);
            for parameter in family_type.parameters {
                self.record_rows += rows(&[&parameter.name, &parameter.value]);
                let run = self
                    .runs
                    .entry((parameter.kind, parameter.name))
                    .or_default();
                let term = run.intern(Term {
                    value: parameter.value,
                    number_bits: parameter.number.map(f64::to_bits),
                    unit: parameter.unit,
                    guid: parameter.guid,
                });
                run.values.push((type_row, term));
            }
        }
    }

    /// Adds a segment's rows, less the revisions that have been replaced.
    pub fn add_view(&mut self, view: &View) -> Result<(), IndexError> {
        let segment = view.segment();
        let (families, types) = (segment.families(), segment.types()?);
        let mut new_type_rows = vec![None; types.id.len()];
        for (row, _) in view
            .states()
            .iter()
            .enumerate()
            .filter(|(_, state)| **state != State::Replaced)
        {
            self.push_family(FamilyRow {
                id: families.id.value(row),
                revision: families.revision.value(row),
                sequence: families.sequence.value(row),
                name: families.name.value(row).to_owned(),
                collection: families.collection.value(row).to_owned(),
                template: families.template.value(row),
                category: text(&families.category, row),
                omniclass: text(&families.omniclass, row),
                host: text(&families.host, row),
                revit_version: families
                    .revit_version
                    .is_valid(row)
                    .then(|| families.revit_version.value(row)),
                type_count: families.type_count.value(row),
                has_thumbnail: families.has_thumbnail.value(row),
            });
            for type_row in segment.types_of(row) {
                let new_row = self.push_type(types.id.value(type_row), types.name.value(type_row));
                new_type_rows[type_row] = Some(new_row);
            }
        }
        self.marks.extend(segment.marks());

        segment.scan(segment.runs(), |old, block| {
            let run = self
                .runs
                .entry((Kind::named(old.kind), old.name.to_owned()))
                .or_default();
            let mut new_terms = vec![None; old.terms.len()];
            for (type_row, term) in block.values(&old) {
                let Some(type_row) = new_type_rows[type_row] else {
                    continue;
                };
                let term = *new_terms[term - old.terms.start].get_or_insert_with(|| {
                    run.intern(Term {
                        value: block.terms.value.value(term).to_owned(),
                        number_bits: block.number(term).map(f64::to_bits),
                        unit: text(&block.terms.unit, term),
                        guid: text(&block.terms.guid, term),
                    })
                });
                run.values.push((type_row, term));
            }
        })
    }

    fn push_family(&mut self, row: FamilyRow) {
        // An upload restores its family.
        self.marks.remove(&row.id);
        self.families.push(row);
    }

    /// Adds a type to the last family, and gives its row.
    fn push_type(&mut self, id: &str, name: &str) -> u32 {
        self.type_ids.append_value(id);
        self.type_names.append_value(name);
        self.family_of_type.push(self.families.len() as u32 - 1);
        self.family_of_type.len() as u32 - 1
    }

    pub fn finish(mut self) -> Tables {
        let mut runs: Vec<_> = self
            .runs
            .into_iter()
            .filter(|(_, run)| !run.values.is_empty())
            .collect();
        runs.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));

        let (mut terms, mut values, mut places) = (Vec::new(), Vec::new(), Vec::new());
        let mut block = OpenBlock::default();
        for (_, run) in &runs {
            if block.values.len() >= BLOCK_VALUES {
                block.close(&mut terms, &mut values);
            }
            places.push(
                [terms.len(), block.terms.len(), block.values.len()].map(|place| place as u32),
            );
            block.push(run);
        }
        block.close(&mut terms, &mut values);

        let family = |&(type_row, _): &(u32, u32)| self.family_of_type[type_row as usize];
        let family_count =
            |run: &Run| run.values.chunk_by(|a, b| family(a) == family(b)).count() as u32;
        Tables {
            families: families_table(&self.families),
            marks: Marks {
                id: self.marks.keys().copied().collect(),
                retired: self.marks.values().copied().map(Some).collect(),
            },
            types: Types {
                id: self.type_ids.finish(),
                name: self.type_names.finish(),
            },
            runs: Runs {
                kind: StringArray::from_iter_values(
                    runs.iter().map(|((kind, _), _)| kind.as_str()),
                ),
                name: StringArray::from_iter_values(runs.iter().map(|((_, name), _)| name)),
                block: places.iter().map(|&[block, _, _]| block).collect(),
                first_term: places.iter().map(|&[_, term, _]| term).collect(),
                term_count: runs.iter().map(|(_, run)| run.terms.len() as u32).collect(),
                first_value: places.iter().map(|&[_, _, value]| value).collect(),
                value_count: runs
                    .iter()
                    .map(|(_, run)| run.values.len() as u32)
                    .collect(),
                family_count: runs.iter().map(|(_, run)| family_count(run)).collect(),
            },
            terms,
            values,
        }
    }
}

#[derive(Default)]
struct OpenBlock<'a> {
    terms: Vec<&'a Term>,
    values: Vec<(u32, u32)>,
}

impl<'a> OpenBlock<'a> {
    fn push(&mut self, run: &'a Run) {
        let first_term = self.terms.len() as u32;
        let mut terms: Vec<_> = run.terms.iter().collect();
        terms.sort_unstable_by_key(|(_, row)| **row);
        self.terms.extend(terms.into_iter().map(|(term, _)| term));
        self.values.extend(
            run.values
                .iter()
                .map(|&(type_row, term)| (type_row, first_term + term)),
        );
    }

    fn close(&mut self, terms: &mut Vec<Terms>, values: &mut Vec<Values>) {
        let block = std::mem::take(self);
        terms.push(Terms {
            value: StringArray::from_iter_values(block.terms.iter().map(|term| &term.value)),
            number: block
                .terms
                .iter()
                .map(|term| term.number_bits.map(f64::from_bits))
                .collect(),
            unit: block
                .terms
                .iter()
                .map(|term| term.unit.as_deref())
                .collect(),
            guid: block
                .terms
                .iter()
                .map(|term| term.guid.as_deref())
                .collect(),
        });
        values.push(Values {
            type_row: block.values.iter().map(|&(type_row, _)| type_row).collect(),
            term: block.values.iter().map(|&(_, term)| term).collect(),
        });
    }
}

fn families_table(rows: &[FamilyRow]) -> Families {
    Families {
        id: rows.iter().map(|row| row.id).collect(),
        revision: rows.iter().map(|row| row.revision).collect(),
        sequence: rows.iter().map(|row| row.sequence).collect(),
        name: StringArray::from_iter_values(rows.iter().map(|row| &row.name)),
        collection: StringArray::from_iter_values(rows.iter().map(|row| &row.collection)),
        template: rows.iter().map(|row| Some(row.template)).collect(),
        category: rows.iter().map(|row| row.category.as_deref()).collect(),
        omniclass: rows.iter().map(|row| row.omniclass.as_deref()).collect(),
        host: rows.iter().map(|row| row.host.as_deref()).collect(),
        revit_version: rows.iter().map(|row| row.revit_version).collect(),
        type_count: rows.iter().map(|row| row.type_count).collect(),
        has_thumbnail: rows.iter().map(|row| Some(row.has_thumbnail)).collect(),
    }
}

/// Users keep these ids in other systems, so the formula is part of the stored format.
fn type_id(family: FamilyId, type_name: &str) -> String {
    format!(
        "{family}-{:.12}",
        blake3::hash(type_name.as_bytes()).to_hex().as_str()
    )
}

fn rows(texts: &[&String]) -> usize {
    1 + texts.iter().map(|text| text.len()).sum::<usize>() / BYTES_PER_ROW
}

fn text(array: &StringArray, row: usize) -> Option<String> {
    array.is_valid(row).then(|| array.value(row).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_id_is_its_family_and_the_start_of_its_names_hash() {
        // BLAKE3's published hash of the empty input begins so.
        assert_eq!(type_id(FamilyId(7), ""), "7-af1349b9f5f9");
    }
}
