//! No damage to a body panics, or puts a receipt out of step with what was kept.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};

use super::*;

const BODIES: &[&str] = &[
    "Title\ntime (UTC+8);site;reader;antenna;epc;rssi\n14.05.2026 8:00:01,25;north;\"门\";1;30AA;-61,5\n1778745600.5;;;;01;",
    "// Timestamp, EPC, Hostname\n2026-05-14T10:00:00.7654321+0200;30AA;bench",
    r#"[{"hostname":"a","tagInventoryEvent":{"epc":"MKo=","antennaPort":1}},{"type":"SIMPLE","data":{"idHex":"01"}}]"#,
    "reader_name=%22a%22&line_ending=%0A&field_delim=%2C&field_names=epc%2Ctime&field_values=%2201%22%2C17%0A",
    r#"{"tagInventoryEvent":{"epcHex":"01","tagMemoryData":[{"memoryBank":"user","tagDataHex":"10AB"}]}}"#,
    "epc,user_memory\n01,0x1F00 AB\n",
    "zone,metric,value,epc,kind\na,t,\"1,200\",01,case\n",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_bodies(
        body in select(BODIES),
        edits in vec((any::<Index>(), 0..4_usize, "[\"\r\n,;(){}:+\\[\\]0-9Zé门\\\\-]{0,3}"), 1..5),
    ) {
        let mut body = body.as_bytes().to_vec();
        for (place, removed, added) in edits {
            let start = place.index(body.len());
            body.splice(start..body.len().min(start + removed), added.bytes());
        }
        if let Ok((Heard { reads, .. }, receipt)) = formats::reads(&body, &ORIGIN) {
            prop_assert_eq!(shown(&reads).len() as u64, receipt.accepted);
            prop_assert!(reads.readers.iter().all(|name| !name.is_empty()));
        }
        if let Ok((values, receipt)) = formats::measurements(&body, &ORIGIN) {
            prop_assert_eq!(values.iter().filter(|value| value.value.is_finite()).count() as u64, receipt.accepted);
        }
        if let Ok((file, receipt)) = formats::items(&body) {
            prop_assert_eq!(file.items.len() as u64, receipt.accepted);
        }
    }
}
