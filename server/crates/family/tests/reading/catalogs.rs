use encoding_rs::{GBK, WINDOWS_1251, WINDOWS_1252};
use family::apply_catalog;

use super::*;

const CLEAN: &str = ",Width##LENGTH##METERS,Glazed##OTHER##\nSmall,0.75,1\nLarge,1.25,0\n";

#[track_caller]
fn applied(catalog: impl AsRef<[u8]>) -> Family {
    let mut family = door();
    apply_catalog(&mut family, &file("doors/Door.txt", catalog)).unwrap();
    family
}

fn numbers(family: &Family, name: &str) -> Vec<Option<f64>> {
    family
        .types
        .iter()
        .map(|each| value(each, name).number)
        .collect()
}

#[test]
fn rows_inherit_from_their_namesake_or_else_from_the_first_type() {
    let family = applied(",Width##LENGTH##INCHES\nWide,36\nNew,40\nBlank,\n");
    let [wide, new, blank] = &family.types[..] else {
        panic!("{family:?}")
    };
    let seen = |of, name| {
        let Parameter {
            value,
            number,
            inherited,
            ..
        } = value(of, name);
        (value.as_str(), *number, *inherited)
    };
    assert_eq!(seen(wide, "Width"), ("36", Some(0.9144), false));
    assert_eq!(seen(wide, "Rough Width"), ("1000", Some(1.0), false));
    assert_eq!(seen(wide, "Leaf Material"), ("橡木", None, false));
    assert_eq!(seen(new, "Rough Width"), ("1000", None, true));
    assert_eq!(seen(new, "Glazed"), ("No", Some(0.0), true));
    assert_eq!(seen(new, "Leaf Material"), ("Pine & <Oak>", None, true));
    assert_eq!(seen(blank, "Width"), ("800", None, true));
    assert!(family.warnings.is_empty());
}

#[test]
fn a_column_takes_from_the_family_what_its_header_leaves_unsaid() {
    let family = applied(
        ",leaf material##OTHER##,Width##other##,Part ###OTHER##,Flow##piping_flow##gallons_us_per_minute,Drop##NEW_SPEC##FEET\nA,Ash,700,007,60 GPM,2",
    );
    let seen = |name| {
        let Parameter {
            kind, unit, number, ..
        } = value(&family.types[0], name);
        (kind.as_str(), unit.as_deref(), *number)
    };
    assert_eq!(seen("Leaf Material"), ("material", None, None));
    assert_eq!(seen("Width"), ("length", Some("mm"), Some(0.7)));
    assert_eq!(seen("Part #"), ("text", None, None));
    assert_eq!(seen("Flow"), ("flow", Some("GPM"), Some(0.003_785_411_784)));
    assert_eq!(seen("Drop"), ("length", Some("ft"), Some(0.6096)));
    assert!(value(&family.types[0], "Leaf Material").guid.is_some());
}

#[test]
fn a_catalog_reads_the_same_however_it_was_saved() {
    let variants = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n,,\n"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t").replace('.', ","),
        CLEAN.replace("LENGTH##METERS", "Length##meters"),
        CLEAN
            .lines()
            .map(|line| format!("\"{}\"\n", line.replace(',', "\",\"")))
            .collect(),
        CLEAN.replace(",1\n", ",1.0\n").replace("0.75", "０．７５"),
        CLEAN.replace("Small", "\u{a0}Sma\0ll"),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}"),
        format!("Type{CLEAN}"),
        format!("sep=,\n## Door sizes, 2024\n\n{CLEAN}"),
        CLEAN.replace("Large", ",Width##LENGTH##METERS,Glazed##OTHER##\nLarge"),
    ];
    let variants = variants.into_iter().map(String::into_bytes);
    for bytes in variants.chain([utf16(&format!("\u{feff}{CLEAN}"))]) {
        let (family, text) = (applied(&bytes), String::from_utf8_lossy(&bytes));
        let names: Vec<_> = family.types.iter().map(|each| each.name.as_str()).collect();
        assert_eq!(names, ["Small", "Large"], "{text}");
        assert_eq!(
            numbers(&family, "Width"),
            [Some(0.75), Some(1.25)],
            "{text}"
        );
        assert_eq!(numbers(&family, "Glazed"), [Some(1.0), Some(0.0)], "{text}");
        assert_eq!(family.warnings, [""; 0], "{text}");
    }
}

#[test]
fn legacy_encodings_are_read() {
    let cases = [
        (WINDOWS_1252, "Größe", "Tür® 900"),
        (GBK, "材质", "单扇平开门"),
        (WINDOWS_1251, "Материал", "Дверь деревянная"),
    ];
    for (encoding, column, name) in cases {
        let family = applied(
            encoding
                .encode(&format!(",{column}##OTHER##\r\n{name},1\r\n"))
                .0,
        );
        assert_eq!(family.types[0].name, name);
        assert_eq!(family.types[0].parameters[0].name, column);
    }
}

#[test]
fn an_ambiguous_number_is_settled_or_left_empty() {
    let widths = |rows: &str| {
        let delimiter = &rows[1..2];
        numbers(
            &applied(format!("{delimiter}Width##LENGTH##METERS\n{rows}")),
            "Width",
        )
    };
    assert_eq!(widths("A,\"1,200\"\nB,0.5"), [Some(1200.0), Some(0.5)]);
    assert_eq!(widths("A\t1,200\nB\t0,5"), [Some(1.2), Some(0.5)]);
    assert_eq!(widths("A;1,200"), [Some(1.2)]);
    assert_eq!(widths("A\t1,200"), [None]);
    assert_eq!(widths("A;1.200"), [None]);
}

#[test]
fn faults_name_their_line_and_spare_the_other_rows() {
    let family = applied(
        ",Width##LENGTH##MILLIMETERS,Width##LENGTH##INCHES\nA,9OO,1\nB,900,5,1\n,900,1\nA,1,1\nC,700\nSizes may vary\n",
    );
    assert_eq!(numbers(&family, "Width"), [None, Some(0.7)]);
    assert_eq!(
        family.warnings,
        [
            r#"Door.txt, line 1: Column "Width" is repeated. The first was kept."#,
            r#"Door.txt, line 2: "9OO" in "Width" is not a length. It was kept as text, with no number."#,
            "Door.txt, line 3: The row has 3 values for 2 columns. Put quotes around any value that holds the separator. The row was left out.",
            "Door.txt, line 4: The row has no type name in its first cell. The row was left out.",
            r#"Type "A" is repeated. The first was kept."#,
            "Door.txt, line 6: The row ends after 1 of 2 values. The rest were taken as empty.",
            r#"Door.txt, line 7: "Sizes may vary" has no cells after it. The row was left out."#,
        ]
    );
}

#[test]
fn a_catalog_that_cannot_be_used_leaves_the_family_as_it_was() {
    let rows: String = (0..20_001).map(|row| format!("{row},1\n")).collect();
    let columns: String = (0..2001)
        .map(|column| format!(",C{column}##OTHER##"))
        .collect();
    let cases = [
        ("# Notes, in Markdown\n## Sizes\n".to_owned(), "no header"),
        (",Width##LENGTH##METERS\n".to_owned(), "no row"),
        (
            ",Width##LENGTH##METERS\nA,0,9\n".to_owned(),
            "line 2: The row has 2 values",
        ),
        (
            "Width##LENGTH##METERS,Type\n0.9,A".to_owned(),
            "first column",
        ),
        ("PK\x03\x04".to_owned(), "an Office document"),
        (format!(",A##OTHER##\n{rows}"), "20000 types"),
        (format!("{columns}\nA,1"), "2000 parameters"),
        (" ".repeat(20_000_001), "20 MB"),
    ];
    for (text, words) in cases {
        let mut family = door();
        let error = apply_catalog(&mut family, &file("Door.txt", text)).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
        assert_eq!(family, door());
    }
}

#[test]
fn inheritance_cannot_multiply_a_small_file_without_bound() {
    let mut family = door();
    family.types[0].parameters[3].value = "x".repeat(30_000);
    let rows: String = (0..2000).map(|row| format!("{row},1\n")).collect();
    let error = apply_catalog(
        &mut family,
        &file("Door.txt", format!(",A##OTHER##\n{rows}")),
    );
    assert!(error.unwrap_err().to_string().contains("50 MB of text"));
}
