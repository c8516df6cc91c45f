//! Reads, measurements and stays, in memory and in storage.

use std::{collections::BTreeSet, pin::pin, time::Duration};

use futures::{TryStreamExt, future::select};
use warehouse::{Options, Scan, Table};

use crate::fixture::*;

#[tokio::test]
async fn a_read_shows_at_once_with_every_column() {
    let server = Fixture::new().await;
    server.hear(&[(5, "cold", 1)]).await;
    let row = format!("{},north,cold,1,{},-61.3", time(5), epc(1));
    assert_eq!(server.rows(Table::Reads, &[]).await, [row]);
    let stay = format!("{},north,cold,,{},", epc(1), time(5));
    assert_eq!(server.rows(Table::Stays, &[]).await, [stay]);
}

/// Archives this small leave a merge room for few rows, so it must make several passes.
#[tokio::test]
async fn reads_that_are_sent_again_in_any_order_show_once() {
    let mut server = Fixture::with(Options {
        archive_rows: 20,
        ..Options::default()
    })
    .await;
    let (mut random, mut sent) = (fastrand::Rng::with_seed(3), BTreeSet::new());
    for round in 0..20 {
        let read = |_| {
            let second = random.i64(0..30) - random.i64(0..2) * 100_000;
            (second, ZONES[random.usize(..2)].0, random.u32(..4))
        };
        let reads: Vec<_> = (0..50).map(read).collect();
        server.hear(&reads).await;
        let shown = |&(second, zone, tag): &Heard| format!("{},{zone},{}", time(second), epc(tag));
        sent.extend(reads.iter().map(shown));
        if round == 10 {
            server.restart().await;
        }
        let rows = server.rows(Table::Reads, &["time", "reader", "epc"]).await;
        assert_eq!(rows, Vec::from_iter(sent.clone()), "round {round}");
    }
}

#[tokio::test]
async fn hints_skip_rows_and_keep_those_asked_for() {
    let mut server = Fixture::new().await;
    server.put_site(site("south")).await.unwrap();
    server.hear_at("south", &stay(0..20, "cold", [1])).await;
    server.hear(&stay(0..10, "cold", [1, 2])).await;
    server.restart().await;
    server.hear(&stay(10..20, "cold", [1, 2])).await;
    let scan = Scan {
        site: Some(SITE.into()),
        epc: Some(epc(1)),
        from: Some(START_MS + 9_000),
        to: Some(START_MS + 10_000),
        ..Scan::default()
    };
    let rows = server.rows_where(Table::Reads, &["time"], scan).await;
    assert_eq!(rows, [time(9), time(10)]);
}

#[tokio::test]
async fn reads_expire_by_arrival_and_the_rest_outlives_them() {
    let mut server = Fixture::with(Options {
        read_retention: Duration::from_secs(3600),
        retired_for: Duration::ZERO,
        ..Options::default()
    })
    .await;
    server.rule(keep_out_of_warm()).await;
    server.measure(&[(0, "warm", 20.5)]).await;
    server.hear(&stay(0..20, "warm", [1])).await;
    server.hear(&stay(20..60, "cold", [1])).await;
    server.restart().await;
    server.maintain().await.unwrap();
    assert_eq!(server.rows(Table::Reads, &[]).await.len(), 60);

    let an_hour_passes = "UPDATE parts SET arrived_ms = arrived_ms - 3600001";
    server.sql(an_hour_passes).await;
    server.hear(&[(60, "cold", 1)]).await;
    assert_eq!(server.rows(Table::Reads, &["time"]).await, [time(60)]);
    server.maintain().await.unwrap();
    server.clean_up().await;
    let stored = "objects WHERE object_key LIKE '%/reads/%'";
    assert_eq!(server.count(stored).await, 0);
    assert_eq!(server.rows(Table::Stays, &["zone"]).await, ["cold", "warm"]);
    assert_eq!(server.rows(Table::Measurements, &["value"]).await, ["20.5"]);
    assert_eq!(server.rows(Table::Alerts, &["rule"]).await, ["keep-out"]);
}

#[tokio::test]
async fn merging_leaves_fewer_parts_and_the_same_rows() {
    let server = Fixture::with(Options {
        archive_rows: 1,
        retired_for: Duration::ZERO,
        ..Options::default()
    })
    .await;
    for second in 0..10 {
        let values = [(second, "cold", 4.0), (0, "warm", 20.0)];
        server.measure(&values).await;
        let is_saved = async || server.count("parts").await == second + 1;
        eventually("the values were saved", is_saved).await;
    }
    let before = server.rows(Table::Measurements, &[]).await;
    assert_eq!(before.len(), 11);
    server.maintain().await.unwrap();
    server.clean_up().await;
    let stored = "objects WHERE object_key LIKE '%/measurements/%'";
    assert_eq!(server.count(stored).await, 1);
    assert_eq!(server.rows(Table::Measurements, &[]).await, before);
}

#[tokio::test]
async fn a_value_for_an_unknown_zone_is_kept_with_a_warning() {
    let server = Fixture::new().await;
    let receipt = server.measure(&[(0, "Cool", 4.0)]).await;
    assert!(receipt.warnings[0].contains("no zone Cool"), "{receipt:?}");
    assert_eq!(server.rows(Table::Measurements, &["zone"]).await, ["Cool"]);
}

#[tokio::test]
async fn a_zone_or_a_reader_in_another_letter_case_is_the_sites_own() {
    let server = Fixture::new().await;
    let receipt = server.measure(&[(0, "Cold", 4.0)]).await;
    assert_eq!(receipt.warnings, [""; 0]);
    assert_eq!(server.rows(Table::Measurements, &["zone"]).await, ["cold"]);
    server.hear(&[(0, "WARM", 1), (0, "warm", 2)]).await;
    assert_eq!(server.rows(Table::Items, &["zone"]).await, ["warm", "warm"]);
}

#[tokio::test]
async fn a_part_that_is_lost_fails_the_scan() {
    let mut server = Fixture::new().await;
    server.hear(&stay(0..5, "cold", [1])).await;
    server.restart().await;
    server.snapshot(SITE).await.unwrap();
    for member in ["a", "b"] {
        let sites = server.folder.path().join("members").join(member);
        std::fs::remove_dir_all(sites.join("v1/sites")).unwrap();
    }
    let scan = server.scan(Table::Reads, Scan::default());
    let error = scan.try_collect::<Vec<_>>().await.unwrap_err();
    assert!(error.to_string().contains("No member has a good copy"));
}

#[tokio::test]
async fn stays_that_are_being_saved_show_once_and_leave_no_gap() {
    let server = Fixture::with(Options {
        archive_rows: 1,
        ..Options::default()
    })
    .await;
    server.hear(&stay(0..20, "cold", [1])).await;
    let moves = pin!(async {
        for step in 1..20 {
            let zone = ["cold", "warm"][step as usize % 2];
            server
                .hear(&stay(step * 20..step * 20 + 20, zone, [1]))
                .await;
        }
    });
    let look = async || {
        let stays = server.item(&epc(1)).await.unwrap().stays;
        for pair in stays.windows(2) {
            assert_eq!(pair[0].left_at, Some(pair[1].entered_at), "{stays:?}");
        }
        stays.len()
    };
    let looks = pin!(async {
        loop {
            look().await;
        }
    });
    select(moves, looks).await;
    assert_eq!(look().await, 20);
}
