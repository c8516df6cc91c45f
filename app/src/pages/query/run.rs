//! Runs the query that is in the address.

use std::sync::Arc;

use futures::future::{AbortHandle, abortable};
use leptos::prelude::*;
use model::{
    compose::Composition,
    problem::Problem,
    saved::Chart,
    sql::{SqlAnswer, SqlPlan, SqlSpan},
};
use serde::{Deserialize, Serialize};

use crate::api::{Answer, Api, Remote, load};

/// A composed query runs again at every change, so it fetches only the start of its answer.
const PREVIEW_ROWS: u32 = 1000;

#[derive(Clone, PartialEq)]
pub enum Ask {
    Nothing,
    Sql(String),
    Composed(Box<Composition>),
    /// By its id in the address.
    Saved(String),
}

/// An outcome carries its own text, since the address may have moved on.
#[derive(Serialize, Deserialize)]
pub enum Run {
    Nothing,
    /// Given up for a newer query, which is now running.
    Superseded,
    Cancelled,
    /// There is no such saved query, as its page says.
    Missing,
    Answered(Answered),
    Planned(SqlPlan),
    Refused {
        sql: String,
        detail: String,
        span: SqlSpan,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Answered {
    /// Gives the whole answer.
    pub sql: String,
    pub answer: Arc<SqlAnswer>,
    /// It is for someone who may know no SQL.
    pub is_composed: bool,
    /// It is composed, and leaves no type out.
    pub is_of_all_types: bool,
    pub saved_id: Option<String>,
    pub saved_chart: Option<Chart>,
}

#[derive(Clone, Copy)]
pub struct Runner {
    pub run: Remote<Run>,
    pub is_running: RwSignal<bool>,
    /// What was last sent, and whether for its plan.
    latest: StoredValue<Option<((Ask, bool), AbortHandle)>>,
}

impl Runner {
    /// A resource finishes one call before it makes the next, so a slow query is given up as soon
    /// as the user has moved on from it.
    pub fn new(
        ask: impl Fn() -> Ask + Send + Sync + 'static,
        wants_plan: impl Fn() -> bool + Send + Sync + 'static,
    ) -> Self {
        let wanted = Memo::new(move |_| (ask(), wants_plan()));
        let (latest, is_running) = (StoredValue::new(None), RwSignal::new(false));
        let call = move |api, sent: (Ask, bool)| {
            let (outcome, handle) = abortable(run(api, sent.0.clone(), sent.1));
            latest.try_set_value(Some((sent.clone(), handle)));
            async move {
                is_running.try_set(cfg!(feature = "hydrate"));
                let outcome = outcome.await;
                is_running.try_set(false);
                let is_still_wanted = || wanted.try_get_untracked() == Some(sent);
                outcome.unwrap_or_else(|_| {
                    Ok(if is_still_wanted() {
                        Run::Cancelled
                    } else {
                        Run::Superseded
                    })
                })
            }
        };
        let runner = Self {
            run: load(move || wanted.get(), call),
            is_running,
            latest,
        };
        Effect::new(move || runner.give_up_unless(Some(wanted.get())));
        on_cleanup(move || runner.cancel());
        runner
    }

    /// Ends the request, and with it the server's work.
    pub fn cancel(self) {
        self.give_up_unless(None);
    }

    fn give_up_unless(self, wanted: Option<(Ask, bool)>) {
        if let Some((sent, handle)) = self.latest.try_get_value().flatten()
            && Some(sent) != wanted
        {
            handle.abort();
        }
    }
}

async fn run(api: Api, ask: Ask, wants_plan: bool) -> Answer<Run> {
    let (mut saved_id, mut saved_chart) = (None, None);
    let (sql, composition) = match ask {
        Ask::Nothing => return Ok(Run::Nothing),
        Ask::Sql(sql) => (sql, None),
        Ask::Composed(composition) => (composition.sql().unwrap_or_default(), Some(*composition)),
        Ask::Saved(id) => {
            let saved = match api.clone().saved_query(id.clone()).await {
                Err(problem) if problem.status == 404 => return Ok(Run::Missing),
                other => other?.definition,
            };
            (saved_id, saved_chart) = (Some(id), saved.chart);
            (saved.sql, saved.composition)
        }
    };
    if sql.trim().is_empty() {
        return Ok(Run::Nothing);
    }
    let is_composed = composition.is_some();
    let is_of_all_types = composition.as_ref().is_some_and(|it| {
        it.category.is_empty()
            && it.conditions.is_empty()
            && it.join.is_none()
            && it.limit != Some(0)
    });
    let preview = composition.and_then(|mut composition| {
        composition.limit = Some(composition.limit.unwrap_or(u32::MAX).min(PREVIEW_ROWS + 1));
        composition.sql().ok()
    });
    let outcome = if wants_plan {
        api.plan(sql.clone()).await.map(Run::Planned)
    } else {
        let answer = api.sql(preview.unwrap_or_else(|| sql.clone())).await;
        answer.map(|mut answer| {
            if is_composed && answer.rows.len() > PREVIEW_ROWS as usize {
                answer.rows.pop();
                answer.truncated = true;
            }
            Run::Answered(Answered {
                sql: sql.clone(),
                answer: Arc::new(answer),
                is_composed,
                is_of_all_types,
                saved_id,
                saved_chart,
            })
        })
    };
    match outcome {
        Err(Problem {
            detail,
            span: Some(span),
            ..
        }) if !is_composed => Ok(Run::Refused { sql, detail, span }),
        other => other,
    }
}
