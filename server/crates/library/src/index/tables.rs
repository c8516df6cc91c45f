//! The tables of a segment, as typed columns.

use std::sync::Arc;

use arrow::{
    array::{
        ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray, UInt32Array,
    },
    error::ArrowError,
};

pub(super) trait Table: Sized {
    fn to_batch(&self) -> Result<RecordBatch, ArrowError>;
    fn from_batch(batch: &RecordBatch) -> Result<Self, ArrowError>;
}

macro_rules! tables {
    ($($(#[$doc:meta])* $table:ident { $($(#[$column_doc:meta])* $column:ident: $array:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $table {
            $($(#[$column_doc])* pub $column: $array,)*
        }

        impl Table for $table {
            fn to_batch(&self) -> Result<RecordBatch, ArrowError> {
                RecordBatch::try_from_iter_with_nullable([
                    $((stringify!($column), Arc::new(self.$column.clone()) as ArrayRef, true),)*
                ])
            }

            fn from_batch(batch: &RecordBatch) -> Result<Self, ArrowError> {
                Ok(Self { $($column: column(batch, stringify!($column))?,)* })
            }
        }
    )*};
}

tables! {
    /// One row for each uploaded revision, in the order of upload.
    Families {
        id: Int64Array,
        revision: Int64Array,
        sequence: Int64Array,
        name: StringArray,
        collection: StringArray,
        template: BooleanArray,
        category: StringArray,
        omniclass: StringArray,
        host: StringArray,
        revit_version: Int64Array,
        type_count: Int64Array,
        has_thumbnail: BooleanArray,
        /// With a comma and a space between two.
        tags: StringArray,
        /// Of the Revit file, or 0 for none: its size, and the start of its checksum.
        file_bytes: Int64Array,
        file_checksum: Int64Array,
    }

    /// Families that were retired or restored after their last upload.
    Marks {
        id: Int64Array,
        retired: BooleanArray,
    }

    /// One row for each type, in the order of their families.
    Types {
        id: StringArray,
        name: StringArray,
    }

    /// One row for each kind and name of parameter, in that order: where its terms and values lie.
    Runs {
        kind: StringArray,
        name: StringArray,
        block: UInt32Array,
        first_term: UInt32Array,
        term_count: UInt32Array,
        first_value: UInt32Array,
        value_count: UInt32Array,
        family_count: UInt32Array,
    }

    /// The distinct values of each run in a block.
    Terms {
        value: StringArray,
        number: Float64Array,
        unit: StringArray,
        guid: StringArray,
    }

    /// One row for each value in a block: by run, and within a run by type.
    Values {
        type_row: UInt32Array,
        /// A row of the same block's terms.
        term: UInt32Array,
    }
}

/// A whole segment. Blocks are the unit of reading and caching, and no run spans two.
pub(super) struct Tables {
    pub families: Families,
    pub marks: Marks,
    pub types: Types,
    pub runs: Runs,
    pub terms: Vec<Terms>,
    pub values: Vec<Values>,
}

fn column<A: Clone + 'static>(batch: &RecordBatch, name: &str) -> Result<A, ArrowError> {
    let array = batch
        .column_by_name(name)
        .and_then(|array| array.as_any().downcast_ref());
    array
        .cloned()
        .ok_or_else(|| ArrowError::SchemaError(format!("column {name} is missing")))
}
