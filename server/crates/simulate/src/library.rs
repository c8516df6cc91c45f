//! A library as a design firm with offices in several countries might keep it.

mod catalog;
mod design;
mod materials;
mod products;

use std::collections::HashMap;

use fastrand::Rng;
use model::{family::Family, kind::Kind, units::UnitSystem};

use self::{
    design::Design,
    products::{PRODUCTS, Product},
};
use crate::{GeneratedFile, language::Language, revit};

#[derive(Clone, Copy)]
struct Office {
    language: Language,
    units: UnitSystem,
    /// Where its families are kept, if not with those of their trade.
    collection: Option<&'static str>,
    /// Who makes them, if not the firms of their trade.
    maker: Option<&'static str>,
}

const HOME: Office = Office {
    language: Language::English,
    units: UnitSystem::Metric,
    collection: None,
    maker: None,
};
const US: Office = Office {
    units: UnitSystem::Imperial,
    collection: Some("Offices/Chicago"),
    ..HOME
};
const GERMANY: Office = Office {
    language: Language::German,
    collection: Some("Offices/München"),
    maker: Some("Beispielwerk GmbH"),
    ..HOME
};
const CHINA: Office = Office {
    language: Language::Chinese,
    collection: Some("Offices/上海"),
    maker: Some("示例建材"),
    ..HOME
};

/// Offices, products and catalogs take turns instead of being drawn by lot, so that even a small
/// library has some of each. The three periods share no factor, so that every combination occurs.
const OFFICES: [Office; 11] = [
    HOME, HOME, HOME, US, HOME, GERMANY, HOME, HOME, CHINA, US, HOME,
];
const CATALOG_PERIOD: usize = 7;

const SERIES: [&str; 16] = [
    "Arden", "Bray", "Calder", "Dovey", "Eden", "Fowey", "Glaven", "Humber", "Isla", "Kennet",
    "Lune", "Medway", "Nene", "Orwell", "Ribble", "Severn",
];

/// `count` families with drawn thumbnails, and the type catalogs of some of them.
///
/// Twelve or more always include doors of pine and doors of other woods, a type catalog, imperial
/// units, German and Chinese.
pub fn library(seed: u64, count: usize) -> Vec<GeneratedFile> {
    let mut rng = Rng::with_seed(seed);
    let first_series = rng.u32(..SERIES.len() as u32) as usize;
    let mut made = HashMap::new();
    let mut files = Vec::new();
    for index in 0..count {
        let (product, office) = (
            &PRODUCTS[index % PRODUCTS.len()],
            OFFICES[index % OFFICES.len()],
        );
        let earlier: usize = *made
            .entry(product.name)
            .and_modify(|count| *count += 1)
            .or_default();
        let series = SERIES[(first_series + earlier + product.name.len()) % SERIES.len()];
        let series = match earlier / SERIES.len() {
            0 => series.to_owned(),
            round => format!("{series} {}", round + 1),
        };

        let mut family = family(product, &series, Design::new(rng.fork(), office, index));
        let stem = format!("{}/{}", family.collection, family.name);
        let catalog =
            (index % CATALOG_PERIOD == 1).then(|| catalog::split_off(&mut family, office.units));
        files.push(GeneratedFile {
            path: format!("{stem}.rfa"),
            bytes: revit::saved_in(office.language, &family),
        });
        files.extend(catalog.map(|text| GeneratedFile {
            path: format!("{stem}.txt"),
            bytes: text.into(),
        }));
    }
    files
}

fn family(product: &Product, series: &str, mut design: Design) -> Family {
    let office = design.office;
    let name = office.language.word(product.name);
    (product.design)(&mut design);

    let maker = design.pick(product.trade.makers);
    design.set("Manufacturer", Kind::Text, office.maker.unwrap_or(maker));
    design.set("Description", Kind::Text, &format!("{name}, {series}"));
    let page = format!("{series} {}", product.name)
        .to_lowercase()
        .replace(' ', "-");
    design.set("URL", Kind::Url, &format!("https://example.com/{page}"));
    design.price(product.cost, &series[..2].to_uppercase());

    Family {
        name: format!("{name} - {series}"),
        collection: office
            .collection
            .unwrap_or(product.trade.collection)
            .to_owned(),
        category: Some(product.trade.category.to_owned()),
        omniclass: product.trade.omniclass.map(str::to_owned),
        host: product.host.map(str::to_owned),
        revit_version: Some(design.pick(&[
            2017, 2019, 2020, 2021, 2022, 2022, 2023, 2023, 2024, 2024, 2025, 2026,
        ])),
        thumbnail: design.scene.picture(),
        types: design.types,
        ..Family::default()
    }
}
