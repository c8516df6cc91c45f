use std::{collections::HashMap, fs, path::Path};

use chrono::DateTime;
use serde_json::json;
use simulate::{Plan, Tag, Warehouse, csv};

use super::running::{Printed, expect_exit, tallyard};

/// Just past a time at which beliefs are noted.
const SECONDS: u32 = 905;

/// What really happened.
#[derive(Default)]
struct Truth {
    reads: usize,
    /// By EPC, at 900 seconds.
    tags: HashMap<String, (String, Tag)>,
    /// Items that changed case.
    moved: Vec<String>,
}

fn write_scenario(folder: &Path, sites: &[&str]) -> Truth {
    let plan = |site: &&str| Plan {
        site: site.to_string(),
        items_a_case: 3,
        incidents_from_s: Some(500),
        ..Plan::default()
    };
    let mut warehouses: Vec<_> = sites.iter().map(plan).map(Warehouse::new).collect();
    let [mut items, mut reads, mut sensors] =
        [csv::ITEMS, csv::READS, csv::SENSORS].map(String::from);
    let mut truth = Truth::default();
    for second in 1..=SECONDS {
        for (site, warehouse) in sites.iter().zip(&mut warehouses) {
            let step = warehouse.step();
            csv::items(&mut items, &step.arrived);
            csv::reads(&mut reads, site, &step.reads);
            csv::sensors(&mut sensors, site, &step.measurements);
            truth.reads += step.reads.reads.len();
            truth
                .moved
                .extend(step.repacked.iter().map(|(item, _)| item.to_string()));
            if second == 900 {
                truth.tags.extend(
                    warehouse
                        .stock()
                        .map(|tag| (tag.epc.to_string(), (site.to_string(), tag))),
                );
            }
        }
    }
    let sites = json!(warehouses.iter().map(Warehouse::site).collect::<Vec<_>>()).to_string();
    let rules = json!(warehouses[0].rules()).to_string();
    let names = [
        "sites.json",
        "rules.json",
        "items.csv",
        "reads.csv",
        "sensors.csv",
    ];
    for (name, text) in names.into_iter().zip([sites, rules, items, reads, sensors]) {
        fs::write(folder.join(name), text).unwrap();
    }
    truth
}

#[track_caller]
fn replay(code: i32, folder: &Path, flags: &[&str]) -> Printed {
    expect_exit(
        code,
        tallyard(folder)
            .args(["replay", ".", "--out", "result"])
            .args(flags),
    )
}

fn rows(folder: &Path, name: &str, header: &str) -> Vec<Vec<String>> {
    let text = fs::read_to_string(folder.join("result").join(name)).unwrap();
    let rows = text.strip_prefix(header).unwrap().lines().skip(1);
    rows.map(|row| row.split(',').map(str::to_owned).collect())
        .collect()
}

#[test]
fn a_replay_writes_what_each_site_believes() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, truth) = (
        folder.path(),
        write_scenario(folder.path(), &["north", "south"]),
    );
    let printed = replay(0, folder, &[]);
    assert!(
        printed
            .out
            .replace(',', "")
            .contains(&format!("{} reads at 2 sites", truth.reads)),
        "{printed:?}"
    );
    assert_eq!(printed.err, "");

    let noted = Plan::default().start + 900_000;
    let beliefs = rows(folder, "beliefs.csv", "time,epc,site,zone,container");
    let is_right = |row: &&Vec<String>| {
        truth.tags.get(&row[1]).is_some_and(|(site, tag)| {
            let container = tag
                .container
                .as_ref()
                .map(|epc| epc.to_string())
                .unwrap_or_default();
            DateTime::parse_from_rfc3339(&row[0])
                .unwrap()
                .timestamp_millis()
                == noted
                && row[2..] == [site, &*tag.zone, &container]
        })
    };
    let right = beliefs.iter().filter(is_right).count();
    assert!(
        right * 100 > truth.tags.len() * 85,
        "{right} of {}",
        truth.tags.len()
    );

    let changes = rows(folder, "changes.csv", "time,epc,container");
    assert!(
        changes
            .iter()
            .filter(|row| truth.moved.contains(&row[1]))
            .count()
            > truth.moved.len() / 2
    );
    let alerts = rows(folder, "alerts.csv", "rule,epc,site,raised_at");
    assert!(
        alerts
            .iter()
            .any(|row| row[0] == "thawing" && truth.moved.contains(&row[1])),
        "{alerts:?}"
    );
    let traffic = fs::read_to_string(folder.join("result/traffic.json")).unwrap();
    assert_eq!(
        traffic.parse::<serde_json::Value>().unwrap(),
        json!({"bytes": 0, "rule_bytes": 0, "rule_bytes_plain": 0})
    );
}

/// A case of three items passes a warm door at one site, and five minutes later one at the next.
fn write_chain(folder: &Path) {
    let site = |id: &str, kind: &str, ships_to: &[&str]| json!({"id": id, "ships_to": ships_to, "zones": [{"id": "door", "kind": kind}], "antennas": [{"reader": id, "port": 1, "zone": "door"}]});
    let sites = json!([site("a", "exit", &["b"]), site("b", "entry", &[])]);
    let rules = json!([{"id": "warm", "kind": "exposure", "class": "frozen", "metric": "temperature", "above": 0, "for_s": 330}]);
    let items = "epc,kind,product,class\nC0,case,,\nA1,item,,frozen\nA2,item,,\nA3,item,,\n";
    let [mut reads, mut sensors] =
        ["time,site,reader,antenna,epc\n", csv::SENSORS].map(String::from);
    for (site, minute) in [("a", 1), ("b", 6)] {
        sensors += &format!("2025-01-06T08:00:00Z,{site},door,temperature,20\n");
        for second in 0..50 {
            for epc in ["C0", "A1", "A2", "A3"] {
                reads += &format!("2025-01-06T08:0{minute}:{second:02}Z,{site},{site},1,{epc}\n");
            }
        }
    }
    for (name, text) in [
        ("sites.json", sites.to_string()),
        ("rules.json", rules.to_string()),
        ("items.csv", items.to_owned()),
        ("sensors.csv", sensors),
        ("reads.csv", reads),
    ] {
        fs::write(folder.join(name), text).unwrap();
    }
}

#[test]
fn an_exposure_follows_the_goods_under_every_policy() {
    let folder = tempfile::tempdir().unwrap();
    write_chain(folder.path());
    let [none, cr, with_history, central] = ["none", "cr", "cr+h", "central"].map(|policy| {
        replay(0, folder.path(), &["--migration", policy]);
        assert_eq!(
            rows(folder.path(), "alerts.csv", "rule,epc,site,raised_at"),
            [["warm", "A1", "b", "2025-01-06T08:06:30.000Z"]]
        );
        let traffic = fs::read_to_string(folder.path().join("result/traffic.json")).unwrap();
        traffic.parse::<serde_json::Value>().unwrap()["bytes"]
            .as_u64()
            .unwrap()
    });
    assert!(0 < none && none <= cr && cr <= with_history && with_history < central);
}

fn write_small_scenario(folder: &Path, reads: impl AsRef<[u8]>) {
    let site = json!([{"id": "a", "zones": [{"id": "=shelf", "kind": "shelf"}], "antennas": [{"reader": "r", "port": 1, "zone": "=shelf"}]}]);
    fs::write(folder.join("sites.json"), site.to_string()).unwrap();
    fs::write(folder.join("reads.csv"), reads).unwrap();
}

#[test]
fn sites_and_reads_are_enough_and_a_bad_row_is_named_by_its_line() {
    let folder = tempfile::tempdir().unwrap();
    // It spans several of the pieces in which it is read.
    let rows_before = "2025-01-06T08:04:50Z;r;1;AB\r\n".repeat(20_000);
    let reads = format!(
        "\u{feff}time;reader;antenna;epc\r\n{rows_before}never;r;1;AB\r\n2025-01-06T08:05:01Z;r;1;CD\r\n2099-01-01T00:00:00Z;r;1;AB"
    );
    write_small_scenario(
        folder.path(),
        reads
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    let printed = replay(0, folder.path(), &["--migration", "cr+h"]);
    assert!(
        printed
            .err
            .starts_with("warning: reads.csv: Line 20002: The time \"never\""),
        "{printed:?}"
    );
    assert_eq!(
        rows(folder.path(), "beliefs.csv", "time,epc,site,zone,container"),
        [["2025-01-06T08:05:00.000Z", "AB", "a", "'=shelf", ""]]
    );
}

#[test]
fn a_scenario_that_cannot_be_used_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let check = |words: &str| {
        let printed = replay(1, folder.path(), &[]);
        assert!(printed.err.contains(words), "{printed:?}");
    };
    check("sites.json");
    let long_line = format!("time,epc\n{}", "A".repeat(600_000));
    for (reads, words) in [
        ("", "nothing in it"),
        ("reader,epc\nr,AB", "no column time"),
        ("time,epc\nnever,AB", "No row of"),
        (&long_line, "limit"),
    ] {
        write_small_scenario(folder.path(), reads);
        check(words);
    }
    fs::write(
        folder.path().join("rules.json"),
        r#"[{"id": "x", "kind": "hot"}]"#,
    )
    .unwrap();
    check("rules.json cannot be read");
}
