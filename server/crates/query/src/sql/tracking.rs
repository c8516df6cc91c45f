//! The warehouse's tables, whose rows `warehouse` hands over as they are asked for.

pub mod hints;
mod type_ids;

use std::{fmt, sync::Arc};

use async_trait::async_trait;
use datafusion::{
    arrow::datatypes::SchemaRef,
    catalog::{Session, TableProvider},
    common::Result,
    error::DataFusionError,
    logical_expr::{Expr, TableProviderFilterPushDown, TableType},
    physical_plan::ExecutionPlan,
};
use futures::{StreamExt, TryStreamExt};
use warehouse::{Scan, Table};

use self::type_ids::TypeIds;
use super::scan::{Partition, TableScan};
use crate::{Warehouses, scope::Scope};

pub struct TrackingTable {
    pub table: Table,
    pub warehouse: Arc<dyn Warehouses>,
    /// The library, for the types that items are linked to.
    pub scopes: Arc<[Scope]>,
    pub is_for_network: bool,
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
        _: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[Expr],
        _limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let whole = self.schema();
        let mut columns = projection
            .cloned()
            .unwrap_or_else(|| (0..whole.fields().len()).collect());
        let schema = Arc::new(whole.project(&columns)?);
        let has_type_id = schema.column_with_name(type_ids::COLUMN).is_some();
        if has_type_id {
            for name in type_ids::FOUND_BY {
                columns.push(whole.index_of(name)?);
            }
        }
        let scan = Scan {
            columns: Some(columns),
            is_for_network: self.is_for_network,
            ..hints::from_filters(self.table, filters)
        };

        let (table, warehouse, scopes) = (self.table, self.warehouse.clone(), self.scopes.clone());
        let (label, estimate) = (hints::describe(table, &scan), usual_rows(table, &scan));
        let open = move || {
            let batches = warehouse
                .scan(table, scan.clone())
                .map_err(|error| DataFusionError::External(Box::new(error)));
            if !has_type_id {
                return batches.boxed();
            }
            let mut type_ids = TypeIds::new(scopes.clone());
            batches.map(move |batch| type_ids.fill(&batch?)).boxed()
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
        Table::Items | Table::Measurements => 1_000_000,
        Table::Stays => 10_000_000,
        Table::Reads => 1_000_000_000,
    }
}
