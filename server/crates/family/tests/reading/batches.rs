use model::files::MAX_FILE_BYTES;

use super::*;

const CATALOG: &str = ",Width##LENGTH##MILLIMETERS\nA,1\nB,2\nC,3\n";

#[test]
fn a_catalog_joins_the_family_of_its_name_and_folder() {
    let files = [
        file("doors/tu\u{308}r.TXT", CATALOG),
        door_file("doors/Other.rfa"),
        door_file(r"doors\Tür.rfa"),
        door_file("doors/Tür.rft"),
        file("elsewhere/Tür.txt", CATALOG),
    ];
    assert_eq!(
        outcomes(files.clone()),
        [
            "doors/Other.rfa: [doors] Other, types: 2",
            r"doors\Tür.rfa: [doors] Tür, types: 3",
            "doors/Tür.rft: [doors] Tür, types: 2",
            "elsewhere/Tür.txt: catalog of [elsewhere] Tür",
        ]
    );
    let Content::Revit {
        original, catalog, ..
    } = read(files).remove(1).content
    else {
        panic!()
    };
    assert_eq!(original, door_file("doors/Tür.rfa"));
    assert_eq!(catalog, Some(file("doors/tür.TXT", CATALOG)));
}

#[test]
fn one_bad_file_never_fails_its_batch() {
    let files = [
        file("Empty.rfa", ""),
        door_file("A.0001.rfa"),
        door_file("A.rfa"),
        file("A.txt", ",Width##LENGTH##MILLIMETERS\n"),
        file("Read me.txt", "Doors for the tower."),
        door_file("B\0.rfa"),
    ];
    let expected = [
        "Empty.rfa: rejected: The file is empty.",
        "A.0001.rfa: skipped: This is one of Revit's numbered backups.",
        "A.rfa: [] A, types: 2",
        "A.txt: rejected: The type catalog has a header, but no row",
        "Read me.txt: skipped: This text is not a type catalog",
        "B.rfa: [] B, types: 2",
    ];
    let outcomes = outcomes(files);
    assert_eq!(outcomes.len(), expected.len());
    for (outcome, start) in outcomes.iter().zip(expected) {
        assert!(outcome.starts_with(start), "{outcome}");
    }
}

#[test]
fn a_file_over_a_limit_is_rejected() {
    check_rejected(
        door_file(&format!("{}A.rfa", "a/".repeat(500))),
        "1000 characters",
    );
    let bytes = vec![0; MAX_FILE_BYTES as usize + 1].into();
    check_rejected(
        File {
            path: "A.rfa".to_owned(),
            bytes,
        },
        "250 MB",
    );
}

#[test]
fn an_upload_gives_a_bounded_number_of_entries() {
    let entries = family::read_json_lines("body", "[\n".repeat(300_000).into());
    let (index, last) = entries.enumerate().last().unwrap();
    assert_eq!((index, last.file.as_str()), (250_000, "body, line 250001"));
    assert!(matches!(last.content, Content::Rejected(cause) if cause.contains("were not read")));
}
