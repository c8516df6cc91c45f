//! This node's hold on one duty, which its heartbeat renews.

use catalog::{Lease, NodeRow};
use tokio::time::Instant;

use super::{Cluster, View};

#[derive(Clone)]
pub(crate) struct Tenure {
    pub(crate) lease: Lease,
    cluster: Cluster,
    /// When it was asked for, and when it was given.
    asked: Instant,
    given: Instant,
}

impl Cluster {
    /// Waits until this node has the duty.
    pub(crate) async fn claim(&self, duty: &str) -> Tenure {
        let mut views = self.0.view.subscribe();
        loop {
            // A catalog that fails is reported by the heartbeat.
            if let Ok(Some(tenure)) = self.try_claim(duty).await {
                return tenure;
            }
            views.changed().await.ok();
        }
    }

    pub(crate) async fn try_claim(&self, duty: &str) -> Result<Option<Tenure>, catalog::Error> {
        let (catalog, run, asked) = (&self.0.catalog, &self.0.own.run, Instant::now());
        let (standing, should_rest) = {
            let view = self.0.view.borrow();
            (view.lease_on(duty).cloned(), self.should_rest(&view))
        };
        match standing {
            Some(lease) if lease.holder != *run => return Ok(None),
            // Its release failed, and the heartbeat would renew it for ever.
            Some(lease) if should_rest => return catalog.release(lease).await.map(|()| None),
            _ if should_rest => return Ok(None),
            _ => {}
        }
        let lease = catalog.lease(duty, run, self.0.pace.term).await?;
        Ok(lease.map(|lease| Tenure {
            lease,
            cluster: self.clone(),
            asked,
            given: Instant::now(),
        }))
    }

    /// Duties go to the nodes that can write to storage, and of those to the ones that are not draining.
    fn should_rest(&self, view: &View) -> bool {
        let fitness = |node: &NodeRow| (node.condition.can_store, !node.is_draining);
        let own = self.own_row(&view.roster).map(fitness);
        view.is_cut_off || self.others(&view.roster).map(fitness).max() > own
    }
}

impl View {
    pub(super) fn lease_on(&self, duty: &str) -> Option<&Lease> {
        self.roster.leases.iter().find(|lease| lease.duty == duty)
    }
}

impl Tenure {
    /// Whether no other node can have taken over, even if this one has just been paused.
    pub(super) fn is_sure(&self) -> bool {
        let (view, term) = (self.cluster.0.view.borrow(), self.cluster.0.pace.term);
        let is_renewed = view.roster.leases.contains(&self.lease) && view.since.elapsed() < term;
        is_renewed || self.asked.elapsed() < term
    }

    /// Ends once another node has the duty, or this one should give it up.
    pub(crate) async fn until_over(&self) {
        let is_over = |view: &View| {
            let is_lost = view.since > self.given && !view.roster.leases.contains(&self.lease);
            is_lost || self.cluster.should_rest(view)
        };
        let mut views = self.cluster.0.view.subscribe();
        views.wait_for(is_over).await.ok();
    }

    /// If this fails, the next claim finds the lease.
    pub(crate) async fn release(self) {
        self.cluster.0.catalog.release(self.lease).await.ok();
    }
}
