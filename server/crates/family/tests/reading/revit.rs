use simulate::compound_file;

use super::*;

/// A file with one type, whose parameters are these elements.
fn with_parameters(locale: &str, elements: &str) -> File {
    let xml =
        format!("<entry><A:family><A:part><title>T</title>{elements}</A:part></A:family></entry>");
    let info = utf16(&format!(
        "\r\nFormat: 2024\r\nLocale when saved: {locale}\r\n"
    ));
    file(
        "A.rfa",
        compound_file(&[("PartAtom", xml.as_bytes()), ("BasicFileInfo", &info)]),
    )
}

#[test]
fn a_family_is_read_whole_and_named_by_its_path() {
    assert_eq!(family_of(door_file("Door.rfa")), door());
    let expected = Family {
        name: "Tür".into(),
        collection: "a/b".into(),
        template: true,
        ..door()
    };
    assert_eq!(family_of(door_file("\\a\\b\\Tu\u{308}r.RFT")), expected);
}

#[test]
fn a_localized_family_keeps_its_names_and_gets_english_kinds() {
    let xml = r#"<entry><category><term>常规模型</term><scheme>adsk:revit:grouping</scheme></category>
        <A:family><主体>墙</主体><A:part><title> </title>
          <宽度 typeOfParameter="长度" units="mm">900</宽度>
          <title typeOfParameter="Да/Нет">Да</title>
          <Function>R &amp; D &#x95E8;</Function>
          <Empty typeOfParameter="Text"/>
        </A:part></A:family></entry>"#;
    let family = family_of(file(
        "A.rfa",
        compound_file(&[("PartAtom", xml.as_bytes())]),
    ));
    assert_eq!(family.category.as_deref(), Some("Generic Models"));
    assert_eq!(family.host.as_deref(), Some("Wall"));
    assert_eq!(family.types[0].name, "A");
    let values = family.types[0]
        .parameters
        .iter()
        .map(|p| (p.name.as_str(), p.kind.as_str(), p.value.as_str(), p.number));
    let expected = [
        ("宽度", "length", "900", Some(0.9)),
        ("title", "boolean", "Да", Some(1.0)),
        ("Function", "text", "R & D 门", None),
    ];
    assert_eq!(values.collect::<Vec<_>>(), expected);
}

#[test]
fn an_ambiguous_number_is_settled_by_other_values_then_by_the_locale() {
    let cases = [
        ("ENU", "1,200", "0,90", Some(1.2)),
        ("DEU", "1,200", "0.90", Some(1200.0)),
        ("DEU", "1,200", "1", Some(1.2)),
        ("DEU", "1.200", "0,90", Some(1200.0)),
        ("ENU", "1.200", "1", Some(1.2)),
        ("ENU", "1,200", "1", None),
        ("DEU", "1.200", "1", None),
    ];
    for (locale, text, other, number) in cases {
        let length =
            |name, text| format!(r#"<{name} typeOfParameter="Length" units="m">{text}</{name}>"#);
        let family = family_of(with_parameters(
            locale,
            &(length("A", text) + &length("B", other)),
        ));
        let read = value(&family.types[0], "A");
        assert_eq!(
            (read.value.as_str(), read.number),
            (text, number),
            "{locale} {other}"
        );
        assert_eq!(
            family
                .warnings
                .iter()
                .any(|warning| warning.contains("ambiguous")),
            number.is_none()
        );
    }
}

#[test]
fn a_value_that_cannot_be_parsed_keeps_its_text() {
    let elements = r#"<W typeOfParameter="Length" units="mm">9OO</W><H typeOfParameter="Length" units="ells">2</H>"#;
    let family = family_of(with_parameters("ENU", elements));
    assert_eq!(value(&family.types[0], "W").value, "9OO");
    assert_eq!(
        family.warnings,
        [
            r#"Type "T": "9OO" in "W" is not a length. It was kept as text, with no number."#,
            r#"Type "T": "2" in "H" is in "ells", which is not a known unit of length. It was kept as text, with no number."#,
        ]
    );
}

#[test]
fn an_old_file_is_kept_with_its_picture_and_without_its_path() {
    let info = utf16(
        "\r\nRevit Build: Autodesk Revit 2011 (Build: 20100224_1515)\r\nLast Save Path: C:\\Users\\librarian\\A.rfa",
    );
    let jpeg = b"\xff\xd8\xff pixels \xff\xd9";
    let family = family_of(file(
        "A.rfa",
        compound_file(&[("BasicFileInfo", &info), ("RevitPreview4.0", jpeg)]),
    ));
    assert_eq!((family.revit_version, family.types.len()), (Some(2011), 0));
    assert!(family.warnings[0].contains("Revit 2011, which is too old"));
    assert!(!format!("{family:?}").contains("librarian"));
    assert_eq!(family.thumbnail.unwrap().bytes(), jpeg);
}

#[test]
fn empty_and_renamed_files_are_rejected_with_the_cause() {
    let project = compound_file(&[("BasicFileInfo", &utf16("\r\nFormat: 2023\r\n"))]);
    let cases = [
        (Vec::new(), "is empty"),
        (b"%PDF-1.7".to_vec(), "a PDF document"),
        (b"\n<!DOCTYPE html>".to_vec(), "a web page"),
        (b"Some notes".to_vec(), "plain text"),
        (zipped([door_file("Door.rfa")]), "a zip archive"),
        (compound_file(&[]), "no streams"),
        (
            compound_file(&[("WordDocument", b"text")]),
            "none of Revit's streams",
        ),
        (project, "a project"),
    ];
    for (bytes, words) in cases {
        check_rejected(file("A.rfa", bytes), words);
    }
    check_rejected(door_file("doors/.rfa"), "no name");
}

#[test]
fn a_cut_is_noticed_even_in_a_stream_that_is_never_read() {
    let bytes = compound_file(&[("PartAtom", b"<entry/>"), ("Geometry", &[7; 20_000])]);
    for length in (1..bytes.len())
        .step_by(509)
        .chain([4096, bytes.len() - 4096, bytes.len() - 1])
    {
        check_rejected(file("A.rfa", &bytes[..length]), "cut short");
    }
    assert_eq!(
        family_of(file("A.rfa", [&bytes[..], b"appended"].concat())).name,
        "A"
    );
}

#[test]
fn xml_is_held_to_its_limits() {
    let cases = [
        ("<A>1</B>".to_owned(), "damaged"),
        ("<A>&defined;</A>".to_owned(), "damaged"),
        ("<A>".repeat(40), "32 levels"),
        ("<A>1</A>".repeat(2001), "2000 parameters"),
        (format!("<A>{}</A>", "x".repeat(32_768)), "32767 characters"),
        (format!("<{0}>1</{0}>", "x".repeat(501)), "500 characters"),
    ];
    for (elements, words) in cases {
        check_rejected(with_parameters("ENU", &elements), words);
    }
    check_rejected(
        file(
            "A.rfa",
            compound_file(&[("PartAtom", b"<entry><A:family>")]),
        ),
        "cut short",
    );
}
