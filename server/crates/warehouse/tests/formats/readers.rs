//! Each maker's own form.

use serde_json::json;

use super::*;

#[track_caller]
fn check_alive(body: &str, origin: Origin, reader: &str) {
    let (Heard { reads, .. }, receipt) = formats::reads(body.as_bytes(), &origin).unwrap();
    assert_eq!(
        (reads.readers, reads.reads, receipt),
        (vec![reader.to_owned()], vec![], Receipt::default())
    );
}

#[test]
fn impinj_events() {
    let body = json!([
        {"timestamp": "2026-05-14T08:00:09.123456789Z", "eventType": "tagInventory",
         "tagInventoryEvent": {"epc": "-_8B", "antennaPort": 4, "peakRssiCdbm": -4725}},
        {"hostname": "gate", "eventType": "inventoryStatus", "inventoryStatusEvent": {}},
        {"hostname": "gate", "timestamp": "2026-05-14T08:00:30Z",
         "tagInventoryEvent": {"epcHex": "30aa", "epc": "MKo=", "antennaPort": 2, "lastSeenTime": "2026-05-14T08:00:10Z"}},
        {"tagInventoryEvent": {"epc": "MKo=", "epcHex": null}},
        {"tagInventoryEvent": {"tidHex": "E280"}},
        {"tagInventoryEvent": {"epc": "M!"}},
        {"eventType": "tagInventory"},
        7,
    ]).to_string();
    let mut expected = [
        "2026-05-14T08:00:09.123Z gate:4 FBFF01 -47.25",
        "2026-05-14T08:00:10Z gate:2 30AA -",
        "2026-05-14T12:00:00Z gate:1 30AA -",
    ];
    let receipt = check_reads(&body, ORIGIN, &expected);
    check_errors(
        &receipt,
        &[
            "Entry 5: It has no EPC",
            "in base64",
            "Entry 7: It has no EPC",
            "not a JSON object",
        ],
    );

    expected[0] = "2026-05-14T08:00:09.123Z side:4 FBFF01 -47.25";
    expected[2] = "2026-05-14T12:00:00Z side:1 30AA -";
    let warns = |receipt: Receipt| {
        receipt
            .warnings
            .concat()
            .contains("put \"gate\" in the URL")
    };
    assert!(warns(check_reads(&body, from("side"), &expected)));

    let expected = expected.map(|read| read.replace("side", "gate"));
    let expected = expected.each_ref().map(String::as_str);
    assert!(!warns(check_reads(&body, from("gate"), &expected)));
}

#[test]
fn zebra_messages_alone_in_an_array_or_on_lines() {
    let tag = json!({"type": "INVENTORY", "timestamp": "2026-05-14T02:00:00.040+0200",
                     "data": {"idHex": "e2bb", "antenna": 3, "peakRssi": -70, "reads": 9}});
    let heartbeat = json!({"type": "heartbeat", "data": {"system": {"uptime": "3:10"}}});
    let read = "2026-05-14T00:00:00.040Z gate:3 E2BB -70";
    check_reads(format!("{tag:#}"), from("gate"), &[read]);
    check_errors(
        &check_reads(
            format!("[{tag}, {heartbeat}, {tag}]"),
            from("gate"),
            &[read, read],
        ),
        &[],
    );
    let lines = format!(
        "{tag}\r\n\r\n{{\"type\": \"SIM\n{{\"type\": \"SIMPLE\", \"data\": {{}}}}\n{tag}\n"
    );
    check_errors(
        &check_reads(lines, from("gate"), &[read, read]),
        &["Line 3: ", "Line 4: It has no EPC"],
    );
}

#[test]
fn plain_objects_have_the_fields_of_the_csv() {
    let body = json!([
        {"Time": 1_778_745_600, "site": "north", "reader": "门", "antenna": "2", "epc": "01", "rssi": -50.5, "type": "read"},
        {"site": "south", "epc": "01"},
    ]);
    let receipt = check_reads(
        body.to_string().replace('门', "\\u95e8"),
        ORIGIN,
        &["2026-05-14T08:00:00Z 门:2 01 -50.5"],
    );
    check_errors(&receipt, &["\"south\""]);
}

#[test]
fn json_that_was_cut_is_refused_whole() {
    for body in [
        r#"[{"epc": "01"}, {"epc": "0"#,
        "{\n\"epc\": \"01\"",
        "[] []",
    ] {
        assert!(
            matches!(
                formats::reads(body.as_bytes(), &ORIGIN),
                Err(FormatError::Json(_))
            ),
            "{body}"
        );
    }
}

#[test]
fn speedway_connect_forms() {
    let form = |ending: &str, delimiter: &str| {
        let values = "\"30AA\",1778745600123456,2,-48|\"E2BB\",7000000,1,-71|\"oops\",1,1,1|";
        let mut form = url::form_urlencoded::Serializer::new(String::new());
        form.extend_pairs([
            ("mac_address", "\"00:00:5E:00:53:02\""),
            ("reader_name", "\"gate 2\""),
            ("line_ending", ending),
            ("field_delim", delimiter),
            (
                "field_names",
                "epc,first_seen_timestamp,antenna_port,peak_rssi",
            ),
            (
                "field_values",
                &values.replace('|', ending).replace(',', delimiter),
            ),
        ])
        .finish()
    };
    let expected = [
        "2026-05-14T08:00:00.123Z gate 2:2 30AA -48",
        "1970-01-01T00:00:07Z gate 2:1 E2BB -71",
    ];
    for body in [form("\n", ","), form("\r\n", "\t"), form("~", ";")] {
        check_errors(
            &check_reads(body, from("other"), &expected),
            &["Line 3: \"oops\""],
        );
    }
}

#[test]
fn item_test_exports_in_either_notation() {
    let export = "// 14/05/2026 08:01:00\n// ReaderName=bench, AntennaIDs=1,2\n// Timestamp, EPC, TID, Antenna, RSSI, Frequency, Hostname\n";
    let expected = "2026-05-14T08:00:00.765Z bench:2 30AA -44.5";
    for row in [
        "2026-05-14T10:00:00.7654321+02:00;30AA;;2;-44,5;865,7;bench\n",
        "2026-05-14T10:00:00.7654321+02:00,30AA,,2,-44.5,865.7,bench\n",
    ] {
        let twice = format!("{export}{row}").repeat(2);
        check_errors(&check_reads(twice, ORIGIN, &[expected, expected]), &[]);
    }
}

#[test]
fn an_idle_reader_shows_that_it_is_alive() {
    for body in [
        "",
        "\r\n",
        "[]",
        " [ ] ",
        r#"{"type": "heartbeat", "data": {}}"#,
        "time,antenna,epc\n",
    ] {
        check_alive(body, from("gate"), "gate");
    }
    check_alive(
        r#"[{"hostname": "own", "eventType": "antennaConnected"}]"#,
        from("gate"),
        "own",
    );
    check_alive(
        "reader_name=%22own%22&field_names=epc&field_values=",
        ORIGIN,
        "own",
    );
}
