//! Random families, kept both in Tallyard and in a plain list.

use std::{collections::BTreeMap, sync::Arc};

use datafusion::{
    arrow::array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray},
    prelude::SessionContext,
};
use fastrand::Rng;
use model::family::FamilyId;
use serde_json::json;

use crate::fixture::Fixture;

pub const CATEGORIES: [&str; 3] = ["Doors", "Windows", "Furniture"];
/// With letters whose cases differ in length or number, and with `LIKE`'s own signs.
#[rustfmt::skip]
const WORDS: [&str; 14] = [
    "Oak", "oak", "PINE", "Straße", "STRAẞE", "ΟΔΟΣ", "οδος", "\u{212a}iefer", "kiefer", "İzmir",
    "橡木", "100%", "a_b", "a.b",
];
const TEXTS: [&str; 3] = ["Leaf", "Note", "Rare"];
const NUMBERS: [&str; 2] = ["Cost", "Mixed"];

#[derive(Default)]
pub struct Library(BTreeMap<String, Family>);

struct Family {
    id: FamilyId,
    retired: bool,
    category: Option<&'static str>,
    release: Option<i64>,
    types: Vec<Vec<Parameter>>,
}

struct Parameter {
    name: &'static str,
    kind: &'static str,
    value: String,
}

impl Library {
    /// Many of the names are known already, and so are revised.
    pub async fn upload(&mut self, fixture: &Fixture, rng: &mut Rng, count: usize) {
        let family = |_| (format!("Family {}", rng.u16(..600)), Family::random(rng));
        let families: BTreeMap<_, _> = (0..count).map(family).collect();
        let document = |(name, family): (&String, &Family)| {
            let parameter =
                |it: &Parameter| json!({"name": it.name, "kind": it.kind, "value": it.value});
            let types = family.types.iter().enumerate().map(|(place, own)| {
                json!({"name": format!("T{place}"), "parameters": Vec::from_iter(own.iter().map(parameter))})
            });
            json!({"name": name, "category": family.category, "revit_version": family.release, "types": Vec::from_iter(types)})
        };
        let documents: Vec<_> = families.iter().map(document).collect();
        let ids = fixture.upload(&documents).await;
        for ((name, family), id) in families.into_iter().zip(ids) {
            self.0.insert(name, Family { id, ..family });
        }
    }

    pub async fn retire_or_restore(&mut self, fixture: &Fixture, rng: &mut Rng) {
        for _ in 0..4 {
            let family = rng.choice(self.0.values_mut().take(20)).unwrap();
            family.retired = !family.retired;
            let outcome = match family.retired {
                true => fixture.library.retire("librarian", family.id).await,
                false => fixture.library.restore("librarian", family.id).await,
            };
            outcome.unwrap();
        }
    }

    pub fn plain_tables(&self) -> SessionContext {
        let current = || self.0.iter().filter(|(_, family)| !family.retired);
        let of_family = |(name, family): (&String, &Family)| {
            vec![
                ("family_id", Cell::Text(Some(family.id.to_string()))),
                ("family", Cell::Text(Some(name.clone()))),
                ("category", Cell::Text(family.category.map(Into::into))),
            ]
        };
        let (mut families, mut types, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for named @ (_, family) in current() {
            let release = ("revit_version", Cell::Integer(family.release));
            let count = ("type_count", Cell::Integer(Some(family.types.len() as i64)));
            families.push([of_family(named), vec![release, count]].concat());
            for (place, own) in family.types.iter().enumerate() {
                let mut row = of_family(named);
                row.push(("type_name", Cell::Text(Some(format!("T{place}")))));
                values.extend(own.iter().map(|it| [row.clone(), it.cells()].concat()));
                let find = |name| own.iter().find(|it| it.name == name);
                let text = |name| (name, Cell::Text(find(name).map(|it| it.value.clone())));
                let number = |name| (name, Cell::Number(find(name).and_then(Parameter::number)));
                row.extend(TEXTS.map(text).into_iter().chain(NUMBERS.map(number)));
                types.push(row);
            }
        }
        let plain = SessionContext::new();
        for (name, rows) in [
            ("families", families),
            ("types", types),
            ("parameters", values),
        ] {
            plain.register_batch(name, batch(&rows)).unwrap();
        }
        plain
    }
}

impl Family {
    fn random(rng: &mut Rng) -> Self {
        Self {
            id: FamilyId(0),
            retired: false,
            category: CATEGORIES.get(rng.usize(0..4)).copied(),
            release: Some(rng.i64(2019..2024)).filter(|year| *year > 2019),
            types: (0..rng.u8(0..6)).map(|_| parameters(rng)).collect(),
        }
    }
}

/// Leaf has two kinds of one sort, and Mixed has kinds of both sorts.
fn parameters(rng: &mut Rng) -> Vec<Parameter> {
    let quarter = |rng: &mut Rng| (f64::from(rng.u8(..40)) / 4.0).to_string();
    let mixed = ["number", "number", "number", "text"][rng.usize(..4)];
    let all = [
        (
            80,
            "Leaf",
            ["material", "text"][rng.usize(..2)],
            word(rng).to_owned(),
        ),
        (95, "Note", "text", note(rng)),
        (4, "Rare", "text", word(rng).to_owned()),
        (90, "Cost", "number", quarter(rng)),
        (50, "Mixed", mixed, quarter(rng)),
    ];
    let present = all
        .into_iter()
        .filter(|(percent, ..)| rng.u8(..100) < *percent);
    present
        .map(|(_, name, kind, value)| Parameter { name, kind, value })
        .collect()
}

pub fn word(rng: &mut Rng) -> &'static str {
    WORDS[rng.usize(..WORDS.len())]
}

pub fn note(rng: &mut Rng) -> String {
    format!("{} {} {}", word(rng), rng.u8(..8), word(rng))
}

impl Parameter {
    fn number(&self) -> Option<f64> {
        self.value.parse().ok().filter(|_| self.kind == "number")
    }

    fn cells(&self) -> Vec<(&'static str, Cell)> {
        vec![
            ("name", Cell::Text(Some(self.name.into()))),
            ("kind", Cell::Text(Some(self.kind.into()))),
            ("value", Cell::Text(Some(self.value.clone()))),
            ("number", Cell::Number(self.number())),
        ]
    }
}

#[derive(Clone)]
enum Cell {
    Text(Option<String>),
    Number(Option<f64>),
    Integer(Option<i64>),
}

fn batch(rows: &[Vec<(&str, Cell)>]) -> RecordBatch {
    let columns = rows[0].iter().enumerate().map(|(column, (name, _))| {
        let (mut texts, mut numbers, mut integers) = (Vec::new(), Vec::new(), Vec::new());
        for row in rows {
            match &row[column].1 {
                Cell::Text(text) => texts.push(text.clone()),
                Cell::Number(number) => numbers.push(*number),
                Cell::Integer(integer) => integers.push(*integer),
            }
        }
        let cells: ArrayRef = match rows[0][column].1 {
            Cell::Text(_) => Arc::new(StringArray::from(texts)),
            Cell::Number(_) => Arc::new(Float64Array::from(numbers)),
            Cell::Integer(_) => Arc::new(Int64Array::from(integers)),
        };
        (name, cells, true)
    });
    RecordBatch::try_from_iter_with_nullable(columns).unwrap()
}
