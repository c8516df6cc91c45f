//! The item list.

use super::*;

#[track_caller]
fn check(body: impl AsRef<[u8]>, expected: &[&str]) -> Receipt {
    let (file, receipt) = formats::items(body.as_ref()).unwrap();
    let shown = file.items.iter().map(|item| {
        [
            &item.epc.to_string(),
            item.kind.as_str(),
            &item.product,
            &item.class,
            &item.family,
            &item.type_name,
        ]
        .join("|")
    });
    assert_eq!(shown.collect::<Vec<_>>(), expected, "{receipt:?}");
    receipt
}

#[test]
fn only_the_epc_is_needed() {
    let body = "EPC,Kind,Product,Class,Family,Type Name\n01,Case,\"Doors, 36\"\"\noak\",dry,Flush Door,900\n02,PALLET\n03\n01,item";
    check_errors(
        &check(
            body,
            &[
                "01|case|Doors, 36\" oak|dry|Flush Door|900",
                "02|pallet||||",
                "03|item||||",
                "01|item||||",
            ],
        ),
        &[],
    );
    check("Our tags\nepc\n0a\n", &["0A|item||||"]);
}

#[test]
fn rows_that_a_stray_quote_joins_are_named() {
    let body = "epc,product\n01,\"Peas\n02,Corn\n03,Pipe 2\"\n04,Tea";
    let receipt = check(
        body,
        &["01|item|Peas 02,Corn 03,Pipe 2|||", "04|item|Tea|||"],
    );
    assert!(receipt.warnings[0].starts_with("Lines 2 to 4"));
}

#[test]
fn a_spreadsheet_s_encodings_keep_their_letters() {
    let expected = ["01|item|冷冻猪肉水饺|冷冻食品||"];
    check(
        utf_16("epc\tproduct\tclass\r\n01\t冷冻猪肉水饺\t冷冻食品\r\n"),
        &expected,
    );
    let gbk = b"epc,product,class\r\n01,\xc0\xe4\xb6\xb3\xd6\xed\xc8\xe2\xcb\xae\xbd\xc8,\xc0\xe4\xb6\xb3\xca\xb3\xc6\xb7\r\n";
    check(gbk, &expected);
}

#[test]
fn bad_rows_and_unknown_columns_are_named() {
    let body = format!(
        "epc,kind,product,colour\n01,box\nTotal\n02,item,{}\n03,item,Tea, green,red\n04",
        "x".repeat(501)
    );
    let receipt = check(body, &["04|item||||"]);
    check_errors(
        &receipt,
        &[
            "Line 2: The kind \"box\"",
            "\"Total\" is not an EPC",
            "limit of 500",
            "Put quotes",
        ],
    );
    assert!(receipt.warnings[0].contains("\"colour\""));
}
