//! Queries and their answers.

pub mod tokens;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SqlRequest {
    pub sql: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SqlAnswer {
    pub columns: Vec<SqlColumn>,
    pub rows: Vec<Vec<serde_json::Value>>,
    /// The query had more rows than an answer may hold. A warning names the limit.
    pub truncated: bool,
    pub warnings: Vec<String>,
    pub elapsed_ms: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SqlColumn {
    pub name: String,
    /// `text`, `integer`, `number`, `boolean`, `timestamp`, `date`, `list` or `other`.
    #[serde(rename = "type")]
    pub type_name: String,
}

/// A stretch of a query's text. Lines and characters count from 1, and the end is just past it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SqlSpan {
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

/// How a query ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SqlPlan {
    pub planning_ms: f64,
    pub running_ms: f64,
    /// Each step comes before the steps that feed it.
    pub steps: Vec<PlanStep>,
    /// None unless it ran on several nodes.
    pub stages: Vec<crate::cluster::Stage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PlanStep {
    /// 0 for the step that gives the answer.
    pub depth: u32,
    pub name: String,
    pub detail: String,
    /// That it gave, if it counts them.
    pub rows: Option<u64>,
    /// Its own computing, summed over threads, if it measures that. Waiting is not counted.
    pub computing_ms: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Schemas {
    pub schemas: Vec<SchemaListing>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SchemaListing {
    pub name: String,
    pub tables: Vec<String>,
    /// Why its tables could not be listed.
    pub error: Option<String>,
}

/// The query string of `GET /sql/columns`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct TableName {
    pub schema: String,
    pub table: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TableListing {
    pub columns: Vec<SqlColumn>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema, utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct ExportRequest {
    pub sql: String,
    pub format: ExportFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum ExportFormat {
    Csv,
    Xlsx,
    Json,
    Parquet,
}

impl ExportFormat {
    pub const ALL: [Self; 4] = [Self::Csv, Self::Xlsx, Self::Json, Self::Parquet];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Xlsx => "xlsx",
            Self::Json => "json",
            Self::Parquet => "parquet",
        }
    }
}

/// The schema of the library's and the warehouses' tables, which need no prefix.
pub const OWN_SCHEMA: &str = "public";

/// Any text, as the name of a table or a column.
pub fn quote_name(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Any text, as a string. A backslash means nothing special in this dialect.
pub fn quote_text(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

pub fn table_path(schema: &str, table: &str) -> String {
    format!("{}.{}", quote_name(schema), quote_name(table))
}

/// Numbers each repeat: `Width`, `Width (2)`.
pub fn distinct_headings(headings: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut taken = HashSet::new();
    let distinct = |heading: String| {
        let (mut candidate, mut number) = (heading.clone(), 1);
        while !taken.insert(candidate.clone()) {
            number += 1;
            candidate = format!("{heading} ({number})");
        }
        candidate
    };
    headings.into_iter().map(distinct).collect()
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula. `-36` is no formula.
pub fn inert(text: &str) -> String {
    let starts_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    if starts_formula && !text.parse().is_ok_and(f64::is_finite) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

/// A cell of an answer as text. NULL is empty, and a whole number has no decimals.
pub fn plain(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::Null => String::new(),
        serde_json::Value::String(text) => text.clone(),
        other => other.to_string().trim_end_matches(".0").to_owned(),
    }
}
