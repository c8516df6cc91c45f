//! Lets a join be stopped while it gives no rows.
//!
//! A join pairs a whole batch of one side with all of the other, and yields only between batches. If
//! its condition rejects every pair, that can take minutes. So it gets as many rows at a time as it
//! has shown that it can soon be done with.

use std::time::{Duration, Instant};

use datafusion::{
    arrow::record_batch::RecordBatch, common::Result, execution::SendableRecordBatchStream,
    physical_plan::stream::RecordBatchStreamAdapter,
};
use futures::{StreamExt, stream};

const FIRST_ROWS: usize = 16;
/// Quicker slices are left to Tokio's budget, which yields after 128 of them.
const YIELD_AFTER: Duration = Duration::from_millis(10);
const GROW_BELOW: Duration = Duration::from_millis(250);
const SHRINK_ABOVE: Duration = Duration::from_secs(1);

pub fn paced(input: SendableRecordBatchStream) -> SendableRecordBatchStream {
    let schema = input.schema();
    let slices = Slices {
        input,
        rest: None,
        most_rows: FIRST_ROWS,
        last: None,
    };
    let slices = stream::unfold(slices, |mut slices| async move {
        Some((slices.next().await?, slices))
    });
    Box::pin(RecordBatchStreamAdapter::new(schema, slices.fuse()))
}

struct Slices {
    input: SendableRecordBatchStream,
    rest: Option<RecordBatch>,
    most_rows: usize,
    /// The rows in the slice that the join is working on, and when it was given.
    last: Option<(usize, Instant)>,
}

impl Slices {
    async fn next(&mut self) -> Option<Result<RecordBatch>> {
        if let Some((rows, given)) = self.last.take() {
            self.adapt(rows, given.elapsed()).await;
        }
        let batch = match self.rest.take() {
            Some(rest) => Ok(rest),
            None => self.input.next().await?,
        };
        Some(batch.map(|batch| {
            let rows = batch.num_rows().min(self.most_rows);
            let left = batch.num_rows() - rows;
            self.rest = (left > 0).then(|| batch.slice(rows, left));
            self.last = Some((rows, Instant::now()));
            batch.slice(0, rows)
        }))
    }

    async fn adapt(&mut self, rows: usize, took: Duration) {
        if took < GROW_BELOW {
            self.most_rows = self.most_rows.max(rows * 4);
        } else if took > SHRINK_ABOVE {
            self.most_rows = (rows / 2).max(1);
        }
        if took > YIELD_AFTER {
            tokio::task::yield_now().await;
        }
    }
}
