//! Finds the library's type that the item list names for a tag. It is looked up by each query, so a
//! family that is uploaded after the list is linked too.

use std::{collections::hash_map::Entry, sync::Arc};

use datafusion::{
    arrow::array::{AsArray, RecordBatch, StringArray},
    common::Result,
};
use foldhash::HashMap;
use library::fold;

use crate::{scope::Scope, sql::tables::external};

pub const COLUMN: &str = "type_id";
pub const FOUND_BY: [&str; 2] = ["family", "type_name"];

pub struct TypeIds {
    scopes: Arc<[Scope]>,
    /// Each family's scope and row, by its folded name. Made when the first linked tag comes.
    families: Option<HashMap<String, Vec<(usize, usize)>>>,
}

impl TypeIds {
    pub fn new(scopes: Arc<[Scope]>) -> Self {
        Self {
            scopes,
            families: None,
        }
    }

    /// Takes a batch whose last columns are [`FOUND_BY`], and gives it without them.
    pub fn fill(&mut self, batch: &RecordBatch) -> Result<RecordBatch> {
        let kept = batch.num_columns() - FOUND_BY.len();
        let text = |column: usize| batch.column(column).as_string::<i32>().iter();
        let links: Vec<_> = text(kept)
            .zip(text(kept + 1))
            .map(|(family, type_name)| family.zip(type_name))
            .collect();
        let mut ids = HashMap::default();
        for &(family, type_name) in links.iter().flatten() {
            if let Entry::Vacant(unknown) = ids.entry((family, type_name)) {
                unknown.insert(self.find(family, type_name)?);
            }
        }
        let column: StringArray = links.iter().map(|&link| ids[&link?].as_deref()).collect();

        let batch = batch.project(&Vec::from_iter(0..kept))?;
        let (schema, mut columns, _) = batch.into_parts();
        columns[schema.index_of(COLUMN)?] = Arc::new(column);
        Ok(RecordBatch::try_new(schema, columns)?)
    }

    /// `family` is a name, or `collection/name`. A link that fits several types finds none.
    fn find(&mut self, family: &str, type_name: &str) -> Result<Option<String>> {
        let scopes = &self.scopes;
        let families = self.families.get_or_insert_with(|| by_name(scopes));
        let (family, type_name) = (fold(family), fold(type_name));
        let splits = family.match_indices('/');
        let readings = splits.map(|(at, _)| (Some(&family[..at]), &family[at + 1..]));

        let mut found = Vec::new();
        for (collection, name) in readings.chain([(None, family.as_str())]) {
            for &(scope, row) in families.get(name).into_iter().flatten() {
                let segment = scopes[scope].segment();
                let its_collection = fold(segment.families().collection.value(row));
                if collection.is_some_and(|wanted| wanted != its_collection) {
                    continue;
                }
                let types = segment.types().map_err(external)?;
                let rows = segment.types_of(row);
                let named = rows.filter(|&row| fold(types.name.value(row)) == type_name);
                found.extend(named.map(|row| types.id.value(row).to_owned()));
            }
        }
        Ok(found.pop().filter(|_| found.is_empty()))
    }
}

fn by_name(scopes: &[Scope]) -> HashMap<String, Vec<(usize, usize)>> {
    let mut families = HashMap::<_, Vec<_>>::default();
    for (place, scope) in scopes.iter().enumerate() {
        let table = scope.segment().families();
        for row in scope
            .family_rows()
            .filter(|&row| !table.template.value(row))
        {
            let name = fold(table.name.value(row));
            families.entry(name).or_default().push((place, row));
        }
    }
    families
}
