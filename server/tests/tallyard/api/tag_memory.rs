use model::people::Role;
use serde_json::{Value, json};

use super::{
    app::{Client, TestApp},
    depot::{self, DOOR, MILK, SALT, VAULT},
    site_tokens::site_token,
};

const PATH: &str = "/sites/depot/tag-memory";

/// The depot's door is an exit, where everything is too warm. Gives a reader's client.
async fn open() -> (TestApp, Client) {
    let (app, admin) = depot::open().await;
    let mut site = depot::site();
    site["zones"][0]["kind"] = json!("exit");
    admin.put("/sites/depot", site).await.json(200);
    let thaw = json!({"kind": "exposure", "metric": "temperature", "above": 0, "for_s": 600});
    admin.put("/rules/thaw", thaw).await.json(200);
    let value = json!({"time": "2025-03-01T08:00:00Z", "zone": "door", "metric": "temperature", "value": 20});
    admin.post("/sites/depot/sensors", value).await.json(200);
    let (_, secret) = site_token(&app.user(Role::Supervisor).await).await;
    let reader = app.bearer(&secret);
    (app, reader)
}

async fn ask(reader: &Client, epcs: &[&str], bits: usize) -> Value {
    let tags = json!({"epcs": epcs, "user_memory_bits": bits});
    reader.post(PATH, tags).await.json(200)["tags"].take()
}

#[tokio::test]
async fn a_reader_is_given_each_tags_bytes_or_told_why_it_has_none() {
    let (_app, reader) = open().await;
    reader.hear(MILK, VAULT, 0..20).await;
    // Its exposure has begun, but the site has yet to weigh this read.
    reader.hear(MILK, DOOR, 20..21).await;
    assert_eq!(
        ask(&reader, &[SALT, MILK], 512).await,
        json!([{"epc": SALT, "status": "unknown"}, {"epc": MILK, "status": "not_at_exit"}])
    );

    reader.hear(MILK, DOOR, 21..35).await;
    for bits in [0, 128, 175] {
        assert_eq!(
            ask(&reader, &[MILK], bits).await,
            json!([{"epc": MILK, "status": "does_not_fit", "needs_bits": 176}])
        );
    }
    let tags = ask(&reader, &[MILK], 176).await;
    assert_eq!(tags[0]["status"], "ready");
    let hex = tags[0]["user_memory"].as_str().unwrap();
    assert_eq!(hex.len() * 4, 176);

    for (epc, warnings) in [(MILK, 0), (SALT, 1)] {
        let read = json!({"time": "2025-03-01T08:01:00Z", "reader": "r1", "antenna": DOOR, "epc": epc, "user_memory": hex});
        let receipt = reader.post("/sites/depot/reads", read).await.json(200);
        assert_eq!(receipt["accepted"], 1);
        assert_eq!(receipt["warnings"].as_array().unwrap().len(), warnings);
    }
}

#[tokio::test]
async fn a_state_that_no_tag_can_hold_has_no_size() {
    let (app, reader) = open().await;
    let rule = json!({"kind": "exposure", "metric": "temperature", "above": 5, "for_s": 600});
    for number in 0..15 {
        let path = format!("/rules/warm-{number}");
        app.admin_token().put(&path, rule.clone()).await.json(200);
    }
    reader.hear(MILK, DOOR, 0..15).await;
    assert_eq!(
        ask(&reader, &[MILK], 65_536).await,
        json!([{"epc": MILK, "status": "does_not_fit", "needs_bits": null}])
    );
}

#[tokio::test]
async fn a_request_has_limits_and_a_bad_one_is_told_its_fault() {
    let (app, reader) = open().await;
    assert_eq!(ask(&reader, &[], 512).await, json!([]));
    let most = ask(&reader, &vec![MILK; 5_000], 512).await;
    assert_eq!(most.as_array().unwrap().len(), 5_000);
    for (epcs, bits, status, words) in [
        (vec![MILK; 5_001], json!(512), 413, "the limit is 5000"),
        (vec![MILK], json!(65_537), 400, "the limit is 65536"),
        (vec![MILK], json!(-1), 422, "user_memory_bits"),
        (vec![MILK], json!(null), 422, "user_memory_bits"),
        (vec![MILK, "milk"], json!(512), 422, "is not an EPC"),
    ] {
        let tags = json!({"epcs": epcs, "user_memory_bits": bits});
        reader.post(PATH, tags).await.assert_problem(status, words);
    }
    let tags = json!({"epcs": [MILK], "user_memory_bits": 512});
    let elsewhere = "/sites/annex/tag-memory";
    let reply = reader.post(elsewhere, tags.clone()).await;
    reply.assert_problem(403, "for the site depot");
    let reply = app.admin_token().post(elsewhere, tags).await;
    reply.assert_problem(404, "annex");
}
