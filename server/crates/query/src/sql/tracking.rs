//! The warehouse's tables, whose rows `warehouse` hands over as they are asked for.

pub mod hints;
mod narrowing;
mod type_ids;

use std::{fmt, sync::Arc};

use async_trait::async_trait;
use datafusion::{
    arrow::datatypes::SchemaRef,
    catalog::{Session, TableProvider},
    common::Result,
    logical_expr::{Expr, TableProviderFilterPushDown, TableType},
    physical_plan::ExecutionPlan,
};
use futures::{StreamExt, TryFutureExt, TryStreamExt};
use warehouse::{Scan, Table};

pub use self::narrowing::NarrowByJoin;
use self::{narrowing::Joined, type_ids::TypeIds};
use super::{
    errors::external,
    scan::{Partition, TableScan},
};
use crate::{Warehouses, scope::Scope};

#[derive(Clone)]
pub struct TrackingTable {
    pub table: Table,
    pub warehouse: Arc<dyn Warehouses>,
    /// The library, for the types that items are linked to.
    pub scopes: Arc<[Scope]>,
    pub is_for_network: bool,
    /// Set for one scan by [`NarrowByJoin`].
    pub joined_to: Option<Joined>,
}

impl fmt::Debug for TrackingTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table.fmt(f)
    }
}

#[async_trait]
impl TableProvider for TrackingTable {
    fn schema(&self) -> SchemaRef {
        self.table.schema()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    fn supports_filters_pushdown(
        &self,
        filters: &[&Expr],
    ) -> Result<Vec<TableProviderFilterPushDown>> {
        Ok(vec![TableProviderFilterPushDown::Inexact; filters.len()])
    }

    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[Expr],
        _limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let whole = self.schema();
        let columns = projection
            .cloned()
            .unwrap_or_else(|| (0..whole.fields().len()).collect());
        let schema = Arc::new(whole.project(&columns)?);
        let scan = Scan {
            columns: Some(columns),
            is_for_network: self.is_for_network,
            ..hints::from_filters(self.table, filters)
        };

        let (table, warehouse, scopes) = (self.table, self.warehouse.clone(), self.scopes.clone());
        let (mut label, estimate) = (hints::describe(table, &scan), usual_rows(table, &scan));
        let mut ids = None;
        if let Some(joined) = &self.joined_to {
            label += ", of the joined types";
            ids = Some(joined.plan(state).await?);
        }
        let open = move || {
            let (mut scan, warehouse, ids) = (scan.clone(), warehouse.clone(), ids.clone());
            let mut type_ids = TypeIds::new(scopes.clone(), ids.is_some());
            let batches = async move {
                if let Some(ids) = ids {
                    scan.linked = Some(ids.fetch().await?);
                }
                Ok(warehouse.scan(table, scan).map_err(external))
            };
            batches
                .try_flatten_stream()
                .map(move |batch| type_ids.fill(batch?))
                .boxed()
        };
        let partition = Partition {
            estimate,
            open: Box::new(open),
        };
        Ok(Arc::new(TableScan::new(label, schema, vec![partition])))
    }
}

/// The rows are not counted beforehand. A join needs only to know which side is likely the smaller.
fn usual_rows(table: Table, scan: &Scan) -> usize {
    match table {
        _ if scan.epc.is_some() => 1_000,
        Table::Alerts => 10_000,
        Table::Stock => 100_000,
        Table::Items | Table::Measurements => 1_000_000,
        Table::Stays => 10_000_000,
        Table::Reads => 1_000_000_000,
    }
}
