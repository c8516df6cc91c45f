use super::*;

const A: &str = r#"{"name": "A", "types": [{"name": "T", "parameters": []}]}"#;
const B: &str = r#"{"name": "B", "collection": "/own\\place", "types": []}"#;

fn with_parameters(parameters: &str) -> File {
    let types = format!(r#"[{{"name": "T", "parameters": [{parameters}]}}]"#);
    file("a.json", format!(r#"{{"name": "A", "types": {types}}}"#))
}

#[test]
fn objects_arrays_and_lines_are_read_under_either_extension() {
    let pretty = |text: &str| text.replace(", ", ",\r\n  ");
    let cases = [
        (format!("{A}\n{B}\n"), "line 1", "line 2"),
        (format!("\u{feff}\r\n  {A}\r\n \r\n{B}"), "line 2", "line 4"),
        (format!("\u{feff}{A}\n\u{feff}{B}"), "line 1", "line 2"),
        (format!("{A}\r\r{B}\r"), "line 1", "line 3"),
        (format!("[{A},{B}]\n"), "family 1", "family 2"),
        (pretty(&format!("[ {A} , {B} ]")), "family 1", "family 2"),
        (pretty(&format!("{A}\n{B}")), "family 1", "family 2"),
    ];
    for (text, first, second) in cases {
        for path in ["in/a.json", "in/a.jsonl"] {
            let expected = [
                format!("{path}, {first}: [in] A, types: 1"),
                format!("{path}, {second}: [own/place] B, types: 0"),
            ];
            assert_eq!(outcomes([file(path, &text)]), expected);
        }
    }
    assert_eq!(
        outcomes([file("a.json", utf16(&format!("\u{feff}{A}")))]),
        ["a.json: [] A, types: 1"]
    );
}

#[test]
fn keys_are_read_in_any_letter_case() {
    let clean = r#"{"name": "A", "revit_version": 2024, "types": [{"name": "T", "parameters": [
        {"name": "Width", "value": 9, "unit": "mm"}]}]}"#;
    let typed = r#"{"NAME": "A", "Revit_Version": 2024, "TYPES": [{"Name": "T", "parameterS": [
        {"nAme": "Width", "VALUE": 9, "Units": "mm"}]}]}"#;
    let [clean, typed] = [clean, typed].map(|text| family_of(file("a.json", text)));
    assert_eq!(typed.revit_version, Some(2024));
    assert_eq!(typed.types, clean.types);
}

#[test]
fn a_bad_line_spares_the_others() {
    let lines = [
        b"{\"name\": \"Cut",
        A.as_bytes(),
        b"{\"name\": \"T\xfcr\"}",
        b"[1]",
        b"{}",
        B.as_bytes(),
    ];
    assert_eq!(
        outcomes([file("a.jsonl", lines.join(&b'\n'))]),
        [
            "a.jsonl, line 1: rejected: The JSON is cut short: EOF while parsing a string at column 13.",
            "a.jsonl, line 2: [] A, types: 1",
            "a.jsonl, line 3: rejected: The text is not UTF-8. Save it again as UTF-8.",
            "a.jsonl, line 4: rejected: This JSON is not in the form of a family: it is a list, not an object.",
            r#"a.jsonl, line 5: rejected: This JSON is not in the form of a family: it has no "name"."#,
            "a.jsonl, line 6: [own/place] B, types: 0",
        ]
    );
}

#[test]
fn values_are_read_as_people_write_them() {
    let cases = [
        (
            r#""kind": "length", "value": 900, "unit": "mm""#,
            "length",
            "900",
            Some(0.9),
        ),
        (
            r#""kind": "Länge", "value": " 0,9 ", "unit": "M""#,
            "length",
            "0,9",
            Some(0.9),
        ),
        (
            r#""kind": "LENGTH", "value": "3' - 0\"""#,
            "length",
            "3' - 0\"",
            Some(0.9144),
        ),
        (
            r#""Kind": "length", "Value": 9e2, "Unit": "mm""#,
            "length",
            "9e2",
            Some(0.9),
        ),
        (
            r#""value": "36", "unit": "inches""#,
            "length",
            "36",
            Some(0.9144),
        ),
        (r#""value": 1.200"#, "number", "1.200", Some(1.2)),
        (r#""value": true"#, "boolean", "true", Some(1.0)),
        (r#""value": "007""#, "text", "007", None),
        (
            r#""kind": "text", "value": 1.10, "number": 5"#,
            "text",
            "1.10",
            None,
        ),
        (
            r#""kind": "Yes/No", "value": "否""#,
            "boolean",
            "否",
            Some(0.0),
        ),
        (r#""kind": "Slope", "value": 2"#, "slope", "2", None),
        (
            r#""kind": "length", "value": "950", "unit": "mm", "number": 0.9"#,
            "length",
            "950",
            Some(0.95),
        ),
        (
            r#""kind": "length", "value": "1.200", "unit": "mm", "number": 1.2"#,
            "length",
            "1.200",
            Some(1.2),
        ),
        (
            r#""kind": "length", "value": "900", "number": 0.9"#,
            "length",
            "900",
            Some(0.9),
        ),
        (
            r#""kind": "length", "value": 9, "unit": "m", "inherited": true"#,
            "length",
            "9",
            None,
        ),
    ];
    for (fields, kind, text, number) in cases {
        let family = family_of(with_parameters(&format!(r#"{{"name": "P", {fields}}}"#)));
        let read = value(&family.types[0], "P");
        assert_eq!(
            (read.kind.as_str(), read.value.as_str(), read.number),
            (kind, text, number),
            "{fields}"
        );
        assert_eq!(family.warnings, [""; 0]);
    }
}

#[test]
fn doubtful_fields_get_warnings() {
    let text = r#"{"name": "A", "revit_version": 24, "thumbnail": "PHN2Zz4=", "types": [
        {"name": 1, "parameters": [
          {"name": "W", "kind": "length", "value": 900}, {"name": "W", "value": "again"},
          {"name": "Unset", "value": null}, {"name": "Misspelt", "valeu": 1}]},
        {"name": "U", "params": []}]}"#;
    let family = family_of(file("a.json", text));
    assert_eq!(family.types[0].parameters.len(), 1);
    assert_eq!(
        family.warnings,
        [
            r#"Type "1": "900" in "W" has no unit. It was kept as text, with no number."#,
            r#"Type "1": "Misspelt" has no "value", and was left out."#,
            r#"Parameter "W" is repeated. The first was kept."#,
            r#"Type "U" has no "parameters"."#,
            r#"revit_version "24" is not a year such as 2024, and was left out."#,
            "The thumbnail was left out. It must be a PNG or JPEG image of at most 1 MB, in base64.",
        ]
    );
}

#[test]
fn what_is_not_a_family_is_rejected_with_the_cause() {
    let cases = [
        (" \n".to_owned(), "blank"),
        ("[]".to_owned(), "no families"),
        (format!("[{A},\n{}", &B[..20]), "cut short"),
        (format!("[{A},\n]"), "expected value at line 2"),
        (
            r#"{"name": "a-package", "version": "1.0"}"#.to_owned(),
            r#"it has no "types""#,
        ),
        (
            r#"{"name": "A", "types": [{}]}"#.to_owned(),
            r#"type 1 has no "name""#,
        ),
        (
            r#"{"name": "A", "types": {}}"#.to_owned(),
            "expected a list",
        ),
        (
            format!(
                r#"{{"name": {}1{}}}"#,
                "[".repeat(100_000),
                "]".repeat(100_000)
            ),
            "a list or an object",
        ),
        (
            format!(r#"{{"name": "{}", "types": []}}"#, "x".repeat(501)),
            "500 characters",
        ),
        ("%PDF-1.7".to_owned(), "a PDF document"),
    ];
    for (text, words) in cases {
        check_rejected(file("a.json", text), words);
    }
    check_rejected(with_parameters(&["{}"; 520_001].join(",")), "500000 values");
}

#[test]
fn a_download_imports_as_the_same_family() {
    let files = simulate::library(1, 26)
        .into_iter()
        .map(|made| file(&made.path, made.bytes));
    for entry in read(files) {
        let Content::Revit { family, .. } = entry.content else {
            panic!("{entry:?}")
        };
        let stored = model::family::StoredFamily {
            id: model::family::FamilyId(7),
            revision: 2,
            latest_revision: 3,
            retired: false,
            original: None,
            catalog: None,
            family,
        };
        assert_eq!(
            family_of(file("a.json", serde_json::to_vec_pretty(&stored).unwrap())),
            stored.family
        );
    }
}
