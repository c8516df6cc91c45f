//! The item list, search, and an item's page.

use model::item::{ItemFilter, Presence};
use serde_json::json;
use warehouse::{Error, Table};

use crate::fixture::*;

async fn check_search(server: &Server, filter: serde_json::Value, expected: &[u32]) {
    let filter: ItemFilter = serde_json::from_value(filter).unwrap();
    let found = server.items(&filter, None).await.unwrap();
    let epcs: Vec<_> = found.items.into_iter().map(|item| item.epc).collect();
    let expected: Vec<_> = expected.iter().copied().map(epc).collect();
    assert_eq!(epcs, expected, "{filter:?}");
}

#[tokio::test]
async fn search_finds_listed_and_read_tags() {
    let server = Fixture::new().await;
    server
        .list(&[
            (1, "item,Frozen Peas,frozen,,"),
            (2, "item,Oak door,,Flush Door,900 x 2100"),
            (3, "pallet,,,,"),
            (4, "case,,,,"),
        ])
        .await;
    server.hear(&stay(0..10, "cold", [1, 0xABCD])).await;
    for (filter, expected) in [
        (json!({}), &[3, 4, 1, 2, 0xABCD][..]),
        (json!({"q": " peas"}), &[1]),
        (json!({"q": "flush"}), &[2]),
        (json!({"q": "00 ab cd"}), &[0xABCD]),
        (json!({"q": "urn:epc:id:sgtin:0614141.812345.2"}), &[2]),
        (json!({"site": SITE}), &[1, 0xABCD]),
        (json!({"site": SITE, "zone": "cold", "q": "peas"}), &[1]),
        (json!({"site": SITE, "zone": "warm"}), &[]),
    ] {
        check_search(&server, filter, expected).await;
    }
}

#[tokio::test]
async fn pages_run_on_from_one_kind_to_the_next() {
    let server = Fixture::new().await;
    let kind = |tag| (tag, if tag < 100 { "item,,,," } else { "case,,,," });
    server.list(&(0..150).map(kind).collect::<Vec<_>>()).await;
    check_search(&server, json!({"page": 2}), &Vec::from_iter(50..100)).await;
    check_search(&server, json!({"page": 3}), &Vec::from_iter(50..100)).await;
    let all = server.items(&ItemFilter::default(), None).await.unwrap();
    assert_eq!(all.total, 150);
}

#[tokio::test]
async fn the_later_row_wins_through_many_uploads_and_a_restart() {
    let mut server = Fixture::new().await;
    for tag in 1..=40 {
        let newest = format!("item,v{tag},,,");
        let rows = [(0, "item,old,,,"), (tag, "case,,,,"), (0, &newest)];
        server.list(&rows).await;
    }
    server.restart().await;
    assert_eq!(server.count("item_lists").await, 1);
    let rows = server.rows(Table::Items, &["kind", "product"]).await;
    assert_eq!(rows, [vec!["case,"; 40], vec!["item,v40"]].concat());
}

#[tokio::test]
async fn an_upload_changes_only_the_columns_that_it_has() {
    let server = Fixture::new().await;
    server.list(&[(1, "case,Box,freezer,,")]).await;
    for (column, value, expected) in [
        ("product", "Crate", "case,Crate,freezer"),
        ("kind", "", "item,Crate,freezer"),
    ] {
        let body = format!("epc,{column}\n{},{value}", epc(1));
        server.post_items(body.into()).await.unwrap();
        let columns = ["kind", "product", "class"];
        assert_eq!(server.rows(Table::Items, &columns).await, [expected]);
    }
}

#[tokio::test]
async fn a_site_that_is_made_later_gets_the_items_and_rules() {
    let server = Fixture::new().await;
    server.list(&[(1, "item,Peas,frozen,,")]).await;
    let frozen = json!({"id": "thaw", "kind": "forbidden", "zone": "warm", "class": "Frozen"});
    server.rule(frozen).await;
    server.put_site(site("south")).await.unwrap();
    server.hear_at("south", &stay(0..20, "warm", [1, 2])).await;
    let alerts = server.rows(Table::Alerts, &["site", "epc"]).await;
    assert_eq!(alerts, [format!("south,{}", epc(1))]);
}

#[tokio::test]
async fn a_tag_is_one_row_from_its_latest_site_even_once_forgotten() {
    let mut server = Fixture::new().await;
    server.put_site(site("south")).await.unwrap();
    server.hear(&stay(0..10, "gate", [1, 2])).await;
    server.hear_at("south", &stay(500..510, "cold", [2])).await;
    for second in [100, 4_000, 8_000] {
        server.hear(&[(second, "cold", 3)]).await;
    }
    for _ in ["in memory", "in storage"] {
        let columns = ["epc", "site", "zone", "last_seen"];
        let rows = server.rows(Table::Items, &columns).await;
        let gone = format!("{},north,,{}", epc(1), time(9));
        let moved_on = format!("{},south,cold,{}", epc(2), time(509));
        assert_eq!((rows.len(), &rows[..2]), (3, &[gone, moved_on][..]));
        let detail = server.item(&epc(1)).await.unwrap();
        assert_eq!(detail.item.presence, Some(Presence::Left));
        assert_eq!(detail.item.container_confidence, None, "it is forgotten");
        assert_eq!(detail.stays[0].zone, "gate");
        server.restart().await;
    }
}

#[tokio::test]
async fn an_items_page_has_its_stays_temperatures_and_alerts() {
    let mut server = Fixture::new().await;
    server.list(&[(1, "item,Peas,frozen,,")]).await;
    for (id, class, above) in [("a", "frozen", 8), ("b", "frozen", 5), ("c", "fresh", 1)] {
        let rule = json!({"id": id, "kind": "exposure", "class": class,
            "metric": "Temperature", "above": above, "for_s": above * 5});
        server.rule(rule).await;
    }
    let cold = [(-50, "cold", 3.0), (10, "cold", 4.0), (50, "cold", 2.0)];
    server.measure(&cold).await;
    server.hear(&stay(0..30, "cold", [1])).await;
    server.restart().await;
    let warm = [(0, "warm", 20.0), (40, "warm", 22.0), (999, "warm", 9.0)];
    server.measure(&warm).await;
    server.hear(&stay(30..66, "warm", [1])).await;

    let detail = server.item(&epc(1)).await.unwrap();
    assert_eq!(detail.item.product.as_deref(), Some("Peas"));
    let zones: Vec<_> = detail.stays.iter().map(|stay| &stay.zone).collect();
    assert_eq!(zones, ["cold", "warm"]);
    assert_eq!(detail.stays[0].left_at, Some(detail.stays[1].entered_at));
    let exposure = &detail.exposures[0];
    let values: Vec<_> = exposure.points.iter().map(|point| point.value).collect();
    assert_eq!(values, [3.0, 4.0, 20.0, 22.0].map(Some));
    assert_eq!((exposure.above, exposure.below), (Some(5.0), None));
    assert_eq!(detail.rules.len(), 2);
    assert_eq!((detail.alerts.len(), &*detail.alerts[0].rule), (1, "b"));

    let unknown = server.item(&epc(2)).await;
    assert!(matches!(unknown, Err(Error::NotFound(_))));
}

#[tokio::test]
async fn a_long_history_is_thinned_and_keeps_its_extremes() {
    let server = Fixture::new().await;
    let value = |second| match second {
        1234 => (second, "cold", 30.0),
        2345 => (second, "cold", -30.0),
        _ => (second, "cold", (second % 7) as f64),
    };
    let values: Vec<_> = (0..5000).map(value).collect();
    server.measure(&values).await;
    let heard = stay((0..5000).step_by(20), "cold", [1]);
    server.hear(&heard).await;
    let points = &server.item(&epc(1)).await.unwrap().exposures[0].points;
    assert!(points.len() < 700 && points.is_sorted_by_key(|point| point.time));
    for extreme in [30.0, -30.0] {
        assert!(points.iter().any(|point| point.value == Some(extreme)));
    }
}
