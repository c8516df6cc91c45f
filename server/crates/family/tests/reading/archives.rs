use encoding_rs::{BIG5, GBK, IBM866};

use super::*;

/// Overwrites every occurrence of `from`, in the member's header and in the directory.
fn patched(mut bytes: Vec<u8>, from: &[u8], to: &[u8]) -> Vec<u8> {
    for start in 0..bytes.len() {
        if bytes[start..].starts_with(from) {
            bytes[start..start + to.len()].copy_from_slice(to);
        }
    }
    bytes
}

#[test]
fn an_archive_reads_as_if_unpacked_where_it_lies() {
    let inner = zipped([file("a.jsonl", r#"{"name": "J", "types": []}"#)]);
    let archive = zipped([
        file("doors/", ""),
        file("doors/A.txt", ",Width##LENGTH##FEET\nOnly,3"),
        door_file(r"doors\A.rfa"),
        file("__MACOSX/doors/._A.rfa", "fork"),
        file("more/inner.zip", inner),
        door_file("../../B.rfa"),
    ]);
    assert_eq!(
        outcomes([file("lib/x.zip", archive), door_file("Last.rfa")]),
        [
            "lib/x.zip/doors/A.rfa: [lib/doors] A, types: 1",
            "lib/x.zip/__MACOSX/doors/._A.rfa: skipped: macOS keeps this file for its own use.",
            "lib/x.zip/more/inner.zip/a.jsonl, line 1: [lib/more] J, types: 0",
            "lib/x.zip/B.rfa: [lib] B, types: 2",
            "Last.rfa: [] Last, types: 2",
        ]
    );
}

#[test]
fn names_are_read_as_windows_and_macos_write_them() {
    let cases: [(&[u8], &str); 9] = [
        ("Stu\u{308}tze".as_bytes(), "Stütze"),
        (b"St\x81tze", "Stütze"),
        (b"T\x81r", "Tür"),
        (b"Gel\x84nder gro\xe1", "Geländer groß"),
        (b"Fen\x88tre \x85 battant", "Fenêtre à battant"),
        (&GBK.encode("单扇平开门").0, "单扇平开门"),
        (&GBK.encode("木门").0, "木门"),
        (&BIG5.encode("單開木門").0, "單開木門"),
        (&IBM866.encode("Дверь деревянная").0, "Дверь деревянная"),
    ];
    for (raw, name) in cases {
        let placeholder = "#".repeat(raw.len());
        let path = format!("{placeholder}.rfa");
        let archive = patched(zipped([door_file(&path)]), path.as_bytes(), raw);
        assert_eq!(family_of(file("x.zip", archive)).name, name);
    }
}

#[test]
fn bad_archives_are_rejected_with_the_cause() {
    let good = zipped([door_file("A.rfa")]);
    let mut flipped = good.clone();
    flipped[100] ^= 1;
    let directory = good
        .windows(4)
        .rposition(|bytes| bytes == b"PK\x01\x02")
        .unwrap();
    let with_field = |offset: usize, bytes: &[u8]| {
        let mut archive = good.clone();
        archive[directory + offset..][..bytes.len()].copy_from_slice(bytes);
        archive
    };
    let (flags, method, size) = (8, 10, 24);
    let cases = [
        (b"Rar!\x1a\x07".to_vec(), "a RAR archive"),
        (good[..good.len() - 30].to_vec(), "cut short"),
        (flipped, "damaged"),
        (zipped([]), "no files"),
        (with_field(flags, &[1]), "password"),
        (with_field(method, &[14]), "rare method"),
        (with_field(size, &100_u32.to_le_bytes()), "damaged"),
        (
            with_field(size, &200_000_000_u32.to_le_bytes()),
            "200 times their size",
        ),
    ];
    for (bytes, words) in cases {
        check_rejected(file("x.zip", bytes), words);
    }
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| {
        (0..depth).fold(door_file("A.rfa"), |inner, _| {
            file("x.zip", zipped([inner]))
        })
    };
    assert_eq!(family_of(nested(3)).name, "A");
    check_rejected(nested(4), "only 3 deep");
}
