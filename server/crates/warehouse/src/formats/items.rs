//! The item list: what each tag is on.

use family::text::quoted;
use model::{epc::Epc, item::ItemKind, receipt::Receipt};
use serde::{Deserialize, Serialize};
use track::Listed;

use super::{
    FormatError,
    cell::{self, MAX_NAME_CHARS, MAX_TEXT_CHARS},
    decode,
    table::{Header, Schema, key},
    tally::{Fault, Tally},
};

const SCHEMA: Schema<6> = Schema {
    columns: [
        &["epc", "epchex"],
        &["kind"],
        &["product", "productname"],
        &["class"],
        &["family"],
        &["typename"],
    ],
    required: &[0],
    must_reach: 0,
    example: "epc,kind,product,class",
};

/// A text is empty for none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedItem {
    pub epc: Epc,
    pub kind: ItemKind,
    pub product: String,
    pub class: String,
    pub family: String,
    pub type_name: String,
}

pub struct ItemFile {
    /// In the order of the file, so that the later of two rows for one tag can win.
    pub items: Vec<ListedItem>,
    /// Which it has of `kind`, `product`, `class` and `family`. It says nothing of the others.
    pub has_columns: [bool; 4],
}

impl ListedItem {
    pub fn listed(&self) -> Listed {
        Listed {
            epc: self.epc.clone(),
            kind: self.kind,
            class: self.class.clone(),
            link: String::new(),
        }
    }
}

pub fn items(body: &[u8]) -> Result<(ItemFile, Receipt), FormatError> {
    let text = decode(body)?;
    let (header, mut rows) = Header::find(&text, &SCHEMA)?;
    let (mut items, mut tally) = (Vec::new(), Tally::for_body());
    for name in header.unknown() {
        tally.warn(format!(
            "The column {} was left out. The known ones are epc, kind, product, class, family and type_name.",
            quoted(name)
        ));
    }
    header.read(
        &mut rows,
        &mut tally,
        |[epc, kind, product, class, family, type_name]| {
            items.push(ListedItem {
                epc: cell::epc(epc)?,
                kind: parse_kind(kind)?,
                product: cell::text("product", product, MAX_TEXT_CHARS)?,
                class: cell::text("class", class, MAX_NAME_CHARS)?,
                family: cell::text("family", family, MAX_TEXT_CHARS)?,
                type_name: cell::text("type", type_name, MAX_TEXT_CHARS)?,
            });
            Ok(())
        },
    )?;
    let has_columns = [1, 2, 3, 4].map(|column| header.place(column).is_some());
    if header.place(5).is_some() && header.place(4).is_none() {
        tally.warn("The column type_name was left out, as it needs the column family beside it.");
    }
    let file = ItemFile { items, has_columns };
    Ok((file, tally.into_receipt()))
}

fn parse_kind(text: &str) -> Result<ItemKind, Fault> {
    match key(text).as_str() {
        _ if text.is_empty() => Ok(ItemKind::Item),
        "item" => Ok(ItemKind::Item),
        "case" => Ok(ItemKind::Case),
        "pallet" => Ok(ItemKind::Pallet),
        _ => Err(format!(
            "The kind {} is not item, case or pallet.",
            quoted(text)
        )),
    }
}
