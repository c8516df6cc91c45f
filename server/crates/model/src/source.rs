//! Tables from outside the library: an admin's sources, and the sheets that librarians upload.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// The schema whose tables are the uploaded sheets.
pub const SHEETS: &str = "sheets";
pub const MAX_NAME_CHARS: usize = 63;
pub const MAX_SHEET_BYTES: u64 = 10_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Sources {
    pub sources: Vec<Source>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Source {
    /// Its schema in SQL.
    pub name: String,
    pub kind: SourceKind,
    /// Without its password or keys.
    pub url: String,
    pub added_by: String,
    pub added_at: DateTime<Utc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum SourceKind {
    Files,
    Postgres,
    Sqlite,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewSource {
    /// With its password or keys, which no answer repeats.
    pub url: String,
}

impl fmt::Debug for NewSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NewSource").finish_non_exhaustive()
    }
}

/// What a source answered when it was tested.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SourceStatus {
    pub tables: Vec<String>,
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Sheets {
    pub sheets: Vec<Sheet>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Sheet {
    /// Its table in the schema `sheets`.
    pub name: String,
    pub rows: u64,
    pub columns: Vec<SheetColumn>,
    /// What was left out, or read with doubt.
    pub warnings: Vec<String>,
    pub uploaded_by: String,
    pub uploaded_at: DateTime<Utc>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SheetColumn {
    pub name: String,
    /// As the file has it.
    pub heading: String,
    /// As in a query's answer.
    #[serde(rename = "type")]
    pub type_name: String,
}

/// Settles what a sheet leaves open. Each is worked out from the sheet if it is not given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct SheetOptions {
    /// The name of one of a workbook's worksheets.
    pub worksheet: Option<String>,
    /// The line that has the headings, counted from 1.
    pub header_line: Option<usize>,
    #[cfg_attr(feature = "openapi", param(inline))]
    pub decimal: Option<DecimalMark>,
    #[cfg_attr(feature = "openapi", param(inline))]
    pub dates: Option<DateOrder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// A heading or a file's name as SQL takes it without quotes: `Unit Price (€)` is `unit_price`.
pub fn sql_name(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join("_").to_lowercase()
}
