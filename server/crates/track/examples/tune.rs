use std::{fs, io::Write, time::Instant};
use track::*;
fn t(s: &str) -> i64 {
    let n = |a: usize, b: usize| s[a..b].parse::<i64>().unwrap();
    1767571200000 + ((n(11, 13) * 60 + n(14, 16)) * 60 + n(17, 19)) * 1000 + n(20, 23)
}
fn f(t: i64) -> String {
    let t = t - 1767571200000;
    format!(
        "2026-01-05T{:02}:{:02}:{:02}.{:03}Z",
        t / 3600000,
        t / 60000 % 60,
        t / 1000 % 60,
        t % 1000
    )
}
fn main() {
    let a: Vec<String> = std::env::args().collect();
    let rd = |n: &str| fs::read_to_string(format!("{}/{n}", a[1])).unwrap();
    let mut r = Replay::default();
    let sites: Vec<model::site::Site> = serde_json::from_str(&rd("sites.json")).unwrap();
    r.set_up(&Entry::Site(sites[0].clone()));
    r.set_up(&Entry::Items(
        rd("items.csv")
            .lines()
            .skip(1)
            .map(|l| {
                let c: Vec<_> = l.split(',').collect();
                Listed {
                    epc: c[0].parse().unwrap(),
                    kind: serde_json::from_str(&format!("\"{}\"", c[1])).unwrap(),
                    class: c[3].into(),
                }
            })
            .filter(|_| a.len() < 4)
            .collect(),
    ));
    for rule in serde_json::from_str::<Vec<model::rule::Rule>>(&rd("rules.json")).unwrap() {
        r.set_up(&Entry::Rule(rule));
    }
    r.set_up(&Entry::Measurements(
        rd("sensors.csv")
            .lines()
            .skip(1)
            .map(|l| {
                let c: Vec<_> = l.split(',').collect();
                Measurement {
                    time: t(c[0]),
                    zone: c[2].into(),
                    metric: c[3].into(),
                    value: c[4].parse().unwrap(),
                }
            })
            .collect(),
    ));
    fs::create_dir_all(&a[2]).unwrap();
    let w = |n: &str, h: &str| {
        let mut w = std::io::BufWriter::new(fs::File::create(format!("{}/{n}", a[2])).unwrap());
        writeln!(w, "{h}").unwrap();
        w
    };
    let (mut b, mut c, mut al) = (
        w("beliefs.csv", "time,epc,site,zone,container,p"),
        w("changes.csv", "time,epc,container"),
        w("alerts.csv", "rule,epc,site,raised_at"),
    );
    w(
        "traffic.json",
        r#"{"bytes":0,"rule_bytes":0,"rule_bytes_plain":0}"#,
    );
    let (mut moves, mut stays) = (0, 0);
    let mut out = |o| match o {
        Output::Belief(t, s) => writeln!(
            b,
            "{},{},w1,{},{},{}",
            f(t),
            s.epc,
            s.zone.unwrap(),
            s.container.map(|e| e.to_string()).unwrap_or_default(),
            s.container_confidence
        )
        .unwrap(),
        Output::Event(Event::Repacked {
            epc,
            kind: model::item::ItemKind::Item,
            container: Some(k),
            time,
        }) => writeln!(c, "{},{epc},{k}", f(time)).unwrap(),
        Output::Event(Event::Raised(Alert {
            rule,
            subject: Subject::Tag(e),
            raised_at,
            ..
        })) => writeln!(al, "{rule},{e},w1,{}", f(raised_at)).unwrap(),
        Output::Event(Event::Moved { .. }) => moves += 1,
        Output::Event(Event::StayEnded(_)) => stays += 1,
        _ => {}
    };
    let text = rd("reads.csv");
    let reads: Vec<_> = text
        .lines()
        .skip(1)
        .map(|l| {
            let c: Vec<_> = l.split(',').collect();
            (
                c[2],
                Read {
                    time: t(c[0]),
                    reader: 0,
                    port: c[3].parse().unwrap(),
                    epc: c[4].parse().unwrap(),
                    rssi_dbm: c[5].parse().ok(),
                },
            )
        })
        .collect();
    let (n, start) = (reads.len(), Instant::now());
    let end = reads.iter().map(|r| r.1.time).max().unwrap();
    for (reader, read) in reads {
        r.read(reader, read, &mut out);
    }
    r.finish(end, &mut out);
    eprintln!(
        "{:.0}k/s moves {moves} stays {stays}",
        n as f64 / start.elapsed().as_secs_f64() / 1000.0
    );
}
