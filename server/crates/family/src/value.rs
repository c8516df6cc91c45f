//! What every format does with a value's text: find its number, or say why it has none.

use model::{
    family::Parameter,
    kind::Kind,
    units::{self, Notation, ParseError, Unit},
};

use crate::{language, warnings::quoted};

/// Whether this value ought to have a number. A dimension that comes from another type has none:
/// Revit would recompute it, by formulas that are not in the file.
pub fn has_number(parameter: &Parameter) -> bool {
    let is_dimension = matches!(parameter.kind, Kind::Length | Kind::Area | Kind::Volume);
    parameter.kind.is_numeric() && !(is_dimension && parameter.inherited)
}

/// The value in SI units, if it ought to have a number.
pub fn number(parameter: &Parameter, notation: Notation) -> Result<Option<f64>, ParseError> {
    if !has_number(parameter) {
        return Ok(None);
    }
    let Parameter {
        kind, value, unit, ..
    } = parameter;
    let text = match kind {
        Kind::Boolean => language::boolean(value).unwrap_or(value),
        _ => value,
    };
    let unit = unit.as_deref().and_then(|unit| Unit::of(kind, unit));
    units::parse(kind, text, unit, notation).map(Some)
}

/// The warning for a value that has no number. `place` names its type or line.
pub fn doubt(place: &str, parameter: &Parameter, error: &ParseError) -> String {
    let (name, value) = (quoted(&parameter.name), quoted(&parameter.value));
    let cause = match (error, &parameter.unit) {
        (ParseError::NoUnit, Some(unit)) => {
            format!(
                "is in {}, which is not a known unit of {}",
                quoted(unit),
                parameter.kind
            )
        }
        _ => error.to_string(),
    };
    format!("{place}: {value} in {name} {cause}. It was kept as text, with no number.")
}

/// A GUID in lower case and without braces, if `text` is one.
pub fn guid(text: &str) -> Option<String> {
    let text = text.trim().trim_start_matches('{').trim_end_matches('}');
    let shaped = text.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let hex = text.chars().all(|c| c == '-' || c.is_ascii_hexdigit());
    (shaped && hex).then(|| text.to_ascii_lowercase())
}
