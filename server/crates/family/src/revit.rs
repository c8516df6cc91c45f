//! Revit families and templates: compound files, of whose streams three can be read without Revit.

mod file_info;
mod part_atom;
mod preview;

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use cfb::CompoundFile;
use model::{
    family::Family,
    files::{self, FileRole},
    units::Notation,
};

use self::{file_info::FileInfo, part_atom::PartAtomError};
use crate::{
    File,
    limits::{self, LimitError, MAX_PICTURE_BYTES, MEGABYTE},
    path::Location,
    signature, value,
    warnings::{Warnings, quoted},
};

/// The first release whose files list their types.
const FIRST_LISTING_RELEASE: u16 = 2012;

/// A family has about a dozen streams.
const MAX_CHECKED_STREAMS: usize = 200;
const CHECKED_BYTES: u64 = 4096;

type Container<'a> = CompoundFile<Cursor<&'a [u8]>>;

#[derive(Debug, thiserror::Error)]
pub enum RevitError {
    #[error("The file has no name before its extension. Give it the family's name.")]
    Unnamed,
    #[error("This is not a Revit file, whatever its name says. It is {0}.")]
    OtherFormat(&'static str),
    #[error("The file is cut short or damaged. Copy it again from its source.")]
    Damaged(#[from] io::Error),
    #[error("The file is an empty container, with no streams. Save the family again from Revit.")]
    NoStreams,
    #[error(
        "This is not a Revit file, whatever its name says. It has the container that older Office documents also use, but none of Revit's streams."
    )]
    NoRevitStreams,
    #[error(
        "Revit {0} saved this file, but not as a family. It may be a project that was renamed."
    )]
    NotAFamily(u16),
    #[error(transparent)]
    PartAtom(#[from] PartAtomError),
    #[error(transparent)]
    Limit(#[from] LimitError),
}

/// Reads a family or a template, without any type catalog.
pub fn read_revit(file: &File) -> Result<Family, RevitError> {
    let location = Location::of(&file.path);
    if location.stem().is_empty() {
        return Err(RevitError::Unnamed);
    }
    let mut family = Family {
        name: location.stem().to_owned(),
        template: files::role(&location.file_name) == FileRole::Template,
        collection: location.collection,
        ..Family::default()
    };
    let mut warnings = Warnings::default();
    let mut container = open(&file.bytes)?;

    let info = read_stream(&mut container, "BasicFileInfo", MEGABYTE)?;
    let info = info.as_deref().map(FileInfo::read).unwrap_or_default();
    family.revit_version = info.release;

    if let Some(stream) = read_stream(&mut container, "RevitPreview4.0", MAX_PICTURE_BYTES)? {
        family.thumbnail = preview::picture(&stream);
    }

    match read_stream(&mut container, "PartAtom", part_atom::MAX_BYTES + 1)? {
        Some(xml) => part_atom::read(&xml, &mut family, &mut warnings)?,
        None => warnings.add(too_old(info.release)?),
    }
    let notation = if info.has_decimal_commas {
        Notation::LikelyComma
    } else {
        Notation::Unknown
    };
    fill_numbers(&mut family, notation, &mut warnings);

    limits::check_names(&family)?;
    family.warnings = warnings.into_list();
    Ok(family)
}

fn open(bytes: &[u8]) -> Result<Container<'_>, RevitError> {
    if !bytes.starts_with(signature::COMPOUND_FILE) && !signature::COMPOUND_FILE.starts_with(bytes)
    {
        return Err(RevitError::OtherFormat(signature::describe(bytes)));
    }
    // Revit writes whole sectors, so a partial last one is either cut or not part of the file.
    let sector_bytes = CompoundFile::open(Cursor::new(bytes))?
        .version()
        .sector_len();
    let whole_sectors = &bytes[..bytes.len() - bytes.len() % sector_bytes];
    let mut container = CompoundFile::open(Cursor::new(whole_sectors))?;
    check_whole(&mut container)?;

    let revit_streams = ["PartAtom", "BasicFileInfo", "Global/Latest"];
    if revit_streams.iter().any(|name| container.is_stream(name)) {
        Ok(container)
    } else if container.read_root_storage().next().is_none() {
        Err(RevitError::NoStreams)
    } else {
        Err(RevitError::NoRevitStreams)
    }
}

/// Reads the end of every stream. Without this, a file that is cut in its geometry, which we do not
/// otherwise read, would be kept although Revit cannot open it.
fn check_whole(container: &mut Container) -> io::Result<()> {
    let streams = container.walk().filter(|entry| entry.is_stream());
    for entry in streams.take(MAX_CHECKED_STREAMS).collect::<Vec<_>>() {
        let mut end = vec![0; entry.len().min(CHECKED_BYTES) as usize];
        let mut stream = container.open_stream(entry.path())?;
        stream.seek(SeekFrom::Start(entry.len() - end.len() as u64))?;
        stream.read_exact(&mut end)?;
    }
    Ok(())
}

fn read_stream(container: &mut Container, name: &str, limit: usize) -> io::Result<Option<Vec<u8>>> {
    if !container.is_stream(name) {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    container
        .open_stream(name)?
        .take(limit as u64)
        .read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

/// The note for a file that lists no types, if its age explains that.
fn too_old(release: Option<u16>) -> Result<String, RevitError> {
    let saver = match release {
        Some(release @ FIRST_LISTING_RELEASE..) => return Err(RevitError::NotAFamily(release)),
        Some(release) => format!("Revit {release}"),
        None => "a Revit from before 2010".to_owned(),
    };
    Ok(format!(
        "This file was saved by {saver}, which is too old to list its category, types and parameters. To see them, save it in Revit {FIRST_LISTING_RELEASE} or later and upload it again."
    ))
}

fn fill_numbers(family: &mut Family, notation: Notation, warnings: &mut Warnings) {
    let parameters = family.types.iter().flat_map(|each| &each.parameters);
    let quantities = parameters.filter(|parameter| parameter.kind.is_numeric());
    let notation = notation.settled_by(quantities.map(|parameter| parameter.value.as_str()));
    for each in &mut family.types {
        for parameter in &mut each.parameters {
            match value::number(parameter, notation) {
                Ok(number) => parameter.number = number,
                Err(error) => {
                    let place = format!("Type {}", quoted(&each.name));
                    warnings.add(value::doubt(&place, parameter, &error));
                }
            }
        }
    }
}
