//! One set of columns for files, or records, whose fields differ.

use std::{collections::HashMap, sync::Arc};

use datafusion::{
    arrow::{
        array::{RecordBatch, RecordBatchOptions, new_null_array},
        compute::cast,
        datatypes::{DataType, Field, Fields, SchemaRef, TimeUnit},
    },
    common::Result,
};

use super::Cause;
use crate::sheet::MAX_COLUMNS;

/// In the order of their first appearance. Any may be null.
pub fn fields(known: &Fields, more: &Fields) -> Result<Fields, Cause> {
    let nullable = |field: &Arc<Field>| Field::new(field.name(), field.data_type().clone(), true);
    let mut all: Vec<_> = known.iter().map(nullable).collect();
    let places: HashMap<_, _> = known.iter().map(|it| it.name()).zip(0..).collect();
    for field in more {
        match places
            .get(field.name())
            .map(|&place: &usize| &mut all[place])
        {
            Some(known) => known.set_data_type(wider(known.data_type(), field.data_type())?),
            None => all.push(nullable(field)),
        }
    }
    if all.len() > MAX_COLUMNS {
        return Err(too_many());
    }
    Ok(all.into())
}

pub fn too_many() -> Cause {
    format!("there are more than the limit of {MAX_COLUMNS} fields")
}

/// The type that holds the values of both, which is text where no other does.
pub fn wider(a: &DataType, b: &DataType) -> Result<DataType, Cause> {
    use DataType::*;
    let is_time = |it: &DataType| matches!(it, Date32 | Date64 | Timestamp(..));
    Ok(match (a, b) {
        _ if a == b => a.clone(),
        (Null, other) | (other, Null) => other.clone(),
        (Dictionary(_, values), other) | (other, Dictionary(_, values)) => wider(values, other)?,
        (Struct(a), Struct(b)) => Struct(fields(a, b)?),
        (List(a) | LargeList(a), List(b) | LargeList(b)) => {
            DataType::new_list(wider(a.data_type(), b.data_type())?, true)
        }
        _ if a.is_integer() && b.is_integer() => Int64,
        _ if a.is_numeric() && b.is_numeric() => Float64,
        _ if is_time(a) && is_time(b) => Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
        _ => Utf8,
    })
}

/// A field that never has a value, or any field within it, is text.
pub fn settled(fields: &Fields) -> Fields {
    fn settle(data_type: &DataType) -> DataType {
        match data_type {
            DataType::Null => DataType::Utf8,
            DataType::Struct(fields) if fields.is_empty() => DataType::Utf8,
            DataType::Struct(fields) => DataType::Struct(settled(fields)),
            DataType::List(item) => DataType::new_list(settle(item.data_type()), true),
            other => other.clone(),
        }
    }
    let field = |it: &Arc<Field>| Field::new(it.name(), settle(it.data_type()), true);
    fields.iter().map(field).collect()
}

/// The columns of `schema`, by name. One that `rows` lacks is null.
pub fn conform(rows: &RecordBatch, schema: &SchemaRef) -> Result<RecordBatch, Cause> {
    let columns = schema.fields().iter().map(|field| {
        let data_type = field.data_type();
        match rows.column_by_name(field.name()) {
            Some(column) => cast(column, data_type),
            None => Ok(new_null_array(data_type, rows.num_rows())),
        }
    });
    let options = RecordBatchOptions::new().with_row_count(Some(rows.num_rows()));
    let batch = |columns| RecordBatch::try_new_with_options(schema.clone(), columns, &options);
    let batch = columns.collect::<Result<_, _>>().and_then(batch);
    batch.map_err(|error| error.to_string())
}
