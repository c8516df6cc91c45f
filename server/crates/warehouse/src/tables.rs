//! The SQL tables, as streams of Arrow batches.

mod columns;
mod rows;

use arrow::{array::RecordBatch, datatypes::SchemaRef};
use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use model::epc::Epc;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use track::Millis;

use self::rows::Producer;
use crate::{Error, Warehouse};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Table {
    Items,
    Stays,
    Reads,
    Measurements,
    Alerts,
    Stock,
}

/// All but the first three only let rows be skipped. The caller must still filter.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scan {
    /// Places in the table's schema. The default is all.
    pub columns: Option<Vec<usize>>,
    /// Leaves out of `items` the tags that another server had last.
    pub is_for_network: bool,
    /// Gives `stock` one row for each link, with no site or zone.
    pub is_summed: bool,
    pub site: Option<String>,
    pub epc: Option<Epc>,
    /// For `items` and `stock`.
    pub linked: Option<Linked>,
    /// Inclusive bounds on [`Table::time_column`].
    pub from: Option<Millis>,
    pub to: Option<Millis>,
}

/// The tags that a join with the library can keep.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Linked {
    ToAny,
    /// By id.
    To(Vec<String>),
}

impl Table {
    pub const ALL: [Self; 6] = [
        Self::Items,
        Self::Stays,
        Self::Reads,
        Self::Measurements,
        Self::Alerts,
        Self::Stock,
    ];

    /// Those that other servers may ask about. Raw reads never leave a site.
    pub const IN_NETWORK: [Self; 3] = [Self::Items, Self::Stays, Self::Alerts];

    pub fn name(self) -> &'static str {
        match self {
            Self::Items => "items",
            Self::Stays => "stays",
            Self::Reads => "reads",
            Self::Measurements => "measurements",
            Self::Alerts => "alerts",
            Self::Stock => "stock",
        }
    }

    pub fn schema(self) -> SchemaRef {
        match self {
            Self::Items => columns::schema(columns::ITEMS),
            Self::Stays => columns::schema(columns::STAYS),
            Self::Reads => columns::schema(columns::READS),
            Self::Measurements => columns::schema(columns::MEASUREMENTS),
            Self::Alerts => columns::schema(columns::ALERTS),
            Self::Stock => columns::schema(columns::STOCK),
        }
    }

    pub fn time_column(self) -> Option<&'static str> {
        matches!(self, Self::Reads | Self::Measurements).then_some("time")
    }
}

impl Warehouse {
    /// A `type_id` is a [key](crate::Link::key), for the caller to look up in the library.
    ///
    /// It has every write that was answered before its first poll. It works a batch ahead of the
    /// caller, on a thread of its own, and stops when it is dropped.
    pub fn scan(&self, table: Table, scan: Scan) -> BoxStream<'static, Result<RecordBatch, Error>> {
        let shared = self.shared.clone();
        let start = async move {
            let (batches, mut made) = mpsc::channel(1);
            let (tasks, runtime) = (shared.tasks.clone(), shared.storage.runtime.clone());
            let produce = move || {
                let producer = Producer {
                    shared: &shared,
                    scan: &scan,
                    batches,
                };
                producer.produce(table)
            };
            let producer = tasks.spawn_blocking_on(produce, &runtime);
            // A producer that fails must not pass for the end of the table.
            let failure = stream::once(producer).filter_map(async |ended| {
                let error = ended.map_or_else(|panic| Some(panic.into()), Result::err);
                error.map(Err)
            });
            let made = stream::poll_fn(move |context| made.poll_recv(context));
            made.map(Ok).chain(failure)
        };
        stream::once(start).flatten().boxed()
    }
}
