//! A warehouse in a temporary folder, and a small site to send reads to.

use std::{fmt::Write, ops::Deref, path::Path, time::Duration};

use arrow::{array::ArrayRef, util::display::array_value_to_string};
use chrono::DateTime;
use futures::TryStreamExt;
use library::Library;
use model::{
    alert::{Alert, AlertFilter, AlertState},
    epc::Epc,
    receipt::Receipt,
    rule::Rule,
    site::Site,
};
use serde_json::{Value, json};
use sqlx::AssertSqlSafe;
use tempfile::TempDir;
use warehouse::{Error, Options, Scan, Table, Warehouse};

pub const SITE: &str = "north";

/// 2024-03-01 at midnight. Reads so old are a recording, so only they move the site's time.
pub const START_MS: i64 = 1_709_251_200_000;

/// Each has one antenna, on a reader of the same name.
pub const ZONES: [(&str, &str); 4] = [
    ("dock", "entry"),
    ("cold", "shelf"),
    ("warm", "shelf"),
    ("gate", "exit"),
];

pub struct Server {
    pub warehouse: Warehouse,
    pub library: Library,
}

pub struct Fixture {
    server: Server,
    options: Options,
    pub folder: TempDir,
}

impl Deref for Server {
    type Target = Warehouse;

    fn deref(&self) -> &Warehouse {
        &self.warehouse
    }
}

impl Deref for Fixture {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

impl Fixture {
    pub async fn new() -> Self {
        Self::with(Options::default()).await
    }

    pub async fn with(options: Options) -> Self {
        let fixture = Self::empty(options).await;
        fixture.put_site(site(SITE)).await.unwrap();
        fixture
    }

    pub async fn empty(options: Options) -> Self {
        let folder = TempDir::new().unwrap();
        let server = Server::open(folder.path(), options.clone()).await;
        Self {
            server,
            options,
            folder,
        }
    }

    /// After a clean stop, which leaves every row in storage.
    pub async fn restart(&mut self) {
        self.stop().await;
        self.server = Server::open(self.folder.path(), self.options.clone()).await;
    }
}

impl Server {
    pub async fn open(data: &Path, options: Options) -> Self {
        let library = Library::open(library::Options {
            data: data.to_owned(),
            database: None,
            members: Vec::new(),
        });
        let library = library.await.unwrap();
        let warehouse =
            Warehouse::open(library.catalog().clone(), library.store().clone(), options);
        let warehouse = warehouse.await.unwrap();
        Self { warehouse, library }
    }

    pub async fn try_hear(&self, site: &str, reads: &[Heard]) -> Result<Receipt, Error> {
        let mut body = String::from("time,reader,antenna,epc,rssi\n");
        for &(second, zone, tag) in reads {
            writeln!(body, "{},{zone},1,{},-61.3", time(second), epc(tag)).unwrap();
        }
        self.post_reads(site, None, body.into()).await
    }

    pub async fn hear_at(&self, site: &str, reads: &[Heard]) {
        let receipt = self.try_hear(site, reads).await.unwrap();
        assert_eq!(receipt.accepted, reads.len() as u64, "{receipt:?}");
    }

    pub async fn hear(&self, reads: &[Heard]) {
        self.hear_at(SITE, reads).await;
    }

    /// Each is a second, a zone and its temperature.
    pub async fn measure(&self, values: &[(i64, &str, f64)]) -> Receipt {
        let mut body = String::from("time,zone,metric,value\n");
        for &(second, zone, value) in values {
            writeln!(body, "{},{zone},temperature,{value}", time(second)).unwrap();
        }
        self.post_measurements(SITE, body.into()).await.unwrap()
    }

    /// Each is a tag, and the rest of its row.
    pub async fn list(&self, items: &[(u32, &str)]) {
        let mut body = String::from("epc,kind,product,class,family,type_name\n");
        for &(tag, rest) in items {
            writeln!(body, "{},{rest}", epc(tag)).unwrap();
        }
        let receipt = self.post_items(body.into()).await.unwrap();
        assert_eq!(receipt.accepted, items.len() as u64, "{receipt:?}");
    }

    pub async fn rule(&self, json: Value) {
        self.put_rule(rule(json)).await.unwrap();
    }

    pub async fn all_alerts(&self) -> Vec<Alert> {
        let all = AlertFilter {
            state: AlertState::All,
            ..AlertFilter::default()
        };
        self.alerts(&all).await.unwrap().alerts
    }

    /// Sorted, each with these columns (or with none, all) joined by commas.
    pub async fn rows(&self, table: Table, columns: &[&str]) -> Vec<String> {
        self.rows_where(table, columns, Scan::default()).await
    }

    pub async fn rows_where(&self, table: Table, columns: &[&str], mut scan: Scan) -> Vec<String> {
        let places = columns.iter().map(|name| table.schema().index_of(name));
        scan.columns = (!columns.is_empty()).then(|| places.map(Result::unwrap).collect());
        let batches: Vec<_> = self.scan(table, scan).try_collect().await.unwrap();
        let mut rows = Vec::new();
        for batch in batches {
            for row in 0..batch.num_rows() {
                let cell = |column: &ArrayRef| array_value_to_string(column, row).unwrap();
                let cells: Vec<_> = batch.columns().iter().map(cell).collect();
                rows.push(cells.join(","));
            }
        }
        rows.sort();
        rows
    }

    pub async fn count(&self, rows: &str) -> i64 {
        let query = sqlx::query_scalar(AssertSqlSafe(format!("SELECT count(*) FROM {rows}")));
        let pool = self.library.catalog().pool();
        query.fetch_one(pool).await.unwrap()
    }

    pub async fn sql(&self, statements: &str) {
        let statements = sqlx::raw_sql(AssertSqlSafe(statements));
        let pool = self.library.catalog().pool();
        statements.execute(pool).await.unwrap();
    }

    pub async fn clean_up(&self) {
        let term = Duration::from_secs(3600);
        let lease = self.library.catalog().lease("clean-up", "test", term).await;
        let lease = lease.unwrap().unwrap();
        let upkeep = library::Upkeep::default();
        self.library.clean_up(&lease, &upkeep).await.unwrap();
    }
}

/// A second from the start, a zone and a tag.
pub type Heard = (i64, &'static str, u32);

/// These tags are heard in the zone once in each of these seconds.
pub fn stay(
    seconds: impl IntoIterator<Item = i64>,
    zone: &'static str,
    tags: impl IntoIterator<Item = u32> + Clone,
) -> Vec<Heard> {
    let scan = |second| tags.clone().into_iter().map(move |tag| (second, zone, tag));
    seconds.into_iter().flat_map(scan).collect()
}

pub fn site(id: &str) -> Site {
    let zones = ZONES.map(|(id, kind)| json!({"id": id, "kind": kind}));
    let antennas = ZONES.map(|(id, _)| json!({"reader": id, "port": 1, "zone": id}));
    serde_json::from_value(json!({"id": id, "zones": zones, "antennas": antennas})).unwrap()
}

pub fn rule(json: Value) -> Rule {
    serde_json::from_value(json).unwrap()
}

pub fn keep_out_of_warm() -> Value {
    json!({"id": "keep-out", "name": "Keep out", "kind": "forbidden", "zone": "warm"})
}

/// An SGTIN whose serial number is `tag`.
pub fn epc(tag: u32) -> Epc {
    format!("3074257BF7194E40{tag:08X}").parse().unwrap()
}

/// As a table shows it.
pub fn time(second: i64) -> String {
    let time = DateTime::from_timestamp_millis(START_MS + second * 1000).unwrap();
    time.to_rfc3339_opts(chrono::SecondsFormat::Secs, true)
}

/// Waits for work that goes on in the background.
pub async fn eventually(what: &str, mut is_so: impl AsyncFnMut() -> bool) {
    let wait = async {
        while !is_so().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    let waited = tokio::time::timeout(Duration::from_secs(60), wait).await;
    assert!(waited.is_ok(), "it never came about that {what}");
}
