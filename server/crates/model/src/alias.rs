//! Parameter names that mean the same.

use serde::{Deserialize, Serialize};

use crate::site::check_label;

pub const MAX_ALIASES: usize = 1_000;
pub const MAX_NAMES: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Alias {
    /// In SQL, the column of this name has the values of them all.
    #[serde(default)]
    pub name: String,
    /// The others, as families save them.
    pub names: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Aliases {
    /// Those that librarians made, by name.
    pub aliases: Vec<Alias>,
    /// Revit's own parameters in its other languages.
    pub built_in: Vec<Alias>,
}

impl Alias {
    pub fn all_names(&self) -> impl Iterator<Item = &str> + Clone {
        [&self.name]
            .into_iter()
            .chain(&self.names)
            .map(String::as_str)
    }

    pub fn check(&self) -> Result<(), String> {
        if !(1..=MAX_NAMES).contains(&self.names.len()) {
            return Err(format!(
                "An alias has 1 to {MAX_NAMES} names besides its own."
            ));
        }
        (self.all_names()).try_for_each(|name| check_label("A name in an alias", name))
    }
}
