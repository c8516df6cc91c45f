//! Gathers a segment's values by parameter, and lays them out in blocks.

use std::hash::BuildHasher;

use arrow::array::StringArray;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use model::kind::Kind;

use crate::index::tables::{Runs, Terms, Values};

/// Small enough that a rare parameter is cheap to load, large enough that a full scan is too.
const BLOCK_VALUES: usize = 32 * 1024;

#[derive(Default)]
pub struct RunsBuilder {
    runs: Vec<Run>,
    by_name: HashTable<u32>,
    /// The text of every term, end to end.
    text: String,
    hasher: RandomState,
}

/// One distinct value. A unit or GUID is empty where there is none.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Term<'a> {
    pub value: &'a str,
    pub number_bits: Option<u64>,
    pub unit: &'a str,
    pub guid: &'a str,
}

struct Run {
    kind: Kind,
    name: String,
    terms: Vec<KeptTerm>,
    /// Each term's row, beside the hash that the table grows by.
    by_content: HashTable<(u32, u32)>,
    /// Type row and term, by type row.
    values: Vec<(u32, u32)>,
}

struct KeptTerm {
    /// In the builder's text: where the value, the unit and the GUID start, and where that ends.
    bounds: [u32; 4],
    number_bits: Option<u64>,
}

impl RunsBuilder {
    /// The number of the run with this kind and name. `guess` is tried first.
    pub fn run(&mut self, kind: &str, name: &str, guess: Option<u32>) -> u32 {
        let (runs, hasher) = (&mut self.runs, &self.hasher);
        let is_it = |&run: &u32| runs[run as usize].key() == (kind, name);
        if let Some(run) = guess.filter(is_it) {
            return run;
        }
        let hash = hasher.hash_one((kind, name));
        if let Some(&run) = self.by_name.find(hash, is_it) {
            return run;
        }
        let run = runs.len() as u32;
        runs.push(Run {
            kind: Kind::named(kind),
            name: name.to_owned(),
            terms: Vec::new(),
            by_content: HashTable::new(),
            values: Vec::new(),
        });
        let rehash = |&run: &u32| hasher.hash_one(runs[run as usize].key());
        self.by_name.insert_unique(hash, run, rehash);
        run
    }

    /// The row of a term among its run's.
    pub fn term(&mut self, run: u32, term: Term) -> u32 {
        let (run, text) = (&mut self.runs[run as usize], &mut self.text);
        let hash = self.hasher.hash_one(term) as u32;
        // The table uses a hash's lowest and highest bits.
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_it = |&(row, other): &(u32, u32)| {
            other == hash && run.terms[row as usize].read(text) == term
        };
        if let Some(&(row, _)) = run.by_content.find(widen(hash), is_it) {
            return row;
        }
        let bounds = ["", term.value, term.unit, term.guid].map(|part| {
            text.push_str(part);
            text.len() as u32
        });
        let (row, number_bits) = (run.terms.len() as u32, term.number_bits);
        run.terms.push(KeptTerm {
            bounds,
            number_bits,
        });
        run.by_content
            .insert_unique(widen(hash), (row, hash), |&(_, hash)| widen(hash));
        row
    }

    /// A run's values must come in the order of their types.
    pub fn push(&mut self, run: u32, type_row: u32, term: u32) {
        self.runs[run as usize].values.push((type_row, term));
    }

    pub fn finish(self, family_of_type: &[u32]) -> (Runs, Vec<Terms>, Vec<Values>) {
        let mut runs: Vec<_> = self.runs.iter().collect();
        runs.retain(|run| !run.values.is_empty());
        runs.sort_unstable_by_key(|run| (&run.kind, &run.name));

        let (mut terms, mut values, mut places) = (Vec::new(), Vec::new(), Vec::new());
        let mut block = OpenBlock::default();
        for run in &runs {
            if block.type_rows.len() >= BLOCK_VALUES {
                block.close(&mut terms, &mut values);
            }
            let place = [terms.len(), block.terms.len(), block.type_rows.len()];
            places.push(place.map(|place| place as u32));
            block.push(run, &self.text);
        }
        block.close(&mut terms, &mut values);

        let family = |&(type_row, _): &(u32, u32)| family_of_type[type_row as usize];
        let family_count = |run: &Run| run.values.chunk_by(|a, b| family(a) == family(b)).count();
        let counts =
            |count: &dyn Fn(&Run) -> usize| runs.iter().map(|it| count(it) as u32).collect();
        let table = Runs {
            kind: StringArray::from_iter_values(runs.iter().map(|run| run.kind.as_str())),
            name: StringArray::from_iter_values(runs.iter().map(|run| &run.name)),
            block: places.iter().map(|&[block, _, _]| block).collect(),
            first_term: places.iter().map(|&[_, term, _]| term).collect(),
            term_count: counts(&|run| run.terms.len()),
            first_value: places.iter().map(|&[_, _, value]| value).collect(),
            value_count: counts(&|run| run.values.len()),
            family_count: counts(&family_count),
        };
        (table, terms, values)
    }
}

impl Run {
    fn key(&self) -> (&str, &str) {
        (self.kind.as_str(), &self.name)
    }
}

impl KeptTerm {
    fn read<'a>(&self, text: &'a str) -> Term<'a> {
        let part = |at: usize| &text[self.bounds[at] as usize..self.bounds[at + 1] as usize];
        Term {
            value: part(0),
            number_bits: self.number_bits,
            unit: part(1),
            guid: part(2),
        }
    }
}

#[derive(Default)]
struct OpenBlock<'a> {
    terms: Vec<Term<'a>>,
    type_rows: Vec<u32>,
    term_rows: Vec<u32>,
}

impl<'a> OpenBlock<'a> {
    fn push(&mut self, run: &Run, text: &'a str) {
        let first_term = self.terms.len() as u32;
        let values = run.values.iter();
        self.terms.extend(run.terms.iter().map(|it| it.read(text)));
        self.type_rows.extend(values.clone().map(|&(row, _)| row));
        self.term_rows
            .extend(values.map(|&(_, term)| first_term + term));
    }

    fn close(&mut self, terms: &mut Vec<Terms>, values: &mut Vec<Values>) {
        let block = std::mem::take(self);
        let (all, filled) = (block.terms.iter(), |text: &'a str| {
            Some(text).filter(|text| !text.is_empty())
        });
        let numbers = all.clone().map(|it| it.number_bits.map(f64::from_bits));
        terms.push(Terms {
            value: StringArray::from_iter_values(all.clone().map(|it| it.value)),
            number: numbers.collect(),
            unit: all.clone().map(|it| filled(it.unit)).collect(),
            guid: all.map(|it| filled(it.guid)).collect(),
        });
        values.push(Values {
            type_row: block.type_rows.into(),
            term: block.term_rows.into(),
        });
    }
}
