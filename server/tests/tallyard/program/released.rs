//! The data folders that releases have written, each of which every later version must open whole.
//!
//! Each archive in `tests/released` has a data folder, a backup, and the answers that its own version gave.

use std::{
    collections::BTreeMap,
    env,
    fs::{self, File},
    io::Write,
    path::Path,
};

use reqwest::Method;
use serde_json::{Value, json};
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::{
    keeping::succeed,
    running::{Server, expect_exit, tallyard},
};

const RELEASED: &str = "tests/released";
const PASSWORD: &str = "a password from long ago";
const SERVE: [&str; 3] = ["serve", "--read-retention", "100years"];
const TAG: &str = "3034257BF7194E4000001A85";

const ROUTES: &str = "/openapi.json";

/// A path of the API, or else SQL.
const QUESTIONS: [&str; 20] = [
    ROUTES,
    "/families/1",
    "/families/1?revision=1",
    "/families/1/original?revision=1",
    "/families/1/original",
    "/families/3",
    "/families/4",
    "/users",
    "/sites/north",
    "/rules",
    "/queries",
    "SELECT * FROM families ORDER BY family_id",
    "SELECT * FROM parameters ORDER BY type_id, name",
    "SELECT * FROM sheets.prices",
    "SELECT * FROM items ORDER BY epc",
    "SELECT * FROM stock",
    "SELECT * FROM reads ORDER BY time",
    "SELECT * FROM measurements ORDER BY time",
    "SELECT * FROM stays ORDER BY entered_at",
    "SELECT * FROM alerts ORDER BY raised_at",
];

#[tokio::test]
async fn every_released_data_folder_opens_whole() {
    let archives = fs::read_dir(RELEASED)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let archives = Vec::from_iter(archives);
    assert!(!archives.is_empty());
    for archive in archives {
        check(&archive).await;
    }
}

/// With `TALLYARD_KEEP_DATA` set, its archive joins the released ones.
#[tokio::test]
async fn this_versions_data_folder_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let answers = fill(folder.path()).await;
    let home = env::var_os("TALLYARD_KEEP_DATA").map_or(folder.path(), |_| Path::new(RELEASED));
    let archive = home.join(concat!(env!("CARGO_PKG_VERSION"), ".zip"));

    let mut zip = ZipWriter::new(File::create_new(&archive).unwrap());
    let mut add = |name: &Path, bytes: Vec<u8>| {
        zip.start_file_from_path(name, SimpleFileOptions::default())
            .unwrap();
        zip.write_all(&bytes).unwrap();
    };
    add(
        Path::new("answers.json"),
        serde_json::to_vec_pretty(&answers).unwrap(),
    );
    let entries = walkdir::WalkDir::new(folder.path().join("data")).sort_by_file_name();
    for path in entries
        .into_iter()
        .map(|it| it.unwrap().into_path())
        .chain([folder.path().join("backup")])
        .filter(|it| it.is_file())
    {
        add(
            path.strip_prefix(&folder).unwrap(),
            fs::read(&path).unwrap(),
        );
    }
    zip.finish().unwrap();
    check(&archive).await;
}

async fn check(archive: &Path) {
    for is_restored in [false, true] {
        check_opening(archive, is_restored).await;
    }
}

async fn check_opening(archive: &Path, is_restored: bool) {
    let folder = tempfile::tempdir().unwrap();
    ZipArchive::new(File::open(archive).unwrap())
        .unwrap()
        .extract(&folder)
        .unwrap();
    let answers = fs::read(folder.path().join("answers.json")).unwrap();
    let answers: BTreeMap<String, Value> = serde_json::from_slice(&answers).unwrap();

    if is_restored {
        for end in ["", "-wal", "-shm"] {
            fs::remove_file(folder.path().join(format!("data/catalog.sqlite{end}"))).unwrap();
        }
        let restore = "restore backup --member data/members/a --member data/members/b";
        expect_exit(0, tallyard(folder.path()).args(restore.split(' ')));
    }
    let server = Server::start(folder.path(), &SERVE);
    for (question, old) in &answers {
        let new = ask(&server, question).await;
        assert!(
            is_within(old, &new),
            "{archive:?}, {question}:\n{old}\n{new}"
        );
    }
    let form = [("name", "librarian"), ("password", PASSWORD)];
    assert_eq!(server.form("/api/v1/session", &form).await, "/");
    let scrub = server.scrub().await;
    assert_eq!((scrub.repaired, scrub.lost), (0, 0));

    // The site goes on from its checkpoint and its log.
    hear(&server, "cold", 400..440).await;
    let open = "SELECT count(*) FROM alerts WHERE cleared_at IS NULL";
    assert_eq!(ask(&server, open).await, json!([{"count(*)": 0}]));
}

/// A later version may add fields and columns.
fn is_within(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => old
            .iter()
            .all(|(key, old)| new.get(key).is_some_and(|new| is_within(old, new))),
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_within(old, new))
        }
        _ => old == new,
    }
}

/// Rows come as objects, and a file as its checksum.
async fn ask(server: &Server<'_>, question: &str) -> Value {
    if question == ROUTES {
        return routes(&send(server, Method::GET, ROUTES, "").await);
    }
    if question.starts_with('/') {
        let body = succeed(server.as_admin(Method::GET, question)).await;
        return serde_json::from_slice(&body)
            .unwrap_or_else(|_| blake3::hash(&body).to_string().into());
    }
    let answer = send(server, Method::POST, "/sql", json!({"sql": question})).await;
    let names = answer["columns"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["name"].as_str().unwrap());
    let object = |row: &Value| Value::from_iter(names.clone().zip(row.as_array().unwrap().clone()));
    answer["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(object)
        .collect()
}

/// The audit log keeps each one's tag and id.
fn routes(document: &Value) -> Value {
    let paths = document["paths"].as_object().unwrap().iter();
    let routes = paths.flat_map(|(path, methods)| {
        methods
            .as_object()
            .unwrap()
            .iter()
            .map(move |(method, it)| {
                (
                    format!("{method} {path}"),
                    json!([it["tags"][0], it["operationId"]]),
                )
            })
    });
    routes.collect()
}

async fn send(server: &Server<'_>, method: Method, path: &str, body: impl ToString) -> Value {
    let answer = succeed(server.as_admin(method, path).body(body.to_string())).await;
    serde_json::from_slice(&answer).unwrap_or_default()
}

/// So long ago that only the reads tell the site's time.
async fn hear(server: &Server<'_>, zone: &str, seconds: std::ops::Range<i64>) {
    let rows = seconds
        .step_by(2)
        .map(|second| format!("{},{zone},1,{TAG}\n", 1_740_816_000 + second));
    let reads = format!("time,reader,antenna,epc\n{}", String::from_iter(rows));
    send(server, Method::POST, "/sites/north/reads", reads).await;
}

/// It ends in a kill, which leaves log objects after the checkpoint.
async fn fill(folder: &Path) -> BTreeMap<&'static str, Value> {
    let mut server = Server::start(folder, &SERVE);
    let files = simulate::library(1, 2)
        .into_iter()
        .filter(|it| it.path.ends_with(".rfa"));
    for (revision, file) in (1..).zip(files) {
        server.keep("doors/Revised.rfa", file.bytes, revision).await;
    }
    for name in ["防火门", "Retired"] {
        let width = json!({"name": "Width", "kind": "length", "value": 900, "unit": "mm"});
        let family = json!({"name": name, "types": [{"name": "900", "parameters": [width]}]});
        server.keep("a.json", family.to_string().into(), 1).await;
    }
    let zones = ["cold", "warm"];
    let site = json!({
        "zones": zones.map(|id| json!({"id": id, "kind": "shelf"})),
        "antennas": zones.map(|id| json!({"reader": id, "port": 1, "zone": id, "period_s": 2})),
    });
    let rule = json!({"kind": "exposure", "class": "frozen", "metric": "temperature", "above": 0, "for_s": 20});
    let account = json!({"name": "librarian", "password": PASSWORD, "role": "librarian"});
    let saved =
        json!({"name": "Wide", "sql": "SELECT family FROM types WHERE \"Width\" > mm(800)"});
    let items = format!("epc,product,class,family,type_name\n{TAG},Door,frozen,防火门,900");
    let values =
        "time,zone,metric,value\n1740816000,cold,temperature,-18\n1740816000,warm,temperature,21";
    for (method, path, body) in [
        (Method::POST, "/families/4/retire", String::new()),
        (Method::POST, "/users", account.to_string()),
        (Method::POST, "/queries", saved.to_string()),
        (Method::PUT, "/sheets/prices", "model,net\nA,12.50".into()),
        (Method::PUT, "/sites/north", site.to_string()),
        (Method::PUT, "/rules/thawing", rule.to_string()),
        (Method::POST, "/items", items),
        (Method::POST, "/sites/north/sensors", values.into()),
    ] {
        send(&server, method, path, body).await;
    }
    hear(&server, "warm", 0..100).await;
    hear(&server, "cold", 100..200).await;
    server.signal("TERM");
    server.wait();

    let server = Server::start(folder, &SERVE);
    hear(&server, "warm", 200..400).await;
    expect_exit(0, tallyard(folder).args(["backup", "backup"]));
    let mut answers = BTreeMap::new();
    for question in QUESTIONS {
        answers.insert(question, ask(&server, question).await);
    }
    assert!(
        answers.values().all(|answer| *answer != json!([])),
        "{answers:#?}"
    );
    answers
}
