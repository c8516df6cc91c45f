//! The aliases and standards. Each node keeps a copy, and the catalog's count of changes tells it
//! when that is old.

use std::sync::Arc;

use catalog::Versions;
use model::standard::Standard;

use crate::{
    Engine, QueryError,
    aliases::{ALIASES, AliasBook},
    sql::Sql,
    standards::STANDARDS,
};

pub struct Conventions {
    pub version: i64,
    pub aliases: AliasBook,
    pub standards: Vec<Standard>,
}

/// As a new catalog has them.
impl Default for Conventions {
    fn default() -> Self {
        Self {
            version: 0,
            aliases: AliasBook::new(Vec::new()),
            standards: Vec::new(),
        }
    }
}

impl Sql {
    /// As of the last refresh.
    pub fn conventions(&self) -> Arc<Conventions> {
        self.conventions.read().clone()
    }
}

impl Engine {
    pub(crate) fn conventions(&self) -> Arc<Conventions> {
        self.0.sql.conventions()
    }

    pub(crate) async fn refresh_conventions(&self) -> Result<Versions, QueryError> {
        let versions = self.0.sql.catalog.versions().await?;
        if self.conventions().version < versions.documents {
            let (aliases, standards) = (
                self.load(&ALIASES, None).await?,
                self.load(&STANDARDS, None).await?,
            );
            let loaded = Conventions {
                version: versions.documents,
                aliases: AliasBook::new(aliases.into_iter().map(|(_, it)| it).collect()),
                standards: standards.into_iter().map(|(_, it)| it).collect(),
            };
            let mut kept = self.0.sql.conventions.write();
            if kept.version < loaded.version {
                *kept = loaded.into();
            }
        }
        Ok(versions)
    }
}
