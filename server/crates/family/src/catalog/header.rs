//! A type catalog's header, whose cells are `Name##SPEC##UNIT`.

use foldhash::{HashMap, HashSet};
use model::{
    family::{Family, Parameter},
    kind::Kind,
    units::Unit,
};

use super::CatalogError;
use crate::{
    language,
    limits::{self, LimitError, MAX_PARAMETERS},
    text::{Row, Rows, split_line},
    warnings::quoted,
};

/// Room for a title and notes above the header.
const MAX_LINES_ABOVE: usize = 20;

/// The header row and the rows below it.
pub fn find(text: &str) -> Result<(Row<'_>, Rows<'_>), CatalogError> {
    let mut rest = text;
    let found = (1..=MAX_LINES_ABOVE + 1).find_map(|number| {
        let (from_line, (line, below)) = (rest, split_line(rest));
        rest = below;
        let mut rows = Rows::new(from_line, number, delimiter(line)?);
        let header = rows.next()?;
        let first_column = header.cells.iter().position(|cell| {
            let [name, spec, _] = split_cell(cell);
            !name.is_empty() && spec.starts_with(char::is_alphabetic)
        })?;
        Some((first_column, header, rows))
    });
    match found {
        None => Err(CatalogError::NoHeader),
        Some((0, ..)) => Err(CatalogError::NoNames),
        Some((_, header, rows)) => Ok((header, rows)),
    }
}

/// Revit takes the first character. Spreadsheets may put a label or an empty pair of quotes first.
fn delimiter(line: &str) -> Option<char> {
    let mut chars = line.contains("##").then(|| line.chars())?;
    let first = line
        .chars()
        .next()
        .filter(|c| c.is_ascii_punctuation() && !"\"#".contains(*c));
    first.or_else(|| chars.find(|c| ",;\t|".contains(*c)))
}

fn split_cell(cell: &str) -> [&str; 3] {
    // In `Part ###OTHER##`, the first `#` belongs to the name.
    let name_end = cell.find("##").map_or(cell.len(), |marks| {
        marks
            + cell[marks + 2..]
                .bytes()
                .take_while(|&byte| byte == b'#')
                .count()
                % 2
    });
    let mut parts = cell[name_end..].split("##").skip(1).map(str::trim);
    [
        cell[..name_end].trim(),
        parts.next().unwrap_or(""),
        parts.next().unwrap_or(""),
    ]
}

/// What each cell after the type's name sets, as a parameter that lacks only its value.
pub struct Header(Vec<Option<Parameter>>);

impl Header {
    pub fn read(
        row: &Row,
        family: &Family,
        mut warn: impl FnMut(String),
    ) -> Result<Self, LimitError> {
        let named = row
            .cells
            .iter()
            .rposition(|cell| !cell.is_empty())
            .unwrap_or(0);
        if named > MAX_PARAMETERS {
            return Err(LimitError::Parameters);
        }
        let own = || family.types.iter().rev().flat_map(|own| &own.parameters);
        let exact: HashMap<_, _> = own().map(|own| (own.name.as_str(), own)).collect();
        let any_case: HashMap<_, _> = own().map(|own| (own.name.to_lowercase(), own)).collect();

        let mut seen = HashSet::default();
        let mut columns = Vec::new();
        for (position, cell) in (2..).zip(&row.cells[1..=named]) {
            limits::check_name(cell)?;
            let [name, spec, unit] = split_cell(cell);
            let own = exact
                .get(name)
                .or_else(|| any_case.get(&name.to_lowercase()));
            let column = column(name, spec, unit, own.copied());
            columns.push(if name.is_empty() {
                warn(format!("Column {position} has no name, and was left out."));
                None
            } else if !seen.insert(column.name.clone()) {
                warn(format!(
                    "Column {} is repeated. The first was kept.",
                    quoted(name)
                ));
                None
            } else {
                Some(column)
            });
        }
        Ok(Self(columns))
    }

    /// `None` stands for a column that is left out.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = Option<&Parameter>> {
        self.0.iter().map(Option::as_ref)
    }
}

/// `own` is the family's parameter of this name, which knows what the header leaves unsaid.
fn column(name: &str, spec: &str, unit: &str, own: Option<&Parameter>) -> Parameter {
    let unspecified = spec.is_empty() || spec.eq_ignore_ascii_case("other");
    let kind = match (language::kind(spec), own) {
        (Kind::Other(_), Some(own)) => own.kind.clone(),
        (Kind::Other(_), None) if unspecified => Kind::Text,
        (unknown @ Kind::Other(_), None) => Unit::named(unit).map_or(unknown, Unit::kind),
        (kind, _) => kind,
    };
    let unit = match (Unit::of(&kind, unit), unit.to_lowercase().as_str()) {
        (Some(known), _) => Some(known.symbol().to_owned()),
        (None, "general" | "fixed" | "currency") => None,
        (None, "") => own
            .filter(|own| own.kind == kind)
            .and_then(|own| own.unit.clone()),
        (None, _) => Some(unit.to_owned()),
    };
    Parameter {
        name: own.map_or(name, |own| &own.name).to_owned(),
        kind,
        unit,
        guid: own.and_then(|own| own.guid.clone()),
        ..Parameter::default()
    }
}
