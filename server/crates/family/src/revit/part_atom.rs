//! The `PartAtom` stream: an Atom entry that lists a family's category, types and parameters.

use model::family::{Family, FamilyType, Parameter};
use quick_xml::{
    Reader, XmlVersion,
    escape::resolve_predefined_entity,
    events::{BytesStart, Event},
};

use crate::{
    language,
    limits::{LimitError, MAX_PARAMETERS, MEGABYTE},
    path,
    type_list::TypeList,
    value,
    warnings::Warnings,
};

pub const MAX_BYTES: usize = 100 * MEGABYTE;
const MAX_DEPTH: usize = 32;

#[derive(Debug, thiserror::Error)]
pub enum PartAtomError {
    #[error("The file's list of types is larger than the limit of {} MB.", MAX_BYTES / MEGABYTE)]
    TooLarge,
    #[error("The file's list of types is nested deeper than the limit of {MAX_DEPTH} levels.")]
    TooDeep,
    #[error("The file's list of types is damaged or cut short. Save the family again from Revit.")]
    Damaged,
    #[error(transparent)]
    Limit(#[from] LimitError),
}

impl From<quick_xml::Error> for PartAtomError {
    fn from(_: quick_xml::Error) -> Self {
        Self::Damaged
    }
}

/// Fills in the family's category, OmniClass number, host and types. Values get no numbers here.
pub fn read(xml: &[u8], family: &mut Family, warnings: &mut Warnings) -> Result<(), PartAtomError> {
    if xml.len() > MAX_BYTES {
        return Err(PartAtomError::TooLarge);
    }
    let (xml, _) = encoding_rs::UTF_8.decode_with_bom_removal(xml);
    let mut xml = Xml::new(&xml);
    match xml.next_child()? {
        Some(root) if root.local_name().as_ref() == "entry" => {}
        _ => return Err(PartAtomError::Damaged),
    }

    let mut types = TypeList::default();
    while let Some(element) = xml.next_child()? {
        match element.local_name().as_ref() {
            "category" => read_category(&mut xml, family)?,
            "family" => read_family(&mut xml, family, &mut types, warnings)?,
            _ => drop(xml.text()?),
        }
    }
    family.types = types.into_types();
    Ok(())
}

fn read_category(xml: &mut Xml, family: &mut Family) -> Result<(), PartAtomError> {
    let (mut term, mut scheme) = (String::new(), String::new());
    while let Some(element) = xml.next_child()? {
        let text = xml.text()?;
        match element.local_name().as_ref() {
            "term" => term = text,
            "scheme" => scheme = text,
            _ => {}
        }
    }
    match scheme.as_str() {
        _ if term.is_empty() => {}
        "adsk:revit:grouping" => family.category = Some(language::category(&term).to_owned()),
        "std:oc1" => family.omniclass = Some(term),
        _ => {}
    }
    Ok(())
}

fn read_family(
    xml: &mut Xml,
    family: &mut Family,
    types: &mut TypeList,
    warnings: &mut Warnings,
) -> Result<(), PartAtomError> {
    while let Some(element) = xml.next_child()? {
        let tag = element.local_name().into_inner();
        if tag == "part" {
            types.push(read_part(xml, &family.name)?, warnings)?;
            continue;
        }
        let text = xml.text()?;
        if language::english_parameter_name(tag).unwrap_or(tag) == "Host" && !text.is_empty() {
            family.host = Some(language::host(&text).to_owned());
        }
    }
    Ok(())
}

/// A part's first child is the type's name. It goes by position, since a parameter may be called
/// `title` too.
fn read_part(xml: &mut Xml, family_name: &str) -> Result<FamilyType, PartAtomError> {
    let mut part = FamilyType {
        name: family_name.to_owned(),
        parameters: Vec::new(),
    };
    if xml.next_child()?.is_none() {
        return Ok(part);
    }
    // Revit, too, names an unnamed type after its family.
    if let Some(name) = Some(path::clean_name(&xml.text()?)).filter(|name| !name.is_empty()) {
        part.name = name;
    }
    while let Some(element) = xml.next_child()? {
        let parameter = read_parameter(&element, xml.text()?)?;
        if part.parameters.len() == MAX_PARAMETERS {
            return Err(LimitError::Parameters.into());
        }
        if !parameter.value.is_empty() {
            part.parameters.push(parameter);
        }
    }
    Ok(part)
}

fn read_parameter(element: &BytesStart, value: String) -> Result<Parameter, PartAtomError> {
    let name = element.name().into_inner().to_owned();
    let mut parameter = Parameter {
        name,
        value,
        ..Parameter::default()
    };
    for attribute in element.attributes().with_checks(false) {
        let attribute = attribute.map_err(|_| PartAtomError::Damaged)?;
        let text = attribute.normalized_value(XmlVersion::Implicit1_0)?;
        match (attribute.key.into_inner(), text.trim()) {
            (_, "") => {}
            ("displayName", name) => parameter.name = name.to_owned(),
            ("typeOfParameter", kind) => parameter.kind = language::kind(kind),
            ("units", unit) => parameter.unit = Some(unit.to_owned()),
            ("id", guid) => parameter.guid = value::guid(guid),
            _ => {}
        }
    }
    Ok(parameter)
}

/// Walks down a document. Each element that `next_child` returns must be read to its end, by `text`
/// or by asking for its children until there are none.
struct Xml<'a> {
    reader: Reader<&'a [u8]>,
    depth: usize,
}

impl<'a> Xml<'a> {
    fn new(text: &'a str) -> Self {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        Self { reader, depth: 0 }
    }

    fn next_child(&mut self) -> Result<Option<BytesStart<'a>>, PartAtomError> {
        loop {
            match self.next_event()? {
                Event::Start(element) => return Ok(Some(element)),
                Event::End(_) => return Ok(None),
                _ => {}
            }
        }
    }

    /// An entity is an event of its own, so the text is trimmed only once it is joined.
    fn text(&mut self) -> Result<String, PartAtomError> {
        let depth = self.depth;
        let mut text = String::new();
        while self.depth >= depth {
            match self.next_event()? {
                Event::Text(piece) => text.push_str(&piece.xml10_content()),
                Event::CData(piece) => text.push_str(&piece.xml10_content()),
                Event::GeneralRef(entity) => match entity.resolve_char_ref()? {
                    Some(c) => text.push(c),
                    None => {
                        text += resolve_predefined_entity(&entity).ok_or(PartAtomError::Damaged)?
                    }
                },
                _ => {}
            }
        }
        Ok(text.trim().to_owned())
    }

    fn next_event(&mut self) -> Result<Event<'a>, PartAtomError> {
        let event = self.reader.read_event()?;
        match event {
            Event::Start(_) if self.depth == MAX_DEPTH => return Err(PartAtomError::TooDeep),
            Event::Start(_) => self.depth += 1,
            Event::End(_) => self.depth = self.depth.saturating_sub(1),
            Event::Eof => return Err(PartAtomError::Damaged),
            _ => {}
        }
        Ok(event)
    }
}
