//! Makes a table's rows from one segment.

use std::{iter, sync::Arc};

use datafusion::{
    arrow::{
        array::{
            Array, ArrayRef, BooleanArray, Float64Array, RecordBatch, RecordBatchOptions,
            StringArray, UInt32Array,
        },
        compute::{cast, take},
        datatypes::{DataType, SchemaRef},
    },
    common::{Result, internal_datafusion_err},
    error::DataFusionError,
};
use library::index::{Block, Families, IndexError};
use model::kind::Kind;

use super::BATCH_ROWS;
use crate::scope::Scope;

/// What a table has one row for.
#[derive(Clone, Copy, Debug)]
pub enum Grain {
    Family,
    Type,
    Value,
}

/// Where a column's cells come from.
#[derive(Clone, Debug)]
pub enum Source {
    Family(FamilyColumn),
    TypeId,
    TypeName,
    /// A type's number or text for one name.
    Parameter {
        name: String,
        numeric: bool,
    },
    Name,
    Kind,
    Value,
    Number,
    Unit,
    Guid,
}

#[derive(Clone, Copy, Debug)]
pub enum FamilyColumn {
    Id,
    Name,
    Collection,
    Category,
    RevitVersion,
    Revision,
    TypeCount,
    Template,
    OmniClass,
    Host,
}

impl Source {
    pub fn data_type(&self) -> DataType {
        use FamilyColumn::{Revision, RevitVersion, Template, TypeCount};
        match self {
            Self::Family(RevitVersion | Revision | TypeCount) => DataType::Int64,
            Self::Family(Template) => DataType::Boolean,
            Self::Number | Self::Parameter { numeric: true, .. } => DataType::Float64,
            _ => DataType::Utf8,
        }
    }
}

impl FamilyColumn {
    pub fn take(self, families: &Families, rows: &UInt32Array) -> Result<ArrayRef> {
        let column: &dyn Array = match self {
            Self::Id => return Ok(cast(&take(&families.id, rows, None)?, &DataType::Utf8)?),
            Self::Name => &families.name,
            Self::Collection => &families.collection,
            Self::Category => &families.category,
            Self::RevitVersion => &families.revit_version,
            Self::Revision => &families.revision,
            Self::TypeCount => &families.type_count,
            Self::Template => &families.template,
            Self::OmniClass => &families.omniclass,
            Self::Host => &families.host,
        };
        Ok(take(column, rows, None)?)
    }
}

/// One segment's share of a scan.
#[derive(Debug)]
pub struct Rows {
    pub scope: Scope,
    /// By run, whether its values may be wanted. None: all may.
    pub runs: Option<BooleanArray>,
    pub grain: Grain,
    pub schema: SchemaRef,
    pub sources: Arc<[Source]>,
}

/// For each row of a batch, its row in each of the segment's tables, as far as the grain goes.
#[derive(Default)]
struct Places {
    families: Vec<u32>,
    types: Vec<u32>,
    runs: Vec<u32>,
    terms: Vec<u32>,
    block: Option<Block>,
}

impl Rows {
    pub fn estimate(&self) -> usize {
        let segment = self.scope.segment();
        let in_segment = match self.grain {
            Grain::Family => segment.families().id.len(),
            Grain::Type => segment.family_of_type().len(),
            Grain::Value => self
                .wanted_runs()
                .map(|row| segment.run_table().value_count.value(row) as usize)
                .sum(),
        };
        in_segment * self.scope.count() / segment.families().id.len()
    }

    /// Reads each block only when its batches are asked for.
    pub fn batches(self: Arc<Self>) -> impl Iterator<Item = Result<RecordBatch>> + Send {
        let (rows, blocks) = (self.clone(), self.scope.segment().run_table().block.clone());
        let stretches: Box<dyn Iterator<Item = Result<Places>> + Send> = match self.grain {
            Grain::Family | Grain::Type => {
                Box::new(iter::once_with(move || Ok(rows.families_or_types())))
            }
            Grain::Value => {
                let runs: Vec<_> = self.wanted_runs().collect();
                let by_block = runs
                    .chunk_by(|&a, &b| blocks.value(a) == blocks.value(b))
                    .map(<[_]>::to_vec);
                Box::new(
                    by_block
                        .collect::<Vec<_>>()
                        .into_iter()
                        .map(move |runs| rows.values(&runs)),
                )
            }
        };
        stretches.flat_map(move |places| -> Box<dyn Iterator<Item = _> + Send> {
            let (rows, places) = match places {
                Ok(places) => (self.clone(), places),
                Err(error) => return Box::new(iter::once(Err(error))),
            };
            let starts = (0..places.families.len()).step_by(BATCH_ROWS);
            Box::new(starts.map(move |start| rows.batch(&places, start)))
        })
    }

    fn wanted_runs(&self) -> impl Iterator<Item = usize> {
        (0..self.scope.segment().runs().len())
            .filter(|&row| self.runs.as_ref().is_none_or(|runs| runs.value(row)))
    }

    fn families_or_types(&self) -> Places {
        let mut places = Places::default();
        for family in self.scope.family_rows() {
            if let Grain::Family = self.grain {
                places.families.push(family as u32);
            } else {
                places
                    .types
                    .extend(self.scope.segment().types_of(family).map(|row| row as u32));
                places.families.resize(places.types.len(), family as u32);
            }
        }
        places
    }

    /// The values of some runs of one block.
    fn values(&self, runs: &[usize]) -> Result<Places> {
        let segment = self.scope.segment();
        let block = segment
            .block(segment.run(runs[0]).block)
            .map_err(external)?;
        let mut places = Places::default();
        for &run in runs {
            for (type_row, term) in block.values(&segment.run(run)) {
                if let Some(family) = self.scope.family_of(type_row) {
                    places.families.push(family as u32);
                    places.types.push(type_row as u32);
                    places.terms.push(term as u32);
                }
            }
            places.runs.resize(places.terms.len(), run as u32);
        }
        Ok(Places {
            block: Some(block),
            ..places
        })
    }

    fn batch(&self, places: &Places, start: usize) -> Result<RecordBatch> {
        let segment = self.scope.segment();
        let range = start..places.families.len().min(start + BATCH_ROWS);
        let rows = |rows: &[u32]| UInt32Array::from(rows[range.clone()].to_vec());
        let pick = |column: &dyn Array, places: &[u32]| Ok(take(column, &rows(places), None)?);
        let terms = || {
            places
                .block
                .as_ref()
                .map(|block| &block.terms)
                .ok_or_else(|| internal_datafusion_err!("no block"))
        };
        let columns = self.sources.iter().map(|source| match source {
            Source::Family(column) => column.take(segment.families(), &rows(&places.families)),
            Source::TypeId => pick(&segment.types().map_err(external)?.id, &places.types),
            Source::TypeName => pick(&segment.types().map_err(external)?.name, &places.types),
            Source::Parameter { name, numeric } => {
                self.parameter(name, *numeric, &places.types[range.clone()])
            }
            Source::Name => pick(&segment.run_table().name, &places.runs),
            Source::Kind => pick(&segment.run_table().kind, &places.runs),
            Source::Value => pick(&terms()?.value, &places.terms),
            Source::Number => pick(&terms()?.number, &places.terms),
            Source::Unit => pick(&terms()?.unit, &places.terms),
            Source::Guid => pick(&terms()?.guid, &places.terms),
        });
        let options = RecordBatchOptions::new().with_row_count(Some(range.len()));
        Ok(RecordBatch::try_new_with_options(
            self.schema.clone(),
            columns.collect::<Result<_>>()?,
            &options,
        )?)
    }

    /// Lines a parameter's values up with `type_rows`, which rise.
    fn parameter(&self, name: &str, numeric: bool, type_rows: &[u32]) -> Result<ArrayRef> {
        let segment = self.scope.segment();
        let (mut blocks, mut cells) = (Vec::new(), vec![None; type_rows.len()]);
        for run in segment
            .runs_named(name)
            .filter(|run| Kind::named(run.kind).is_numeric() == numeric)
        {
            let block = segment.block(run.block).map_err(external)?;
            let (rows, terms) = (
                &block.type_rows()[run.values.clone()],
                &block.term_rows()[run.values],
            );
            let mut next = rows.partition_point(|&row| row < type_rows[0]);
            for (cell, wanted) in cells.iter_mut().zip(type_rows) {
                next += rows[next..].iter().take_while(|row| *row < wanted).count();
                if rows.get(next) == Some(wanted) {
                    *cell = Some((blocks.len(), terms[next] as usize));
                }
            }
            blocks.push(block);
        }
        let cells = cells
            .into_iter()
            .map(|cell| cell.map(|(block, term)| (&blocks[block], term)));
        Ok(if numeric {
            Arc::new(
                cells
                    .map(|cell| cell.and_then(|(block, term)| block.number(term)))
                    .collect::<Float64Array>(),
            )
        } else {
            Arc::new(
                cells
                    .map(|cell| cell.map(|(block, term)| block.terms.value.value(term)))
                    .collect::<StringArray>(),
            )
        })
    }
}

pub fn external(error: IndexError) -> DataFusionError {
    DataFusionError::External(Box::new(error))
}
