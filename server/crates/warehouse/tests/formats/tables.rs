//! Reads as CSV.

use formats::{MAX_ROWS, Recording};

use super::*;

const CLEAN: &str = "time,site,reader,antenna,epc,rssi
2026-05-14T08:00:01.250Z,north,dock,1,30AA01,-61.5
2026-05-14T08:00:00Z,north,Kühlhaus,12,E2BB02,
";
const READS: [&str; 2] = [
    "2026-05-14T08:00:01.250Z dock:1 30AA01 -61.5",
    "2026-05-14T08:00:00Z Kühlhaus:12 E2BB02 -",
];

fn each_line(change: impl Fn(&str) -> String) -> String {
    CLEAN.lines().map(|line| change(line) + "\n").collect()
}

#[test]
fn a_file_as_people_save_it_gives_the_clean_result() {
    let header = |new: &str| CLEAN.replace("time,site,reader,antenna,epc,rssi", new);
    let texts = [
        CLEAN.to_owned(),
        format!("\u{feff}{}", CLEAN.trim_end()),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n , ,,\n"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', ";").replace("61.5", "61,5"),
        CLEAN.replace("-61.5", "\"−61,5\""),
        CLEAN
            .replace("-61.5", "-6.15E+01")
            .replace(",12,", ",12.0,"),
        CLEAN.replace("-61.5", "-61.5 dBm").replace("02,", "02,N/A"),
        CLEAN.replace('ü', "u\u{308}"),
        CLEAN.replace("30AA01", "=\"30aa 01\""),
        CLEAN.replace("north", ""),
        format!("sep=,\n[Draft] Reads\nEPC\nSite,north,Reader,dock\n\n{CLEAN}"),
        format!("[Draft]\n{CLEAN}time,site,reader,antenna,epc,rssi\n"),
        header("Timestamp , SITE,Reader Name,Antenna Port,EPC (hex),RSSI [dBm]"),
        each_line(|line| format!("\"{}\"", line.replace(',', "\", \""))),
        each_line(|line| line.rsplit(',').collect::<Vec<_>>().join(",")),
        each_line(|line| format!("note,{line},")),
    ];
    let windows_1252 = CLEAN.chars().map(|c| c as u8).collect();
    for body in texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf_16(CLEAN), windows_1252])
    {
        let receipt = check_reads(body, ORIGIN, &READS);
        assert_eq!(
            receipt,
            Receipt {
                accepted: 2,
                ..Receipt::default()
            }
        );
    }
}

#[test]
fn a_bad_row_is_named_and_the_rest_are_kept() {
    let bad = [
        (
            "2026-05-14T08:00:02Z,south,dock,1,30AA,-60",
            "Line 2: It is for the site \"south\", not \"north\".",
        ),
        ("soon,north,dock,1,30AA,-60", "Line 3: The time \"soon\""),
        (
            "2026-05-14T08:00:02Z,north,dock,left,30AA,-60",
            "The antenna \"left\"",
        ),
        (
            "2026-05-14T08:00:02Z,north,dock,65536,30AA,-60",
            "The antenna \"65536\"",
        ),
        (
            "2026-05-14T08:00:02Z,north,dock,1.5,30AA,-60",
            "The antenna \"1.5\"",
        ),
        (
            "2026-05-14T08:00:02Z,north,dock,1,3OAA,-60",
            "\"3OAA\" is not an EPC",
        ),
        (
            "2026-05-14T08:00:02Z,north,dock,1,3.07E+23,-60",
            "rounded by a spreadsheet",
        ),
        ("2026-05-14T08:00:02Z,north,dock,1,,-60", "no EPC"),
        (
            "2026-05-14T08:00:02Z,north,dock,1,30AA,loud",
            "The RSSI \"loud\"",
        ),
        ("2026-05-14T08:00:02Z,north,dock,1,30AA,-6000", "in dBm"),
        ("2026-05-14T08:00:02Z,north,dock,1,30AA,inf", "in dBm"),
        (
            "2026-05-14T08:00:02Z,north,dock,1,30AA,-60,5",
            "7 values for 6 columns",
        ),
        ("2026-05-14T08:00:02Z,north,dock,1,30A", "ends after 5 of 6"),
        (
            "\"2026-05-14T08:00:02Z,north,dock,1,30AA,-60",
            "Line 15: The time",
        ),
    ];
    let rows = bad.map(|(row, _)| row).join("\n");
    let body = CLEAN.replacen('\n', &format!("\n{rows}\n"), 1);
    check_errors(
        &check_reads(body, ORIGIN, &READS),
        &bad.map(|(_, words)| words),
    );
}

#[test]
fn what_a_row_leaves_out_is_filled_in_and_told() {
    let receipt = check_reads(
        "epc\n30AA\n",
        from("gate"),
        &["2026-05-14T12:00:00Z gate:1 30AA -"],
    );
    assert_eq!(receipt.warnings.len(), 2);
    let receipt = check_reads(
        "EPC (hex);note\n30AA;x\n",
        ORIGIN,
        &["2026-05-14T12:00:00Z unnamed:1 30AA -"],
    );
    assert!(receipt.warnings[2].contains("?reader=NAME"));
    let expected = ["gate:1 01", "dock:1 02", "gate:1 03", "belt:1 04"]
        .map(|read| format!("2026-05-14T12:00:00Z {read} -"));
    check_reads(
        "reader,epc\n,01\ndock,02\ngate,03\nbelt,04",
        from("gate"),
        &expected.each_ref().map(String::as_str),
    );
}

#[test]
fn a_body_that_is_no_table_says_what_it_is() {
    let error = |body: &[u8]| formats::reads(body, &ORIGIN).unwrap_err().to_string();
    assert!(error(b"PK\x03\x04....").contains("Office document"));
    assert!(error(b"2026-05-14T08:00:02Z,dock,1,30AA").contains("no CSV header"));
    assert_eq!(error(b"time,reader,tag\n"), "The header has no column epc.");
}

#[test]
fn names_readers_and_errors_have_limits() {
    let long = "x".repeat(201);
    check_errors(
        &check_reads(format!("reader,epc\n{long},01"), ORIGIN, &[]),
        &["limit of 200"],
    );
    assert!(matches!(
        formats::reads(b"", &from(&long)),
        Err(FormatError::Reader(_))
    ));

    let rows: String = (0..2_050).map(|number| format!("r{number},01\n")).collect();
    let (Heard { reads, .. }, receipt) =
        formats::reads(format!("reader,epc\n{rows}").as_bytes(), &ORIGIN).unwrap();
    assert_eq!(
        (reads.readers.len(), receipt.rejected, receipt.errors.len()),
        (2_000, 50, 20)
    );
}

#[test]
fn too_many_rows_are_refused_whole() {
    let body = format!("epc\n{}", "1\n".repeat(MAX_ROWS as usize + 1));
    assert_eq!(
        formats::reads(body.as_bytes(), &ORIGIN).err(),
        Some(FormatError::TooMany)
    );
}

#[test]
fn a_recording_is_read_in_pieces_and_sorted_by_site() {
    let mut recording = Recording::new(&["south", "north"]);
    let first = recording.read(CLEAN).unwrap();
    assert_eq!([shown(&first[0]), shown(&first[1])], [&[][..], &READS]);
    let rest = "2026-05-14T09:00:00Z,south,a,2,01,\n,south,a,2,01,\n2026-05-14T09:00:00Z,west,a,2,01,\n2026-05-14T09:00:00Z,,a,2,01,";
    assert_eq!(
        shown(&recording.read(rest).unwrap()[0]),
        ["2026-05-14T09:00:00Z a:2 01 -"]
    );
    check_errors(
        &recording.into_receipt(),
        &[
            "Line 5: It has no time",
            "\"west\", which is not listed",
            "which site",
        ],
    );
}

#[test]
fn the_simulator_s_reads_come_back_as_they_were() {
    let mut warehouse = simulate::Warehouse::new(simulate::Plan::default());
    warehouse.skip(300);
    for _ in 0..10 {
        let (sent, mut body) = (warehouse.step().reads, simulate::csv::READS.to_owned());
        simulate::csv::reads(&mut body, "north", &sent);
        assert_eq!(
            shown(&formats::reads(body.as_bytes(), &ORIGIN).unwrap().0.reads),
            shown(&sent)
        );
    }
}
