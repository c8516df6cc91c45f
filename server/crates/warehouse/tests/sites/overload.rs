//! What is refused is refused clearly, and what is answered is kept.

use std::fs;

use futures::future::join_all;
use warehouse::{Error, Options, Table};

use crate::fixture::*;

#[tokio::test]
async fn a_full_queue_refuses_and_keeps_exactly_what_it_answered() {
    let server = Fixture::with(Options {
        queue_bytes: 20_000,
        ..Options::default()
    })
    .await;
    let batches: Vec<_> = (0..50).map(|tag| [(0, "cold", tag)]).collect();
    let answers = join_all(batches.iter().map(|batch| server.try_hear(SITE, batch))).await;
    let mut answered = Vec::new();
    for (tag, answer) in (0..).zip(answers) {
        match answer {
            Ok(_) => answered.push(epc(tag).to_string()),
            Err(error) => assert!(matches!(error, Error::Busy(_)), "{error:?}"),
        }
    }
    assert!((2..50).contains(&answered.len()));
    assert_eq!(server.rows(Table::Reads, &["epc"]).await, answered);

    // A body larger than the whole queue goes in once there is room.
    server.hear(&stay(0..10, "cold", 0..100)).await;
}

#[tokio::test]
async fn batches_that_arrive_together_share_log_objects() {
    let server = Fixture::new().await;
    let batches: Vec<_> = (0..200).map(|tag| [(0, "cold", tag)]).collect();
    join_all(batches.iter().map(|batch| server.hear(batch))).await;
    assert_eq!(server.rows(Table::Reads, &["epc"]).await.len(), 200);
    assert!(server.count("log_objects").await < 100);
}

#[tokio::test]
async fn with_no_storage_reads_are_refused_and_edits_wait_for_it() {
    let server = Fixture::new().await;
    server.hear(&stay(0..10, "warm", [1])).await;
    let [members, away] = ["members", "away"].map(|name| server.folder.path().join(name));
    fs::rename(&members, &away).unwrap();
    let refused = server.try_hear(SITE, &[(10, "warm", 2)]).await;
    assert!(matches!(refused, Err(Error::Unavailable(_))), "{refused:?}");
    server.rule(keep_out_of_warm()).await;
    assert_eq!(server.snapshot(SITE).await.unwrap().state.zones[2].count, 1);

    fs::rename(&away, &members).unwrap();
    server.hear(&stay(10..20, "warm", [1])).await;
    assert_eq!(server.rows(Table::Reads, &["epc"]).await.len(), 20);
    assert_eq!(server.all_alerts().await.len(), 1);
}

#[tokio::test]
async fn unknown_sites_unusable_bodies_and_a_stop_are_told_apart() {
    let server = Fixture::new().await;
    let unknown = server.try_hear("nowhere", &[(0, "cold", 1)]).await;
    assert!(matches!(unknown, Err(Error::NotFound(_))));
    let unusable = server.post_reads(SITE, None, "{".into()).await;
    assert!(matches!(unusable, Err(Error::Invalid(_))));
    server.stop().await;
    let late = server.try_hear(SITE, &[(0, "cold", 1)]).await;
    assert!(matches!(late, Err(Error::Unavailable(_))));
}

#[tokio::test]
async fn a_backfill_that_fills_the_queue_turns_no_live_reader_away() {
    let server = Fixture::with(Options {
        queue_bytes: 20_000,
        ..Options::default()
    })
    .await;
    let backfill = stay(0..100, "cold", 0..50);
    let bodies: [&[Heard]; 3] = [&backfill, &backfill, &[(100, "dock", 50)]];
    let answers = join_all(bodies.map(|reads| server.try_hear(SITE, reads))).await;
    let is_as_expected = matches!(answers[..], [Ok(_), Err(Error::Busy(_)), Ok(_)]);
    assert!(is_as_expected, "{answers:?}");
}
