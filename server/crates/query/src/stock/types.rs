//! Finds the library's types by their ids and their names.

use std::{
    convert::Infallible,
    hash::BuildHasher,
    sync::{Arc, OnceLock},
};

use datafusion::arrow::array::StringArray;
use family::text::quoted;
use foldhash::fast::FixedState;
use library::{
    fold,
    index::{self, IndexError, Snapshot, State},
};
use model::{family::FamilyId, link::LibraryType};
use warehouse::Link;

use crate::scope::Scope;

const NAMED_IN_A_REASON: usize = 4;

pub struct Types {
    pub scopes: Arc<[Scope]>,
    tables: Vec<index::Types>,
    /// For each scope. They are made when the first name is looked up.
    family_names: OnceLock<Vec<Arc<ByName>>>,
    type_names: OnceLock<Vec<Arc<ByName>>>,
}

/// A scope's place, and a type's row in it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TypeAt {
    pub scope: usize,
    pub row: usize,
}

/// Rows, in order of the hash of their folded name.
type ByName = Vec<(u64, u32)>;

impl Types {
    pub fn current(snapshot: &Snapshot) -> Result<Self, IndexError> {
        Self::new(Scope::all(snapshot, State::Current).into())
    }

    pub fn new(scopes: Arc<[Scope]>) -> Result<Self, IndexError> {
        Ok(Self {
            tables: scopes
                .iter()
                .map(|scope| scope.segment().types())
                .collect::<Result<_, _>>()?,
            scopes,
            family_names: OnceLock::new(),
            type_names: OnceLock::new(),
        })
    }

    pub fn id(&self, at: TypeAt) -> &str {
        self.tables[at.scope].id.value(at.row)
    }

    fn name(&self, at: TypeAt) -> &str {
        self.tables[at.scope].name.value(at.row)
    }

    /// Its family's id, and its place among that family's types.
    pub fn within_family(&self, at: TypeAt) -> (i64, usize) {
        let segment = self.scopes[at.scope].segment();
        let family = segment.family_of_type()[at.row] as usize;
        (
            segment.families().id.value(family),
            at.row - segment.types_of(family).start,
        )
    }

    pub fn describe(&self, at: TypeAt) -> LibraryType {
        let segment = self.scopes[at.scope].segment();
        let (families, row) = (
            segment.families(),
            segment.family_of_type()[at.row] as usize,
        );
        LibraryType {
            type_id: self.id(at).to_owned(),
            type_name: self.name(at).to_owned(),
            family_id: FamilyId(families.id.value(row)),
            family: families.name.value(row).to_owned(),
            collection: families.collection.value(row).to_owned(),
            revision: families.revision.value(row) as u32,
            has_thumbnail: families.has_thumbnail.value(row),
        }
    }

    pub fn of_family(&self, id: FamilyId) -> Vec<TypeAt> {
        self.family(id.0)
            .into_iter()
            .flat_map(|it| self.types_of(it))
            .collect()
    }

    pub fn by_key(&self, key: &str) -> Option<TypeAt> {
        match Link::names_in(key) {
            Some((family, type_name)) => self.by_names(family, type_name).ok(),
            None => self
                .types_of(self.family_of_id(key)?)
                .find(|&at| self.id(at) == key),
        }
    }

    /// The one type that a link means, or why there is none.
    pub fn find(&self, link: &Link) -> Result<TypeAt, String> {
        if link.type_id.is_empty() {
            return self.by_names(&link.family, &link.type_name);
        }
        self.by_key(&link.type_id).ok_or_else(|| {
            let [id, family, name] =
                [&link.type_id, &link.family, &link.type_name].map(|it| quoted(it));
            match self.family_of_id(&link.type_id) {
                _ if link.family.is_empty() => format!("No type has the id {id}."),
                Some(_) => format!("{family} no longer has the type {name}."),
                None => format!("{family} is retired, or not in the library."),
            }
        })
    }

    /// `family` is a name, or `collection/name`. Either may be empty if the other tells the type.
    pub fn by_names(&self, family: &str, type_name: &str) -> Result<TypeAt, String> {
        let (families, folded) = (self.families_named(family), plain(type_name));
        let all = || families.iter().flat_map(|&it| self.types_of(it));
        let mut found: Vec<_> = match (family, type_name) {
            ("", "") => return Err("It names no type.".to_owned()),
            ("", _) => self.types_named(&folded),
            (_, "") => all().collect(),
            _ => all().filter(|&at| plain(self.name(at)) == folded).collect(),
        };
        // Two types of one family can differ in letter case or punctuation alone.
        if families.len() == 1 && found.iter().any(|&at| self.name(at) == type_name) {
            found.retain(|&at| self.name(at) == type_name);
        }
        let [family_quoted, type_quoted] = [family, type_name].map(quoted);
        match found[..] {
            [only] => Ok(only),
            [] if family.is_empty() => Err(format!("No family has a type named {type_quoted}.")),
            [] if families.is_empty() => Err(format!("No family is named {family_quoted}.")),
            [] => Err(
                match in_words(all().map(|at| quoted(self.name(at))), all().count()) {
                    none if none.is_empty() => format!("{family_quoted} lists no types."),
                    names => {
                        format!("{family_quoted} has no type named {type_quoted}. It has {names}.")
                    }
                },
            ),
            _ => Err(format!(
                "{} Name the type, and its family as collection/name.",
                self.several(&found)
            )),
        }
    }

    /// A sentence that names the first few.
    pub fn several(&self, found: &[TypeAt]) -> String {
        let names = found.iter().map(|&at| {
            let found = self.describe(at);
            format!("{}/{}: {}", found.collection, found.family, found.type_name)
        });
        format!(
            "It fits {} types: {}.",
            found.len(),
            in_words(names, found.len())
        )
    }

    fn family_of_id(&self, type_id: &str) -> Option<(usize, usize)> {
        self.family(type_id.split_once('-')?.0.parse().ok()?)
    }

    /// Its scope and its row.
    fn family(&self, id: i64) -> Option<(usize, usize)> {
        let current = |scope: &Scope| scope.segment().rows_of(id).find(|&row| scope.has(row));
        (self.scopes.iter().enumerate()).find_map(|(place, scope)| Some((place, current(scope)?)))
    }

    fn types_of(&self, (scope, family): (usize, usize)) -> impl Iterator<Item = TypeAt> + use<> {
        self.scopes[scope]
            .segment()
            .types_of(family)
            .map(move |row| TypeAt { scope, row })
    }

    fn families_named(&self, typed: &str) -> Vec<(usize, usize)> {
        let names = |scope: usize| &self.scopes[scope].segment().families().name;
        let indexes = self
            .family_names
            .get_or_init(|| self.index("family names", names));
        let typed = plain(&typed.replace('\\', "/"));
        let readings = typed
            .match_indices('/')
            .map(|(at, _)| (Some(&typed[..at]), &typed[at + 1..]));
        let mut found = Vec::new();
        for (collection, name) in readings.chain([(None, typed.as_str())]) {
            for (place, (scope, index)) in self.scopes.iter().zip(indexes).enumerate() {
                let families = scope.segment().families();
                let fits = |&row: &usize| {
                    scope.has(row)
                        && !families.template.value(row)
                        && collection.is_none_or(|it| it == plain(families.collection.value(row)))
                };
                found.extend(
                    named(index, names(place), name)
                        .filter(fits)
                        .map(|row| (place, row)),
                );
            }
        }
        found
    }

    fn types_named(&self, folded: &str) -> Vec<TypeAt> {
        let names = |scope: usize| &self.tables[scope].name;
        let indexes = self
            .type_names
            .get_or_init(|| self.index("type names", names));
        let mut found = Vec::new();
        for (place, (scope, index)) in self.scopes.iter().zip(indexes).enumerate() {
            let is_product = |family| !scope.segment().families().template.value(family);
            let rows = named(index, names(place), folded)
                .filter(|&row| scope.family_of(row).is_some_and(is_product));
            found.extend(rows.map(|row| TypeAt { scope: place, row }));
        }
        found
    }

    fn index<'a>(&self, label: &str, names: impl Fn(usize) -> &'a StringArray) -> Vec<Arc<ByName>> {
        let index = |(place, scope): (usize, &Scope)| {
            let Ok(index) = scope.segment().derived(label.to_owned(), || {
                let hashes = names(place)
                    .iter()
                    .map(|name| hash(&plain(name.unwrap_or_default())));
                let mut index: ByName = hashes.zip(0..).collect();
                index.sort_unstable();
                let bytes = size_of_val(&index[..]);
                Ok::<_, Infallible>((index, bytes))
            });
            index
        };
        self.scopes.iter().enumerate().map(index).collect()
    }
}

/// Folded, with the dashes, quotes and spaces that office programs put in as people type.
fn plain(name: &str) -> String {
    let typed = |letter| match letter {
        '‐'..='―' | '−' => '-',
        '‘' | '’' | '′' => '\'',
        '“' | '”' | '″' => '"',
        '×' => 'x',
        other => other,
    };
    let name: String = fold(name).chars().map(typed).collect();
    Vec::from_iter(name.split_whitespace()).join(" ")
}

fn hash(folded: &str) -> u64 {
    FixedState::default().hash_one(folded)
}

fn named<'a>(
    index: &'a ByName,
    names: &'a StringArray,
    folded: &'a str,
) -> impl Iterator<Item = usize> + 'a {
    let wanted = hash(folded);
    let alike = index[index.partition_point(|&(hash, _)| hash < wanted)..].iter();
    let rows = alike
        .take_while(move |&&(hash, _)| hash == wanted)
        .map(|&(_, row)| row as usize);
    rows.filter(move |&row| plain(names.value(row)) == folded)
}

fn in_words(names: impl Iterator<Item = String>, count: usize) -> String {
    let first = Vec::from_iter(names.take(NAMED_IN_A_REASON)).join(", ");
    match count.saturating_sub(NAMED_IN_A_REASON) {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
