//! Runs the query that is in the address.

use std::sync::Arc;

use futures::future::{AbortHandle, abortable};
use leptos::prelude::*;
use model::{
    problem::Problem,
    sql::{SqlAnswer, SqlSpan},
};
use serde::{Deserialize, Serialize};

use crate::api::{Answer, Api, Remote, load};

/// An outcome carries its own text, since the address may have moved on.
#[derive(Serialize, Deserialize)]
pub enum Run {
    Nothing,
    /// Given up for a newer query, which is now running.
    Superseded,
    Answered {
        sql: String,
        answer: Arc<SqlAnswer>,
    },
    Refused {
        sql: String,
        detail: String,
        span: SqlSpan,
    },
}

/// A resource finishes one call before it makes the next, so a slow query is given up as soon as
/// the user has moved on from it.
pub fn use_run(sql: Memo<String>) -> Remote<Run> {
    let running = StoredValue::new(None::<(String, AbortHandle)>);
    let give_up_unless = move |wanted: Option<String>| {
        if let Some((sql, handle)) = running.try_get_value().flatten()
            && Some(sql) != wanted
        {
            handle.abort();
        }
    };
    Effect::new(move || give_up_unless(Some(sql.get())));
    on_cleanup(move || give_up_unless(None));
    load(
        move || sql.get(),
        move |api, sql| {
            let (outcome, handle) = abortable(run(api, sql.clone()));
            running.try_set_value(Some((sql, handle)));
            async { outcome.await.unwrap_or(Ok(Run::Superseded)) }
        },
    )
}

async fn run(api: Api, sql: String) -> Answer<Run> {
    if sql.trim().is_empty() {
        return Ok(Run::Nothing);
    }
    match api.sql(sql.clone()).await {
        Ok(answer) => Ok(Run::Answered {
            sql,
            answer: Arc::new(answer),
        }),
        Err(Problem {
            detail,
            span: Some(span),
            ..
        }) => Ok(Run::Refused { sql, detail, span }),
        Err(problem) => Err(problem),
    }
}
