//! Writes the streams of a Revit file that can be read without Revit. There is no geometry in it,
//! so Revit itself would not open one.

use std::io::{self, Cursor, Write};

use cfb::CompoundFile;
use model::{
    family::{Family, Parameter},
    kind::Kind,
};
use quick_xml::escape::escape;

use crate::language::Language;

/// The `.rfa` file of a family. Its values are written as their text, whatever their numbers.
pub fn revit_file(family: &Family) -> Vec<u8> {
    saved_in(Language::English, family)
}

pub(crate) fn saved_in(language: Language, family: &Family) -> Vec<u8> {
    let (part_atom, info) = (part_atom(language, family), file_info(language, family));
    let preview = family
        .thumbnail
        .as_ref()
        .map(|picture| [&[0; 256], picture.bytes(), &[0; 16]].concat());
    let mut streams = vec![("PartAtom", part_atom.as_bytes()), ("BasicFileInfo", &info)];
    streams.extend(
        preview
            .as_deref()
            .map(|preview| ("RevitPreview4.0", preview)),
    );
    compound_file(&streams)
}

/// The container of a Revit file, with any streams at all.
///
/// # Panics
///
/// If a name is not one that a stream can have.
pub fn compound_file(streams: &[(&str, &[u8])]) -> Vec<u8> {
    let write = || -> io::Result<Vec<u8>> {
        let mut container = CompoundFile::create(Cursor::new(Vec::new()))?;
        for (name, bytes) in streams {
            let mut stream = container.create_stream(name)?;
            stream.write_all(bytes)?;
            stream.flush()?;
        }
        container.flush()?;
        Ok(container.into_inner().into_inner())
    };
    write().expect("writing streams with valid names to memory cannot fail")
}

fn file_info(language: Language, family: &Family) -> Vec<u8> {
    let release = match family.revit_version {
        Some(year @ 2019..) => format!("Format: {year}"),
        Some(year) => format!(
            "Revit Build: Autodesk Revit {year} (Build: {}0301_1200)",
            year.saturating_sub(1)
        ),
        None => "Revit Build: 20080301_1200".to_owned(),
    };
    let lines = format!(
        "\r\nWorksharing: Not enabled\r\n{release}\r\nLocale when saved: {}\r\n",
        language.locale()
    );
    let header = [14, 0, 0, 0, 0];
    header
        .into_iter()
        .chain(lines.encode_utf16().flat_map(u16::to_le_bytes))
        .collect()
}

fn part_atom(language: Language, family: &Family) -> String {
    let mut xml = String::from(concat!(
        r#"<?xml version="1.0" encoding="UTF-8"?>"#,
        r#"<entry xmlns="http://www.w3.org/2005/Atom" xmlns:A="urn:schemas-autodesk-com:partatom">"#,
    ));
    xml += &element("title", "", &family.name);
    for (term, scheme) in [
        (&family.omniclass, "std:oc1"),
        (&family.category, "adsk:revit:grouping"),
    ] {
        if let Some(term) = term {
            let term = element("term", "", language.word(term));
            xml += &format!("<category>{term}<scheme>{scheme}</scheme></category>");
        }
    }
    xml += r#"<A:family type="user">"#;
    if let Some(host) = &family.host {
        xml += &element(language.word("Host"), "", language.word(host));
    }
    xml += &element("A:variationCount", "", &family.types.len().to_string());
    for each in &family.types {
        xml += r#"<A:part type="user">"#;
        xml += &element("title", "", &each.name);
        xml.extend(each.parameters.iter().map(|each| parameter(language, each)));
        xml += "</A:part>";
    }
    xml + "</A:family></entry>"
}

fn parameter(language: Language, parameter: &Parameter) -> String {
    let name = &parameter.name;
    let legal = |(index, c): (usize, char)| match c {
        _ if c.is_alphabetic() || index > 0 && c.is_ascii_digit() => c,
        _ => '_',
    };
    let tag: String = name.char_indices().map(legal).collect();
    let kind = kind_name(&parameter.kind);
    let attributes = [
        (
            "displayName",
            Some(name.as_str()).filter(|name| *name != tag),
        ),
        (
            "type",
            Some(if parameter.guid.is_some() {
                "shared"
            } else {
                "custom"
            }),
        ),
        ("id", parameter.guid.as_deref()),
        ("typeOfParameter", Some(language.word(&kind))),
        ("units", parameter.unit.as_deref()),
    ];
    let attributes: String = attributes
        .into_iter()
        .filter_map(|(key, text)| Some(format!(" {key}=\"{}\"", escape(text?))))
        .collect();
    element(&tag, &attributes, &parameter.value)
}

fn kind_name(kind: &Kind) -> String {
    let mut letters = kind.as_str().chars();
    match kind {
        Kind::Boolean => "Yes/No".to_owned(),
        Kind::Url => "URL".to_owned(),
        _ => letters
            .next()
            .map(|first| first.to_ascii_uppercase())
            .into_iter()
            .chain(letters)
            .collect(),
    }
}

fn element(tag: &str, attributes: &str, text: &str) -> String {
    format!("<{tag}{attributes}>{}</{tag}>", escape(text))
}
