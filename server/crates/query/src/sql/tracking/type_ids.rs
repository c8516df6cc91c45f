//! Turns the keys of links into the ids of the types that they lead to. Each query looks them up,
//! so a family that is uploaded after the list is linked too, and a type that has gone gives NULL.

use std::sync::Arc;

use datafusion::{
    arrow::array::{AsArray, RecordBatch, StringArray},
    common::Result,
};
use foldhash::HashMap;
use warehouse::Link;

use crate::{scope::Scope, sql::errors::external, stock::Types};

pub const COLUMN: &str = "type_id";

pub struct TypeIds {
    scopes: Arc<[Scope]>,
    /// A join with the library drops the ids that have gone, so only names need looking up.
    is_joined: bool,
    /// Opened when the first linked tag comes.
    types: Option<Types>,
    by_names: HashMap<String, Option<String>>,
}

impl TypeIds {
    pub fn new(scopes: Arc<[Scope]>, is_joined: bool) -> Self {
        Self {
            scopes,
            is_joined,
            types: None,
            by_names: HashMap::default(),
        }
    }

    pub fn fill(&mut self, batch: RecordBatch) -> Result<RecordBatch> {
        let Ok(place) = batch.schema().index_of(COLUMN) else {
            return Ok(batch);
        };
        let keys = batch.column(place).as_string::<i32>();
        let has_names = keys.value_data().contains(&Link::NAME_MARK);
        if keys.value_data().is_empty() || (self.is_joined && !has_names) {
            return Ok(batch);
        }
        let types = match &mut self.types {
            Some(types) => types,
            none => none.insert(Types::new(self.scopes.clone()).map_err(external)?),
        };
        for key in keys
            .iter()
            .flatten()
            .filter(|key| Link::names_in(key).is_some())
        {
            if !self.by_names.contains_key(key) {
                let id = types.by_key(key).map(|at| types.id(at).to_owned());
                self.by_names.insert(key.to_owned(), id);
            }
        }
        let ids = keys.iter().map(|key| match self.by_names.get(key?) {
            Some(id) => id.as_deref(),
            None => key.filter(|id| self.is_joined || types.by_key(id).is_some()),
        });
        let ids = Arc::new(StringArray::from_iter(ids));
        let (schema, mut columns, _) = batch.into_parts();
        columns[place] = ids;
        Ok(RecordBatch::try_new(schema, columns)?)
    }
}
