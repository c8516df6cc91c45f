//! Bytes in, a family and its warnings out. Reads Revit families and templates, type catalogs, JSON
//! and zip archives of these; and shared parameter files and schedules. It does no I/O, and no input makes it panic.
//!
//! Errors and warnings are whole sentences for the person who sent the file.

mod archive;
mod batch;
mod catalog;
mod json;
mod language;
mod limits;
mod path;
mod report;
mod revit;
pub mod schedule;
pub mod shared;
mod signature;
pub mod text;
mod type_list;
mod value;
mod warnings;

use bytes::Bytes;
use model::family::Family;

pub use crate::{
    batch::{read_files, read_json_lines},
    catalog::{CatalogError, apply_catalog},
    language::{english_parameter_name, parameter_translations},
    limits::LimitError,
    path::clean as clean_collection,
    revit::{RevitError, read_revit},
};

#[derive(Clone, Debug, PartialEq)]
pub struct File {
    /// Its folders are the collection, and its stem is the family's name.
    pub path: String,
    pub bytes: Bytes,
}

impl File {
    /// The file's name, without its folders.
    pub fn name(&self) -> String {
        path::Location::of(&self.path).file_name
    }
}

/// One family that was read, or one file that gave none.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// Where the sender would look for it: `doors/A.rfa`, `x.zip/A.rfa`, `x.jsonl, line 3`.
    pub file: String,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Revit {
        /// With its type catalog applied, if one came.
        family: Family,
        original: File,
        catalog: Option<File>,
    },
    /// It has no other original.
    Json(Family),
    /// A type catalog that came without its family.
    Catalog {
        collection: String,
        name: String,
        file: File,
    },
    /// A file that is not meant for the library, with the reason.
    Skipped(String),
    /// A file that is meant for the library but cannot be read, with the cause.
    Rejected(String),
}

impl Content {
    fn rejected(cause: impl std::error::Error) -> Self {
        Self::Rejected(cause.to_string())
    }
}
