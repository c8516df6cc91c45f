//! Turns pack records, or the rows of other segments, into a segment's tables.

mod runs;
mod stored;

use std::collections::BTreeMap;

use arrow::array::{Array, StringArray, StringBuilder};
use model::family::FamilyId;

use self::runs::{RunsBuilder, Term};
use super::{
    BYTES_PER_ROW, IndexError,
    snapshot::{State, View},
    tables::{Families, Marks, Tables, Types},
};
use crate::{
    Pack, PackError,
    pack::parse,
    record::{Line, Verb},
};

#[derive(Default)]
pub(super) struct Builder {
    families: Vec<FamilyRow>,
    marks: BTreeMap<i64, bool>,
    type_ids: StringBuilder,
    type_names: StringBuilder,
    family_of_type: Vec<u32>,
    runs: RunsBuilder,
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
    tags: String,
    file_bytes: i64,
    file_checksum: i64,
}

impl Builder {
    pub fn record_rows(&self) -> usize {
        self.record_rows
    }

    pub fn add_pack(&mut self, pack: &Pack) -> Result<(), PackError> {
        for text in pack.frames() {
            for json in text?.lines() {
                let mut line: Line<stored::Family> = parse(json)?;
                match (line.action, line.family.take()) {
                    _ if pack.sets_aside(line.sequence) => {}
                    (Verb::Upload, Some(family)) => self.add_family(&line, family),
                    (Verb::Upload, None) => {
                        return Err(PackError::Malformed("an upload has no family".to_owned()));
                    }
                    (Verb::Retire, _) => _ = self.marks.insert(line.id.0, true),
                    (Verb::Restore, _) => _ = self.marks.insert(line.id.0, false),
                }
            }
        }
        Ok(())
    }

    fn add_family<F>(&mut self, line: &Line<F>, family: stored::Family) {
        self.record_rows += rows(&family.name, &family.collection);
        let file = line.original.as_ref();
        let checksum = file.and_then(|file| i64::from_str_radix(file.blake3.get(..15)?, 16).ok());
        self.push_family(FamilyRow {
            id: line.id.0,
            revision: line.revision.into(),
            sequence: line.sequence,
            name: family.name,
            collection: family.collection,
            template: family.template,
            category: family.category,
            omniclass: family.omniclass,
            host: family.host,
            revit_version: family.revit_version,
            type_count: family.types.len() as i64,
            has_thumbnail: family.thumbnail.is_some(),
            tags: family.tags.join(", "),
            file_bytes: file.map_or(0, |file| file.size_bytes as i64),
            file_checksum: checksum.unwrap_or(0),
        });
        // A family's types mostly have the same parameters, in the same order.
        let (mut runs_before, mut runs) = (Vec::new(), Vec::new());
        for stored::Type { name, parameters } in &family.types {
            let type_row = self.push_type(&type_id(line.id, name), name);
            self.record_rows += rows(name, "");
            for parameter in parameters {
                self.record_rows += rows(&parameter.name, &parameter.value);
                let guess = runs_before.get(runs.len()).copied();
                let run = self.runs.run(&parameter.kind, &parameter.name, guess);
                let term = Term {
                    value: &parameter.value,
                    number_bits: parameter.number.map(f64::to_bits),
                    unit: &parameter.unit,
                    guid: &parameter.guid,
                };
                let term = self.runs.term(run, term);
                self.runs.push(run, type_row, term);
                runs.push(run);
            }
            std::mem::swap(&mut runs_before, &mut runs);
            runs.clear();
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
                category: text(&families.category, row).map(str::to_owned),
                omniclass: text(&families.omniclass, row).map(str::to_owned),
                host: text(&families.host, row).map(str::to_owned),
                revit_version: families
                    .revit_version
                    .is_valid(row)
                    .then(|| families.revit_version.value(row)),
                type_count: families.type_count.value(row),
                has_thumbnail: families.has_thumbnail.value(row),
                tags: families.tags.value(row).to_owned(),
                file_bytes: families.file_bytes.value(row),
                file_checksum: families.file_checksum.value(row),
            });
            for type_row in segment.types_of(row) {
                let new_row = self.push_type(types.id.value(type_row), types.name.value(type_row));
                new_type_rows[type_row] = Some(new_row);
            }
        }
        self.marks.extend(segment.marks());

        segment.scan_once(segment.runs(), |old, block| {
            let run = self.runs.run(old.kind, old.name, None);
            let mut new_terms = vec![None; old.terms.len()];
            for (type_row, term) in block.values(&old) {
                let Some(type_row) = new_type_rows[type_row] else {
                    continue;
                };
                let term = *new_terms[term - old.terms.start].get_or_insert_with(|| {
                    let terms = &block.terms;
                    let term = Term {
                        value: terms.value.value(term),
                        number_bits: block.number(term).map(f64::to_bits),
                        unit: text(&terms.unit, term).unwrap_or_default(),
                        guid: text(&terms.guid, term).unwrap_or_default(),
                    };
                    self.runs.term(run, term)
                });
                self.runs.push(run, type_row, term);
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
        let (runs, terms, values) = self.runs.finish(&self.family_of_type);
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
            runs,
            terms,
            values,
        }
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
        tags: StringArray::from_iter_values(rows.iter().map(|row| &row.tags)),
        file_bytes: rows.iter().map(|row| row.file_bytes).collect(),
        file_checksum: rows.iter().map(|row| row.file_checksum).collect(),
    }
}

/// Users keep these ids in other systems, so the formula is part of the stored format.
fn type_id(family: FamilyId, type_name: &str) -> String {
    format!(
        "{family}-{:.12}",
        blake3::hash(type_name.as_bytes()).to_hex().as_str()
    )
}

fn rows(name: &str, value: &str) -> usize {
    1 + (name.len() + value.len()) / BYTES_PER_ROW
}

fn text(array: &StringArray, row: usize) -> Option<&str> {
    array.is_valid(row).then(|| array.value(row))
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
