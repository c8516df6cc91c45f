//! JSON records as columns. Objects become structs, and arrays lists.

use std::{collections::BTreeMap, mem, sync::Arc};

use datafusion::arrow::{
    array::RecordBatch,
    datatypes::{DataType, Field, Fields, Schema, SchemaRef},
    json::ReaderBuilder,
};
use serde_json::Value;

use super::{
    Cause,
    parsed::Shape,
    records::{self, Layout, MAX_BYTES},
    union,
};
use crate::sheet::MAX_COLUMNS;

const RECORDS_AT_ONCE: usize = 1024;
/// Of their text.
const BYTES_AT_ONCE: usize = 1 << 20;

/// What has been seen in one place of the records.
#[derive(Default)]
enum Seen {
    #[default]
    Nothing,
    Plain(DataType),
    List(Box<Seen>),
    /// Each field with its rank in the order of first appearance.
    Object(BTreeMap<String, (usize, Seen)>),
}

pub(super) fn shape(bytes: &[u8], layout: Layout) -> Result<Shape, Cause> {
    let (mut seen, mut rows, mut fields) = (Seen::Nothing, 0, 0);
    records::each(bytes, layout, |record, _| {
        rows += 1;
        seen.add(&record, &mut fields)
    })?;
    let fields = match seen.data_type() {
        DataType::Struct(fields) => fields,
        _ => Fields::empty(),
    };
    let schema = Arc::new(Schema::new(fields));
    Ok(Shape {
        schema,
        rows,
        warning: None,
    })
}

pub(super) fn rows(
    bytes: &[u8],
    layout: Layout,
    schema: SchemaRef,
) -> Result<Vec<RecordBatch>, Cause> {
    let whole = DataType::Struct(schema.fields().clone());
    let decoder = ReaderBuilder::new(schema).build_decoder();
    let mut decoder = decoder.map_err(|error| error.to_string())?;
    let (mut batches, mut size, mut waiting) = (Vec::new(), 0, Vec::new());
    let mut decode = |records: Vec<Value>| {
        let batch = decoder.serialize(&records).and_then(|()| decoder.flush());
        let batch = batch.map_err(|error| error.to_string())?;
        size += batch.as_ref().map_or(0, RecordBatch::get_array_memory_size);
        batches.extend(batch);
        (size <= MAX_BYTES)
            .then_some(())
            .ok_or_else(records::too_large)
    };
    let mut waiting_bytes = 0;
    records::each(bytes, layout, |mut record, bytes| {
        conform(&mut record, &whole);
        waiting.push(record);
        waiting_bytes += bytes;
        if waiting.len() < RECORDS_AT_ONCE && waiting_bytes < BYTES_AT_ONCE {
            return Ok(());
        }
        waiting_bytes = 0;
        decode(mem::take(&mut waiting))
    })?;
    decode(waiting)?;
    Ok(batches)
}

/// Where the column is text, any other value becomes its JSON.
fn conform(value: &mut Value, data_type: &DataType) {
    match (&mut *value, data_type) {
        (Value::Null | Value::String(_), _) => {}
        (other, DataType::Utf8) => *value = other.to_string().into(),
        (Value::Array(items), DataType::List(item)) => {
            items
                .iter_mut()
                .for_each(|it| conform(it, item.data_type()));
        }
        (Value::Object(members), DataType::Struct(fields)) => {
            for field in fields {
                if let Some(member) = members.get_mut(field.name()) {
                    conform(member, field.data_type());
                }
            }
        }
        _ => {}
    }
}

impl Seen {
    /// `count` is of the fields at every depth.
    fn add(&mut self, value: &Value, count: &mut usize) -> Result<(), Cause> {
        let plain = match (&mut *self, value) {
            (_, Value::Null) => return Ok(()),
            (Self::Nothing, Value::Array(_)) => {
                *self = Self::List(Box::default());
                return self.add(value, count);
            }
            (Self::Nothing, Value::Object(_)) => {
                *self = Self::Object(BTreeMap::new());
                return self.add(value, count);
            }
            (Self::List(item), Value::Array(items)) => {
                return items.iter().try_for_each(|value| item.add(value, count));
            }
            (Self::Object(fields), Value::Object(members)) => {
                for (name, value) in members {
                    if !fields.contains_key(name) {
                        *count += 1;
                        fields.insert(name.clone(), (*count, Self::Nothing));
                    }
                    match fields.get_mut(name).filter(|_| *count <= MAX_COLUMNS) {
                        Some((_, field)) => field.add(value, count)?,
                        None => return Err(union::too_many()),
                    }
                }
                return Ok(());
            }
            (_, Value::Bool(_)) => DataType::Boolean,
            (_, Value::Number(number)) if number.is_i64() => DataType::Int64,
            (_, Value::Number(number)) if number.is_f64() => DataType::Float64,
            _ => DataType::Utf8,
        };
        *self = Self::Plain(union::wider(&self.data_type(), &plain)?);
        Ok(())
    }

    fn data_type(&self) -> DataType {
        match self {
            Self::Nothing => DataType::Null,
            Self::Plain(data_type) => data_type.clone(),
            Self::List(item) => DataType::new_list(item.data_type(), true),
            Self::Object(fields) => {
                let mut fields: Vec<_> = fields.iter().collect();
                fields.sort_by_key(|(_, (rank, _))| rank);
                let fields = fields.into_iter();
                let fields = fields.map(|(name, (_, it))| Field::new(name, it.data_type(), true));
                DataType::Struct(fields.collect())
            }
        }
    }
}
