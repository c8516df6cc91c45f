//! Our types from the few that `Any` knows.

use std::{error::Error, str::FromStr};

use chrono::{DateTime, Utc};
use sqlx::{Result, Row, any::AnyRow};

pub trait Columns {
    fn number<T: TryFrom<i64>>(&self, column: &str) -> Result<T>;

    fn optional<T>(&self, column: &str) -> Result<Option<T>>
    where
        T: FromStr<Err: Error + Send + Sync + 'static>;

    fn parsed<T>(&self, column: &str) -> Result<T>
    where
        T: FromStr<Err: Error + Send + Sync + 'static>,
    {
        self.optional(column)?.ok_or_else(|| out_of_range(column))
    }

    fn flag(&self, column: &str) -> Result<bool> {
        Ok(self.number::<i64>(column)? != 0)
    }

    fn time(&self, column: &str) -> Result<DateTime<Utc>> {
        DateTime::from_timestamp_millis(self.number(column)?).ok_or_else(|| out_of_range(column))
    }

    fn optional_time(&self, column: &str) -> Result<Option<DateTime<Utc>>>;
}

impl Columns for AnyRow {
    fn number<T: TryFrom<i64>>(&self, column: &str) -> Result<T> {
        let number: i64 = self.try_get(column)?;
        number.try_into().map_err(|_| out_of_range(column))
    }

    fn optional<T>(&self, column: &str) -> Result<Option<T>>
    where
        T: FromStr<Err: Error + Send + Sync + 'static>,
    {
        let text: Option<&str> = self.try_get(column)?;
        let parsed = text.map(str::parse).transpose();
        parsed.map_err(sqlx::Error::decode)
    }

    fn optional_time(&self, column: &str) -> Result<Option<DateTime<Utc>>> {
        let number: Option<i64> = self.try_get(column)?;
        number.map(|_| self.time(column)).transpose()
    }
}

fn out_of_range(column: &str) -> sqlx::Error {
    sqlx::Error::Decode(format!("{column} holds a value that is out of range").into())
}
