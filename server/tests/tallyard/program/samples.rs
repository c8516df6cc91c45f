//! Real Revit files, from `import` to `sql`.

use model::compose::Composition;
use serde_json::json;

use super::running::{Server, expect_exit};

#[test]
#[ignore = "needs TALLYARD_SAMPLES"]
fn the_samples_import_and_their_pine_doors_are_found() {
    let samples = std::fs::canonicalize(std::env::var_os("TALLYARD_SAMPLES").unwrap()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(folder.path(), &["serve"]);

    let printed = expect_exit(0, server.command(&["import"]).arg(samples.join("revit"))).out;
    let summary =
        "36 families, 1,197 types\n36 created, 0 revised, 0 unchanged, 1 skipped, 1 rejected\n";
    assert!(printed.ends_with(summary), "{printed}");
    let line = |label| {
        printed
            .lines()
            .find(|line| line.starts_with(label))
            .unwrap()
    };
    assert!(line("skipped").contains("backup"), "{printed}");
    assert!(line("rejected").contains("stream"), "{printed}");

    assert_eq!(
        server.rows("SELECT count(*), (SELECT count(*) FROM types) FROM families"),
        json!([[36, 1197]])
    );
    let pine_doors = server.rows(
        "SELECT DISTINCT family FROM parameters
         WHERE category = 'Doors' AND kind = 'material' AND value ILIKE '%pine%' ORDER BY 1",
    );
    let pine_doors = pine_doors.as_array().unwrap();
    assert_eq!(pine_doors.len(), 2);
    assert!(
        pine_doors
            .iter()
            .all(|row| row[0].as_str().unwrap().contains("Andersen"))
    );

    let wide_pine_doors: Composition = serde_json::from_value(json!({
        "category": "Doors",
        "conditions": [
            {"field": {"origin": "material", "name": "Any material"}, "operator": "contains", "values": ["pine"]},
            {"field": {"origin": "parameter", "name": "Width", "kind": "length"}, "operator": "at_least", "values": ["36 in"]},
        ],
    }))
    .unwrap();
    let (counts, rows) = (wide_pine_doors.count_sql(), wide_pine_doors.sql());
    assert_eq!(server.rows(&counts.unwrap()), json!([[15, 2]]));
    assert_eq!(server.rows(&rows.unwrap()).as_array().unwrap().len(), 15);
}
