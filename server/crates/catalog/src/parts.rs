//! The objects that hold a site's histories: its reads, measurements, stays, sightings and handlings.

use std::{ops::RangeInclusive, time::Duration};

use sqlx::{AnyConnection, any::AnyRow};
use store::Key;

use crate::{Address, Catalog, Error, Written, columns::Columns, milliseconds, now, objects};

/// What a part holds, for passing over those that a query does not need.
#[derive(Clone, Debug)]
pub struct Extent {
    pub rows: u64,
    /// Its first and last rows, as JSON.
    pub bounds: String,
    pub times_ms: RangeInclusive<i64>,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub address: Address,
    pub run: i64,
    pub extent: Extent,
}

/// One run: parts whose rows follow on from each other.
#[derive(Debug)]
pub struct NewParts {
    pub history: &'static str,
    pub run: i64,
    /// When the newest row reached the server.
    pub arrived_ms: i64,
    pub parts: Vec<(Written, Extent)>,
}

/// All that the catalog keeps of one part.
#[derive(Debug)]
pub struct PartRow {
    pub key: Key,
    pub history: &'static str,
    pub run: i64,
    pub arrived_ms: i64,
    pub extent: Extent,
}

#[derive(Clone, Debug)]
pub struct PartFilter {
    pub times_ms: RangeInclusive<i64>,
    pub arrived_from_ms: i64,
}

#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub number: i64,
    pub rows: u64,
}

impl Default for PartFilter {
    fn default() -> Self {
        Self {
            times_ms: i64::MIN..=i64::MAX,
            arrived_from_ms: i64::MIN,
        }
    }
}

impl Catalog {
    pub async fn parts(
        &self,
        site: &str,
        history: &str,
        filter: &PartFilter,
    ) -> Result<Vec<Part>, Error> {
        let query = sqlx::query(
            "SELECT group_name, object_key, run, row_count, bounds, earliest_ms, latest_ms
             FROM parts JOIN objects USING (object_key)
             WHERE site = $1 AND history = $2 AND retired_ms IS NULL
                 AND latest_ms >= $3 AND earliest_ms <= $4 AND arrived_ms >= $5",
        )
        .bind(site)
        .bind(history)
        .bind(*filter.times_ms.start())
        .bind(*filter.times_ms.end())
        .bind(filter.arrived_from_ms)
        .try_map(|row: AnyRow| {
            Ok(Part {
                address: Address::from_row(&row)?,
                run: row.number("run")?,
                extent: Extent {
                    rows: row.number("row_count")?,
                    bounds: row.parsed("bounds")?,
                    times_ms: row.number("earliest_ms")?..=row.number("latest_ms")?,
                },
            })
        });
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// Smallest first.
    pub async fn runs(&self, site: &str, history: &str) -> Result<Vec<Run>, Error> {
        let query = sqlx::query(
            "SELECT run, CAST(sum(row_count) AS BIGINT) AS total FROM parts
             WHERE site = $1 AND history = $2 AND retired_ms IS NULL
             GROUP BY run ORDER BY total, run",
        )
        .bind(site)
        .bind(history)
        .try_map(|row: AnyRow| {
            Ok(Run {
                number: row.number("run")?,
                rows: row.number("total")?,
            })
        });
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// Puts `merged` in the place of `parts`, unless one of those has been retired meanwhile.
    pub async fn replace_parts(
        &self,
        site: &str,
        parts: &[Part],
        merged: &NewParts,
    ) -> Result<(), Error> {
        let mut transaction = self.begin().await?;
        for part in parts {
            let retired = sqlx::query(
                "UPDATE parts SET retired_ms = $1 WHERE object_key = $2 AND retired_ms IS NULL",
            )
            .bind(now().timestamp_millis())
            .bind(part.address.key.as_str())
            .execute(&mut *transaction)
            .await?;
            if retired.rows_affected() == 0 {
                return Err(Error::Conflict);
            }
        }
        merged.add(&mut transaction, site).await?;
        Ok(transaction.commit().await?)
    }

    /// Retires the parts whose rows all arrived before this time.
    pub async fn expire_parts(&self, history: &str, before_ms: i64) -> Result<(), Error> {
        let query = sqlx::query(
            "UPDATE parts SET retired_ms = $1
             WHERE history = $2 AND arrived_ms < $3 AND retired_ms IS NULL",
        )
        .bind(now().timestamp_millis())
        .bind(history)
        .bind(before_ms);
        self.write(query).await?;
        Ok(())
    }

    /// Hands the parts that have been retired for `age` or longer to clean-up.
    pub async fn void_retired_parts(&self, age: Duration) -> Result<(), Error> {
        let mut transaction = self.begin().await?;
        let keys: Vec<String> =
            sqlx::query_scalar("DELETE FROM parts WHERE retired_ms <= $1 RETURNING object_key")
                .bind(now().timestamp_millis() - milliseconds(age))
                .fetch_all(&mut *transaction)
                .await?;
        objects::give_up(&mut transaction, &keys).await?;
        Ok(transaction.commit().await?)
    }
}

impl NewParts {
    pub(crate) async fn add(
        &self,
        transaction: &mut AnyConnection,
        site: &str,
    ) -> Result<(), Error> {
        for (object, extent) in &self.parts {
            object.make_live(transaction).await?;
            let part = PartRow {
                key: object.key.clone(),
                history: self.history,
                run: self.run,
                arrived_ms: self.arrived_ms,
                extent: extent.clone(),
            };
            part.add(transaction, site).await?;
        }
        Ok(())
    }
}

impl PartRow {
    pub(crate) async fn add(
        &self,
        transaction: &mut AnyConnection,
        site: &str,
    ) -> sqlx::Result<()> {
        sqlx::query(
            "INSERT INTO parts (object_key, site, history, run, row_count, bounds,
                 earliest_ms, latest_ms, arrived_ms)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
        )
        .bind(self.key.as_str())
        .bind(site)
        .bind(self.history)
        .bind(self.run)
        .bind(self.extent.rows as i64)
        .bind(&self.extent.bounds)
        .bind(*self.extent.times_ms.start())
        .bind(*self.extent.times_ms.end())
        .bind(self.arrived_ms)
        .execute(transaction)
        .await
        .map(drop)
    }
}
