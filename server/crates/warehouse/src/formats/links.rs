//! Links from tags and product codes to the library's types, as CSV or JSON.

use family::text::quoted;
use model::{
    epc::{Epc, Gtin},
    link::NewLinks,
    receipt::Receipt,
};

use super::{
    FormatError,
    cell::{self, MAX_TEXT_CHARS},
    decode, json,
    table::{Header, Schema},
    tally::{Fault, Place, Tally},
};
use crate::Link;

const MAX_NAMED_ERRORS: usize = 1_000;

const SCHEMA: Schema<7> = Schema {
    columns: [
        &["epc", "epchex"],
        &["gtin", "ean", "upc", "barcode"],
        &["product", "productcode", "productname", "sku"],
        &["typeid"],
        &["family", "familyname"],
        &["typename", "type"],
        &["familyandtype"],
    ],
    required: &[],
    must_reach: 0,
    example: "gtin,family,type_name",
};

pub enum Subject {
    Tag(Epc),
    Product(String),
}

/// Offers each to `take`, which may reject it.
pub fn links(
    body: &[u8],
    mut take: impl FnMut(Subject, Link) -> Result<(), Fault>,
) -> Result<Receipt, FormatError> {
    let (text, mut tally) = (decode(body)?, Tally::for_body().naming(MAX_NAMED_ERRORS));
    let mut offer = |cells: [&str; 7]| row(cells).and_then(|(subject, link)| take(subject, link));
    if json::is_json(&text) {
        let new = serde_json::from_str::<NewLinks>(&text);
        let new = new.map_err(|error| FormatError::Json(error.to_string()))?;
        for (number, it) in (1..).zip(&new.links) {
            let cells = [
                &it.epc,
                "",
                &it.product,
                &it.type_id,
                &it.family,
                &it.type_name,
                "",
            ];
            tally.count(Place::Entry(number), offer(cells.map(str::trim)))?;
        }
        return Ok(tally.into_receipt());
    }
    let (header, mut rows) = Header::find(&text, &SCHEMA)?;
    let has_any = |columns: &[usize]| columns.iter().any(|&it| header.place(it).is_some());
    if !has_any(&[0, 1, 2]) {
        return Err(FormatError::NoColumn("epc, gtin or product"));
    } else if !has_any(&[3, 4, 5, 6]) {
        return Err(FormatError::NoColumn("family, type_name or type_id"));
    }
    header.read(&mut rows, &mut tally, offer)?;
    Ok(tally.into_receipt())
}

fn row(
    [epc, gtin, product, type_id, family, type_name, both]: [&str; 7],
) -> Result<(Subject, Link), Fault> {
    let subject = match (epc, gtin, product) {
        ("", "", "") => return Err("It names no tag or product.".into()),
        ("", "", code) => Subject::Product(product_code(code)?),
        ("", gtin, _) => Subject::Product(parse_gtin(gtin)?.to_string()),
        (epc, ..) => Subject::Tag(cell::epc(epc)?),
    };
    let (family, type_name) = both.split_once(':').unwrap_or((family, type_name));
    let link = Link {
        product: Box::default(),
        type_id: cell::text("type id", type_id, MAX_TEXT_CHARS)?.into(),
        family: cell::text("family", family, MAX_TEXT_CHARS)?.into(),
        type_name: cell::text("type", type_name, MAX_TEXT_CHARS)?.into(),
    };
    Ok((subject, link))
}

fn product_code(text: &str) -> Result<String, Fault> {
    match is_rounded(text) {
        true => parse_gtin(text).map(|gtin| gtin.to_string()),
        false => cell::text("product", text, MAX_TEXT_CHARS),
    }
}

fn parse_gtin(text: &str) -> Result<Gtin, Fault> {
    let bare = text.trim_matches(['=', '"', '\'']);
    // A program that took the code for a number may have given it decimals.
    let digits = match bare.rsplit_once(['.', ',']) {
        Some((whole, "0" | "00")) => whole,
        _ => bare,
    };
    let digits = digits.replace([',', '.', '-'], "");
    digits.parse().map_err(|error| match is_rounded(text) {
        true => format!(
            "The code {} was rounded by a spreadsheet. Format its column as text, and fill it again.",
            quoted(text)
        ),
        false => format!("{} {error}.", quoted(text)),
    })
}

fn is_rounded(text: &str) -> bool {
    text.contains("E+") && text.replace(',', ".").parse::<f64>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With a zero after it, this code would pass as another.
    #[test]
    fn a_gtin_that_was_saved_as_a_number_is_the_same_code() {
        let clean = parse_gtin("4006381333009").unwrap();
        for text in [
            "4006381333009.0",
            "4006381333009,00",
            "4,006,381,333,009",
            "4,006,381,333,009.00",
            "4-006381-333009",
        ] {
            assert_eq!(parse_gtin(text).as_ref(), Ok(&clean), "{text}");
        }
    }
}
