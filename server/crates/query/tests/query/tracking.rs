//! The warehouse's tables.

use serde_json::json;

use crate::fixture::Fixture;

/// The joinery, and two sites. Tag A1 goes from north's door to its shelf, and B2 is at south's door.
async fn yard() -> Fixture {
    let yard = Fixture::joinery().await;
    for id in ["north", "south"] {
        let site = json!({
            "id": id, "name": id,
            "zones": [{"id": "door", "kind": "entry"}, {"id": "shelf", "kind": "shelf"}],
            "antennas": [{"reader": "r", "port": 1, "zone": "door"}, {"reader": "r", "port": 2, "zone": "shelf"}],
        });
        let site = serde_json::from_value(site).unwrap();
        yard.warehouse.put_site(site).await.unwrap();
    }
    let row = |second| {
        format!(
            "2025-03-01T08:00:{second:02}Z,r,{},A1\n",
            if second < 20 { 1 } else { 2 }
        )
    };
    post(&yard, "north", &(0..60).map(row).collect::<String>()).await;
    post(&yard, "south", "2025-03-01T08:00:30.500Z,r,1,B2\n").await;
    yard
}

async fn post(yard: &Fixture, site: &str, rows: &str) {
    let body = format!("time,reader,antenna,epc\n{rows}");
    let receipt = yard.warehouse.post_reads(site, None, body.into()).await;
    assert_eq!(receipt.unwrap().rejected, 0);
}

#[tokio::test]
async fn each_table_begins_with_its_fixed_columns() {
    let yard = yard().await;
    for (table, fixed) in [
        (
            "items",
            "epc, uri, kind, product, class, site, zone, container, confidence, last_seen, type_id",
        ),
        ("stays", "epc, site, zone, container, entered_at, left_at"),
        ("reads", "time, site, reader, antenna, epc, rssi"),
        ("measurements", "time, site, zone, metric, value"),
        (
            "alerts",
            "id, rule, epc, site, raised_at, acknowledged_at, cleared_at",
        ),
    ] {
        let named = yard.sql(&format!("SELECT {fixed} FROM {table}")).await;
        let all = yard.sql(&format!("SELECT * FROM {table}")).await;
        assert!(all.columns.starts_with(&named.columns), "{table}");
        let count = yard.rows(&format!("SELECT count(*) FROM {table}")).await;
        assert_eq!(count, json!([[all.rows.len()]]), "{table}");
    }
}

#[tokio::test]
async fn times_are_rfc_3339_and_take_arithmetic() {
    let sql = "SELECT zone, entered_at, left_at, date_part('epoch', left_at - entered_at)
               FROM stays WHERE epc = 'A1' ORDER BY entered_at";
    assert_eq!(
        yard().await.rows(sql).await,
        json!([
            ["door", "2025-03-01T08:00:00Z", "2025-03-01T08:00:20Z", 20.0],
            ["shelf", "2025-03-01T08:00:20Z", null, null],
        ])
    );
}

#[tokio::test]
async fn conditions_skip_no_row_that_passes_them() {
    let yard = yard().await;
    for (condition, count) in [
        ("site = 'south'", 1),
        ("site <> 'south'", 60),
        ("site = 'nowhere'", 0),
        ("site = 'north' OR epc = 'B2'", 61),
        ("site IN ('north', 'south')", 61),
        ("'B2' = epc", 1),
        ("epc = 'not hex'", 0),
        ("epc > 'A1'", 1),
        ("time = '2025-03-01T08:00:30.5Z'", 1),
        ("time >= '2025-03-01T08:00:58Z'", 2),
        ("time > '2025-03-01T09:00:58+01:00'", 1),
        ("'2025-03-01T08:00:01Z' >= time", 2),
        ("time = '2025-03-01T08:00:30.5000001Z'", 1),
        (
            "time BETWEEN '2025-03-01 08:00:30' AND '2025-03-01 08:00:31'",
            3,
        ),
        (
            "time NOT BETWEEN '2025-03-01 08:00:01' AND '2025-03-01 08:00:58'",
            2,
        ),
        ("CAST(time AS date) = '2025-03-01'", 61),
        ("CAST(time AS TIMESTAMP(0)) = '2025-03-01T08:00:30'", 2),
        ("time < now() - interval '1 day'", 61),
        ("time > now() - interval '1 day'", 0),
    ] {
        let sql = format!("SELECT count(*) FROM reads WHERE {condition}");
        assert_eq!(yard.rows(&sql).await, json!([[count]]), "{condition}");
    }
}

#[tokio::test]
async fn conditions_reach_the_scan() {
    let yard = yard().await;
    for (condition, hints) in [
        ("site = 'north' AND epc = 'A1'", "site=north, epc=A1,"),
        (
            "time BETWEEN '2025-03-01' AND '2025-03-01T00:00:01Z'",
            "from_ms=1740787200000, to_ms=1740787201000,",
        ),
        ("time > now() - interval '1 hour'", "from_ms="),
    ] {
        let sql = format!("EXPLAIN SELECT rssi FROM reads WHERE {condition}");
        let plan = yard.rows(&sql).await.to_string();
        assert!(plan.contains(&format!("table=reads, {hints}")), "{plan}");
    }
}

#[tokio::test]
async fn a_read_from_a_wrong_clock_breaks_no_comparison_of_times() {
    let yard = yard().await;
    post(&yard, "south", "9000-01-01T00:00:00Z,r,1,C3\n").await;
    for (condition, count) in [
        ("time > now() - interval '1 hour'", 1),
        ("time > '2025-03-01T08:00:58Z'", 2),
        ("time >= current_date", 1),
        ("time BETWEEN now() - interval '1 hour' AND now()", 0),
    ] {
        let sql = format!("SELECT count(*) FROM reads WHERE {condition}");
        assert_eq!(yard.rows(&sql).await, json!([[count]]), "{condition}");
    }
}

#[tokio::test]
async fn items_join_the_types_that_their_list_names() {
    let yard = yard().await;
    let list = "epc,kind,family,type_name\n\
                A1,item,PANEL DOOR,wide\n\
                B2,item,Stool,Low\n\
                C3,item,seating/Stool,Low\n\
                D4,item,Panel Door,Huge\n\
                E5,item,Bench,Long\n\
                F6,case,,\n";
    yard.warehouse.post_items(list.into()).await.unwrap();
    let sql =
        r#"SELECT epc, zone, to_mm("Width") FROM items JOIN types USING (type_id) ORDER BY epc"#;
    assert_eq!(
        yard.rows(sql).await,
        json!([
            ["A1", "shelf", 914.4],
            ["B2", "door", 400.0],
            ["C3", null, 400.0]
        ])
    );

    // A second Stool makes the bare name ambiguous, and the Bench is found now that it is there.
    yard.upload(&[
        json!({"name": "Stool", "collection": "bar", "types": [{"name": "Low", "parameters": []}]}),
        json!({"name": "Bench", "types": [{"name": "Long", "parameters": []}]}),
    ])
    .await;
    let sql = "SELECT epc FROM items WHERE type_id IS NOT NULL ORDER BY epc";
    assert_eq!(yard.rows(sql).await, json!([["A1"], ["C3"], ["E5"]]));
}
