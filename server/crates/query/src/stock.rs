//! Where the library meets the warehouses. Those know each link only by its key, and `types` finds
//! what a key stands for in the library as it is when asked.

mod choices;
mod codes;
mod goods;
mod links;
mod on_hand;
mod schedules;
mod suggestions;
mod types;

use std::{collections::BTreeMap, sync::Arc};

use datafusion::arrow::{
    array::{AsArray, RecordBatch},
    datatypes::Int64Type,
};
use futures::TryStreamExt;
use library::index::Snapshot;
use model::{
    family::FamilyId,
    stock::{FamilyStock, Holding, TypeStock},
};
use tokio::sync::Mutex;
use warehouse::{Linked, Scan, Table};

use self::types::TypeAt;
pub use self::{on_hand::OnHand, types::Types};
use crate::{Engine, QueryError};

/// What an engine remembers from one question to the next.
#[derive(Default)]
pub struct Memory {
    on_hand: on_hand::Recent,
    /// It is held while choosing, so that older choices never replace newer.
    choices: Mutex<choices::Basis>,
}

impl Engine {
    pub async fn family_stock(&self, id: FamilyId) -> Result<FamilyStock, QueryError> {
        let types = self.types(self.snapshot().await?).await?;
        let own = types.of_family(id);
        let holdings = self.holdings(types.clone(), &own).await?.into_iter();
        let stock = holdings.map(|(at, holdings)| {
            let found = types.describe(at);
            TypeStock {
                type_id: found.type_id,
                type_name: found.type_name,
                holdings,
            }
        });
        Ok(FamilyStock {
            types: stock.collect(),
        })
    }

    async fn types(&self, snapshot: Arc<Snapshot>) -> Result<Arc<Types>, QueryError> {
        (self.0.workers)
            .run_page(move || Ok(Types::current(&snapshot)?.into()))
            .await
    }

    /// Of those of these types that have any, by site and zone.
    async fn holdings(
        &self,
        types: Arc<Types>,
        wanted: &[TypeAt],
    ) -> Result<BTreeMap<TypeAt, Vec<Holding>>, QueryError> {
        let ids = wanted.iter().map(|&at| types.id(at).to_owned()).collect();
        let batches = self
            .stock_rows(Scan {
                linked: Some(Linked::To(ids)),
                ..Scan::default()
            })
            .await?;
        let mut places: BTreeMap<_, _> = wanted
            .iter()
            .map(|&at| (at, BTreeMap::<_, u64>::new()))
            .collect();
        let gather = move || {
            for ([key, site, zone], quantity) in batches.iter().flat_map(rows) {
                if let Some(places) = types.by_key(key).and_then(|at| places.get_mut(&at)) {
                    *places
                        .entry((site.to_owned(), zone.to_owned()))
                        .or_default() += quantity;
                }
            }
            let holding = |((site, zone), quantity)| Holding {
                site,
                zone,
                quantity,
            };
            let held = places.into_iter().filter(|(_, places)| !places.is_empty());
            Ok(held
                .map(|(at, places)| (at, places.into_iter().map(holding).collect()))
                .collect())
        };
        self.0.workers.run_page(gather).await
    }

    async fn stock_rows(&self, scan: Scan) -> Result<Vec<RecordBatch>, QueryError> {
        Ok(self
            .0
            .sql
            .warehouse
            .scan(Table::Stock, scan)
            .try_collect()
            .await?)
    }
}

/// Each row's key, site and zone, and its quantity.
fn rows(batch: &RecordBatch) -> impl Iterator<Item = ([&str; 3], u64)> {
    let texts = [0, 1, 2].map(|column| batch.column(column).as_string::<i32>());
    let quantities = batch
        .column(3)
        .as_primitive::<Int64Type>()
        .values()
        .iter()
        .enumerate();
    quantities.map(move |(row, &quantity)| (texts.map(|it| it.value(row)), quantity as u64))
}
