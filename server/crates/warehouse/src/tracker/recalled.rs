//! The settings that a site's checkpoint and log show, for a recovery.

use std::collections::BTreeMap;

use model::{rule::Rule, site::Site};

use super::{State, given::Given, state::Batch};
use crate::{Error, envelope};

#[derive(Default)]
pub struct Recalled(Given);

impl Recalled {
    /// It also shows that the checkpoint can be loaded.
    pub fn from_checkpoint(object: &[u8]) -> Result<Self, Error> {
        Ok(Self(State::restore(object, 0)?.given))
    }

    pub fn with_log_object(mut self, object: &[u8]) -> Result<Self, Error> {
        let batch: Batch = envelope::unpack(object)?;
        batch.entries.iter().for_each(|entry| self.0.note(entry));
        Ok(self)
    }

    pub fn into_settings(self) -> (Option<Site>, BTreeMap<String, Rule>) {
        (self.0.site, self.0.rules)
    }
}
