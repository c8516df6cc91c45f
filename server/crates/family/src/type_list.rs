//! Gathers a family's types, whichever format they come from, and holds them to the limits.

use foldhash::{HashSet, HashSetExt};
use model::family::{FamilyType, Parameter};

use crate::{
    limits::{self, LimitError},
    warnings::{Warnings, quoted},
};

#[derive(Default)]
pub struct TypeList {
    types: Vec<FamilyType>,
    names: HashSet<String>,
    values: usize,
    text_bytes: usize,
}

impl TypeList {
    /// Where a type's or a parameter's name repeats, the first wins.
    pub fn push(&mut self, mut new: FamilyType, warnings: &mut Warnings) -> Result<(), LimitError> {
        limits::check_name(&new.name)?;
        if new.parameters.len() > limits::MAX_PARAMETERS {
            return Err(LimitError::Parameters);
        }
        // What is dropped as a repeat counts too, since it took as long to read.
        self.values += new.parameters.len();
        for parameter in &new.parameters {
            self.text_bytes += checked_text_bytes(parameter)?;
        }
        if self.values > limits::MAX_VALUES {
            return Err(LimitError::Values);
        }
        if self.text_bytes > limits::MAX_TEXT_BYTES {
            return Err(LimitError::Text);
        }

        if !self.names.insert(new.name.clone()) {
            warnings.add(format!(
                "Type {} is repeated. The first was kept.",
                quoted(&new.name)
            ));
            return Ok(());
        }
        if self.types.len() == limits::MAX_TYPES {
            return Err(LimitError::Types);
        }
        drop_repeats(&mut new.parameters, warnings);
        self.types.push(new);
        Ok(())
    }

    pub fn into_types(self) -> Vec<FamilyType> {
        self.types
    }
}

fn checked_text_bytes(parameter: &Parameter) -> Result<usize, LimitError> {
    let unit = parameter.unit.as_deref().unwrap_or_default();
    let names = [parameter.name.as_str(), parameter.kind.as_str(), unit];
    names.into_iter().try_for_each(limits::check_name)?;
    if limits::is_longer(&parameter.value, limits::MAX_VALUE_CHARS) {
        return Err(LimitError::Value(quoted(&parameter.name)));
    }
    Ok(parameter.value.len() + names.into_iter().map(str::len).sum::<usize>())
}

fn drop_repeats(parameters: &mut Vec<Parameter>, warnings: &mut Warnings) {
    let mut seen = HashSet::with_capacity(parameters.len());
    if parameters
        .iter()
        .all(|parameter| seen.insert(parameter.name.as_str()))
    {
        return;
    }
    let mut seen = HashSet::new();
    parameters.retain(|Parameter { name, .. }| {
        let is_first = seen.insert(name.clone());
        if !is_first {
            warnings.add(format!(
                "Parameter {} is repeated. The first was kept.",
                quoted(name)
            ));
        }
        is_first
    });
}
