//! Names that count as one: those that librarians have joined, and Revit's own in its languages.

use family::text::{clean_name, quoted};
use foldhash::HashSet;
use model::alias::{Alias, Aliases, MAX_ALIASES};

use crate::{Engine, QueryError, condition::same_text, documents::Shelf};

pub const ALIASES: Shelf = Shelf {
    kind: "alias",
    most: MAX_ALIASES,
    megabytes: 10,
};

pub struct AliasBook {
    listed: Aliases,
    /// Each librarian's alias with the translations of its names, and then each built-in one.
    groups: Vec<Vec<String>>,
}

impl AliasBook {
    pub fn new(aliases: Vec<Alias>) -> Self {
        let translations = Vec::from_iter(family::parameter_translations());
        let built_in = translations.chunk_by(|a, b| a.0 == b.0).map(|pairs| Alias {
            name: pairs[0].0.to_owned(),
            names: distinct(pairs.iter().map(|&(_, other)| other)),
        });
        let built_in: Vec<_> = built_in.collect();
        let group = |alias: &Alias| {
            let meets = |other: &&Alias| {
                other
                    .all_names()
                    .any(|it| alias.all_names().any(|own| own == it))
            };
            distinct(
                alias
                    .all_names()
                    .chain(built_in.iter().filter(meets).flat_map(Alias::all_names)),
            )
        };
        let own = |alias: &Alias| distinct(alias.all_names());
        let groups = aliases
            .iter()
            .map(group)
            .chain(built_in.iter().map(own))
            .collect();
        Self {
            listed: Aliases { aliases, built_in },
            groups,
        }
    }

    /// Every name of the aliases that have a wanted one.
    pub fn names_with(&self, is_wanted: impl Fn(&str) -> bool) -> HashSet<&str> {
        let groups = self
            .groups
            .iter()
            .filter(|names| names.iter().any(|name| is_wanted(name)));
        groups.flatten().map(String::as_str).collect()
    }

    /// The names whose values the column `name` has in SQL, itself first.
    pub fn column(&self, name: &str) -> Vec<String> {
        let own = self
            .listed
            .aliases
            .iter()
            .position(|alias| alias.name == name);
        own.map_or_else(|| vec![name.to_owned()], |place| self.groups[place].clone())
    }

    /// The librarian's alias that has this name under another.
    pub fn alias_of(&self, name: &str) -> Option<&str> {
        let has_it = |(_, names): &(_, &Vec<String>)| names[1..].iter().any(|it| it == name);
        let (alias, _) = self.listed.aliases.iter().zip(&self.groups).find(has_it)?;
        Some(&alias.name)
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = HashSet::default();
    names
        .filter(|name| seen.insert(*name))
        .map(String::from)
        .collect()
}

impl Engine {
    pub async fn aliases(&self) -> Result<Aliases, QueryError> {
        self.refresh_conventions().await?;
        Ok(self.conventions().aliases.listed.clone())
    }

    /// Replaces any of its name.
    pub async fn put_alias(&self, by: &str, typed: Alias) -> Result<Alias, QueryError> {
        let cleaned = Vec::from_iter(typed.all_names().map(clean_name));
        let others = cleaned[1..]
            .iter()
            .filter(|name| !name.is_empty() && **name != cleaned[0]);
        let alias = Alias {
            name: cleaned[0].clone(),
            names: distinct(others.map(String::as_str)),
        };
        alias.check().map_err(QueryError::invalid)?;
        loop {
            self.refresh_conventions().await?;
            let known = self.conventions();
            check_free(&alias, &known.aliases.listed.aliases)?;
            let contents = (&alias, alias.names.len());
            if self
                .save_checked(&ALIASES, &alias.name, contents, by, Some(known.version))
                .await?
            {
                return Ok(alias);
            }
        }
    }

    pub async fn delete_alias(&self, name: &str) -> Result<(), QueryError> {
        self.delete(&ALIASES, name).await
    }
}

fn check_free(alias: &Alias, all: &[Alias]) -> Result<(), QueryError> {
    for other in all.iter().filter(|it| !same_text(&it.name, &alias.name)) {
        let is_taken = |name: &&str| other.all_names().any(|it| it == *name);
        if let Some(taken) = alias.all_names().find(is_taken) {
            return Err(QueryError::Conflict(format!(
                "{} is already in the alias {}. Add the other names there.",
                quoted(taken),
                quoted(&other.name)
            )));
        }
    }
    Ok(())
}
