//! Sends the steps of a plan that DataFusion does not know.

use std::{fmt, sync::Arc};

use datafusion::{
    common::{Result, not_impl_err},
    execution::{SessionState, TaskContext},
    physical_plan::ExecutionPlan,
};
use datafusion_proto::physical_plan::{PhysicalExtensionCodec, PhysicalProtoConverterExtension};
use serde::{Deserialize, Serialize};

use super::Order;
use crate::{
    scope::Scope,
    sql::{
        Sql, TableScan,
        errors::external,
        guards::{Check, Guard},
    },
};

/// A worker's can also decode.
pub struct Codec(pub Option<Means>);

/// What a worker makes scans from.
pub struct Means {
    pub sql: Arc<Sql>,
    pub state: SessionState,
    /// Every revision in its index, whatever has become of it.
    pub revisions: Vec<Scope>,
}

#[derive(Serialize, Deserialize)]
enum Step {
    Scan { order: Order, width: usize },
    Guard(Check),
}

impl fmt::Debug for Codec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Codec")
    }
}

impl PhysicalExtensionCodec for Codec {
    fn try_encode(
        &self,
        step: Arc<dyn ExecutionPlan>,
        bytes: &mut Vec<u8>,
        _: &dyn PhysicalProtoConverterExtension,
    ) -> Result<()> {
        let scan = step.downcast_ref::<TableScan>().and_then(|scan| {
            let (order, width) = (scan.order()?.clone(), scan.width()?);
            Some(Step::Scan { order, width })
        });
        let guard = step.downcast_ref().map(|it: &Guard| Step::Guard(it.check));
        match scan.or(guard) {
            Some(step) => postcard::to_io(&step, bytes).map(drop).map_err(external),
            None => not_impl_err!("{} cannot be sent to another node", step.name()),
        }
    }

    fn try_decode(
        &self,
        bytes: &[u8],
        inputs: &[Arc<dyn ExecutionPlan>],
        context: &TaskContext,
        _: &dyn PhysicalProtoConverterExtension,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        match (
            postcard::from_bytes(bytes).map_err(external)?,
            inputs,
            &self.0,
        ) {
            (Step::Guard(check), [input], _) => {
                let input = input.clone();
                Ok(Arc::new(Guard { input, check }))
            }
            (Step::Scan { order, width }, [], Some(means)) => {
                let scan = match order {
                    Order::Library(it) => {
                        it.scan(&means.revisions, &means.state, context, width)?
                    }
                    Order::Files(it) => it.scan(&means.sql, &means.state, context, width)?,
                };
                Ok(Arc::new(scan.widened(width)))
            }
            _ => not_impl_err!("a step from another node has the wrong inputs"),
        }
    }
}
