//! Writes type catalogs.

use model::{
    family::{Family, Parameter},
    units::{self, UnitSystem},
};

/// Moves a family's types into a catalog, with a column for each value that differs among them. The
/// family keeps its first type, for the rows to inherit the rest from.
pub fn split_off(family: &mut Family, system: UnitSystem) -> String {
    let first = &family.types[0].parameters;
    let differs = |&index: &usize| {
        family
            .types
            .iter()
            .any(|each| each.parameters[index] != first[index])
    };
    let columns: Vec<usize> = (0..first.len()).filter(differs).collect();

    let mut text: String = columns
        .iter()
        .map(|&index| format!(",{}", heading(&first[index], system)))
        .collect();
    for each in &family.types {
        text += &format!("\r\n{}", quoted(&each.name));
        text.extend(
            columns
                .iter()
                .map(|&index| format!(",{}", cell(&each.parameters[index], system))),
        );
    }
    family.types.truncate(1);
    text + "\r\n"
}

fn heading(parameter: &Parameter, system: UnitSystem) -> String {
    let unit = match units::display_unit(&parameter.kind, system).map(|unit| unit.symbol()) {
        None => return format!("{}##OTHER##", parameter.name),
        Some("mm") => "MILLIMETERS",
        Some("in") => "INCHES",
        Some(symbol) => symbol,
    };
    let spec = parameter.kind.as_str().to_uppercase().replace(' ', "_");
    format!("{}##{spec}##{unit}", parameter.name)
}

fn cell(parameter: &Parameter, system: UnitSystem) -> String {
    match (
        units::display_unit(&parameter.kind, system),
        parameter.number,
    ) {
        (Some(unit), Some(si)) => unit.from_si(si).to_string(),
        _ => quoted(&parameter.value),
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}
