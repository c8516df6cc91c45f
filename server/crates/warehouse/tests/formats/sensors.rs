//! Sensor values.

use super::*;

#[track_caller]
fn check(body: &str, expected: &[&str]) -> Receipt {
    let (values, receipt) = formats::measurements(body.as_bytes(), &ORIGIN).unwrap();
    let shown = values.iter().map(|value| {
        format!(
            "{} {} {} {}",
            stamp(value.time),
            value.zone,
            value.metric,
            value.value
        )
    });
    assert_eq!(shown.collect::<Vec<_>>(), expected, "{body}\n{receipt:?}");
    receipt
}

#[test]
fn csv_and_json_agree() {
    let object = r#"{"time": "2026-05-14T08:00:00Z", "zone": "Cold 1", "metric": "temperature", "value": -18.5}"#;
    let bodies = [
        "time,site,zone,metric,value\n2026-05-14T08:00:00Z,north,Cold 1,temperature,-18.5",
        "Freezers\n\nValue;Metric;Zone;Time (+02:00)\n-18,5;Temperature;Cold 1;14.05.2026 10:00",
        object,
        &format!("[{object}]"),
        &object
            .replace("-18.5", "\"-18.5\"")
            .replace("\"time\"", "\"Time\""),
    ];
    for body in bodies {
        check_errors(
            &check(body, &["2026-05-14T08:00:00Z Cold 1 temperature -18.5"]),
            &[],
        );
    }
}

#[test]
fn a_value_under_no_heading_is_warned_of() {
    let body = "site,zone,metric,value,\nNORTH,dock,t,21,4";
    let receipt = check(body, &["2026-05-14T12:00:00Z dock t 21"]);
    assert!(
        receipt.warnings[0].contains("under no heading"),
        "{receipt:?}"
    );
}

#[test]
fn a_bad_value_is_named_and_the_rest_are_kept() {
    let body = "site,zone,metric,value\nsouth,a,t,1\n,,t,1\n,a,,1\n,a,t,\n,a,t,NaN\n,a,t,1e999\n,a,t,warm\n,a,t,4,5\n,a,t,4";
    let receipt = check(body, &["2026-05-14T12:00:00Z a t 4"]);
    check_errors(
        &receipt,
        &[
            "\"south\"",
            "no zone",
            "no metric",
            "no value",
            "\"NaN\"",
            "\"1e999\"",
            "\"warm\" is not a number",
            "5 values",
        ],
    );
    assert!(receipt.warnings[0].contains("arrival"));
    check_errors(
        &check(r#"[{"zone": "a", "metric": "t", "value": true}]"#, &[]),
        &["Entry 1: The value \"true\""],
    );
}

#[test]
fn other_values_settle_what_a_mark_means() {
    check_errors(
        &check("zone;metric;value\na;co2;1.200", &[]),
        &["ambiguous"],
    );
    let both = |first: &str| {
        [
            format!("2026-05-14T12:00:00Z a co2 {first}"),
            "2026-05-14T12:00:00Z a t 4.5".to_owned(),
        ]
    };
    for (other, first) in [("4,5", "1200"), ("4.5", "1.2")] {
        check(
            &format!("zone;metric;value\na;co2;1.200\na;t;{other}"),
            &both(first).each_ref().map(String::as_str),
        );
    }
}

#[test]
fn a_missing_column_is_named() {
    assert_eq!(
        formats::measurements(b"time,zone,value\n", &ORIGIN),
        Err(FormatError::NoColumn("metric"))
    );
    assert_eq!(
        formats::measurements(b"\n", &ORIGIN),
        Err(FormatError::Empty)
    );
}
