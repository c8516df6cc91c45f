//! Some servers' share of a query's answer, as an Arrow stream in one zstd frame.

use arrow::{
    array::RecordBatch,
    buffer::Buffer,
    datatypes::{Schema, SchemaRef},
    ipc::{reader::StreamDecoder, writer::StreamWriter},
};
use serde::{Deserialize, Serialize};

use super::wire;
use crate::Error;

/// Before it is compressed.
pub const MAX_PART_BYTES: usize = 100_000_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Part(Vec<u8>);

pub struct PartWriter(StreamWriter<Vec<u8>>);

impl Part {
    pub fn open(&self) -> Result<(SchemaRef, Vec<RecordBatch>), Error> {
        let mut bytes = Buffer::from_vec(wire::expand(&self.0, MAX_PART_BYTES)?);
        let (mut decoder, mut batches) = (StreamDecoder::new(), Vec::new());
        while !bytes.is_empty() {
            batches.extend(decoder.decode(&mut bytes).map_err(|_| wire::malformed())?);
        }
        decoder.finish().map_err(|_| wire::malformed())?;
        Ok((decoder.schema().ok_or_else(wire::malformed)?, batches))
    }

    pub(super) fn size_bytes(&self) -> usize {
        self.0.len()
    }
}

impl PartWriter {
    pub fn new(schema: &Schema) -> Result<Self, Error> {
        let writer = StreamWriter::try_new(Vec::new(), schema);
        writer.map(Self).map_err(Error::internal)
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<(), Error> {
        self.0.write(batch).map_err(Error::internal)?;
        check_size(self.0.get_ref())
    }

    pub fn finish(self) -> Result<Part, Error> {
        let bytes = self.0.into_inner().map_err(Error::internal)?;
        check_size(&bytes)?;
        wire::compress(&bytes).map(Part)
    }
}

fn check_size(bytes: &[u8]) -> Result<(), Error> {
    if bytes.len() > MAX_PART_BYTES {
        return Err(Error::TooLarge(format!(
            "The query needs more than the limit of {} MB of rows from the network. Filter or group \
             them before any join, or select fewer columns.",
            MAX_PART_BYTES / 1_000_000
        )));
    }
    Ok(())
}
