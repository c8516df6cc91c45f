//! The item list outgrows memory, and an engine is told only of the tags that it follows.

use std::{collections::BTreeMap, ops::Range};

use serde_json::json;
use tempfile::TempDir;
use warehouse::{Error, Options, Table};

use crate::{fixture::*, restarts::live};

async fn list_all(server: &Server, tags: Range<u32>, rest: &str) {
    let rows = Vec::from_iter(tags.map(|tag| (tag, rest)));
    server.list(&rows).await;
}

/// A checkpoint is all that a site holds from one batch to the next.
async fn checkpoint_bytes(server: &mut Fixture) -> u64 {
    server.restart().await;
    let catalog = server.library.catalog();
    let at = catalog.progress(SITE).await.unwrap().checkpoint.unwrap();
    let object = server.library.store().get(&at.group, &at.key).await;
    let header_bytes = 14;
    let contents = zstd::decode_all(&object.unwrap()[header_bytes..]);
    contents.unwrap().len() as u64
}

async fn alerted(server: &Server) -> Vec<String> {
    let alerts = server.all_alerts().await.into_iter();
    let shown = alerts.map(|alert| format!("{},{}", alert.epc.unwrap(), alert.product.unwrap()));
    shown.collect()
}

async fn forbid_frozen_in_warm(server: &Server) {
    let rule = json!({"id": "thaw", "kind": "forbidden", "zone": "warm", "class": "frozen"});
    server.rule(rule).await;
}

#[tokio::test]
async fn a_listed_tag_takes_under_a_byte_of_memory() {
    let mut server = Fixture::new().await;
    server.hear(&stay(0..10, "cold", [0])).await;
    let empty = checkpoint_bytes(&mut server).await;
    for upload in 0..20 {
        let tags = upload * 3_000..(upload + 1) * 3_000;
        list_all(&server, tags, "case,Crate,frozen,,").await;
    }
    for _ in ["as uploaded", "as loaded"] {
        let size = server.item_list_size();
        assert_eq!(size.rows, 60_000);
        assert!(size.memory_bytes < size.rows, "{}", size.memory_bytes);
        assert!(checkpoint_bytes(&mut server).await < empty + 1_000);
    }
    assert!(server.count("item_lists").await <= 4);
}

#[tokio::test]
async fn a_site_keeps_only_a_fingerprint_of_a_tag_that_has_long_left() {
    const TAGS: u32 = 600;
    const FINGERPRINT_BYTES: u64 = 9;
    let (mut server, mut held) = (Fixture::new().await, Vec::new());
    forbid_frozen_in_warm(&server).await;
    for round in 1..=10 {
        let (tags, start) = (round * TAGS..(round + 1) * TAGS, i64::from(round) * 5_000);
        list_all(&server, tags.clone(), "item,Peas,frozen,,").await;
        server.hear(&stay(start..start + 3, "gate", tags)).await;
        for later in [100, 4_000, 4_100] {
            server.hear(&[(start + later, "cold", 0)]).await;
        }
        if [1, 10].contains(&round) {
            held.push(checkpoint_bytes(&mut server).await);
        }
    }
    let allowed = held[0] + 9 * u64::from(TAGS) * FINGERPRINT_BYTES;
    assert!(held[1] <= allowed, "{held:?}");

    let oldest = server.item(&epc(TAGS)).await.unwrap();
    assert_eq!(oldest.item.product.as_deref(), Some("Peas"));
    assert_eq!(oldest.stays[0].zone, "gate");
    server.hear(&stay(60_000..60_020, "warm", [TAGS])).await;
    assert_eq!(alerted(&server).await, [format!("{},Peas", epc(TAGS))]);
}

#[tokio::test]
async fn an_upload_reaches_the_tags_that_are_already_there() {
    let server = Fixture::new().await;
    forbid_frozen_in_warm(&server).await;
    server.hear(&stay(0..20, "warm", [1, 2])).await;
    server.list(&[(2, "item,Peas,frozen,,")]).await;
    server.hear(&stay(20..30, "warm", [1, 2])).await;
    assert_eq!(alerted(&server).await, [format!("{},Peas", epc(2))]);
}

#[test]
fn a_replay_finds_the_list_as_it_was() {
    let (data, options) = (TempDir::new().unwrap(), Options::default());
    let before = live(data.path(), &options, async |server| {
        server.put_site(site(SITE)).await.unwrap();
        forbid_frozen_in_warm(server).await;
        server.list(&[(1, "item,Peas,frozen,,")]).await;
        server.hear(&stay(0..20, "warm", [1, 2])).await;
        server.hear(&stay(20..60, "cold", [1, 2])).await;
        server
            .list(&[(1, "item,Salt,,,"), (2, "item,Ice,frozen,,")])
            .await;
        // So that the replay must raise them again.
        let alerts = alerted(server).await;
        server
            .sql("DELETE FROM alerts; UPDATE sites SET alerted = 0")
            .await;
        alerts
    });
    assert_eq!(before, [format!("{},Peas", epc(1))]);
    live(data.path(), &options, async |server| {
        server.snapshot(SITE).await.unwrap();
        assert_eq!(alerted(server).await, before);
    });
}

#[tokio::test]
async fn uploads_of_any_size_and_overlap_read_back_as_a_map_would() {
    let (mut server, mut random) = (Fixture::new().await, fastrand::Rng::with_seed(7));
    let mut expected = BTreeMap::new();
    for (upload, size) in [5_000, 3, 900, 1, 2_000, 40, 40, 700, 300, 2]
        .into_iter()
        .enumerate()
    {
        let rest = format!("item,v{upload},,,");
        let rows = Vec::from_iter((0..size).map(|_| (random.u32(..6_000), &*rest)));
        server.list(&rows).await;
        expected.extend(rows.iter().map(|&(tag, _)| (tag, format!("v{upload}"))));
    }
    assert!(server.count("item_lists").await > 1);
    let row = |(&tag, product)| format!("{},{product}", epc(tag));
    let rows = Vec::from_iter(expected.iter().map(row));
    for _ in ["as uploaded", "as loaded"] {
        assert_eq!(server.rows(Table::Items, &["epc", "product"]).await, rows);
        for tag in (0..6_100).step_by(61) {
            let product = server
                .item(&epc(tag))
                .await
                .ok()
                .and_then(|it| it.item.product);
            assert_eq!(product.as_ref(), expected.get(&tag), "{tag}");
        }
        server.restart().await;
    }
}

#[tokio::test]
async fn an_upload_that_the_disk_cannot_take_is_refused_whole() {
    let scratch = TempDir::new().unwrap();
    let server = Fixture::with(Options {
        scratch: scratch.path().join("gone"),
        ..Options::default()
    })
    .await;
    server.list(&[(1, "item,Peas,,,")]).await;
    let rows: String = (0..5_000).map(|tag| format!("{}\n", epc(tag))).collect();
    let refused = server.post_items(format!("epc\n{rows}").into()).await;
    assert!(matches!(refused, Err(Error::Unavailable(_))), "{refused:?}");
    assert_eq!(server.rows(Table::Items, &["product"]).await, ["Peas"]);
}
