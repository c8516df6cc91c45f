//! Random queries, of the shapes that have fast paths and of their near neighbours.

use fastrand::Rng;

use super::library::{CATEGORIES, note, word};

struct Table {
    name: &'static str,
    texts: &'static [&'static str],
    numbers: &'static [&'static str],
}

#[rustfmt::skip]
const TABLES: [Table; 4] = [
    Table { name: "families", texts: &["family", "category"], numbers: &["revit_version", "type_count"] },
    Table { name: "types", texts: &["\"Note\"", "category"], numbers: &["\"Cost\""] },
    Table {
        name: "types",
        texts: &["family", "category", "type_name", "\"Leaf\"", "\"Note\"", "\"Rare\""],
        numbers: &["\"Cost\"", "\"Mixed\""],
    },
    Table { name: "parameters", texts: &["category", "type_name", "name", "kind", "value"], numbers: &["number"] },
];

pub fn any(rng: &mut Rng) -> String {
    let table = &TABLES[rng.usize(..TABLES.len())];
    let conditions = Vec::from_iter((0..rng.u8(0..3)).map(|_| condition(table, rng)));
    let from = match conditions.join(" AND ") {
        none if none.is_empty() => table.name.to_owned(),
        all => format!("{} WHERE {all}", table.name),
    };
    let (text, number) = (pick(table.texts, rng), pick(table.numbers, rng));
    let (first, second, total) = (key(table, rng), key(table, rng), total(table, rng));
    let most = rng.u8(0..9);
    match rng.u8(0..12) {
        0 => format!("SELECT {text}, {number}, family_id FROM {from}"),
        1 => {
            format!("SELECT {text}, {number} FROM {from} ORDER BY 2 DESC, 1 LIMIT {most} OFFSET 1")
        }
        2 => format!("SELECT DISTINCT {first} AS a, {second} AS b FROM {from}"),
        3 => format!("SELECT count(*) FROM {from}"),
        4 => format!("SELECT {total} AS a, sum({number}) AS b, count(*) AS c FROM {from}"),
        5 => format!("SELECT {text}, count(*) FROM {from} GROUP BY 1"),
        6 => format!(
            "SELECT {first}, {total} FROM {from} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {most}"
        ),
        7 => format!("SELECT {first} AS a, {second} AS b, {total} FROM {from} GROUP BY 1, 2"),
        8 => format!("SELECT {first}, {total} FROM {from} GROUP BY 1 HAVING count(*) > {most}"),
        9 => format!("SELECT {text}, {total} FROM {from} GROUP BY ROLLUP ({text})"),
        10 => format!(
            "SELECT kind, count(*) FROM parameters WHERE family IN (SELECT family FROM {from}) GROUP BY 1"
        ),
        _ => {
            let (test, category) = (pick(&["=", "<>", ">"], rng), pick(&CATEGORIES, rng));
            let from = format!("parameters WHERE category {test} '{category}'");
            format!("SELECT name, count(*) FROM {from} GROUP BY 1")
        }
    }
}

fn condition(table: &Table, rng: &mut Rng) -> String {
    let (text, number) = (pick(table.texts, rng), pick(table.numbers, rng));
    let (one, other) = (constant(text, rng), constant(text, rng));
    let (lower, upper) = (one.to_lowercase(), one.to_uppercase());
    let (word, amount) = (word(rng), rng.u8(..10));
    match rng.u8(0..20) {
        0 | 1 => format!("{text} = '{one}'"),
        2 => format!("{text} <> '{one}'"),
        3 => format!("{text} IN ('{one}', '{other}', 'Absent', 'Gone')"),
        4 => format!("({text} = '{one}' OR {text} IS NULL)"),
        5 => format!("({text} = '{one}' OR {text} LIKE '{word}%')"),
        6 => format!("{text} ILIKE '%{word}%'"),
        7 => format!("{text} ILIKE '{}_{amount}%'", word.to_uppercase()),
        8 => format!("{text} ILIKE '{upper}'"),
        9 => format!("{text} NOT ILIKE '%{word}'"),
        10 => format!(
            "{text} LIKE '%{}%'",
            word.replace('%', "\\%").replace('_', "\\_")
        ),
        11 => format!("lower(trim({text})) = '{lower}'"),
        12 => format!("contains(upper({text}), '{}')", word.to_uppercase()),
        13 => format!("({text} = '{one}') IS NOT TRUE"),
        14 => format!("coalesce({text}, 'Oak') = 'Oak'"),
        15 => format!("{number} BETWEEN {amount} AND {}", amount + rng.u8(..4)),
        16 => format!("{number} >= {amount}"),
        17 => format!("{number} IS NULL"),
        18 => format!("({number} < {amount} OR {text} = '{one}')"),
        _ => format!("{number} > (SELECT min(type_count) FROM families)"),
    }
}

fn constant(column: &str, rng: &mut Rng) -> String {
    match column {
        "family" => format!("Family {}", rng.u16(..600)),
        "category" => pick(&CATEGORIES, rng).into(),
        "type_name" => format!("T{}", rng.u8(..5)),
        "name" => pick(&["Leaf", "Note", "Cost", "Mixed"], rng).into(),
        "kind" => pick(&["text", "material", "number"], rng).into(),
        "\"Note\"" => note(rng),
        _ => word(rng).into(),
    }
}

fn key(table: &Table, rng: &mut Rng) -> String {
    let (text, number) = (pick(table.texts, rng), pick(table.numbers, rng));
    match rng.u8(0..6) {
        0 => format!("lower({text})"),
        1 => number.into(),
        2 => format!("({number} > 5 OR {text} IS NULL)"),
        _ => text.into(),
    }
}

fn total(table: &Table, rng: &mut Rng) -> String {
    let (text, number) = (pick(table.texts, rng), pick(table.numbers, rng));
    match rng.u8(0..10) {
        0 => format!("count({text})"),
        1 => "count(DISTINCT family_id)".into(),
        2 => format!("sum({number} * 2)"),
        3 => format!("avg({number})"),
        4 => format!("min({number})"),
        5 => format!("max({number})"),
        6 => format!("max({text})"),
        7 => format!("count(*) FILTER (WHERE {number} > 3)"),
        _ => "count(*)".into(),
    }
}

fn pick(choices: &[&'static str], rng: &mut Rng) -> &'static str {
    choices[rng.usize(..choices.len())]
}
