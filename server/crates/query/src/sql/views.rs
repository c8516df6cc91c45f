//! Saved queries as the views of the schema `saved`.

use std::{collections::HashMap, sync::Arc};

use datafusion::{
    catalog::{MemorySchemaProvider, SchemaProvider, view::ViewTable},
    common::TableReference,
};
use model::saved::{self, Definition};

use super::{Sql, network::Gaps, size::Size, statement::Words};
use crate::{QueryError, scope::Scope};

const MAX_DEPTH: usize = 8;
const MAX_VIEWS: usize = 100;

/// Where one query's planning has got to.
#[derive(Default)]
pub struct Trail {
    /// The views that are being planned, the outermost first.
    within: Vec<String>,
    planned: usize,
    /// A query and its views share one.
    pub gaps: Gaps,
}

impl Trail {
    /// For the text of a query that is about to be saved as `view`.
    pub fn within(view: String) -> Self {
        Self {
            within: vec![view],
            ..Self::default()
        }
    }

    pub fn has_views(&self) -> bool {
        self.planned > 0
    }

    fn enter(&mut self, view: &str) -> Result<(), QueryError> {
        let repeated = self.within.iter().position(|outer| outer == view);
        self.within.push(view.to_owned());
        self.planned += 1;
        let refusal = if let Some(start) = repeated {
            let cycle = self.within[start..].join(" uses ");
            format!("A saved query cannot use itself, but {cycle}.")
        } else if self.within.len() > MAX_DEPTH {
            format!("Saved queries use each other deeper than the limit of {MAX_DEPTH} levels.")
        } else if self.planned > MAX_VIEWS {
            format!("The query uses more than the limit of {MAX_VIEWS} saved queries.")
        } else {
            return Ok(());
        };
        Err(QueryError::Limit(refusal))
    }
}

/// The views that one statement names.
#[derive(Default)]
pub struct Views {
    pub schema: Arc<MemorySchemaProvider>,
    /// Each once, as the catalog spells it.
    pub names: Vec<String>,
    pub sizes: HashMap<String, Size>,
    pub warnings: Vec<String>,
}

impl Sql {
    /// Each view is planned apart, so that a `WITH` around it cannot change what its names mean.
    pub(super) async fn views(
        &self,
        tables: &[TableReference],
        words: &Words,
        scopes: &Arc<[Scope]>,
        trail: &mut Trail,
    ) -> Result<Views, QueryError> {
        let mut views = Views::default();
        let is_view = |table: &&TableReference| table.schema() == Some(saved::SCHEMA);
        for typed in tables.iter().filter(is_view).map(TableReference::table) {
            let name = saved::view_name(typed);
            let invalid = |detail| QueryError::Invalid {
                detail,
                span: words.find(typed).map(|found| found.span),
            };
            trail.enter(&name)?;
            let Some(json) = self.catalog.view_definition(&name).await? else {
                return Err(invalid(format!(
                    "There is no saved query \"{typed}\". It may have been renamed or deleted."
                )));
            };
            let Definition { sql, .. } =
                serde_json::from_str(&json).map_err(QueryError::internal)?;
            let planned = match Box::pin(self.plan_within(&sql, scopes.clone(), trail)).await {
                Err(QueryError::Invalid { detail, .. }) => {
                    return Err(invalid(format!("In the saved query {name}: {detail}")));
                }
                other => other?,
            };
            trail.within.pop();

            let view = Arc::new(ViewTable::new(planned.plan, None));
            let registered = views.schema.register_table(typed.to_owned(), view);
            registered.map_err(QueryError::internal)?;
            views.sizes.insert(typed.to_lowercase(), planned.size);
            views.warnings.extend(planned.warnings);
            if !views.names.contains(&name) {
                views.names.push(name);
            }
        }
        Ok(views)
    }
}
