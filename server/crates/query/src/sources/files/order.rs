//! One node's share of a scan of files.

use std::{cmp::Reverse, collections::HashMap, sync::Arc};

use datafusion::{
    catalog::Session, common::Result, error::DataFusionError, execution::TaskContext,
    logical_expr::Expr,
};
use datafusion_proto::bytes::Serializeable;
use futures::{FutureExt, StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};
use warehouse::{Part, PartWriter};

use super::{
    File,
    table::{FileScan, Wanted},
};
use crate::sql::{
    Partition, Sql, TableScan,
    errors::external,
    spread::{Divisible, Order},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct FilesOrder {
    source: String,
    table: String,
    /// It has no rows, and the columns of all the table's files.
    schema: Part,
    projection: Vec<usize>,
    filters: Vec<Vec<u8>>,
    files: Vec<Stamp>,
}

/// A file's path, size and time. A folder of the same name on another machine may hold others.
type Stamp = (String, u64, i64);

fn stamp(File { meta, .. }: &File) -> Stamp {
    let time = meta.last_modified.timestamp_micros();
    (meta.location.to_string(), meta.size, time)
}

impl Divisible for FileScan {
    fn rows(&self) -> usize {
        if self.files.len() > 1 { self.rows } else { 0 }
    }

    fn is_plain(&self) -> bool {
        true
    }

    fn divide(&self, tasks: usize, width: usize) -> Result<Vec<TableScan>> {
        let mut largest_first = Vec::from_iter(&self.files);
        largest_first.sort_by_key(|file| Reverse(file.meta.size));
        let mut shares = vec![(0, Vec::new()); tasks];
        for file in largest_first {
            if let Some((bytes, files)) = shares.iter_mut().min_by_key(|(bytes, _)| *bytes) {
                *bytes += file.meta.size;
                files.push(file.clone());
            }
        }
        let filters = self.filters.iter().map(|it| Ok(it.to_bytes()?.into()));
        let filters: Vec<_> = filters.collect::<Result<_>>()?;
        let schema = PartWriter::new(&self.wanted.table).and_then(PartWriter::finish);
        let schema = schema.map_err(external)?;
        let share = |(_, files): (u64, Vec<File>)| {
            let order = FilesOrder {
                source: self.wanted.source.to_string(),
                table: self.table.clone(),
                schema: schema.clone(),
                projection: self.wanted.projection.clone(),
                filters: filters.clone(),
                files: files.iter().map(stamp).collect(),
            };
            let share = Self {
                files,
                ..self.clone()
            };
            share.plan(width).ordered_by(Order::Files(order))
        };
        Ok(shares.into_iter().map(share).collect())
    }
}

impl FilesOrder {
    pub fn scan(
        self,
        sql: &Arc<Sql>,
        state: &dyn Session,
        context: &TaskContext,
        width: usize,
    ) -> Result<TableScan> {
        let (schema, _) = self.schema.open().map_err(external)?;
        let filters = self.filters.iter();
        let filters = filters.map(|bytes| Expr::from_bytes_with_ctx(bytes, context));
        let filters: Vec<_> = filters.collect::<Result<_>>()?;
        let (source, projection) = (self.source.as_str().into(), self.projection.clone());
        let wanted = Wanted::new(state, source, schema, projection, &filters)?;

        let listed = self.list(sql.clone()).boxed().shared();
        let partition = |first: usize| {
            let (listed, wanted) = (listed.clone(), wanted.clone());
            let open = move || {
                let wanted = wanted.clone();
                let read = move |(files, parsed): (Vec<File>, _)| {
                    let own = files.into_iter().skip(first).step_by(width);
                    wanted.read_all(own.collect(), &parsed)
                };
                let listed = stream::once(listed.clone()).map_err(DataFusionError::Execution);
                listed.map_ok(read).try_flatten().boxed()
            };
            Partition {
                estimate: 0,
                open: Box::new(open),
            }
        };
        let (label, partitions) = ("a share of some files".into(), (0..width).map(partition));
        Ok(TableScan::new(
            label,
            wanted.projected.clone(),
            partitions.collect(),
        ))
    }

    async fn list(self, sql: Arc<Sql>) -> Result<(Vec<File>, super::Parsed), String> {
        let listed = sql.sources.files(&self.source, &self.table).await;
        let (files, parsed) = listed.map_err(|error| error.to_string())?;
        let mut here: HashMap<_, _> = files.into_iter().map(|it| (stamp(&it), it)).collect();
        let own = self.files.iter().map(|stamp| {
            (here.remove(stamp)).ok_or_else(|| format!("this node does not have {}", stamp.0))
        });
        Ok((own.collect::<Result<_, _>>()?, parsed))
    }
}
