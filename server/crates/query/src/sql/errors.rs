//! Says what DataFusion's errors mean to the query's author, and where in the text they arose.

use datafusion::{
    common::{Column, SchemaError},
    error::DataFusionError,
};
use library::index::IndexError;
use model::sql::SqlSpan;
use warehouse::Table;

use super::{
    statement::{Words, sentence},
    tables,
};
use crate::{
    Limits, QueryError, SourceError,
    scope::Scope,
    usage::{self, Usage, quote},
};

/// Says which limit a query passed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct OverLimit(String);

pub fn over_limit(detail: impl Into<String>) -> DataFusionError {
    external(OverLimit(detail.into()))
}

pub fn external(error: impl std::error::Error + Send + Sync + 'static) -> DataFusionError {
    DataFusionError::External(Box::new(error))
}

pub struct Explainer<'a> {
    pub words: &'a Words,
    pub scopes: &'a [Scope],
    pub limits: Limits,
}

impl Explainer<'_> {
    pub fn explain(&self, error: DataFusionError) -> QueryError {
        let error = error.iter().next().unwrap_or(&error);
        let span = error
            .diagnostic()
            .and_then(|diagnostic| diagnostic.span)
            .map(|span| SqlSpan {
                line: span.start.line as u32,
                column: span.start.column as u32,
                end_line: span.end.line as u32,
                end_column: span.end.column as u32,
            });
        match error.find_root() {
            DataFusionError::ResourcesExhausted(_) => QueryError::Limit(format!(
                "The query was stopped at the memory limit of {} MB. Narrow it, or join, group or sort fewer rows.",
                self.limits.memory_bytes / 1_000_000
            )),
            DataFusionError::External(cause) if cause.is::<IndexError>() => {
                QueryError::internal(cause)
            }
            DataFusionError::External(cause) if let Some(cause) = cause.downcast_ref() => {
                QueryError::Warehouse(warehouse::Error::clone(cause))
            }
            DataFusionError::External(cause) if let Some(cause) = cause.downcast_ref() => {
                QueryError::Source(SourceError::clone(cause))
            }
            DataFusionError::External(cause)
                if let Some(OverLimit(detail)) = cause.downcast_ref() =>
            {
                QueryError::Limit(detail.clone())
            }
            DataFusionError::SchemaError(cause, _) => match &**cause {
                SchemaError::FieldNotFound {
                    field,
                    valid_fields,
                } => self
                    .unknown_column(field, valid_fields, span)
                    .unwrap_or_else(QueryError::Index),
                SchemaError::AmbiguousReference { field } => QueryError::Invalid {
                    detail: format!(
                        "More than one table here has {}. Put its table's name and a dot before it.",
                        quote(&field.name)
                    ),
                    span: span.or_else(|| self.words.find(&field.name).map(|found| found.span)),
                },
                other => QueryError::Invalid {
                    detail: sentence(&other.to_string()),
                    span,
                },
            },
            other => self.reword(&other.message(), span),
        }
    }

    fn unknown_column(
        &self,
        column: &Column,
        valid: &[Column],
        span: Option<SqlSpan>,
    ) -> Result<QueryError, IndexError> {
        let found = self.words.find(&column.name);
        let typed = found
            .as_ref()
            .map_or(column.name.as_str(), |found| found.typed);
        let (name, span) = (
            quote(typed),
            span.or(found.as_ref().map(|found| found.span)),
        );
        let columns: Vec<_> = valid.iter().map(|column| column.name.as_str()).collect();

        let detail = if let Some(table) = column
            .relation
            .as_ref()
            .filter(|_| columns.contains(&column.name.as_str()))
        {
            format!("{name} is not a column of {table}, but of another table here.")
        } else if Usage::of(self.scopes, typed)?.is_none() {
            let text = found.is_some_and(|found| found.compared).then(|| {
                format!(
                    " Text goes in single quotes: '{}'.",
                    typed.replace('\'', "''")
                )
            });
            let nearest = usage::suggest(self.scopes, typed, &columns)?;
            format!(
                "No column or parameter is named {name}.{nearest}{}",
                text.unwrap_or_default()
            )
        } else if self.words.quoted_names().contains(&typed) {
            format!(
                "{name} is a column only of types. A subquery passes it on only if it selects it by name."
            )
        } else {
            format!("A parameter's name goes in double quotes. Did you mean {name}?")
        };
        Ok(QueryError::Invalid { detail, span })
    }

    fn reword(&self, message: &str, span: Option<SqlSpan>) -> QueryError {
        // Most messages put the name or value at fault in their first quotes.
        let quoted = message.split('\'').nth(1).and_then(|quoted| {
            let table = quoted.rsplit('.').next().unwrap_or(quoted);
            let whole = quoted.splitn(3, '.').last().unwrap_or(quoted);
            [quoted, whole, table]
                .into_iter()
                .find_map(|name| self.words.find(name))
        });
        let span = span.or(quoted.as_ref().map(|found| found.span));
        let detail = match quoted {
            Some(found) if message.starts_with("table '") => {
                format!(
                    "There is no table {}. The tables are {}. Others need their schema, as in sheets.prices.",
                    quote(found.typed),
                    [&tables::NAMES[..], &Table::ALL.map(Table::name)]
                        .concat()
                        .join(", ")
                )
            }
            _ => {
                // What follows a blank or indented line is a list of signatures, or advice for DataFusion's developers.
                let lines = message
                    .lines()
                    .take_while(|line| !line.is_empty() && !line.starts_with('\t'));
                lines.map(sentence).collect::<Vec<_>>().join(" ")
            }
        };
        QueryError::Invalid { detail, span }
    }
}
