//! Runs a statement, and gathers its rows into Arrow batches.

use std::sync::Arc;

use datafusion::arrow::{
    array::{
        ArrayRef, BooleanBuilder, Float64Builder, Int64Builder, RecordBatch, RecordBatchOptions,
        StringBuilder,
    },
    compute::cast,
    datatypes::DataType,
};
use futures::{SinkExt, TryStreamExt, channel::mpsc};
use sqlx::{
    AssertSqlSafe, ColumnIndex, Decode, Encode, Executor, IntoArguments, Row, Type,
    database::HasStatementCache,
};

use super::{Cause, Select, Value, explain};
use crate::sql::BATCH_ROWS;

/// Of the text in one batch, unless one row has more.
const BATCH_BYTES: usize = 4 << 20;

pub type Sink = mpsc::Sender<RecordBatch>;

enum Builder {
    Integer(Int64Builder),
    Float(Float64Builder),
    Flag(BooleanBuilder),
    Text(StringBuilder),
}

pub async fn send<'c, D>(
    connection: impl Executor<'c, Database = D>,
    select: &Select,
    mut sink: Sink,
) -> Result<(), Cause>
where
    D: sqlx::Database + HasStatementCache,
    D::Arguments: IntoArguments<D>,
    usize: ColumnIndex<D::Row>,
    for<'a> i64: Type<D> + Encode<'a, D> + Decode<'a, D>,
    for<'a> f64: Type<D> + Encode<'a, D> + Decode<'a, D>,
    for<'a> bool: Type<D> + Encode<'a, D> + Decode<'a, D>,
    for<'a> String: Type<D> + Encode<'a, D>,
    for<'a> &'a [u8]: Decode<'a, D>,
{
    // It holds only names that the database gave us, quoted.
    let mut query = sqlx::query(AssertSqlSafe(select.sql.clone())).persistent(false);
    for value in &select.values {
        query = match value {
            Value::Integer(number) => query.bind(*number),
            Value::Float(number) => query.bind(*number),
            Value::Flag(flag) => query.bind(*flag),
            Value::Text(text) => query.bind(text.clone()),
        };
    }
    let mut rows = query.fetch(connection);
    let mut is_more = true;
    while is_more {
        let fields = select.schema.fields().iter();
        let mut builders: Vec<_> = fields.map(|it| Builder::new(it.data_type())).collect();
        let (mut count, mut bytes) = (0, 0);
        while count < BATCH_ROWS && bytes < BATCH_BYTES {
            let Some(row) = rows.try_next().await.map_err(explain)? else {
                is_more = false;
                break;
            };
            let append = |(place, builder): (usize, &mut Builder)| {
                match builder {
                    Builder::Integer(all) => all.append_option(row.try_get(place)?),
                    Builder::Flag(all) => all.append_option(row.try_get(place)?),
                    Builder::Float(all) => {
                        // Adding zero makes 0 of -0, which the database takes for equal.
                        let number: Option<f64> = row.try_get(place)?;
                        all.append_option(number.map(|number| number + 0.0));
                    }
                    Builder::Text(all) => {
                        let text: Option<&[u8]> = row.try_get_unchecked(place)?;
                        bytes += text.map_or(0, <[u8]>::len);
                        all.append_option(text.map(String::from_utf8_lossy));
                    }
                }
                Ok(())
            };
            let mut columns = builders.iter_mut().enumerate();
            columns.try_for_each(append).map_err(explain)?;
            count += 1;
        }
        let batch = finish(builders, select, count).map_err(|error| error.to_string())?;
        sink.send(batch).await.map_err(|error| error.to_string())?;
    }
    Ok(())
}

fn finish(
    builders: Vec<Builder>,
    select: &Select,
    rows: usize,
) -> datafusion::common::Result<RecordBatch> {
    let columns = builders.into_iter().zip(select.schema.fields());
    let columns = columns.map(|(builder, field)| {
        let column: ArrayRef = match builder {
            Builder::Integer(mut all) => Arc::new(all.finish()),
            Builder::Float(mut all) => Arc::new(all.finish()),
            Builder::Flag(mut all) => Arc::new(all.finish()),
            Builder::Text(mut all) => Arc::new(all.finish()),
        };
        cast(&column, field.data_type())
    });
    let columns = columns.collect::<Result<_, _>>()?;
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    let batch = RecordBatch::try_new_with_options(select.schema.clone(), columns, &options);
    Ok(batch?)
}

impl Builder {
    fn new(data_type: &DataType) -> Self {
        match data_type {
            DataType::Utf8 => Self::Text(StringBuilder::new()),
            DataType::Float64 => Self::Float(Float64Builder::new()),
            DataType::Boolean => Self::Flag(BooleanBuilder::new()),
            _ => Self::Integer(Int64Builder::new()),
        }
    }
}
