//! Some servers' share of a query's answer, as an Arrow stream in one zstd frame.

use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow::{
    array::RecordBatch,
    buffer::Buffer,
    datatypes::{Schema, SchemaRef},
    ipc::{self, reader::StreamDecoder, writer::StreamWriter},
};
use serde::{Deserialize, Serialize};

use super::wire;
use crate::Error;

/// Before it is compressed.
pub const MAX_PART_BYTES: usize = 100_000_000;

/// In one column of a batch, which is far more than a query makes.
const MAX_BATCH_VALUES: i64 = 4_000_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Part(Vec<u8>);

pub struct PartWriter(StreamWriter<Vec<u8>>);

impl Part {
    pub fn open(&self) -> Result<(SchemaRef, Vec<RecordBatch>), Error> {
        let mut bytes = Buffer::from_vec(wire::expand(&self.0, MAX_PART_BYTES)?);
        check_headers(&bytes).ok_or_else(wire::malformed)?;
        let (mut decoder, mut batches) = (StreamDecoder::new(), Vec::new());
        while !bytes.is_empty() {
            // Arrow panics at a type that it does not know, or a buffer that is out of bounds.
            let Ok(Ok(batch)) = catch_unwind(AssertUnwindSafe(|| decoder.decode(&mut bytes)))
            else {
                return Err(wire::malformed());
            };
            batches.extend(batch);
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

/// Arrow would allocate whatever a compressed buffer, or a column of NULLs, claims to need.
fn check_headers(mut stream: &[u8]) -> Option<()> {
    loop {
        let (length, rest) = stream.strip_prefix(&[0xff; 4])?.split_first_chunk()?;
        let (header, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        if header.is_empty() {
            return rest.is_empty().then_some(());
        }
        let message = ipc::root_as_message(header).ok()?;
        let in_dictionary = || message.header_as_dictionary_batch()?.data();
        if let Some(batch) = message.header_as_record_batch().or_else(in_dictionary) {
            let nodes = batch.nodes().into_iter().flatten();
            let mut lengths = nodes.map(|node| node.length()).chain([batch.length()]);
            let is_modest = lengths.all(|length| (0..=MAX_BATCH_VALUES).contains(&length));
            (is_modest && batch.compression().is_none()).then_some(())?;
        }
        stream = rest.get(usize::try_from(message.bodyLength()).ok()?..)?;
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

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow::array::{ArrayRef, NullArray};

    use super::*;

    fn nulls(rows: usize) -> Part {
        let column: ArrayRef = Arc::new(NullArray::new(rows));
        let batch = RecordBatch::try_from_iter([("c0", column)]).unwrap();
        let mut writer = PartWriter::new(&batch.schema()).unwrap();
        writer.write(&batch).unwrap();
        writer.finish().unwrap()
    }

    #[test]
    fn a_part_with_any_byte_changed_is_read_or_refused() {
        let whole = wire::expand(&nulls(7).0, MAX_PART_BYTES).unwrap();
        let is_refused = |&place: &usize| {
            let mut changed = whole.clone();
            changed[place] ^= 0x40;
            Part(wire::compress(&changed).unwrap()).open().is_err()
        };
        assert!((0..whole.len()).filter(is_refused).count() > whole.len() / 4);
    }

    #[test]
    fn a_part_that_is_cut_short_or_claims_too_many_rows_is_refused() {
        assert_eq!(nulls(7).open().unwrap().1[0].num_rows(), 7);
        assert!(nulls(1 << 40).open().is_err());
        let whole = wire::expand(&nulls(7).0, MAX_PART_BYTES).unwrap();
        for length in 0..whole.len() {
            assert!(
                Part(wire::compress(&whole[..length]).unwrap())
                    .open()
                    .is_err()
            );
        }
    }
}
