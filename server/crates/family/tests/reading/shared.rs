//! Shared parameter files.

use family::shared::{SharedError, merge, read, write};
use model::shared::SharedParameter;

const CLEAN: &str = "# This is a Revit shared parameter file.\n\
    *META\tVERSION\tMINVERSION\nMETA\t2\t1\n\
    *GROUP\tID\tNAME\nGROUP\t1\tTüren\nGROUP\t7\t门\n\
    *PARAM\tGUID\tNAME\tDATATYPE\tDATACATEGORY\tGROUP\tVISIBLE\tDESCRIPTION\tUSERMODIFIABLE\tHIDEWHENNOVALUE\n\
    PARAM\t0a000000-0000-4000-8000-000000000001\tClear Width\tLENGTH\t\t1\t1\tLeaf to stop\t0\t1\n\
    PARAM\t0a000000-0000-4000-8000-000000000002\t把手\tFAMILYTYPE\t-2000023\t7\t0\t\t1\t0\n";

#[test]
fn every_column_is_read_and_written() {
    let (file, receipt) = read(CLEAN.as_bytes()).unwrap();
    assert_eq!((receipt.accepted, receipt.rejected), (2, 0));
    let first = SharedParameter {
        guid: "0a000000-0000-4000-8000-000000000001".into(),
        name: "Clear Width".into(),
        data_type: "LENGTH".into(),
        data_category: String::new(),
        group: 1,
        visible: true,
        description: "Leaf to stop".into(),
        user_modifiable: false,
        hide_when_no_value: true,
    };
    assert_eq!(file.parameters[0], first);
    assert_eq!(
        (&*file.parameters[1].data_category, file.group_name(7)),
        ("-2000023", "门")
    );
    let written = write(&file);
    assert_eq!(written[..4], *b"\xff\xfe#\0");
    assert_eq!(read(&written).unwrap().0, file);
}

#[test]
fn a_file_that_a_spreadsheet_saved_gives_the_same() {
    let clean = read(CLEAN.as_bytes()).unwrap();
    for saved in [
        CLEAN.replace('\t', ";"),
        CLEAN.replace('\t', ","),
        CLEAN.replace('\n', "\t\t\r\n\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN
            .replace("*PARAM\tGUID\tNAME", "*param\tGuid\tName")
            .replace("0a0", "0A0"),
        format!("Our office's parameters\n\n{CLEAN}"),
    ] {
        assert_eq!(read(saved.as_bytes()).as_ref(), Ok(&clean), "{saved}");
    }
}

#[test]
fn a_quote_in_a_description_is_text() {
    let text = CLEAN.replace("Leaf to stop", "\"Up to 36\" wide");
    let (file, _) = read(text.as_bytes()).unwrap();
    assert_eq!(file.parameters[0].description, "\"Up to 36\" wide");
    assert_eq!(read(&write(&file)).unwrap().0, file);
}

#[test]
fn a_bad_line_is_named_and_the_rest_are_kept() {
    let guid = |last| format!("0a000000-0000-4000-8000-00000000000{last}");
    let text = format!(
        "{CLEAN}PARAM\tnot-a-guid\tA\tTEXT\t\t1\t1\nPARAM\t{}\tB\tTEXT\t\t9\t1\n\
         PARAM\t{}\tC\tTEXT\t\t1\tmaybe\nPARAM\t{}\tD\tTEXT\t\t1\t1\n",
        guid(3),
        guid(4),
        guid(1)
    );
    let (file, receipt) = read(text.as_bytes()).unwrap();
    let names = Vec::from_iter(file.parameters.iter().map(|it| &it.name));
    assert_eq!(names, ["Clear Width", "把手", "D"]);
    assert_eq!(
        receipt.errors,
        [
            "Line 10: \"not-a-guid\" is not a GUID.",
            "Line 11: \"B\" is in group \"9\", which no GROUP line above defines.",
            "Line 12: VISIBLE is \"maybe\", where it takes 1 or 0.",
        ]
    );
    assert_eq!(
        receipt.warnings,
        ["Line 13: \"D\" has the same GUID as line 8."]
    );
    assert_eq!(read(b"Name,Width\nDoor,900"), Err(SharedError::NoHeader));
}

#[test]
fn merging_keeps_each_guid_once_and_joins_groups_by_name() {
    let other = CLEAN
        .replace("GROUP\t1\t", "GROUP\t3\t")
        .replace("\t\t1\t1", "\t\t3\t1")
        .replace("001\t", "009\t");
    let files = [CLEAN, &other].map(|text| read(text.as_bytes()).unwrap().0);
    let merged = merge(
        files
            .iter()
            .flat_map(|file| file.parameters.iter().map(move |it| (file, it))),
    );
    let groups = Vec::from_iter(
        merged
            .parameters
            .iter()
            .map(|it| merged.group_name(it.group)),
    );
    assert_eq!(
        (groups, merged.groups.len()),
        (vec!["Türen", "门", "Türen"], 2)
    );
}
