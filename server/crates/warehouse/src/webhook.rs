//! Posting alerts to their rules' webhooks, at least once each.
//!
//! Each rule with calls queued has a task of its own, so a slow endpoint holds up only its own.

use std::{sync::Arc, time::Duration};

use catalog::{Attempt, Delivery};
use futures::future::join_all;
use reqwest::Client;
use serde_json::json;
use tokio::time::sleep;
use url::Url;

pub use crate::outbound::is_refused;
use crate::{Error, Shared, outbound, queues};

const CALLS_AT_ONCE: u32 = 8;
const LONGEST_PAUSE: Duration = Duration::from_secs(10 * 60);

/// About a day's worth.
const MAX_ATTEMPTS: u32 = 150;

pub fn check_url(text: &str) -> Result<Url, String> {
    outbound::check_url("webhook", text)
}

pub(crate) async fn deliver(shared: Arc<Shared>) {
    let list = || shared.storage.catalog.rules_with_deliveries();
    let empty = |rule| deliver_due(shared.clone(), rule);
    let queued = &shared.deliveries_queued;
    queues::work_off("webhook calls", &shared.options, queued, list, empty).await;
}

async fn deliver_due(shared: Arc<Shared>, rule: String) -> Result<(), Error> {
    let catalog = &shared.storage.catalog;
    loop {
        let due = catalog.due_deliveries(&rule, CALLS_AT_ONCE).await?;
        if due.is_empty() {
            return Ok(());
        }
        let client = shared.client().await?;
        let attempts = due.into_iter().map(|due| attempt(&shared, client, due));
        let attempts = join_all(attempts).await;
        catalog.note_attempts(&attempts).await?;
        // An endpoint that is down is not called as fast as it can refuse.
        if attempts.iter().all(|(_, attempt)| attempt.error.is_some()) {
            let most = shared.options.queued_calls;
            let why = format!(
                "The call was given up: the webhook was failing, and {most} newer calls were waiting."
            );
            catalog.trim_deliveries(&rule, most, &why).await?;
            sleep(shared.options.first_retry).await;
        }
    }
}

async fn attempt(shared: &Shared, client: &Client, due: Delivery) -> (Delivery, Attempt) {
    // Mending a rule's URL redirects the calls that are queued, and removing it drops them.
    let url = match shared.settings().rules.get(&due.alert.rule) {
        Some(rule) => rule.webhook.clone(),
        None => Some(due.webhook.clone()),
    };
    let outcome = match url {
        Some(url) => call(client, &url, &due).await,
        None => Ok(()),
    };
    let attempt = match outcome {
        Ok(()) => Attempt::default(),
        Err(cause) if due.attempts + 1 >= MAX_ATTEMPTS => Attempt {
            error: Some(format!(
                "{cause} It was given up after {MAX_ATTEMPTS} calls."
            )),
            retry_after: None,
        },
        Err(cause) => Attempt {
            error: Some(cause),
            retry_after: Some(queues::pause(
                &shared.options,
                due.attempts + 1,
                LONGEST_PAUSE,
            )),
        },
    };
    (due, attempt)
}

/// Everyone may read the error, so it leaves out the URL, which may hold a secret.
async fn call(client: &Client, url: &str, due: &Delivery) -> Result<(), String> {
    let event = if due.clears { "cleared" } else { "raised" };
    let alert = model::alert::Alert {
        delivery_error: None,
        ..due.alert.clone()
    };
    let request = client.post(check_url(url)?);
    let request = request.json(&json!({"event": event, "alert": alert}));
    match request.send().await {
        Ok(answer) if answer.status().is_success() => Ok(()),
        Ok(answer) => Err(format!("The webhook answered {}.", answer.status())),
        Err(error) => Err(outbound::failure(
            "The webhook",
            error,
            outbound::CALL_TIMEOUT,
        )),
    }
}
