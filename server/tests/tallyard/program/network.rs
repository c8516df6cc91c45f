//! Three servers, each with one warehouse of a chain.

mod queries;

use std::{fmt::Write, ops::Range, time::Duration};

use chrono::DateTime;
use reqwest::Method;
use serde_json::{Value, json};

use super::running::{ADMIN_TOKEN, Server};
use crate::servers::{Port, postgres::Postgres};

const CHAIN: [&str; 3] = ["plant", "hub", "shop"];
const CASES: [[u32; 4]; 2] = [[10, 11, 12, 13], [20, 21, 22, 23]];
const FROZEN: u32 = 11;
/// A tag that stays at each site, whose time would otherwise stand still.
const STOCK: u32 = 90;

fn epc(tag: u32) -> String {
    format!("3074257BF7194E40{tag:08X}")
}

/// Long ago, so that only reads tell the time.
fn time(second: i64) -> String {
    let time = DateTime::from_timestamp(1_740_816_000 + second, 0).unwrap();
    time.to_rfc3339_opts(chrono::SecondsFormat::Secs, true)
}

async fn call(server: &Server<'_>, method: Method, path: &str, body: impl ToString) -> Value {
    let request = server.request(method, &format!("/api/v1{path}"));
    let request = request.bearer_auth(ADMIN_TOKEN).body(body.to_string());
    let response = request.send().await.unwrap();
    let (status, body) = (response.status(), response.json().await.unwrap());
    assert!(status.is_success(), "{path}: {body}");
    body
}

/// Every zone is warm, and frozen goods may be so for 400 seconds.
async fn set_up(server: &Server<'_>, place: usize) {
    let (id, zones) = (CHAIN[place], ["entry", "belt", "shelf", "exit"]);
    let site = json!({
        "zones": zones.map(|kind| json!({"id": kind, "kind": kind})),
        "antennas": zones.map(|zone| json!({"reader": zone, "port": 1, "zone": zone})),
        "ships_to": Vec::from_iter(CHAIN.get(place + 1)),
    });
    call(server, Method::PUT, &format!("/sites/{id}"), site).await;
    let rule = json!({"kind": "exposure", "class": "frozen", "metric": "temperature", "above": 0, "for_s": 400});
    call(server, Method::PUT, "/rules/thaw", rule).await;
    let items = format!(
        "epc,kind,class\n{},case,\n{},case,\n{},item,frozen\n",
        epc(10),
        epc(20),
        epc(FROZEN)
    );
    call(server, Method::POST, "/items", items).await;
    let mut values = String::from("time,zone,metric,value\n");
    for zone in zones {
        writeln!(values, "{},{zone},temperature,20", time(0)).unwrap();
    }
    call(
        server,
        Method::POST,
        &format!("/sites/{id}/sensors"),
        values,
    )
    .await;
}

async fn pair(inviter: &Server<'_>, joiner: &Server<'_>) {
    let invitation = call(
        inviter,
        Method::POST,
        "/invitations",
        json!({"url": inviter.url}),
    )
    .await;
    let new = json!({"code": invitation["code"], "url": joiner.url});
    assert_eq!(
        call(joiner, Method::POST, "/peers", new).await["state"],
        "up"
    );
}

/// The latest first.
async fn audit_notes(server: &Server<'_>) -> Vec<Value> {
    let log = call(server, Method::GET, "/audit", "").await;
    let entries = log["entries"].as_array().unwrap().iter();
    entries.map(|entry| entry["note"].clone()).collect()
}

/// The site's stock is heard too.
async fn hear(server: &Server<'_>, place: usize, seconds: Range<i64>, stays: &[(&str, &[u32])]) {
    let (mut reads, stock) = (
        String::from("time,reader,antenna,epc\n"),
        [STOCK + place as u32],
    );
    for second in seconds {
        for (zone, tags) in stays.iter().chain([&("shelf", &stock[..])]) {
            for &tag in *tags {
                writeln!(reads, "{},{zone},1,{}", time(second), epc(tag)).unwrap();
            }
        }
    }
    call(
        server,
        Method::POST,
        &format!("/sites/{}/reads", CHAIN[place]),
        reads,
    )
    .await;
}

async fn until(server: &Server<'_>, holds: impl Fn(&Value) -> bool) {
    let mut network = Value::Null;
    for _ in 0..600 {
        network = call(server, Method::GET, "/network", "").await;
        if holds(&network) {
            return;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    panic!("{network:#}\n{}", server.log());
}

fn in_network(sql: &str) -> String {
    let tables = ["items", "stays", "alerts"].into_iter();
    tables.fold(sql.to_owned(), |sql, table| {
        sql.replace(&format!(" {table} "), &format!(" network.{table} "))
    })
}

/// Whether the link from a site has carried its answer.
fn has_answered(from: &str) -> impl Fn(&Value) -> bool {
    move |network| {
        let mut links = network["links"].as_array().unwrap().iter();
        links.any(|link| link["from"] == from && link["sent_bytes"] != 0 && link["backlog"] == 0)
    }
}

#[tokio::test]
async fn the_audit_log_names_a_peer_by_its_address() {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [inviter, joiner] = [0, 1].map(|place| Server::start(folders[place].path(), &["serve"]));
    pair(&inviter, &joiner).await;
    let spare = json!({"url": inviter.url});
    call(&inviter, Method::POST, "/invitations", spare).await;

    let network = call(&inviter, Method::GET, "/network", "").await;
    for peer in network["peers"].as_array().unwrap() {
        let path = format!("/api/v1/peers/{}", peer["id"].as_str().unwrap());
        let request = inviter.request(Method::DELETE, &path);
        let answer = request.bearer_auth(ADMIN_TOKEN).send().await.unwrap();
        assert_eq!(answer.status(), 204);
    }

    let paired = format!("Paired with {}", inviter.url);
    assert_eq!(audit_notes(&joiner).await[0], paired);
    assert_eq!(
        audit_notes(&inviter).await[..4],
        [
            "Withdrew a code for pairing",
            &format!("Removed the peer {}", joiner.url),
            "Made a code for pairing",
            "Made a code for pairing",
        ]
    );
}

#[tokio::test]
async fn cases_and_an_exposure_follow_goods_through_three_servers_that_are_killed_in_turn() {
    let (folders, postgres) = (
        [(); 3].map(|()| tempfile::tempdir().unwrap()),
        Postgres::start(&["hub"]),
    );
    let (database, ports) = (postgres.url("hub"), [(); 3].map(|()| Port::claim()));
    let arguments = [
        vec!["serve"],
        vec!["serve", "--database", &database],
        vec!["serve"],
    ];
    let start = |place: usize| {
        let address = format!("127.0.0.1:{}", ports[place].number);
        Server::start_at(&address, folders[place].path(), &arguments[place])
    };
    let [plant, hub, shop] = [0, 1, 2].map(start);
    for (place, server) in [&plant, &hub, &shop].into_iter().enumerate() {
        set_up(server, place).await;
    }
    pair(&plant, &hub).await;
    pair(&hub, &shop).await;
    let (goods, [first, second]) = (CASES.as_flattened(), &CASES);

    // Only the plant's belt ever has the two cases apart. The hub is down when they leave.
    drop(hub);
    hear(&plant, 0, 0..5, &[("entry", goods)]).await;
    hear(&plant, 0, 5..10, &[("belt", first)]).await;
    hear(&plant, 0, 10..15, &[("shelf", first), ("belt", second)]).await;
    hear(&plant, 0, 15..100, &[("shelf", goods)]).await;
    hear(&plant, 0, 100..105, &[("exit", goods)]).await;
    hear(&plant, 0, 105..320, &[]).await;
    until(&plant, |network| {
        network["sites"][0]["in_transit"] == goods.len()
    })
    .await;
    until(&plant, |network| network["peers"][0]["state"] == "down").await;

    drop(plant);
    let hub = start(1);
    hear(&hub, 1, 300..320, &[("entry", goods)]).await;
    until(&hub, |network| network["links"][1]["error"].is_string()).await;
    let plant = start(0);
    until(&plant, has_answered("plant")).await;
    assert!(!hub.log().contains("ERROR"), "{}", hub.log());
    hear(&plant, 0, 320..900, &[]).await;
    hear(&hub, 1, 320..500, &[("shelf", goods)]).await;
    hear(&hub, 1, 500..505, &[("exit", goods)]).await;
    hear(&hub, 1, 505..620, &[]).await;

    // The hub is down when they reach the shop, and the shop is killed while its ask waits.
    drop(hub);
    hear(&shop, 2, 600..620, &[("entry", goods)]).await;
    until(&shop, |network| network["peers"][0]["backlog"] != 0).await;
    drop(shop);
    let (hub, shop) = (start(1), start(2));
    until(&hub, has_answered("hub")).await;
    hear(&shop, 2, 620..1100, &[("shelf", goods)]).await;

    let alerts =
        [&plant, &hub, &shop].map(|server| server.rows("SELECT epc, raised_at FROM alerts"));
    assert_eq!(
        alerts,
        [json!([]), json!([[epc(FROZEN), time(400)]]), json!([])]
    );
    let packed = CASES
        .iter()
        .flat_map(|[case, items @ ..]| items.map(|item| [epc(item), epc(*case)]));
    let found =
        shop.rows("SELECT epc, container FROM items WHERE container IS NOT NULL ORDER BY 1");
    assert_eq!(found, json!(packed.collect::<Vec<_>>()));

    let all = [&plant, &hub, &shop];
    let stays = "SELECT site, zone, entered_at FROM stays WHERE epc = '{}' ORDER BY entered_at";
    let stays = stays.replace("{}", &epc(FROZEN));
    let rows = |server: &Server, sql: &str| server.rows(sql).as_array().unwrap().clone();
    let journey = all.map(|server| rows(server, &stays)).concat();
    let by_site =
        "SELECT site, count(*), min(entered_at), max(left_at) FROM stays GROUP BY 1 ORDER BY 3";
    let pooled = all.map(|server| rows(server, by_site)).concat();
    for server in all {
        assert_eq!(rows(server, &in_network(by_site)), pooled);
        assert_eq!(
            server.rows("SELECT site, count(*) FROM network.items GROUP BY 1 ORDER BY 1"),
            json!([["hub", 1], ["plant", 1], ["shop", goods.len() + 1]])
        );
        assert_eq!(
            server.rows("SELECT site, raised_at FROM network.alerts"),
            json!([["hub", time(400)]])
        );
        let item = call(server, Method::GET, &format!("/items/{}", epc(FROZEN)), "").await;
        let stay = |it: &Value| json!([it["site"], it["zone"], it["entered_at"]]);
        let found = Vec::from_iter(item["stays"].as_array().unwrap().iter().map(stay));
        assert_eq!(found, journey);
        assert_eq!(
            json!([item["site"], item["alerts"][0]["site"], item["warnings"]]),
            json!(["shop", "hub", []])
        );
    }
}
