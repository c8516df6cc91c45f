//! What readers and sensors post.

use std::{io, iter};

use axum::body::Body;
use bytes::Bytes;
use futures::stream;
use http::Method;
use serde_json::json;

use super::{
    app::TestApp,
    depot::{self, DOOR, MILK, SALT},
};

const READS: &str = "/sites/depot/reads";

#[tokio::test]
async fn a_read_counts_once_whatever_its_content_type() {
    let (_app, admin) = depot::open().await;
    admin.hear(MILK, DOOR, 0..2).await;
    for media_type in [
        "text/csv",
        "application/json",
        "application/x-www-form-urlencoded",
    ] {
        let client = admin.header("content-type", media_type);
        client.hear(MILK, DOOR, 0..2).await;
    }
    assert_eq!(
        admin.rows("SELECT * FROM reads ORDER BY time").await,
        json!([
            ["2025-03-01T08:00:00Z", "depot", "r1", 1, MILK, -55.0],
            ["2025-03-01T08:00:01Z", "depot", "r1", 1, MILK, -55.0],
        ])
    );
}

#[tokio::test]
async fn the_url_names_a_reader_that_does_not_name_itself() {
    let (_app, admin) = depot::open().await;
    let message = json!({
        "type": "SIMPLE",
        "timestamp": "2025-03-01T08:00:00.250+0000",
        "data": {"idHex": SALT.to_lowercase(), "antenna": 2, "peakRssi": -61},
    });
    let reply = admin.post(&format!("{READS}?reader=r1"), message).await;
    assert_eq!(reply.json(200)["accepted"], 1);
    assert_eq!(
        admin.rows("SELECT time, reader, epc FROM reads").await,
        json!([["2025-03-01T08:00:00.250Z", "r1", SALT]])
    );
}

#[tokio::test]
async fn a_bad_row_is_named_and_the_rest_are_kept() {
    let (_app, admin) = depot::open().await;
    let body = depot::reads(MILK, DOOR, 0..3).replacen(MILK, "3.07E+23", 1);
    let receipt = admin.post_text(READS, body).await.json(200);
    assert_eq!(
        (&receipt["accepted"], &receipt["rejected"]),
        (&json!(2), &json!(1))
    );
    assert!(receipt["errors"][0].as_str().unwrap().contains("3.07E+23"));
    assert_eq!(admin.rows("SELECT count(*) FROM reads").await, json!([[2]]));

    let reply = admin.post_text(READS, "colour,size\nred,9\n").await;
    reply.assert_problem(400, "epc");
}

#[tokio::test]
async fn sensor_values_come_as_csv_or_json() {
    let (_app, admin) = depot::open().await;
    let csv = "time,site,zone,metric,value\n2025-03-01T08:00:00Z,depot,vault,temperature,-18.5\n";
    let json = json!({"time": "2025-03-01T08:01:00Z", "zone": "door", "metric": "temperature", "value": 21});
    for body in [csv.to_owned(), json.to_string()] {
        let reply = admin.post_text("/sites/depot/sensors", body).await;
        assert_eq!(reply.json(200)["accepted"], 1);
    }
    assert_eq!(
        admin.rows("SELECT * FROM measurements ORDER BY time").await,
        json!([
            [
                "2025-03-01T08:00:00Z",
                "depot",
                "vault",
                "temperature",
                -18.5
            ],
            ["2025-03-01T08:01:00Z", "depot", "door", "temperature", 21.0],
        ])
    );
}

#[tokio::test]
async fn a_body_of_64_mib_fits_and_a_larger_one_is_refused_whether_or_not_it_says_so() {
    let (_app, admin) = depot::open().await;
    let padded = |mebibytes| {
        let padding = iter::repeat_n(Bytes::from(vec![b' '; 1 << 20]), mebibytes);
        let message = json!([{"data": {"idHex": SALT, "antenna": 1}}]).to_string();
        let chunks = iter::once(Bytes::from(message)).chain(padding);
        Body::from_stream(stream::iter(chunks.map(io::Result::Ok)))
    };
    let path = format!("{READS}?reader=r1");
    let reply = admin.call(Method::POST, &path, padded(64)).await;
    assert_eq!(reply.json(200)["accepted"], 1);
    let reply = admin.call(Method::POST, &path, padded(67)).await;
    reply.assert_problem(413, "70.0 MB");
    let declared = admin.header("content-length", "70000001");
    declared
        .post_text(&path, "")
        .await
        .assert_problem(413, "70.0 MB");
}

#[tokio::test]
async fn a_site_that_is_behind_refuses_whole_batches_and_keeps_those_it_answers() {
    let options = warehouse::Options {
        queue_bytes: 1,
        ..Default::default()
    };
    let app = TestApp::tracking_with(options).await;
    let admin = app.admin_token();
    admin.put("/sites/depot", depot::site()).await.json(200);
    let post =
        |batch: u32| admin.post_text(READS, depot::reads(MILK, DOOR, batch * 5..batch * 5 + 5));
    let replies = futures::future::join_all((0..20).map(post)).await;
    let (kept, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 200);
    assert!(!kept.is_empty() && !refused.is_empty());
    for reply in refused {
        reply.assert_problem(429, "Send this batch again");
        assert_eq!(reply.header("retry-after"), "1");
    }
    let count = admin.rows("SELECT count(*) FROM reads").await;
    assert_eq!(count, json!([[kept.len() * 5]]));
}

#[tokio::test]
async fn without_the_catalog_a_reader_is_told_to_come_back() {
    let (app, admin) = depot::open().await;
    app.node.library.catalog().close().await;
    let reply = admin.post_text(READS, depot::reads(MILK, DOOR, 0..1)).await;
    assert_eq!((reply.status, reply.header("retry-after")), (503, "5"));
}
