//! An alert's episode: raised, acknowledged, cleared.

use model::alert::{Acknowledgement, AlertFilter, AlertState};
use serde_json::json;
use warehouse::Error;

use crate::fixture::*;

fn acknowledgement(ids: &[&str], note: &str) -> Acknowledgement {
    Acknowledgement {
        ids: ids.iter().map(|&id| id.into()).collect(),
        note: note.into(),
    }
}

async fn totals(server: &Server) -> Vec<u64> {
    let mut totals = Vec::new();
    for state in [
        AlertState::Open,
        AlertState::Unacknowledged,
        AlertState::Cleared,
    ] {
        let filter = AlertFilter {
            state,
            site: Some(SITE.into()),
            ..AlertFilter::default()
        };
        totals.push(server.alerts(&filter).await.unwrap().total);
    }
    totals
}

#[tokio::test]
async fn an_episode_is_raised_acknowledged_once_and_cleared() {
    let server = Fixture::new().await;
    server.list(&[(1, "item,Peas,,,")]).await;
    server.rule(keep_out_of_warm()).await;
    server.hear(&stay(0..20, "warm", [1])).await;
    let raised = server.all_alerts().await.remove(0);
    assert_eq!(raised.rule_name, "Keep out");
    assert_eq!(raised.product.as_deref(), Some("Peas"));
    assert_eq!(totals(&server).await, [1, 1, 0]);
    assert_eq!(server.sites().await.unwrap().sites[0].open_alerts, 1);

    for (by, note) in [("first", " Moving it "), ("second", "Me too")] {
        let acknowledgement = acknowledgement(&[&raised.id], note);
        let alert = &server
            .acknowledge(by, &acknowledgement)
            .await
            .unwrap()
            .alerts[0];
        assert_eq!(alert.acknowledged_by.as_deref(), Some("first"));
        assert_eq!(alert.note.as_deref(), Some("Moving it"));
    }
    server.hear(&stay(20..60, "cold", [1])).await;
    assert_eq!(totals(&server).await, [0, 0, 1]);
    server.hear(&stay(60..100, "warm", [1])).await;
    assert_eq!(totals(&server).await, [1, 1, 1]);
}

#[tokio::test]
async fn an_unknown_id_acknowledges_none() {
    let server = Fixture::new().await;
    server.rule(keep_out_of_warm()).await;
    server.hear(&stay(0..20, "warm", [1])).await;
    let id = server.all_alerts().await.remove(0).id;
    let refused = acknowledgement(&[&id, "nope"], "");
    let refused = server.acknowledge("me", &refused).await;
    assert!(matches!(refused, Err(Error::NotFound(_))));
    assert_eq!(totals(&server).await, [1, 1, 0]);
}

#[tokio::test]
async fn deleting_a_rule_clears_its_alerts_and_making_it_again_opens_them() {
    let server = Fixture::new().await;
    server.rule(keep_out_of_warm()).await;
    server.hear(&stay(0..20, "warm", [1])).await;
    server.delete_rule("keep-out").await.unwrap();
    assert_eq!(totals(&server).await, [0, 1, 1]);
    let again = server.delete_rule("keep-out").await;
    assert!(matches!(again, Err(Error::NotFound(_))));
    server.rule(keep_out_of_warm()).await;
    server.hear(&stay(20..30, "warm", [1])).await;
    assert_eq!(totals(&server).await, [1, 1, 0]);
}

#[tokio::test]
async fn a_timer_fires_from_the_clock_with_no_further_read() {
    let server = Fixture::new().await;
    let slow = json!({"id": "slow", "kind": "dwell", "for_s": 1});
    server.rule(slow).await;
    let body = format!("reader,antenna,epc\ncold,1,{}\n", epc(1));
    server.post_reads(SITE, None, body.into()).await.unwrap();
    eventually("it alerted", async || server.count("alerts").await == 1).await;
}

/// Until its first read a site keeps the server's time, which a recording then sets back.
#[tokio::test]
async fn no_alert_clears_before_it_was_raised() {
    let server = Fixture::new().await;
    let silent = json!({"id": "silent", "kind": "silent_reader", "for_s": 1});
    server.rule(silent).await;
    eventually("it alerted", async || server.count("alerts").await == 4).await;
    server.hear(&[(0, "cold", 1)]).await;
    assert_eq!(server.count("alerts WHERE cleared_ms = raised_ms").await, 4);
}
