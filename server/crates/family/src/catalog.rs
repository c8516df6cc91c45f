//! Type catalogs: `Name.txt` beside `Name.rfa`, whose rows replace the family's types.

mod header;

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use model::{
    family::{Family, FamilyType, Parameter},
    units::Notation,
};

use self::header::Header;
use crate::{
    File,
    limits::{LimitError, MEGABYTE},
    path, signature,
    text::{self, Row, Rows},
    type_list::TypeList,
    value,
    warnings::{Warnings, quoted},
};

const MAX_BYTES: usize = 20 * MEGABYTE;

#[derive(Debug, thiserror::Error)]
pub enum CatalogError {
    #[error("The file is larger than the limit of {} MB for a type catalog.", MAX_BYTES / MEGABYTE)]
    TooLarge,
    #[error("This is not a type catalog, whatever its name says. It is {0}.")]
    OtherFormat(&'static str),
    #[error(
        "This text is not a type catalog: it has no header such as ,Width##LENGTH##MILLIMETERS."
    )]
    NoHeader,
    #[error(
        "The type catalog's first column must hold the types' names. Add or move that column, and leave its heading empty."
    )]
    NoNames,
    #[error("The type catalog has a header, but no row that could be read as a type. {0}")]
    NoTypes(String),
    #[error(transparent)]
    Limit(#[from] LimitError),
}

/// Replaces the types of a family, as [`read_revit`](crate::read_revit) gave it, by the catalog's
/// rows. On an error the family is left as it was.
pub fn apply_catalog(family: &mut Family, catalog: &File) -> Result<(), CatalogError> {
    let text = decode(&catalog.bytes)?;
    let (cells, rows) = header::find(&text)?;
    let mut reader = Reader {
        file_name: catalog.name(),
        warnings: Warnings::default(),
    };
    let header = Header::read(&cells, family, |warning| reader.warn(cells.line, warning))?;
    let notation = notation(&header, rows.clone());
    let own_types: HashMap<_, _> = family
        .types
        .iter()
        .map(|own| (own.name.as_str(), own))
        .collect();

    let mut types = TypeList::default();
    for row in rows.filter(|row| row.cells != cells.cells) {
        let Some(mut new) = reader.read_row(&header, &row, notation) else {
            continue;
        };
        if let Some(source) = own_types
            .get(new.name.as_str())
            .copied()
            .or(family.types.first())
        {
            inherit(&mut new, source);
        }
        types.push(new, &mut reader.warnings)?;
    }

    let (types, warnings) = (types.into_types(), reader.warnings.into_list());
    if types.is_empty() {
        let advice = "Add a row for each type.".to_owned();
        return Err(CatalogError::NoTypes(
            warnings.into_iter().next().unwrap_or(advice),
        ));
    }
    family.types = types;
    family.warnings.extend(warnings);
    Ok(())
}

/// Whether a file is a type catalog at all, for when there is no family to apply it to.
pub fn check(catalog: &File) -> Result<(), CatalogError> {
    let text = decode(&catalog.bytes)?;
    header::find(&text).map(drop)
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, CatalogError> {
    if bytes.len() > MAX_BYTES {
        return Err(CatalogError::TooLarge);
    }
    if let Some(format) = signature::binary_format(bytes) {
        return Err(CatalogError::OtherFormat(format));
    }
    Ok(text::decode(bytes))
}

fn notation(header: &Header, rows: Rows) -> Notation {
    // Spreadsheets part cells by semicolons where decimals have commas.
    let unsettled = if rows.delimiter() == ';' {
        Notation::LikelyComma
    } else {
        Notation::Unknown
    };
    unsettled.settled_by(rows.flat_map(|row| {
        let cells = header.columns().zip(row.cells.into_iter().skip(1));
        cells.filter_map(|(column, cell)| column?.kind.is_numeric().then_some(cell))
    }))
}

struct Reader {
    file_name: String,
    warnings: Warnings,
}

impl Reader {
    fn place(&self, line: usize) -> String {
        format!("{}, line {line}", self.file_name)
    }

    fn warn(&mut self, line: usize, warning: String) {
        self.warnings
            .add(format!("{}: {warning}", self.place(line)));
    }

    /// The type that a row describes, with only the values that the row sets.
    fn read_row(&mut self, header: &Header, row: &Row, notation: Notation) -> Option<FamilyType> {
        let (name, cells) = row.cells.split_first()?;
        let name = path::clean_name(name);
        let (found, wanted) = (cells.len(), header.columns().len());
        let fault = if name.is_empty() {
            Some("The row has no type name in its first cell.".to_owned())
        } else if cells.is_empty() {
            Some(format!("{} has no cells after it.", quoted(&name)))
        } else if cells.iter().skip(wanted).any(|cell| !cell.is_empty()) {
            Some(format!(
                "The row has {found} values for {wanted} columns. Put quotes around any value that holds the separator."
            ))
        } else {
            None
        };
        if let Some(fault) = fault {
            self.warn(row.line, format!("{fault} The row was left out."));
            return None;
        }
        if found < wanted {
            let warning = format!(
                "The row ends after {found} of {wanted} values. The rest were taken as empty."
            );
            self.warn(row.line, warning);
        }

        let mut parameters = Vec::new();
        for (column, cell) in header
            .columns()
            .zip(cells)
            .filter(|(_, cell)| !cell.is_empty())
        {
            let Some(column) = column else { continue };
            let mut parameter = Parameter {
                value: cell.to_string(),
                ..column.clone()
            };
            match value::number(&parameter, notation) {
                Ok(number) => parameter.number = number,
                Err(error) => {
                    self.warnings
                        .add(value::doubt(&self.place(row.line), &parameter, &error));
                }
            }
            parameters.push(parameter);
        }
        Some(FamilyType { name, parameters })
    }
}

/// Adds the values of `source` that the row does not set.
fn inherit(new: &mut FamilyType, source: &FamilyType) {
    let set: HashSet<&str> = new.parameters.iter().map(|set| set.name.as_str()).collect();
    let unset = source
        .parameters
        .iter()
        .filter(|own| !set.contains(own.name.as_str()));
    let inherited: Vec<_> = unset
        .map(|own| {
            let mut copy = Parameter {
                inherited: source.name != new.name,
                ..own.clone()
            };
            copy.number = copy.number.filter(|_| value::has_number(&copy));
            copy
        })
        .collect();
    new.parameters.extend(inherited);
}
