//! DataFusion's state for planning. A copy takes hundreds of allocations, so each is used again.

use std::{ops::Deref, sync::Arc};

use datafusion::{catalog::CatalogProviderList, execution::SessionState};
use parking_lot::Mutex;

const MAX_IDLE: usize = 16;

pub struct Sessions {
    /// Everything but the tables, which differ for each query.
    pub template: SessionState,
    idle: Mutex<Vec<SessionState>>,
}

/// One query's own, until it is dropped.
pub struct Session {
    /// `None` only while it is dropped.
    state: Option<SessionState>,
    home: Arc<Sessions>,
}

impl Sessions {
    pub fn new(template: SessionState) -> Arc<Self> {
        let idle = Mutex::default();
        Arc::new(Self { template, idle })
    }

    pub fn begin(self: &Arc<Self>, tables: Arc<dyn CatalogProviderList>) -> Session {
        let idle = self.idle.lock().pop();
        let mut state = idle.unwrap_or_else(|| self.template.clone());
        state.register_catalog_list(tables);
        state.mark_start_execution();
        Session {
            state: Some(state),
            home: self.clone(),
        }
    }
}

impl Session {
    /// Must come before optimizing, since the last query's choice is still there.
    pub fn choose_passes(&mut self, is_simple: bool) {
        let usual = self.home.template.config_options().optimizer.max_passes;
        let passes = if is_simple { 1 } else { usual };
        // A change copies all the options.
        let differs =
            |state: &&mut SessionState| state.config_options().optimizer.max_passes != passes;
        if let Some(state) = self.state.as_mut().filter(differs) {
            state.config_mut().options_mut().optimizer.max_passes = passes;
        }
    }
}

impl Deref for Session {
    type Target = SessionState;

    fn deref(&self) -> &SessionState {
        self.state.as_ref().expect("it is there until the drop")
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let Some(mut state) = self.state.take() else {
            return;
        };
        // Its tables would keep their segments and sources alive.
        state.register_catalog_list(self.home.template.catalog_list().clone());
        let mut idle = self.home.idle.lock();
        if idle.len() < MAX_IDLE {
            idle.push(state);
        }
    }
}
