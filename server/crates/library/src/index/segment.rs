//! An open segment. Families and runs stay in memory; types and blocks are read through a cache.

mod cache;

use std::{
    any::Any,
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use arrow::array::{Array, UInt32Array};
use model::browse::Facet;

pub(super) use self::cache::Cache;
use self::cache::{Need, Part, Shelf};
use super::{
    BYTES_PER_ROW, IndexError,
    facets::{self, FacetColumn},
    files::{Commits, Folder, TableFile},
    tables::{Families, Marks, Runs, Table, Terms, Types, Values},
};

#[derive(Debug)]
pub struct Segment {
    folder: Folder,
    families: Families,
    marks: Marks,
    runs: Runs,
    /// Rows of `families` by id, and rows of `runs` by name.
    families_by_id: Vec<u32>,
    runs_by_name: Vec<u32>,
    /// Each family's first type row, and then the number of types.
    type_starts: Vec<u32>,
    family_of_type: Vec<u32>,
    /// In the order of [`Facet::ALL`].
    facets: Vec<FacetColumn>,
    types: TableFile,
    terms: TableFile,
    values: TableFile,
    shelf: Shelf,
    warmed: AtomicBool,
}

/// The values that a segment has of one kind and name of parameter.
#[derive(Clone, Debug)]
pub struct Run<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    pub block: usize,
    /// Rows of the block's terms, and of its values. A type has at most one value in a run.
    pub terms: Range<usize>,
    pub values: Range<usize>,
    pub family_count: usize,
}

/// The terms and values of some consecutive runs.
#[derive(Clone, Debug)]
pub struct Block {
    pub terms: Terms,
    values: Values,
}

impl Block {
    /// The type row and the term of each of a run's values, by type row.
    pub fn values(&self, run: &Run) -> impl Iterator<Item = (usize, usize)> {
        let (type_rows, terms) = (
            &self.type_rows()[run.values.clone()],
            &self.term_rows()[run.values.clone()],
        );
        type_rows
            .iter()
            .zip(terms)
            .map(|(&type_row, &term)| (type_row as usize, term as usize))
    }

    /// The type row of every value in the block.
    pub fn type_rows(&self) -> &[u32] {
        self.values.type_row.values()
    }

    /// The term of every value in the block.
    pub fn term_rows(&self) -> &[u32] {
        self.values.term.values()
    }

    pub fn number(&self, term: usize) -> Option<f64> {
        self.terms
            .number
            .is_valid(term)
            .then(|| self.terms.number.value(term))
    }
}

impl Segment {
    pub(super) fn open(folder: Folder, cache: Cache) -> Result<Self, IndexError> {
        let families: Families = folder.open("families")?.read_whole()?;
        let runs: Runs = folder.open("runs")?.read_whole()?;
        let mut families_by_id: Vec<_> = (0..families.id.len() as u32).collect();
        families_by_id.sort_by_key(|&row| families.id.value(row as usize));
        let mut runs_by_name: Vec<_> = (0..runs.name.len() as u32).collect();
        runs_by_name.sort_by_key(|&row| runs.name.value(row as usize));
        let (mut type_starts, mut family_of_type) = (vec![0], Vec::new());
        for (row, &count) in families.type_count.values().iter().enumerate() {
            family_of_type.resize(family_of_type.len() + count as usize, row as u32);
            type_starts.push(family_of_type.len() as u32);
        }

        let mut segment = Self {
            marks: folder.open("marks")?.read_whole()?,
            types: folder.open("types")?,
            terms: folder.open("terms")?,
            values: folder.open("values")?,
            facets: Vec::new(),
            warmed: AtomicBool::new(false),
            shelf: Shelf::new(cache),
            folder,
            families,
            runs,
            families_by_id,
            runs_by_name,
            type_starts,
            family_of_type,
        };
        segment.facets = Facet::ALL
            .iter()
            .map(|&facet| facets::build(&segment, facet))
            .collect::<Result<_, _>>()?;
        Ok(segment)
    }

    pub fn families(&self) -> &Families {
        &self.families
    }

    pub fn facet(&self, facet: Facet) -> &FacetColumn {
        &self.facets[facet as usize]
    }

    pub fn types(&self) -> Result<Types, IndexError> {
        self.cached(Part::Types, Need::Often, &self.types, 0)
    }

    pub fn types_of(&self, family_row: usize) -> Range<usize> {
        self.type_starts[family_row] as usize..self.type_starts[family_row + 1] as usize
    }

    /// The family row of every type row.
    pub fn family_of_type(&self) -> &[u32] {
        &self.family_of_type
    }

    pub fn run_table(&self) -> &Runs {
        &self.runs
    }

    pub fn run(&self, row: usize) -> Run<'_> {
        let runs = &self.runs;
        let range = |first: u32, count: u32| first as usize..(first + count) as usize;
        Run {
            kind: runs.kind.value(row),
            name: runs.name.value(row),
            block: runs.block.value(row) as usize,
            terms: range(runs.first_term.value(row), runs.term_count.value(row)),
            values: self.values_of(row),
            family_count: runs.family_count.value(row) as usize,
        }
    }

    /// A run's rows of its block's values.
    #[inline]
    pub fn values_of(&self, run: usize) -> Range<usize> {
        let first = self.runs.first_value.value(run) as usize;
        first..first + self.runs.value_count.value(run) as usize
    }

    /// Every run, in the order of their blocks.
    pub fn runs(&self) -> impl ExactSizeIterator<Item = Run<'_>> {
        (0..self.runs.name.len()).map(|row| self.run(row))
    }

    /// A run for each kind that the name has here.
    pub fn runs_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Run<'a>> {
        let first = self
            .runs_by_name
            .partition_point(|&row| self.runs.name.value(row as usize) < name);
        let runs = self.runs_by_name[first..]
            .iter()
            .map(|&row| self.run(row as usize));
        runs.take_while(move |run| run.name == name)
    }

    pub fn block_count(&self) -> usize {
        self.runs
            .block
            .values()
            .last()
            .map_or(0, |&last| last as usize + 1)
    }

    pub fn block(&self, block: usize) -> Result<Block, IndexError> {
        self.block_for(Need::Often, block)
    }

    fn block_for(&self, need: Need, block: usize) -> Result<Block, IndexError> {
        Ok(Block {
            terms: self.cached(Part::Terms(block), need, &self.terms, block)?,
            values: self.cached(Part::Values(block), need, &self.values, block)?,
        })
    }

    /// The type row of every value in a block, which needs none of its terms.
    pub fn type_rows(&self, block: usize) -> Result<UInt32Array, IndexError> {
        let values: Values = self.cached(Part::Values(block), Need::Once, &self.values, block)?;
        Ok(values.type_row)
    }

    /// Something made from this segment alone, which the cache keeps under `name`. `make` also
    /// gives its size in bytes.
    pub fn derived<T: Any + Send + Sync, E>(
        &self,
        name: String,
        make: impl FnOnce() -> Result<(T, usize), E>,
    ) -> Result<Arc<T>, E> {
        self.shelf.get(Part::Derived(name), Need::Often, make)
    }

    /// Reads it into the cache once, as far as there is room, so that no search has to wait.
    pub(super) fn warm(&self) -> Result<(), IndexError> {
        if self.warmed.swap(true, Ordering::Relaxed) {
            return Ok(());
        }
        for block in (0..self.block_count()).take_while(|_| self.shelf.has_room()) {
            self.types()?;
            self.block(block)?;
        }
        Ok(())
    }

    /// Visits each run with its block. Neighbours in one block share a single look-up.
    pub fn scan<'a>(
        &self,
        runs: impl IntoIterator<Item = Run<'a>>,
        visit: impl FnMut(Run<'a>, &Block),
    ) -> Result<(), IndexError> {
        self.scan_for(Need::Often, runs, visit)
    }

    /// As [`Segment::scan`], to make something that is kept in the blocks' place.
    pub fn scan_once<'a>(
        &self,
        runs: impl IntoIterator<Item = Run<'a>>,
        visit: impl FnMut(Run<'a>, &Block),
    ) -> Result<(), IndexError> {
        self.scan_for(Need::Once, runs, visit)
    }

    fn scan_for<'a>(
        &self,
        need: Need,
        runs: impl IntoIterator<Item = Run<'a>>,
        mut visit: impl FnMut(Run<'a>, &Block),
    ) -> Result<(), IndexError> {
        let mut runs = runs.into_iter().peekable();
        while let Some(number) = runs.peek().map(|run| run.block) {
            let block = self.block_for(need, number)?;
            while let Some(run) = runs.next_if(|run| run.block == number) {
                visit(run, &block);
            }
        }
        Ok(())
    }

    /// The rows of a family's revisions, oldest first.
    pub fn rows_of(&self, id: i64) -> impl Iterator<Item = usize> {
        let ids = self.families.id.values();
        let first = self
            .families_by_id
            .partition_point(|&row| ids[row as usize] < id);
        let rows = self.families_by_id[first..].iter().map(|&row| row as usize);
        rows.take_while(move |&row| ids[row] == id)
    }

    /// Family ids, and whether each is now retired.
    pub(super) fn marks(&self) -> impl Iterator<Item = (i64, bool)> {
        self.marks
            .id
            .values()
            .iter()
            .copied()
            .zip(self.marks.retired.values())
    }

    /// What it counts for against a segment's limit.
    pub(super) fn rows(&self) -> usize {
        let values: u32 = self.runs.value_count.values().iter().sum();
        let names = [
            &self.families.name,
            &self.families.collection,
            &self.runs.name,
        ];
        let bytes = names
            .iter()
            .map(|names| names.value_data().len())
            .sum::<usize>()
            + self.types.uncompressed_bytes()
            + self.terms.uncompressed_bytes();
        self.families.id.len() + self.family_of_type.len() + values as usize + bytes / BYTES_PER_ROW
    }

    pub(super) fn commits(&self) -> Commits {
        self.folder.commits
    }

    pub(super) fn delete_files(&self) {
        self.folder.delete();
    }

    fn cached<T: Table>(
        &self,
        part: Part,
        need: Need,
        file: &TableFile,
        at: usize,
    ) -> Result<T, IndexError> {
        let batch = self.shelf.get(part, need, || {
            let batch = file.read(at)?;
            let bytes = batch.get_array_memory_size();
            Ok::<_, IndexError>((batch, bytes))
        })?;
        Ok(T::from_batch(&batch)?)
    }
}
