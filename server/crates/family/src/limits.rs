//! The bounds on what is read. `docs/settings.md` states them for users.

use model::{family::Family, files::MAX_FILE_BYTES};

use crate::warnings::quoted;

pub const MEGABYTE: usize = 1_000_000;

pub const MAX_ENTRIES: usize = 250_000;
pub const MAX_TYPES: usize = 20_000;
pub const MAX_PARAMETERS: usize = 2_000;
pub const MAX_VALUES: usize = 500_000;
/// All of one family's text. A type catalog's rows copy what they inherit, so small files can make
/// a great deal of it.
pub const MAX_TEXT_BYTES: usize = 50 * MEGABYTE;
pub const MAX_PATH_CHARS: usize = 1_000;
pub const MAX_NAME_CHARS: usize = 500;
pub const MAX_VALUE_CHARS: usize = 32_767;
pub const MAX_PICTURE_BYTES: usize = MEGABYTE;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum LimitError {
    #[error("The file is larger than the limit of {} MB.", MAX_FILE_BYTES / MEGABYTE as u64)]
    File,
    #[error("The file's path is longer than the limit of {MAX_PATH_CHARS} characters.")]
    Path,
    #[error(
        "An upload can hold {MAX_ENTRIES} families and files. This one and those after it were not read: send them separately."
    )]
    Entries,
    #[error("The family has more than the limit of {MAX_TYPES} types.")]
    Types,
    #[error("A type has more than the limit of {MAX_PARAMETERS} parameters.")]
    Parameters,
    #[error("The family has more than the limit of {MAX_VALUES} values.")]
    Values,
    #[error("The family has more than the limit of {} MB of text.", MAX_TEXT_BYTES / MEGABYTE)]
    Text,
    #[error("The name {0} is longer than the limit of {MAX_NAME_CHARS} characters.")]
    Name(String),
    #[error("The value of {0} is longer than the limit of {MAX_VALUE_CHARS} characters.")]
    Value(String),
}

pub fn check_name(name: &str) -> Result<(), LimitError> {
    if is_longer(name, MAX_NAME_CHARS) {
        return Err(LimitError::Name(quoted(name)));
    }
    Ok(())
}

/// Checks the names that a family has beside those of its types and parameters.
pub fn check_names(family: &Family) -> Result<(), LimitError> {
    let optional = [&family.category, &family.omniclass, &family.host];
    let mut names = optional
        .into_iter()
        .flatten()
        .chain([&family.name, &family.collection]);
    names.try_for_each(|name| check_name(name))
}

pub fn is_longer(text: &str, chars: usize) -> bool {
    text.len() > chars && text.chars().nth(chars).is_some()
}
