//! What people ask of a library from `long_tail`, in each engine's own way.

use fastrand::Rng;

pub struct Question {
    pub name: &'static str,
    pub tallyard: String,
    pub postgres: String,
}

/// With new constants each time, so that no engine gains by remembering an answer.
pub fn draw(rng: &mut Rng, families: u32) -> Vec<Question> {
    let mut pick = |choices: &[&'static str]| choices[rng.usize(..choices.len())];
    let category = format!("category = '{}'", pick(&["Doors", "Windows", "Casework"]));
    let wood = pick(&["Pine", "Oak", "Birch"]);
    let material = format!("{wood}, {}", pick(&["raw", "stained", "waxed"]));
    let (least, model) = (rng.u32(500..2500), rng.u32(..families));
    let (maker, level) = (rng.u32(10..50), rng.u8(..10));
    let words = format!("'%{wood}%range {}%'", rng.u32(100..600));
    let wide = format!(r#""Width" >= mm({least})"#);
    let wide_in_json = format!("(v->'Width')::float >= {}", f64::from(least) / 1000.0);
    let (count, top) = ("SELECT count(*) FROM types WHERE", "LIMIT 10");
    let by_count = format!("GROUP BY 1 ORDER BY 2 DESC, 1 {top}");

    let question = |name, tallyard, postgres| Question {
        name,
        tallyard,
        postgres,
    };
    vec![
        question(
            "One article number",
            format!(r#"SELECT family, type_name FROM types WHERE "Model" = '{model}/0'"#),
            format!(r#"SELECT family, type_name FROM types WHERE v @> '{{"Model":"{model}/0"}}'"#),
        ),
        question(
            "A rare parameter's value",
            format!(r#"{count} "Works {maker} setting 3" = 'Level {level}'"#),
            format!(r#"{count} v @> '{{"Works {maker} setting 3":"Level {level}"}}'"#),
        ),
        question(
            "Category, material and width",
            format!(r#"{count} {category} AND "Material" = '{material}' AND {wide}"#),
            format!(
                r#"{count} {category} AND v @> '{{"Material":"{material}"}}' AND {wide_in_json}"#
            ),
        ),
        question(
            "Wider than high",
            format!(r#"{count} {wide} AND "Width" > "Height""#),
            format!("{count} {wide_in_json} AND (v->'Width')::float > (v->'Height')::float"),
        ),
        question(
            "Words in a description",
            format!(r#"{count} "Description" ILIKE {words}"#),
            format!("{count} v->>'Description' ILIKE {words}"),
        ),
        question(
            "The ten cheapest",
            format!(
                r#"SELECT "Cost", family FROM types WHERE {category} AND {wide} ORDER BY 1, 2 {top}"#
            ),
            format!(
                "SELECT (v->'Cost')::float, family FROM types WHERE {category} AND {wide_in_json}
                 ORDER BY 1, 2 {top}"
            ),
        ),
        question(
            "Cost by manufacturer",
            format!(r#"SELECT "Manufacturer", sum("Cost") FROM types WHERE {wide} {by_count}"#),
            format!(
                "SELECT v->>'Manufacturer', sum((v->'Cost')::float) FROM types
                 WHERE {wide_in_json} {by_count}"
            ),
        ),
        question(
            "A category's commonest names",
            format!("SELECT name, count(*) FROM parameters WHERE {category} {by_count}"),
            format!(
                "SELECT name, count(*) FROM types, jsonb_object_keys(v) name WHERE {category} {by_count}"
            ),
        ),
    ]
}
