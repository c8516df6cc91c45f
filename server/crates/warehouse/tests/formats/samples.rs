//! Readers' output that is not ours to publish.

use std::{env, fs, path::Path};

use super::*;

#[test]
#[ignore = "needs TALLYARD_SAMPLES"]
fn each_sample_is_read_whole() {
    let samples =
        env::var_os("TALLYARD_SAMPLES").expect("TALLYARD_SAMPLES names the samples' folder");
    let cases = [
        ("impinj-r700.json", 2, "2026-03-02T08:00:02.500Z dock-1:2"),
        ("zebra-iot.json", 1, "2026-03-02T08:00:05.120Z gate:1"),
        (
            "speedway-connect.form",
            2,
            "2026-03-02T08:00:06.250Z dock-2:2",
        ),
        ("itemtest.csv", 99, "2025-10-20T17:25:40.628Z reader-1:3"),
    ];
    for (name, accepted, last) in cases {
        let body = fs::read(Path::new(&samples).join("readers").join(name)).unwrap();
        let (Heard { reads, .. }, receipt) = formats::reads(&body, &from("gate")).unwrap();
        assert_eq!(
            (receipt.accepted, receipt.rejected),
            (accepted, 0),
            "{name}"
        );
        let has_own_name = !last.contains("gate");
        assert_eq!(receipt.warnings.len(), usize::from(has_own_name), "{name}");
        assert!(shown(&reads).pop().unwrap().starts_with(last), "{name}");
        for read in reads.reads {
            assert!(
                read.epc.bytes().len() == 12 && (-80.0..-30.0).contains(&read.rssi_dbm.unwrap()),
                "{name}: {read:?}"
            );
        }
    }
}
