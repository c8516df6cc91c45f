//! A simulated warehouse's output, as the bodies of requests.

use std::time::{SystemTime, UNIX_EPOCH};

use model::epc::Epc;
use simulate::{Plan, Second, Warehouse, csv};
use track::Reads;

pub const SITE: &str = "bench";

/// A warehouse that has had the time to fill, and whose next second began `ago_s` ago.
pub fn filled(plan: Plan, ago_s: u32) -> Warehouse {
    let filling_s = 2 * u64::from(plan.stored_s);
    let now = SystemTime::now().duration_since(UNIX_EPOCH);
    let now_s = now.map_or(0, |now| now.as_secs() as i64);
    let mut warehouse = Warehouse::new(Plan {
        site: SITE.to_owned(),
        ..plan
    });
    warehouse.skip(filling_s);
    warehouse.pause_until((now_s - i64::from(ago_s)) * 1000);
    warehouse
}

pub struct Batch {
    pub reads: String,
    /// The sensor values that fall due with it.
    pub sensors: Option<String>,
}

/// One second's reads, cut into batches. `heard` is given each read's
/// batch, reader, port and tag.
pub fn batches(
    second: Second,
    reads_a_batch: usize,
    mut heard: impl FnMut(usize, &str, u16, &Epc),
) -> Vec<Batch> {
    let mut sensors = (!second.measurements.is_empty()).then(|| {
        let mut body = csv::SENSORS.to_owned();
        csv::sensors(&mut body, SITE, &second.measurements);
        body
    });
    let mut piece = Reads {
        readers: second.reads.readers,
        reads: Vec::new(),
    };
    let pieces = second.reads.reads.chunks(reads_a_batch).enumerate();
    let batch = |(place, reads): (usize, &[track::Read])| {
        for read in reads {
            let reader = &piece.readers[usize::from(read.reader)];
            heard(place, reader, read.port, &read.epc);
        }
        piece.reads = reads.to_vec();
        let mut body = csv::READS.to_owned();
        csv::reads(&mut body, SITE, &piece);
        Batch {
            reads: body,
            sensors: sensors.take(),
        }
    };
    pieces.map(batch).collect()
}
