//! Parquet, in which every column keeps its type.

use std::sync::Arc;

use datafusion::{
    arrow::{
        array::RecordBatch,
        datatypes::{Field, Schema, SchemaRef},
    },
    parquet::{arrow::ArrowWriter, basic::Compression, errors, file::properties::WriterProperties},
};

use super::{Encoder, Outbox, Written};

/// A row group is held in memory until it ends.
const ROW_GROUP_BYTES: usize = 8 << 20;

pub struct Parquet {
    schema: SchemaRef,
    writer: ArrowWriter<Outbox>,
}

impl Parquet {
    pub fn new(schema: &Schema, headings: Vec<String>, out: Outbox) -> errors::Result<Self> {
        let fields = schema.fields().iter().zip(headings);
        let fields = fields.map(|(field, name)| Field::new(name, field.data_type().clone(), true));
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
        let writer = ArrowWriter::try_new(out, schema.clone(), Some(properties.build()))?;
        Ok(Self { schema, writer })
    }
}

impl Encoder for Parquet {
    fn write(&mut self, batch: &RecordBatch) -> Written {
        let renamed = RecordBatch::try_new(self.schema.clone(), batch.columns().to_vec())?;
        self.writer.write(&renamed)?;
        if self.writer.in_progress_size() > ROW_GROUP_BYTES {
            self.writer.flush()?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Written {
        self.writer.close()?;
        Ok(())
    }
}
