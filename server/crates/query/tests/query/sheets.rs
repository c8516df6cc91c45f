use std::io::{Cursor, Write};

use model::source::{DateOrder, DecimalMark, Sheet, SheetOptions};
use query::Limits;
use serde_json::{Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::fixture::Fixture;

async fn put(fixture: &Fixture, file: &[u8], options: SheetOptions) -> Result<Sheet, String> {
    let sources = fixture.engine.sources();
    let outcome = sources.put_sheet("Prices", file.to_vec().into(), options, "librarian");
    outcome.await.map_err(|error| error.to_string())
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "{text}");
}

async fn check(fixture: &Fixture, file: impl AsRef<[u8]>, expected: &Value) -> Sheet {
    let text = String::from_utf8_lossy(file.as_ref());
    let sheet = put(fixture, file.as_ref(), SheetOptions::default()).await;
    let sheet = sheet.unwrap_or_else(|error| panic!("{text}: {error}"));
    let rows = fixture.rows("SELECT * FROM sheets.prices").await;
    assert_eq!(rows, *expected, "{text}");
    sheet
}

#[tokio::test]
async fn a_price_list_reads_the_same_however_it_was_saved() {
    let fixture = Fixture::empty(Limits::default()).await;
    let expected = json!([
        ["007", "Tür", 1250.5, "2026-03-02"],
        ["120", "Stool", 49.0, "2026-12-31"],
    ]);
    let files: [&[u8]; 9] = [
        "Item,Name,Unit Price,Valid\n007,Tür,1250.50,2026-03-02\n120,Stool,49,2026-12-31\n".as_bytes(),
        b"Preise, netto\r\n\r\nITEM;NAME;UNIT PRICE;VALID\r\n007;T\xfcr;1.250,50 \x80;02.03.2026\r\n;;;\r\n120;Stool;49,- \x80;31.12.26\r\n",
        "Item,Name,Unit price,Valid\n=\"007\",Tür,\"$1,250.50\",3/2/26\n120,Stool,$49,12/31/26\nTotal,,\"$1,299.50\",\n".as_bytes(),
        "\u{feff}Item\tName\tUnit_Price\tValid\n007\tTür\t1 250,5\t02/03/2026\n120\tStool\t49\t31/12/2026\n\nPrices exclude VAT".as_bytes(),
        "Supplier:;Northwood;;\nValid from;2026-01-01;;\nItem;Name;Unit Price;Valid\nDoors;;;\n007;Tür;CHF 1'250.50;2-Mar-26\n120;Stool;CHF 49.–;31 December 2026".as_bytes(),
        "sep=|\n|Item|Name|Unit Price|Valid|\n|007|Tür|1250.5|2026/3/2|\n|Item|Name|Unit Price|Valid|\n|120|Stool|49|2026年12月31日|".as_bytes(),
        "Item, Name, Unit Price, Valid\r007, Tür, 1.2505E+03, \"March 2, 2026\"\r120, Stool, 49, 2026-12-31 00:00:00".as_bytes(),
        "Item,Name,Unit Price,Valid\n007,Tür,1250.5,2026-03-02\nSubtotal Doors,,1250.5,\n120,Stool,49,2026-12-31\n,,1299.5,".as_bytes(),
        &workbook(),
    ];
    for file in files {
        let sheet = check(&fixture, file, &expected).await;
        let names: Vec<_> = sheet.columns.iter().map(|it| &*it.name).collect();
        assert_eq!(names, ["item", "name", "unit_price", "valid"]);
    }
}

/// A cover, then a worksheet with a title, a code that only its format pads, and real dates.
fn workbook() -> Vec<u8> {
    let text =
        |at: &str, text: &str| format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let number =
        |at: &str, style: u8, value: &str| format!(r#"<c r="{at}" s="{style}"><v>{value}</v></c>"#);
    let rows = [
        (1, text("B1", "Price list")),
        (
            3,
            text("B3", "Item")
                + &text("C3", "Name")
                + &text("D3", "Unit Price")
                + &text("E3", "Valid"),
        ),
        (
            4,
            number("B4", 1, "7")
                + &text("C4", "Tür")
                + &number("D4", 0, "1250.5000000000002")
                + &number("E4", 2, "46083"),
        ),
        (
            6,
            number("B6", 1, "120")
                + &text("C6", "Stool")
                + &text("D6", "49,00")
                + &number("E6", 2, "46387"),
        ),
    ];
    let rows = rows
        .map(|(row, cells)| format!(r#"<row r="{row}">{cells}</row>"#))
        .concat();
    packed(&rows, "")
}

/// A workbook whose second worksheet has these rows.
fn packed(rows: &str, shared_text: &str) -> Vec<u8> {
    let link = |id: &str, kind: &str, to: &str| {
        let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        format!(r#"<Relationship Id="{id}" Type="{kinds}/{kind}" Target="{to}"/>"#)
    };
    let links = |links: String| format!("<Relationships>{links}</Relationships>");
    let parts = [
        ("_rels/.rels", links(link("a", "officeDocument", "xl/workbook.xml"))),
        ("xl/_rels/workbook.xml.rels", links(link("a", "worksheet", "a.xml") + &link("b", "worksheet", "b.xml"))),
        ("xl/workbook.xml", r#"<workbook xmlns:r="r"><sheets><sheet name="Cover" r:id="a"/><sheet name="List" r:id="b"/></sheets></workbook>"#.into()),
        ("xl/styles.xml", r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="000"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="14"/></cellXfs></styleSheet>"#.into()),
        ("xl/sharedStrings.xml", format!("<sst><si><t>{shared_text}</t></si></sst>")),
        ("xl/a.xml", r#"<worksheet><sheetData><row><c t="inlineStr"><is><t>Read me</t></is></c></row></sheetData></worksheet>"#.into()),
        ("xl/b.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ];
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[tokio::test]
async fn a_small_workbook_cannot_repeat_its_text_without_end() {
    let fixture = Fixture::empty(Limits::default()).await;
    let row = format!("<row>{}</row>", r#"<c t="s"><v>0</v></c>"#.repeat(900));
    let file = packed(&row.repeat(4), &"x".repeat(30_000));
    assert!(file.len() < 100_000);
    let refusal = put(&fixture, &file, SheetOptions::default()).await;
    assert_says(&refusal.unwrap_err(), "more than the limit of 100 MB");
}

#[tokio::test]
async fn a_year_of_two_digits_is_from_1970_to_2069() {
    let fixture = Fixture::empty(Limits::default()).await;
    let file = "d\n31.12.69\n13.01.70\n29/2/00\n5-Mar-99";
    let days = json!([
        ["2069-12-31"],
        ["1970-01-13"],
        ["2000-02-29"],
        ["1999-03-05"]
    ]);
    check(&fixture, file, &days).await;
    let versions = json!([["1.2.10"], ["3.4.11"]]);
    check(&fixture, "v\n1.2.10\n3.4.11", &versions).await;
}

#[tokio::test]
async fn a_reading_that_could_be_wrong_is_warned_of() {
    let fixture = Fixture::empty(Limits::default()).await;
    let cases: [(&[u8], &str); 4] = [
        (b"model,net\nA,\xa35", "encoding was guessed"),
        (
            b"model,name,\nA,Door, oak",
            "Line 2 has \"oak\" under no heading",
        ),
        (
            b"model,valid\nA,24/03/15\nB,24/11/30",
            "with its years last",
        ),
        (b"Price list\n\nmodel\nA", "Line 1 was taken as the header"),
    ];
    for (file, words) in cases {
        let sheet = put(&fixture, file, SheetOptions::default()).await.unwrap();
        assert_says(&sheet.warnings.join(" "), words);
    }
}

#[tokio::test]
async fn three_digits_after_a_mark_are_settled_or_asked_about() {
    let fixture = Fixture::empty(Limits::default()).await;
    for (file, expected) in [
        ("x;p\nA;1.250\nB;2,50", json!([["A", 1250.0], ["B", 2.5]])),
        ("x;p\nA;1.250\nB;2.50", json!([["A", 1.25], ["B", 2.5]])),
        ("x;p;q\nA;1.250;0,5", json!([["A", 1250, 0.5]])),
        ("x;p\nA;1,250", json!([["A", 1.25]])),
        ("x,p\nA,1.250", json!([["A", 1.25]])),
        ("x,p\nA,\"$1,250\"", json!([["A", 1250.0]])),
    ] {
        check(&fixture, file, &expected).await;
    }
    for file in [
        "x;p\nA;1.250",
        "x\tp\nA\t1.250",
        "x|p\nA|1,250",
        "x,p\nA,1.250 €",
        "x,p\nA,\"1,250\"",
    ] {
        let refusal = put(&fixture, file.as_bytes(), SheetOptions::default()).await;
        assert_says(&refusal.expect_err(file), "Choose the decimal mark");
    }
}

#[tokio::test]
async fn what_a_type_cannot_hold_is_kept_and_named() {
    let fixture = Fixture::empty(Limits::default()).await;
    let words = json!([
        ["A", 5, "5"],
        ["B", null, "on request"],
        ["C", null, "-"],
        ["D", -7, "(7)"]
    ]);
    let sheet = check(&fixture, "x,p\nA,5\nB,on request\nC,-\nD,(7)", &words).await;
    assert_says(&sheet.warnings[0], "\"on request\" in line 3");

    let mixed = json!([["A", 5.0, "$5"], ["B", 6.0, "6 €"]]);
    let sheet = check(&fixture, "x,p\nA,$5\nB,6 €", &mixed).await;
    assert_says(&sheet.warnings[0], "mixes EUR and USD");

    let slip = json!([["1"], ["2"], ["3"], ["4O"]]);
    let sheet = check(&fixture, "p\n1\n2\n3\n4O", &slip).await;
    assert_says(&sheet.warnings[0], "\"4O\" in line 5 is not a number");

    let codes = json!([["4006381333931", "12E3", "3/4", 0.07, true]]);
    check(
        &fixture,
        "EAN,a,b,c,d\n4006381333931,12E3,3/4,7%,Yes",
        &codes,
    )
    .await;
    check(&fixture, "p\n1,5\n2,25", &json!([[1.5], [2.25]])).await;
    let exported = "x,p,Date\n,€,-\nOak\u{a0}door,#DIV/0!,46095\nB,2,46096";
    let kept = json!([["Oak door", null, "#DIV/0!", 46095], ["B", 2, "2", 46096]]);
    let warnings = check(&fixture, exported, &kept).await.warnings.join(" ");
    assert_says(&warnings, "Line 2 was left out as the columns' units");
    assert_says(
        &warnings,
        "date looks like dates that were saved as numbers",
    );
    check(&fixture, "a,b\n", &json!([])).await;
}

#[tokio::test]
async fn doubts_are_asked_about_and_the_old_sheet_stays() {
    let mut fixture = Fixture::empty(Limits::default()).await;
    let old = json!([["A", 1]]);
    check(&fixture, "x,p\nA,1", &old).await;
    let doubtful = b"x;p;d\nA;1.200;01/02/2026";
    let refusals: [(&[u8], &str); 8] = [
        (
            doubtful,
            "Line 2: the mark in \"1.200\" could stand for thousands",
        ),
        (
            b"x,d\nA,01/02/2026",
            "Line 2: \"01/02/2026\" could have its day or its month first",
        ),
        (
            b"x,p\nA,1\nB,1,50\nC,2",
            "Line 3 has 3 values for 2 columns",
        ),
        (b"A,1.5\nB,2.5", "No line near the top reads as headings"),
        (b" \r\n", "nothing in it"),
        (b"%PDF-1.7", "a PDF document"),
        (&workbook()[..200], "cannot be read as an XLSX workbook"),
        (&b"a,".repeat(1001), "limit of 1000 columns"),
    ];
    for (file, words) in refusals {
        let refusal = put(&fixture, file, SheetOptions::default()).await;
        assert_says(&refusal.expect_err(words), words);
    }
    fixture.reopen().await;
    assert_eq!(fixture.rows("SELECT * FROM sheets.prices").await, old);

    let options = SheetOptions {
        decimal: Some(DecimalMark::Comma),
        dates: Some(DateOrder::MonthFirst),
        ..SheetOptions::default()
    };
    put(&fixture, doubtful, options).await.unwrap();
    let rows = fixture.rows("SELECT * FROM sheets.prices").await;
    assert_eq!(rows, json!([["A", 1200, "2026-01-02"]]));

    fixture
        .engine
        .sources()
        .delete_sheet("prices")
        .await
        .unwrap();
    let refusal = fixture.refusal("SELECT * FROM sheets.prices").await;
    assert_says(&refusal, "There is no table \"prices\" in sheets");
}
