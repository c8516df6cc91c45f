//! Schedules, in the shapes that Revit's export options give.

use family::schedule::{ScheduleError, read};

const NEEDS: [&str; 2] = ["Flush Door|900 x 2100||3", "Panel Door|36\" x 84\"||1"];

fn needs(bytes: &[u8]) -> (Vec<String>, Vec<String>) {
    let (rows, receipt) = read(bytes).unwrap();
    let rows = rows
        .iter()
        .map(|it| format!("{}|{}|{}|{}", it.family, it.type_name, it.model, it.needed));
    (rows.collect(), receipt.errors)
}

/// Cells are parted by `|`. It is saved as Revit does by default, and then as people do.
#[track_caller]
fn check(lines: &[&str], expected: &[&str]) {
    let saved = |delimiter: &str, end: &str| {
        let quoted = |cell: &str| format!("\"{}\"", cell.replace('"', "\"\""));
        let line = |line: &&str| Vec::from_iter(line.split('|').map(quoted)).join(delimiter) + end;
        lines.iter().map(line).collect::<String>()
    };
    let utf16 = format!("\u{feff}{}", saved("\t", "\r\n"));
    let utf16 = Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes));
    let bare = lines.join("\n").replace('|', "\t");
    let others = [
        saved(",", "\n"),
        saved(";", "\r\n\r\n"),
        saved(" ", "\r\n"),
        bare,
    ];
    for bytes in [utf16].into_iter().chain(others.map(String::into_bytes)) {
        let (rows, errors) = needs(&bytes);
        assert_eq!(errors, [""; 0]);
        assert_eq!(rows, expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn each_instance_counts_once() {
    let lines = [
        "Door Schedule||",
        "Mark|Family and Type|Level",
        "||",
        "D1|Flush Door: 900 x 2100|L1",
        "D2|Panel Door: 36\" x 84\"|L1",
        "D3|Flush Door: 900 x 2100|L2",
        "D4|Flush Door: 900 x 2100|L2",
        "Grand total: 4||",
    ];
    check(&lines, &NEEDS);
}

#[test]
fn groups_titles_and_totals_are_not_goods() {
    let lines = [
        "Doors by level||",
        "FAMILY|type|Count",
        "Level 1||",
        "Flush Door|900 x 2100|1",
        "Panel Door|36\" x 84\"|1",
        "Level 1: 2||2",
        "||",
        "Level 2||",
        "Flush Door|900 x 2100|2",
        "||2",
        "Grand total: 4||4",
    ];
    check(&lines, &NEEDS);
}

#[test]
fn headings_can_be_grouped_or_in_another_language() {
    let rows = ["Flush Door|900 x 2100|3", "Panel Door|36\" x 84\"|1"];
    for head in [
        &["Identity||Count", "Family|Type|"][..],
        &["Türliste||", "Familie|Typ|Anzahl"],
        &["族|类型|合计"],
    ] {
        check(&[head, &rows].concat(), &NEEDS);
    }
}

#[test]
fn a_model_number_stands_in_for_a_type_and_counts_can_be_grouped() {
    check(
        &["Model|Count", "FD-90|1,200", "FD-90|1.200", "FD-30|2.00"],
        &["||FD-90|2400", "||FD-30|2"],
    );
}

#[test]
fn a_row_that_cannot_be_counted_is_named_and_the_rest_are_kept() {
    let (rows, errors) = needs(b"Mark\tType\tCount\nD1\tWide\t2\nD2\tNarrow\t1.5\nD3\t\t7\n");
    assert_eq!(rows, ["|Wide||2"]);
    assert_eq!(
        errors,
        [
            "Line 3: The count \"1.5\" is not a whole number.",
            "Line 4: It names no type. If it stands for several, sort the schedule by type.",
        ]
    );
    assert_eq!(
        read(b"Mark\tWidth\nD1\t900\n"),
        Err(ScheduleError::NoHeader)
    );
}

#[test]
fn a_schedule_that_is_grouped_by_type_counts_no_title_or_footer() {
    let (a, b) = ("Flush Door: 900 x 2100", "Panel Door: 36\" x 84\"");
    for lines in [
        "Family and Type|Note/A|/A|x/A|/B|x",
        "Family and Type|Note/A|/A|x/A|/A|x/B|/B|x",
        "Family and Type|Note/A|/A|x/A|x/A|x/A: 3|/B|/B|x/B: 1|/Grand total: 4|",
        "Family and Type|Note/A|/A|x/A|x/A|x/A|/B|/B|x/B|",
        "Family and Type|Count/A|/A|1/A|2/A|3/B|/B|1/B|1",
        "Family and Type|Count/A|3/A|3/B|1/B|1/|4",
        "Family and Type|Count/A|1/A|1/A|1/B|1",
    ] {
        let lines = lines.replace('A', a).replace('B', b);
        check(&Vec::from_iter(lines.split('/')), &NEEDS);
    }
}
