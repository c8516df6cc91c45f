//! What a scrub finds, its pace, and its schedule.

use std::{fs, time::Duration};

use model::storage::{ScrubCounts, ScrubSettings};
use store::Registry;

use super::fixture::*;

async fn scrub(store: &Fixture) -> [u64; 4] {
    store.start_scrub().await.unwrap();
    assert!(store.status().await.unwrap().scrub.running);
    store.scrub().await.unwrap();
    let status = store.status().await.unwrap().scrub;
    assert!(!status.running);
    let found: ScrubCounts = status.last.unwrap().counts;
    [found.checked, found.repaired, found.lost, found.skipped]
}

#[tokio::test]
async fn a_scrub_repairs_what_it_can_and_lists_the_rest() {
    let store = Fixture::new(&["a", "b"]).await;
    let all = objects(0..5);
    store.keep(&all).await;
    store.damage("a", &all[..2]);
    store.damage("b", &all[1..3]);
    fs::remove_file(store.path("b").join(all[3].key.as_str())).unwrap();
    assert_eq!(scrub(&store).await, [10, 3, 1, 0]);
    assert_eq!((store.copies("a", &all), store.copies("b", &all)), (4, 4));
    assert_eq!(store.lost(10).await.unwrap(), [all[1].key.clone()]);
    assert_eq!(scrub(&store).await, [10, 0, 1, 0]);
}

#[tokio::test]
async fn neither_a_member_that_is_away_nor_a_new_one_is_damage() {
    let store = Fixture::new(&["a", "b"]).await;
    store.keep(&objects(0..2)).await;
    store.add("c").await;
    store.unmount("b");
    assert_eq!(scrub(&store).await, [4, 0, 0, 2]);
    assert_eq!(store.member("b").await.missing, 0);
}

#[tokio::test]
async fn a_scrub_keeps_its_rate_and_another_node_carries_it_on() {
    let store = Fixture::new(&["a"]).await;
    store.keep(&objects(0..300)).await;
    let settings = ScrubSettings {
        every_days: 0,
        megabytes_per_second: 1,
    };
    store.set_scrub(settings).await.unwrap();
    store.start_scrub().await.unwrap();
    let began = std::time::Instant::now();
    let checked = async || {
        store
            .catalog
            .scrubs()
            .await
            .unwrap()
            .running
            .unwrap()
            .counts
            .checked
    };
    tokio::select! {
        _ = store.scrub() => panic!("it should have paused"),
        () = until(async || checked().await > 0) => {}
    }
    store.second_node().await.scrub().await.unwrap();
    assert_eq!(store.status().await.unwrap().scrub.counts.checked, 300);
    assert!(began.elapsed() > Duration::from_millis(700));
}

#[tokio::test]
async fn a_scrub_starts_by_itself_once_it_is_due() {
    let store = Fixture::new(&["a"]).await;
    store.keep(&objects(0..1)).await;
    store.scrub().await.unwrap();
    assert_eq!(store.status().await.unwrap().scrub.last, None);

    let long_ago = sqlx::query("UPDATE settings SET value = '0' WHERE name = 'scrubbed_ms'");
    long_ago.execute(store.catalog.pool()).await.unwrap();
    store.scrub().await.unwrap();
    let status = store.status().await.unwrap().scrub;
    let ended_at = status.last.unwrap().ended_at;
    assert_eq!((status.next_at.unwrap() - ended_at).num_days(), 30);

    store.start_scrub().await.unwrap();
    store.stop_scrub().await.unwrap();
    let stopped = store.status().await.unwrap().scrub;
    assert_eq!((stopped.running, stopped.last), (false, status.last));
}
