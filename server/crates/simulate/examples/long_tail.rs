//! `long_tail [COUNT]` prints a large library as JSON Lines, for benchmarks. As in a real one, a few
//! parameter names are on every type, and most are used by one manufacturer alone.

use std::{
    env,
    error::Error,
    io::{self, BufWriter, Write},
};

use fastrand::Rng;

const CATEGORIES: [&str; 8] = [
    "Doors",
    "Windows",
    "Furniture",
    "Casework",
    "Lighting Fixtures",
    "Plumbing Fixtures",
    "Structural Columns",
    "Generic Models",
];
const SUBSTANCES: [&str; 8] = [
    "Pine", "Oak", "Birch", "Steel", "Brass", "Glass", "松木", "Buche",
];
const FINISHES: [&str; 5] = ["raw", "lacquered", "stained", "sanded", "waxed"];
const LENGTHS: [&str; 5] = ["Width", "Height", "Depth", "Thickness", "Offset"];
const MANUFACTURERS: f64 = 2500.0;
const NAMES_PER_MANUFACTURER: u32 = 20;

fn main() -> Result<(), Box<dyn Error>> {
    let count: u32 = env::args()
        .nth(1)
        .map_or(Ok(100_000), |count| count.parse())?;
    let (mut rng, mut out) = (Rng::with_seed(1), BufWriter::new(io::stdout().lock()));
    for number in 0..count {
        writeln!(out, "{}", family(number, &mut rng))?;
    }
    Ok(out.flush()?)
}

fn family(number: u32, rng: &mut Rng) -> String {
    let category = pick(&CATEGORIES, rng);
    // A manufacturer's share falls with its rank.
    let maker = MANUFACTURERS.powf(rng.f64()) as u32;
    let first_own = rng.u32(..NAMES_PER_MANUFACTURER);
    let own_names = first_own..first_own + rng.u32(3..=11);
    let types = (0..rng.u32(1..=7)).map(|size| {
        let material = format!("{}, {}", pick(&SUBSTANCES, rng), pick(&FINISHES, rng));
        let mut parameters = vec![
            parameter("Manufacturer", "text", &format!("Works {maker}")),
            parameter("Model", "text", &format!("{number}/{size}")),
            parameter(
                "Description",
                "text",
                &format!("{material}. Range {} of {category}", rng.u16(..)),
            ),
            parameter("Material", "material", &material),
            parameter("Cost", "number", &rng.u32(10..5000).to_string()),
        ];
        parameters.extend(
            LENGTHS.map(|name| parameter(name, "length", &format!("{} mm", rng.u32(20..3000)))),
        );
        parameters.extend(own_names.clone().map(|own| {
            let name = format!("Works {maker} setting {}", own % NAMES_PER_MANUFACTURER);
            parameter(&name, "text", &format!("Level {}", rng.u8(..10)))
        }));
        format!(
            r#"{{"name":"Size {size}","parameters":[{}]}}"#,
            parameters.join(",")
        )
    });
    let types = types.collect::<Vec<_>>().join(",");
    let release = rng.u16(2015..=2026);
    format!(
        r#"{{"name":"{category} {number}","collection":"Works {maker}","category":"{category}","revit_version":{release},"types":[{types}]}}"#
    )
}

/// Nothing generated here needs escaping.
fn parameter(name: &str, kind: &str, value: &str) -> String {
    format!(r#"{{"name":"{name}","kind":"{kind}","value":"{value}"}}"#)
}

fn pick(choices: &[&'static str], rng: &mut Rng) -> &'static str {
    choices[rng.usize(..choices.len())]
}
