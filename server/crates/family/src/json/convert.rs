//! From one family's JSON to the family.

use model::{
    family::{Family, FamilyType, Parameter, Picture, REVIT_VERSIONS},
    kind::Kind,
    units::{self, Notation, ParseError, Unit},
};

use super::{
    JsonError,
    any_case::AnyCase,
    written::{self, Scalar},
};
use crate::{
    language,
    limits::{self, MAX_PICTURE_BYTES, MEGABYTE},
    path,
    type_list::TypeList,
    value,
    warnings::{Warnings, quoted},
};

pub fn family(record: &[u8], default_collection: &str) -> Result<Family, JsonError> {
    let text = str::from_utf8(record).map_err(|_| JsonError::NotUtf8)?;
    if text.trim_start().starts_with('[') {
        return Err(JsonError::Form("it is a list, not an object".to_owned()));
    }
    let AnyCase::<written::Family>(written) = serde_json::from_str(text)?;
    let name = clean_name(&written.name).ok_or_else(|| lacks("it", "name"))?;
    let types = &written
        .types
        .as_ref()
        .ok_or_else(|| lacks("it", "types"))?
        .0;

    let mut reader = Reader {
        notation: notation(types),
        warnings: Warnings::default(),
    };
    let mut list = TypeList::default();
    for (number, each) in (1..).zip(types) {
        let each = reader.read_type(number, each)?;
        list.push(each, &mut reader.warnings)?;
    }

    let collection = written.collection.text().map(path::clean);
    let family = Family {
        name,
        collection: collection.unwrap_or_else(|| default_collection.to_owned()),
        tags: reader.read_tags(&written),
        template: is_true(&written.template),
        category: clean_name(&written.category).map(|saved| language::category(&saved).to_owned()),
        omniclass: written.omniclass.text().map(str::to_owned),
        host: written
            .host
            .text()
            .map(|saved| language::host(saved).to_owned()),
        revit_version: written
            .revit_version
            .text()
            .and_then(|text| reader.read_release(text)),
        types: list.into_types(),
        thumbnail: reader.read_picture(&written),
        warnings: reader.warnings.into_list(),
    };
    limits::check_names(&family)?;
    Ok(family)
}

fn clean_name(name: &Scalar) -> Option<String> {
    name.text()
        .map(path::clean_name)
        .filter(|name| !name.is_empty())
}

fn lacks(owner: &str, field: &str) -> JsonError {
    JsonError::Form(format!("{owner} has no \"{field}\""))
}

fn is_true(flag: &Scalar) -> bool {
    let parse = |text| units::parse(&Kind::Boolean, text, None, Notation::Point);
    flag.text().is_some_and(|text| parse(text) == Ok(1.0))
}

/// How the family writes the quantities that are strings. JSON's own numbers say nothing of that.
fn notation(types: &[written::Type]) -> Notation {
    let parameters = types
        .iter()
        .flat_map(|each| &each.parameters)
        .flat_map(|list| &list.0);
    Notation::Unknown.settled_by(parameters.filter_map(|parameter| match &parameter.value {
        Scalar::String(text) if kind(parameter).is_numeric() => Some(text),
        _ => None,
    }))
}

/// The kind as written, or else as the unit or the value shows it.
fn kind(written: &written::Parameter) -> Kind {
    if let Some(kind) = written.kind.text() {
        return language::kind(kind);
    }
    match (written.unit.text().and_then(Unit::named), &written.value) {
        (Some(unit), _) => unit.kind(),
        (None, Scalar::Number(_)) => Kind::Number,
        (None, Scalar::Boolean(_)) => Kind::Boolean,
        (None, _) => Kind::Text,
    }
}

struct Reader {
    notation: Notation,
    warnings: Warnings,
}

impl Reader {
    fn read_release(&mut self, text: &str) -> Option<u16> {
        let year = text.trim_start_matches(|c: char| c.is_alphabetic() || c == ' ');
        let year = year.strip_suffix(".0").unwrap_or(year);
        let release = year
            .parse()
            .ok()
            .filter(|year| REVIT_VERSIONS.contains(year));
        if release.is_none() {
            let text = quoted(text);
            self.warnings.add(format!(
                "revit_version {text} is not a year such as 2024, and was left out."
            ));
        }
        release
    }

    /// A list, or one text with commas.
    fn read_tags(&mut self, written: &written::Family) -> Vec<String> {
        let json = written.tags.map_or("[]", |tags| tags.get());
        let typed =
            serde_json::from_str(json).or_else(|_| serde_json::from_str(json).map(|one| vec![one]));
        let typed: Result<Vec<String>, _> =
            typed.map_err(|_| "\"tags\" is not a list of texts.".to_owned());
        let tags = typed.and_then(|typed| model::selection::tags(typed.iter().map(String::as_str)));
        tags.unwrap_or_else(|fault| {
            self.warnings
                .add(format!("{fault} The tags were left out."));
            Vec::new()
        })
    }

    fn read_picture(&mut self, written: &written::Family) -> Option<Picture> {
        let picture = written
            .picture()?
            .ok()
            .filter(|picture| picture.bytes().len() <= MAX_PICTURE_BYTES);
        if picture.is_none() {
            self.warnings.add(format!(
                "The thumbnail was left out. It must be a PNG or JPEG image of at most {} MB, in base64.",
                MAX_PICTURE_BYTES / MEGABYTE
            ));
        }
        picture
    }

    fn read_type(
        &mut self,
        number: usize,
        written: &written::Type,
    ) -> Result<FamilyType, JsonError> {
        let name =
            clean_name(&written.name).ok_or_else(|| lacks(&format!("type {number}"), "name"))?;
        let place = || format!("Type {}", quoted(&name));
        let list = written
            .parameters
            .as_ref()
            .map(|list| list.0.as_slice())
            .unwrap_or_else(|| {
                self.warnings
                    .add(format!("{} has no \"parameters\".", place()));
                &[]
            });
        let mut parameters = Vec::with_capacity(list.len());
        for (number, parameter) in (1..).zip(list) {
            let Some(parameter_name) = parameter.name.text() else {
                return Err(lacks(
                    &format!("parameter {number} of type {}", quoted(&name)),
                    "name",
                ));
            };
            // Like Revit, we keep no empty values. A missing one is more likely a misspelt field.
            match parameter.value.text() {
                Some(_) => parameters.push(self.read_parameter(parameter, place)),
                None if matches!(parameter.value, Scalar::Absent) => self.warnings.add(format!(
                    "{}: {} has no \"value\", and was left out.",
                    place(),
                    quoted(parameter_name)
                )),
                None => {}
            }
        }
        Ok(FamilyType { name, parameters })
    }

    fn read_parameter(
        &mut self,
        written: &written::Parameter,
        place: impl Fn() -> String,
    ) -> Parameter {
        let mut parameter = Parameter {
            name: written.name.text().unwrap_or_default().to_owned(),
            kind: kind(written),
            value: written.value.text().unwrap_or_default().to_owned(),
            unit: written.unit.text().map(str::to_owned),
            number: None,
            guid: written.guid.text().and_then(value::guid),
            inherited: is_true(&written.inherited),
        };
        if let (Some(text), None) = (written.guid.text(), &parameter.guid) {
            self.warnings
                .add(format!("{} is not a GUID, and was left out.", quoted(text)));
        }
        match self.number(written, &parameter) {
            Ok(number) => parameter.number = number,
            Err(error) => self
                .warnings
                .add(value::doubt(&place(), &parameter, &error)),
        }
        parameter
    }

    /// The text decides, so that editing a download's `value` takes effect. A `number` beside it
    /// only settles what the text leaves open: its notation or its unit.
    fn number(
        &self,
        written: &written::Parameter,
        parameter: &Parameter,
    ) -> Result<Option<f64>, ParseError> {
        let notation = match written.value {
            Scalar::Number(_) => Notation::Point,
            _ => self.notation,
        };
        let read = value::number(parameter, notation);
        let given = written.number.text().and_then(|text| text.parse().ok());
        let Some(given) = given.filter(|&given| f64::is_finite(given) && read != Ok(Some(given)))
        else {
            return read;
        };
        let fits = |notation| value::number(parameter, notation) == Ok(Some(given));
        if fits(Notation::Point) || fits(Notation::Comma) {
            Ok(Some(given))
        } else if read == Err(ParseError::NoUnit) {
            Ok(Some(units::round_si(&parameter.kind, given)).filter(|si| si.is_finite()))
        } else {
            read
        }
    }
}
