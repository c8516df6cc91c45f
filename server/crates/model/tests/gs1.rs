//! EPCs as GS1's URIs.

use std::{env, fs, path::Path};

use model::epc::Epc;

fn uri(hex: &str) -> Option<String> {
    hex.parse::<Epc>().unwrap().uri()
}

/// The codes were encoded from these identities by another implementation, epcpy.
#[test]
fn each_scheme_gives_its_identity() {
    let cases = [
        ("3034F4E4E40C0E40000181CD", "sgtin:4012345.012345.98765"),
        ("302175ADC68B49C000000000", "sgtin:401234567890.7.0"),
        (
            "303987D480000ABFFFFFFFFF",
            "sgtin:401234.0000042.274877906943",
        ),
        ("3131321E2000000315000000", "sscc:40123456.000000789"),
        ("322175ADC68B48000000000C", "sgln:401234567890..12"),
        ("3234F4E4E4009A0000000000", "sgln:4012345.00077.0"),
        ("332D7EA5A87000C00000022B", "grai:401234567.003.555"),
        ("3428EF27894E000000895441", "giai:4012345678.9000001"),
        ("2C34F4E4E400180000000190", "gdti:4012345.00012.400"),
        ("2D34F4E4E40001E240000000", "gsrn:4012345.0000123456"),
        ("355AB1C60003039000000190", "gid:95100000.12345.400"),
        (
            "3634F4E4E40C0E60B75F896B2600000000000000000000000000",
            "sgtin:4012345.012345.A7%2Fb-20",
        ),
        (
            "3634F4E4E40C0E60C287122C68F224CA60C593368D5B3770E400",
            "sgtin:4012345.012345.ABCDEFGHIJ0123456789",
        ),
        (
            "3734F4E4E4000065E5CF7DC800000000000000000000",
            "grai:4012345.00001.Keg_9",
        ),
        (
            "3834F4E4E6272D3B362662C80000000000000000000000000000",
            "giai:4012345.Drill%2612",
        ),
        (
            "3934F4E4E4009B0B0F9680000000000000000000000000000000",
            "sgln:4012345.00077.Bay4",
        ),
    ];
    for (hex, identity) in cases {
        assert_eq!(uri(hex), Some(format!("urn:epc:id:{identity}")), "{hex}");
    }
}

#[test]
fn a_code_that_breaks_the_standard_has_none() {
    let cases = [
        ("E28011700000020A1B2C3D4E", "a chip's own number"),
        ("3", "no whole header"),
        ("3034F4E4E40C0E40000181C", "too short"),
        ("3034F4E4E40C0E40000181CD0000", "too long"),
        ("303CF4E4E40C0E40000181CD", "partition 7"),
        (
            "3037FFFFFC0C0E40000181CD",
            "eight digits in a prefix of seven",
        ),
        (
            "3034F4E4E7FFFFC0000181CD",
            "seven digits in a reference of six",
        ),
        ("3131321E2000000315000001", "a reserved bit"),
        (
            "3634F4E4E40C0E40000000000000000000000000000000000000",
            "an empty serial",
        ),
        (
            "3634F4E4E40C0E60B75F896B2600000000000000000000100000",
            "text after its end",
        ),
    ];
    for (hex, fault) in cases {
        assert_eq!(uri(hex), None, "{fault}");
    }
}

#[test]
fn no_header_or_length_panics_and_few_have_a_uri() {
    let codes = (0..=255).flat_map(|header| {
        (1..30).flat_map(move |length| {
            [0x11, 0xFF].map(|fill| [vec![header], vec![fill; length]].concat())
        })
    });
    let known = codes.filter(|bytes| Epc::from_bytes(bytes).unwrap().uri().is_some());
    assert!(
        known
            .map(|bytes| bytes[0])
            .all(|header| (0x2C..=0x39).contains(&header))
    );
}

#[test]
fn codes_are_made_as_the_standard_says() {
    assert_eq!(
        Epc::sgtin(1, 614_141, 10_101, 77).to_string(),
        "3034257BF409DD400000004D"
    );
    assert_eq!(
        Epc::sscc(1, 614_141, 77).to_string(),
        "3134257BF40000004D000000"
    );
}

#[test]
#[ignore = "needs TALLYARD_SAMPLES"]
fn the_sample_vectors_agree() {
    let samples =
        env::var_os("TALLYARD_SAMPLES").expect("TALLYARD_SAMPLES names the samples' folder");
    let vectors = fs::read_to_string(Path::new(&samples).join("readers/epc-vectors.tsv")).unwrap();
    let rows: Vec<Vec<_>> = vectors
        .lines()
        .skip(1)
        .map(|row| row.split('\t').collect())
        .collect();
    assert_eq!(rows.len(), 111);
    for row in rows {
        assert_eq!(uri(row[0]).as_deref(), Some(row[2]));
    }
}
