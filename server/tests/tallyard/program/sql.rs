use std::fs;

use super::running::{Server, expect_exit};
use crate::doors;

#[test]
fn rows_go_to_standard_output_and_the_rest_to_standard_error() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("door.json"),
        doors::json("Flush", "=1+1").to_string(),
    )
    .unwrap();
    let server = Server::start(folder.path(), &["serve"]);
    expect_exit(0, &mut server.command(&["import", "door.json"]));

    let query = "-- One door\nSELECT family, \"Leaf Material\" FROM types WHERE \"Width\" < 900";
    let table = expect_exit(0, &mut server.command(&["sql", query]));
    let expected = [
        "| family | Leaf Material |",
        "|--------|---------------|",
        "| Flush  | =1+1          |",
        "1 row",
    ];
    assert_eq!(table.out.lines().collect::<Vec<_>>(), expected);
    assert!(
        table.err.starts_with("warning: ") && table.err.contains("mm("),
        "{table:?}"
    );

    let file = folder.path().join("query.sql");
    fs::write(&file, query).unwrap();
    let csv = expect_exit(
        0,
        server
            .command(&["sql", "-", "--format", "csv"])
            .stdin(fs::File::open(file).unwrap()),
    );
    assert_eq!(csv.out, "family,Leaf Material\nFlush,'=1+1\n");

    let wrong = expect_exit(
        1,
        &mut server.command(&["sql", r#"SELECT "Widht" FROM types"#]),
    );
    assert!(
        wrong
            .err
            .ends_with("1 | SELECT \"Widht\" FROM types\n  |        ^^^^^^^\n"),
        "{wrong:?}"
    );
    assert_eq!(wrong.out, "");
}
