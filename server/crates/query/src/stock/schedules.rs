//! Schedules are kept as their rows name things, and matched to the library each time they are shown.

use std::{cmp::Reverse, collections::BTreeMap};

use bytes::Bytes;
use family::text::quoted;
use library::index::IndexError;
use model::{
    schedule::{Comparison, Need, ScheduleRow, Schedules, Unmatched},
    stock::total,
};
use serde::{Deserialize, Serialize};
use warehouse::product_key;

use super::{Types, codes, types::TypeAt};
use crate::{Engine, QueryError, aliases::AliasBook, documents::Shelf};

const SCHEDULES: Shelf = Shelf {
    kind: "schedule",
    most: 500,
    megabytes: 200,
};

#[derive(Serialize, Deserialize)]
struct Schedule {
    rows: Vec<ScheduleRow>,
    errors: Vec<String>,
}

impl Engine {
    pub async fn schedules(&self) -> Result<Schedules, QueryError> {
        let schedules = self.0.sql.catalog.documents(SCHEDULES.kind).await?;
        Ok(Schedules { schedules })
    }

    /// Replaces any of that name, unless none of the new one's rows can be read.
    pub async fn put_schedule(&self, by: &str, name: &str, bytes: Bytes) -> Result<(), QueryError> {
        let read = move || {
            family::schedule::read(&bytes).map_err(|it| QueryError::invalid(it.to_string()))
        };
        let (rows, receipt) = self.0.workers.run_page(read).await?;
        let mut errors = receipt.errors;
        if rows.is_empty() {
            let cause = errors.first().map_or("", String::as_str);
            return Err(QueryError::invalid(
                format!("The schedule has no row that names a type. {cause}").trim_end(),
            ));
        }
        let unlisted = receipt.rejected - errors.len() as u64;
        errors.extend((unlisted > 0).then(|| format!("And {unlisted} more.")));
        let entries = receipt.accepted as usize;
        self.save(&SCHEDULES, name, (&Schedule { rows, errors }, entries), by)
            .await
    }

    pub async fn delete_schedule(&self, name: &str) -> Result<(), QueryError> {
        self.delete(&SCHEDULES, name).await
    }

    pub async fn compare_schedule(&self, name: &str) -> Result<Comparison, QueryError> {
        let (document, Schedule { rows, errors }) =
            self.load(&SCHEDULES, Some(name)).await?.remove(0);
        let (types, conventions) = (
            self.types(self.snapshot().await?).await?,
            self.conventions(),
        );
        let library = types.clone();
        let matched = move || Ok(match_rows(&library, &conventions.aliases, rows)?);
        let (needed, unmatched) = self.0.workers.run_page(matched).await?;
        let mut holdings = self
            .holdings(types.clone(), &Vec::from_iter(needed.keys().copied()))
            .await?;
        let needs = needed.into_iter().map(|(at, needed)| {
            let holdings = holdings.remove(&at).unwrap_or_default();
            Need {
                found: types.describe(at),
                needed,
                on_hand: total(&holdings),
                holdings,
            }
        });
        let mut needs: Vec<_> = needs.collect();
        needs.sort_by_cached_key(|need| (Reverse(need.short()), need.found.family.clone()));
        Ok(Comparison {
            document,
            needs,
            unmatched,
            errors,
        })
    }
}

fn match_rows(
    types: &Types,
    aliases: &AliasBook,
    rows: Vec<ScheduleRow>,
) -> Result<(BTreeMap<TypeAt, u64>, Vec<Unmatched>), IndexError> {
    let by_model = rows.iter().filter(|row| row.type_name.is_empty());
    let models = codes::matches(
        types,
        aliases,
        &by_model.map(|row| product_key(&row.model)).collect(),
    )?;
    let find = |row: &ScheduleRow| {
        if !row.type_name.is_empty() {
            return types.by_names(&row.family, &row.type_name);
        }
        let found = models.get(&product_key(&row.model)).into_iter().flatten();
        match &Vec::from_iter(found.map(|it| it.at))[..] {
            [only] => Ok(*only),
            [] => Err(format!(
                "No type has the model number {}.",
                quoted(&row.model)
            )),
            several => Err(types.several(several)),
        }
    };
    let (mut needed, mut unmatched) = (BTreeMap::new(), Vec::new());
    for row in rows {
        match find(&row) {
            Ok(at) => *needed.entry(at).or_default() += row.needed,
            Err(reason) => unmatched.push(Unmatched { row, reason }),
        }
    }
    Ok((needed, unmatched))
}
