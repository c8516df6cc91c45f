//! Which family an upload means.

use std::collections::{BTreeSet, HashMap};

use catalog::{Catalog, FamilyRow};
use model::family::FamilyId;

use super::Request;
use crate::{
    Error,
    command::{Command, Label, Outcome},
    name::Name,
};

const MAX_COLLECTIONS_NAMED: usize = 10;
const MAX_COLLECTIONS_OFFERED: usize = 100;

/// The families that share a name with any request, as the plan so far leaves them.
pub struct Known {
    /// By name key.
    families: HashMap<String, Vec<FamilyRow>>,
    /// Spellings, by collection key.
    collections: HashMap<String, String>,
}

impl Known {
    pub async fn load(catalog: &Catalog, requests: &[Request<'_>]) -> Result<Self, Error> {
        let mut families = HashMap::with_capacity(requests.len());
        let mut collections = BTreeSet::new();
        for Request { command, .. } in requests {
            families.insert(command.name_key().to_owned(), Vec::new());
            let name = match command {
                Command::Family(upload) => &upload.draft.name,
                Command::Relabel {
                    label: Label::Move(name),
                    ..
                } => name,
                _ => continue,
            };
            collections.insert(name.collection_key.clone());
        }
        let collections = catalog
            .in_time(catalog.collections(&Vec::from_iter(collections)))
            .await?;
        let mut known = Self {
            families,
            collections: collections.into_iter().collect(),
        };
        for row in catalog
            .in_time(catalog.families_named(&known.name_keys()))
            .await?
        {
            known
                .families
                .entry(row.name_key.clone())
                .or_default()
                .push(row);
        }
        Ok(known)
    }

    pub fn name_keys(&self) -> Vec<String> {
        self.families.keys().cloned().collect()
    }

    /// Gives `None` for a new family, and a rejection if the name could mean several.
    pub fn find(&self, name: &Name) -> Result<Option<FamilyRow>, Outcome> {
        let namesakes = self.named(&name.name_key).iter();
        let mut namesakes = namesakes.filter(|row| row.template == name.template);
        if name.is_at_root || !name.collection.is_empty() {
            let exact = namesakes.find(|row| row.collection_key == name.collection_key);
            return Ok(exact.cloned());
        }

        // Retiring a duplicate is how a librarian says which family the name should mean.
        let (retired, in_use): (Vec<_>, Vec<_>) = namesakes.partition(|row| row.retired);
        let candidates = if in_use.is_empty() { retired } else { in_use };
        match candidates[..] {
            [] => Ok(None),
            [only] => Ok(Some(only.clone())),
            _ => Err(ambiguous(name, &candidates)),
        }
    }

    pub fn by_id(&self, name_key: &str, id: FamilyId) -> Option<FamilyRow> {
        let mut namesakes = self.named(name_key).iter();
        namesakes.find(|row| row.id == id).cloned()
    }

    /// The first spelling of a collection stands, so that its families are listed together.
    pub fn spell_collection(&mut self, name: &Name) -> String {
        let spelling = self.collections.entry(name.collection_key.clone());
        spelling.or_insert_with(|| name.collection.clone()).clone()
    }

    pub fn put(&mut self, row: FamilyRow) {
        let namesakes = self.families.entry(row.name_key.clone()).or_default();
        namesakes.retain(|other| other.id != row.id);
        namesakes.push(row);
    }

    pub fn named(&self, name_key: &str) -> &[FamilyRow] {
        self.families.get(name_key).map_or(&[], Vec::as_slice)
    }
}

pub fn no_family_for_catalog(name: &Name) -> String {
    let place = match name.collection.as_str() {
        "" => "the library",
        collection => collection,
    };
    format!(
        "This is a type catalog, but there is no family called {0} in {place}. Upload it \
         together with {0}.rfa.",
        name.name
    )
}

fn ambiguous(name: &Name, rows: &[&FamilyRow]) -> Outcome {
    let mut collections: Vec<_> = rows.iter().map(|row| row.collection.clone()).collect();
    collections.sort();
    let mut named = Vec::from_iter(collections.iter().map(String::as_str));
    let mut advice = "";
    if named[0].is_empty() {
        named[0] = "no collection";
        advice = ", or with / before its name for none";
    }
    let reason = format!(
        "{} families are called {}, in {}. Upload it again with the collection that it belongs \
         in{advice}.",
        collections.len(),
        name.name,
        in_words(&named),
    );
    collections.truncate(MAX_COLLECTIONS_OFFERED);
    Outcome::Rejected {
        reason,
        collections,
    }
}

fn in_words(collections: &[&str]) -> String {
    match collections {
        all if all.len() > MAX_COLLECTIONS_NAMED => {
            let (named, more) = all.split_at(MAX_COLLECTIONS_NAMED);
            format!("{} and {} more", named.join(", "), more.len())
        }
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        one => one.concat(),
    }
}
