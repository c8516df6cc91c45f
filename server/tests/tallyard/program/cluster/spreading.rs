//! Large queries on three nodes, against the same on one.

use std::{collections::BTreeSet, fs};

use reqwest::Method;
use serde_json::{Value, json};

use super::{READS, Rack, attempt, call, nodes, open_depot, reads_of, rows, until, until_states};

#[rustfmt::skip]
const LARGE: [&str; 12] = [
    "SELECT name, count(*), sum(number), min(value) FROM parameters GROUP BY 1 ORDER BY 1",
    "SELECT category, avg(\"Rank\"), count(*) FROM types WHERE \"Finish\" ILIKE '%oak%' GROUP BY 1 ORDER BY 1",
    "SELECT count(DISTINCT value), median(number) FROM parameters",
    "SELECT family, value FROM parameters WHERE number > 5 ORDER BY number DESC, 1, 2 LIMIT 7",
    "SELECT max(length(replace(value, 'a', family) || type_name)), sum(round(to_mm(number))) FROM parameters",
    "SELECT revision, count(*) FROM parameters JOIN families USING (family_id) GROUP BY 1 ORDER BY 1",
    "SELECT count(*) FROM types a JOIN types b ON a.\"Rank\" = b.\"Rank\" AND a.type_name < b.type_name",
    "SELECT max(n) FROM (SELECT count(*) OVER (PARTITION BY value) n FROM parameters)",
    "SELECT count(*) FROM parameters WHERE number > (SELECT avg(number) FROM parameters) AND now() > '2020-01-01'",
    "SELECT count(*) FROM parameters p JOIN reads r ON p.number = r.antenna",
    "SELECT count(value), count(DISTINCT value) FROM (SELECT value FROM parameters UNION ALL SELECT family FROM families)",
    "SELECT item % 7, sum(price), count(*) FROM erp.sales WHERE price > 3 GROUP BY 1 ORDER BY 1",
];

fn family(number: usize, finish: &str) -> String {
    let of_type = |place| {
        json!({"name": format!("Type {place}"), "parameters": [
            {"name": "Rank", "kind": "integer", "value": number * place % 41},
            {"name": "Finish", "kind": "text", "value": format!("{finish} {}", number % 9)},
        ]})
    };
    let types = Vec::from_iter((1..2 + number % 5).map(of_type));
    let category = ["Doors", "Windows", "Furniture"][number % 3];
    format!(
        "{}\n",
        json!({"name": format!("F{number}"), "category": category, "types": types})
    )
}

/// Each node indexes at its own times, so their segments differ.
async fn fill(urls: [&str; 3]) {
    for (turn, url) in urls.into_iter().cycle().take(6).enumerate() {
        let new = (turn * 80..turn * 80 + 100).map(|it| family(it, ["Oak", "Ash"][turn % 2]));
        let uploaded = call(url, Method::POST, "/families", String::from_iter(new)).await;
        let retire = format!(
            "/families/{}/retire",
            uploaded["results"][50]["id"].as_str().unwrap()
        );
        call(url, Method::POST, &retire, "").await;
        rows(url, "SELECT count(*) FROM families").await;
    }
}

async fn plan(url: &str, sql: &str) -> Value {
    call(url, Method::POST, "/sql/profile", json!({"sql": sql})).await
}

/// Those that scanned rows in a stage of several tasks.
fn scanners(plan: &Value) -> BTreeSet<&str> {
    let stages = plan["stages"].as_array().unwrap().iter();
    let shared = stages.filter(|it| it["steps"][0] == "Scan" && !it["tasks"][1].is_null());
    let tasks = shared.flat_map(|stage| stage["tasks"].as_array().unwrap());
    let busy = tasks.filter(|task| task["rows"].as_u64() > Some(0));
    busy.map(|task| task["node"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn a_large_query_runs_on_every_node_and_answers_as_one_node_does() {
    let rack = Rack::new(&["--spread-rows", "200"]);
    let all = rack.start_all().await;
    let urls = all.each_ref().map(|node| &*node.url);
    fill(urls).await;
    open_depot(urls[0]).await;
    call(urls[0], Method::POST, READS, reads_of(1)).await;
    let sales = rack.shared.path().join("erp/sales");
    fs::create_dir_all(&sales).unwrap();
    for day in 0..6 {
        let lines = (0..100).map(|item| format!("{item},{}\n", item * day % 11 + 1));
        let csv = format!("item,price\n{}", String::from_iter(lines));
        fs::write(sales.join(format!("{day}.csv")), csv).unwrap();
    }
    call(
        urls[0],
        Method::PUT,
        "/sources/erp",
        json!({"url": sales.parent()}),
    )
    .await;

    let mut answers = Vec::new();
    for (sql, url) in LARGE.into_iter().zip(urls.into_iter().cycle()) {
        let plan = plan(url, sql).await;
        assert_eq!(
            scanners(&plan).len(),
            3,
            "{sql}\n{plan:#}\n{}",
            all.each_ref().map(|it| it.log()).concat()
        );
        answers.push(rows(url, sql).await);
    }
    let status = call(urls[0], Method::GET, "/nodes", "").await;
    let runs = status["queries"].as_array().unwrap();
    assert!(
        runs.len() >= LARGE.len() && runs.iter().all(|run| run["retries"] == 0),
        "{status:#}"
    );
    for small in [
        "SELECT count(*) FROM families",
        "SELECT * FROM parameters LIMIT 5",
    ] {
        assert_eq!(plan(urls[0], small).await["stages"], json!([]), "{small}");
    }
    let wrong = json!({"sql": "SELECT sum(CAST(value AS INT)) FROM parameters"});
    let (status, problem) = attempt(urls[0], Method::POST, "/sql", wrong).await;
    assert_eq!(status, 400, "{problem}");

    // A worker that hangs is left out, and the user sees nothing of it.
    all[2].signal("STOP");
    assert_eq!(rows(urls[0], LARGE[0]).await, answers[0]);
    assert_eq!(scanners(&plan(urls[0], LARGE[0]).await).len(), 2);
    all[2].signal("CONT");

    until_states(urls[0], &["active"; 3]).await;
    for node in nodes(urls[0]).await {
        if node["address"] != rack.address(0) {
            let path = format!("/nodes/{}/drain", node["id"].as_str().unwrap());
            call(urls[0], Method::POST, &path, "").await;
        }
    }
    for (sql, answer) in LARGE.into_iter().zip(answers) {
        assert_eq!(plan(urls[0], sql).await["stages"], json!([]));
        assert_eq!(rows(urls[0], sql).await, answer, "{sql}");
    }
}

#[tokio::test]
async fn workers_keep_to_a_querys_time_and_memory() {
    let rack = Rack::new(&[
        "--spread-rows",
        "200",
        "--query-timeout",
        "5s",
        "--query-memory",
        "20MB",
    ]);
    let all = rack.start_all().await;
    fill(all.each_ref().map(|node| &*node.url)).await;
    let ask = |sql| attempt(&all[0].url, Method::POST, "/sql", json!({"sql": sql}));
    let wide =
        "SELECT count(*) FROM (SELECT DISTINCT a.value || repeat(a.type_id, 500) || b.type_id
                FROM parameters a, types b)";
    let (status, problem) = ask(wide).await;
    assert!(
        status == 422 && problem["detail"].to_string().contains("memory"),
        "{problem}"
    );

    // The node that asks is paused, so it cannot tell its workers to stop.
    let endless = "SELECT sum(a.number * b.number + c.number * d.number)
                   FROM parameters a, parameters b, parameters c, parameters d";
    let is_busy = async || {
        let before = all[1].processor_ticks();
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        all[1].processor_ticks() - before > 10
    };
    let watch = async {
        until("a worker computes", is_busy, |&is_busy| is_busy).await;
        all[0].signal("STOP");
        until("the worker stops", is_busy, |&is_busy| !is_busy).await;
        all[0].signal("CONT");
    };
    let ((status, problem), ()) = tokio::join!(ask(endless), watch);
    assert!(
        status == 422 && problem["detail"].to_string().contains("time limit"),
        "{problem}"
    );
}
