//! Turns Arrow batches into an answer's JSON rows.

use datafusion::{
    arrow::{
        array::{Array, ArrayRef, AsArray, RecordBatch},
        compute::cast,
        datatypes::{DataType, Field, Float64Type, Int64Type, Schema, UInt64Type},
        json::writer::{EncoderOptions, make_encoder},
        util::display::{ArrayFormatter, FormatOptions},
    },
    common::Result,
    execution::SendableRecordBatchStream,
};
use futures::TryStreamExt;
use model::sql::{SqlAnswer, SqlColumn};
use serde_json::Value;

/// Of an answer in memory.
const MAX_BYTES: usize = 48 << 20;

pub async fn collect(
    mut batches: SendableRecordBatchStream,
    most_rows: usize,
) -> Result<SqlAnswer> {
    let mut answer = SqlAnswer {
        columns: columns(&batches.schema()),
        rows: Vec::new(),
        truncated: false,
        warnings: Vec::new(),
        elapsed_ms: 0.0,
    };

    let mut bytes = 0;
    while let Some(batch) = batches.try_next().await? {
        for row in rows(&batch)? {
            bytes += row.iter().map(size).sum::<usize>();
            let limit = if answer.rows.len() == most_rows {
                format!("{most_rows} rows")
            } else if bytes > MAX_BYTES {
                format!("{} MB", MAX_BYTES >> 20)
            } else {
                answer.rows.push(row);
                continue;
            };
            answer.truncated = true;
            answer.warnings.push(format!("The answer stops at the limit of {limit}. Narrow the query, or page it with ORDER BY, LIMIT and OFFSET."));
            return Ok(answer);
        }
    }
    Ok(answer)
}

pub fn columns(schema: &Schema) -> Vec<SqlColumn> {
    let columns = schema.fields().iter().map(|field| SqlColumn {
        name: field.name().clone(),
        type_name: type_name(field.data_type()).to_owned(),
    });
    columns.collect()
}

pub fn rows(batch: &RecordBatch) -> Result<impl Iterator<Item = Vec<Value>>> {
    let columns = batch
        .columns()
        .iter()
        .map(|column| Ok(cells(column)?.into_iter()));
    let mut columns = columns.collect::<Result<Vec<_>>>()?;
    let next_row = move |_| columns.iter_mut().filter_map(Iterator::next).collect();
    Ok((0..batch.num_rows()).map(next_row))
}

pub fn type_name(data_type: &DataType) -> &'static str {
    match data_type {
        DataType::Dictionary(_, values) => type_name(values),
        DataType::Boolean => "boolean",
        DataType::Timestamp(..) => "timestamp",
        DataType::Date32 | DataType::Date64 => "date",
        DataType::List(_) => "list",
        other if other.is_integer() => "integer",
        other if other.is_numeric() => "number",
        other if other.is_string() => "text",
        _ => "other",
    }
}

/// JSON has no infinity or NaN, so those are null.
fn cells(column: &ArrayRef) -> Result<Vec<Value>> {
    Ok(match column.data_type() {
        DataType::Null => vec![Value::Null; column.len()],
        DataType::Dictionary(_, values) => cells(&cast(column, values)?)?,
        DataType::Boolean => column.as_boolean().iter().map(Value::from).collect(),
        DataType::UInt64 => column
            .as_primitive::<UInt64Type>()
            .iter()
            .map(Value::from)
            .collect(),
        DataType::List(_) => {
            let list = |items: Option<ArrayRef>| {
                items.map_or(Ok(Value::Null), |items| cells(&items).map(Value::Array))
            };
            column
                .as_list::<i32>()
                .iter()
                .map(list)
                .collect::<Result<_>>()?
        }
        DataType::Struct(_) => objects(column)?,
        other if other.is_integer() => cast(column, &DataType::Int64)?
            .as_primitive::<Int64Type>()
            .iter()
            .map(Value::from)
            .collect(),
        other if other.is_numeric() => cast(column, &DataType::Float64)?
            .as_primitive::<Float64Type>()
            .iter()
            .map(Value::from)
            .collect(),
        _ => {
            // A time with no zone is UTC, and RFC 3339 wants that said.
            let options = FormatOptions::new().with_timestamp_format(Some("%Y-%m-%dT%H:%M:%S%.fZ"));
            let formatter = ArrayFormatter::try_new(column, &options)?;
            let text = |row| {
                column
                    .is_valid(row)
                    .then(|| formatter.value(row).try_to_string())
                    .transpose()
                    .map(Value::from)
            };
            (0..column.len()).map(text).collect::<Result<_, _>>()?
        }
    })
}

/// Each as the text of its JSON, which takes far less room than its parsed form.
fn objects(column: &ArrayRef) -> Result<Vec<Value>> {
    let field = Field::new("", column.data_type().clone(), true).into();
    let options = EncoderOptions::default().with_explicit_nulls(true);
    let mut encoder = make_encoder(&field, column.as_ref(), &options)?;
    let text = |row| {
        let mut json = Vec::new();
        column.is_valid(row).then(|| {
            encoder.encode(row, &mut json);
            String::from_utf8_lossy(&json).into_owned()
        })
    };
    Ok((0..column.len()).map(text).map(Value::from).collect())
}

fn size(cell: &Value) -> usize {
    size_of::<Value>()
        + match cell {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(size).sum(),
            _ => 0,
        }
}
