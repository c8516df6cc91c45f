//! The schema `network` on three servers, against a fourth that has all their sites and reads.

use reqwest::Method;
use serde_json::{Value, json};

use super::{ADMIN_TOKEN, CHAIN, Server, call, epc, hear, in_network, pair, until};

/// Each with what the other servers must be asked, at least.
#[rustfmt::skip]
const QUESTIONS: [(&str, &str); 24] = [
    ("SELECT count(*) FROM items ", "count(1) AS c0 FROM items]"),
    ("SELECT epc, site, zone, class, last_seen FROM items ORDER BY epc", "c4 FROM items]"),
    ("SELECT site, class, count(*), count(zone) FROM items GROUP BY 1, 2 ORDER BY 1, 2", "GROUP BY 1, 2]"),
    ("SELECT count(*) FROM items WHERE site = 'hub'", "WHERE"),
    ("SELECT count(*) FROM items WHERE site = 'nowhere'", "WHERE"),
    ("SELECT count(*) FROM items WHERE product = 'O''Hara''s \"peas\"' OR product = 'x'' OR ''1''=''1'", "count("),
    ("SELECT site, avg(left_at - entered_at), max(left_at - entered_at) FROM stays GROUP BY 1 ORDER BY 1", "sum("),
    ("SELECT round(avg(date_part('epoch', left_at - entered_at)), 6) FROM stays ", "sum("),
    ("SELECT avg(length(zone)), sum(length(zone)), min(zone), count(*) FROM stays WHERE zone = 'none'", "min("),
    ("SELECT count(*) FILTER (WHERE left_at IS NULL), bool_or(zone LIKE 'sh%') FROM stays ", "FILTER"),
    ("SELECT count(*) FROM stays WHERE entered_at >= '2025-03-01T08:01:00Z' AND entered_at < now()", "count(1) AS c0 FROM stays WHERE"),
    ("SELECT count(*) FROM stays WHERE left_at - entered_at > interval '15 seconds'", "count(1) AS c0 FROM stays WHERE"),
    ("SELECT date_trunc('minute', entered_at), count(*) FROM stays GROUP BY 1 ORDER BY 1", "GROUP BY 1]"),
    ("SELECT count(DISTINCT epc) FROM stays ", "GROUP BY 1]"),
    ("SELECT DISTINCT zone FROM stays WHERE site IN ('plant', 'hub', 'a', 'b') ORDER BY 1", "GROUP BY 1]"),
    ("SELECT epc FROM stays ORDER BY left_at DESC NULLS LAST, epc LIMIT 5 OFFSET 2", "LIMIT 7]"),
    ("SELECT count(*) FROM (SELECT 1 FROM stays LIMIT 4)", "LIMIT 4]"),
    ("SELECT zone, count(*) n FROM stays GROUP BY 1 HAVING count(*) > 1 ORDER BY n DESC, 1 LIMIT 2", "GROUP BY 1]"),
    ("SELECT site, zone, count(*) FROM stays GROUP BY ROLLUP (site, zone) ORDER BY 1, 2", "FROM stays]"),
    ("SELECT median(length(zone)), count(*) FROM stays WHERE random() < 2 AND zone <> 'entry'", "<> 'entry'"),
    ("SELECT i.class, count(*) FROM items i JOIN stays s USING (epc) WHERE s.zone = 'shelf' GROUP BY 1 ORDER BY 1", "= 'shelf'"),
    ("SELECT epc FROM items WHERE last_seen = (SELECT max(last_seen) FROM items ) ORDER BY 1", "max("),
    ("SELECT site || '/' || zone, count(*) FROM stays GROUP BY 1 ORDER BY 1", "FROM stays"),
    ("SELECT id, rule, epc, site, raised_at FROM alerts ORDER BY id", "c4 FROM alerts]"),
];

/// The site ships nowhere, so that it infers the same on any server.
async fn fill(server: &Server<'_>, place: usize) {
    let zones = ["entry", "shelf"];
    let site = json!({
        "name": CHAIN[place].to_uppercase(),
        "zones": zones.map(|kind| json!({"id": kind, "kind": kind})),
        "antennas": zones.map(|zone| json!({"reader": zone, "port": 1, "zone": zone})),
    });
    call(
        server,
        Method::PUT,
        &format!("/sites/{}", CHAIN[place]),
        site,
    )
    .await;
    let rule = json!({"kind": "forbidden", "class": "frozen", "zone": "shelf"});
    call(server, Method::PUT, "/rules/keep-out", rule).await;
    let items = format!(
        "epc,class,product\n{},frozen,\"O'Hara's \"\"peas\"\"\"\n{},frozen,\n{},dry,\n",
        epc(1),
        epc(9),
        epc(50)
    );
    call(server, Method::POST, "/items", items).await;
    // Some tags stay at each site, and the rest go on.
    let (tags, start) = (Vec::from_iter(4 * place as u32..12), 100 * place as i64);
    let moved = start + 10 * (1 + place as i64);
    hear(server, place, start..moved, &[("entry", &tags)]).await;
    hear(server, place, moved..start + 80, &[("shelf", &tags)]).await;
}

async fn refusal(server: &Server<'_>, path: &str, body: Value) -> String {
    let request = server.request(Method::POST, &format!("/api/v1{path}"));
    let response = request.bearer_auth(ADMIN_TOKEN).json(&body).send().await;
    let problem: Value = response.unwrap().json().await.unwrap();
    format!("{} {}", problem["status"], problem["detail"])
}

#[tokio::test]
async fn every_server_answers_as_one_with_all_the_rows_would() {
    let folders = [(); 4].map(|()| tempfile::tempdir().unwrap());
    let [plant, hub, shop, pooled] =
        [0, 1, 2, 3].map(|it| Server::start(folders[it].path(), &["serve"]));
    pair(&plant, &hub).await;
    pair(&hub, &shop).await;
    for (place, server) in [&plant, &hub, &shop].into_iter().enumerate() {
        fill(server, place).await;
        fill(&pooled, place).await;
    }
    until(&plant, |network| network["further"][0]["id"] == "shop").await;
    until(&shop, |network| network["further"][0]["id"] == "plant").await;

    let mut not_pushed = Vec::new();
    for (turn, (sql, asked)) in QUESTIONS.into_iter().enumerate() {
        let (expected, sql) = (pooled.rows(sql), in_network(sql));
        for server in [[&plant, &hub, &shop][turn % 3], &pooled] {
            let answer = call(server, Method::POST, "/sql", json!({"sql": sql})).await;
            assert_eq!(answer["rows"], expected, "{sql}");
            assert_eq!(answer["warnings"], json!([]), "{sql}");
        }
        let plan = plant.rows(&format!("EXPLAIN {sql}")).to_string();
        let mut questions = plan.split("at_each_server=").skip(1);
        if !questions.any(|it| it.contains(asked)) {
            not_pushed.push((sql, plan));
        }
    }
    assert_eq!(not_pushed, []);

    for (sql, words) in [
        (
            "SELECT * FROM network.reads",
            "400 \"The schema network has no table",
        ),
        (
            "SELECT sum(CAST(zone AS INT)) FROM network.stays WHERE site = 'shop'",
            "On the server of SHOP: Cast error",
        ),
    ] {
        let refusal = refusal(&plant, "/sql", json!({"sql": sql})).await;
        assert!(refusal.contains(words), "{refusal}");
    }

    // The shop is reached without its hub, which hangs.
    hub.signal("STOP");
    let sql = "SELECT DISTINCT site FROM network.stays ORDER BY 1";
    let answer = call(&plant, Method::POST, "/sql", json!({"sql": sql})).await;
    let gap = "These sites' servers did not answer, so their rows are missing: HUB.";
    assert_eq!(answer["rows"], json!([["plant"], ["shop"]]));
    assert_eq!(answer["warnings"], json!([gap]));
    drop(hub);
    let export = json!({"sql": sql, "format": "csv"});
    let refusal = refusal(&plant, "/sql/export", export).await;
    assert!(
        refusal.starts_with("503") && refusal.contains(gap),
        "{refusal}"
    );
    let sql = "SELECT count(*) FROM network.stays WHERE site = 'shop'";
    let answer = call(&plant, Method::POST, "/sql", json!({"sql": sql})).await;
    assert_eq!(answer["warnings"], json!([]));
}
