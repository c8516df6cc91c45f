//! The copies that the simulator's tags carry, in each form that a read can have.

use std::collections::HashSet;

use model::{
    epc::Epc,
    tag_memory::{TagWrite, UserMemory, WriteStatus},
};
use serde_json::json;
use simulate::{Chain, Plan, Second, csv};
use track::{Engine, Entry};

use super::*;

/// The seconds at the customer of a site whose exits write what its engine gives them.
fn arrivals(seconds: u32) -> Vec<Second> {
    let south = Plan {
        site: "south".to_owned(),
        stored_s: 40,
        ..Plan::default()
    };
    let north = Plan {
        site: "north".to_owned(),
        ships_to: vec![south.site.clone()],
        ..south.clone()
    };
    let (mut chain, mut engine) = (Chain::new(&[north, south], 0), Engine::default());
    engine.apply(0, &Entry::Site(chain.sites()[0].site()));
    let step = |_| {
        let [at_north, at_south] = chain.step().try_into().unwrap();
        engine.apply(at_north.time + 1000, &Entry::Reads(at_north.reads));
        let write = |epc| {
            let user_memory = UserMemory(engine.tag_memory(&epc, 64)?);
            let status = WriteStatus::Ready { user_memory };
            Some(TagWrite { epc, status })
        };
        let north = &mut chain.sites_mut()[0];
        let epcs = north.tags_to_write().epcs.into_iter();
        north.write_tags(&Vec::from_iter(epcs.filter_map(write)));
        at_south
    };
    (0..seconds).map(step).collect()
}

/// A tag, and its copy as hex.
fn written() -> (Epc, String) {
    let mut memories = arrivals(400).into_iter().flat_map(|second| second.memories);
    let intact = |(epc, UserMemory(bytes)): (Epc, _)| {
        let copy = UserMemory(Engine::copy_in(&epc, &bytes)?.to_vec());
        Some((epc, copy.to_string()))
    };
    memories.find_map(intact).unwrap()
}

/// No read may be lost. Gives each copy as hex, and the warnings about user memory.
#[track_caller]
fn copies(body: &str, reads: usize) -> (Vec<String>, Vec<String>) {
    let (heard, mut receipt) = formats::reads(body.as_bytes(), &ORIGIN).unwrap();
    assert_eq!(
        (heard.reads.reads.len(), receipt.rejected),
        (reads, 0),
        "{body}"
    );
    let hex = |entry| match entry {
        Entry::TagMemory(_, bytes) => UserMemory(bytes).to_string(),
        other => panic!("{other:?}"),
    };
    receipt
        .warnings
        .retain(|warning| warning.contains("memory"));
    (
        heard.copies.into_iter().map(hex).collect(),
        receipt.warnings,
    )
}

#[test]
fn each_form_gives_a_tags_copy_once_without_what_follows_it() {
    let (epc, copy) = written();
    let bank = format!("{}00ff", copy.to_lowercase());
    let stretches = json!([
        {"memoryBank": "tid", "wordOffset": 0, "tagDataHex": "E280"},
        {"memoryBank": "user", "wordOffset": 16, "tagDataHex": "1234"},
        {"memoryBank": "user", "wordOffset": 0, "tagDataHex": bank},
    ]);
    let twice = |event| json!([event, event]).to_string();
    for body in [
        format!("EPC;User memory (hex)\n{epc};{bank}\n{epc};0x{copy}"),
        twice(json!({"epc": epc, "user_memory": bank})),
        twice(json!({"tagInventoryEvent": {"epcHex": epc, "tagMemoryData": stretches}})),
        twice(json!({"type": "CUSTOM", "data": {"idHex": epc, "USER": bank}})),
        format!("field_names=epc,user_memory&field_values=%22{epc}%22,%22{bank}%22%0A{epc},{bank}"),
    ] {
        assert_eq!(copies(&body, 2), (vec![copy.clone()], vec![]), "{body}");
    }
}

#[test]
fn memory_that_is_absent_or_blank_is_no_fault() {
    let body = "epc,user_memory\n01,\n02\n03,00000000";
    assert_eq!(copies(body, 3), (vec![], vec![]));
    let body = r#"[{"epc": "01", "user_memory": null}, {"tagInventoryEvent": {"epcHex": "01", "tagMemoryData": 7}}]"#;
    assert_eq!(copies(body, 2), (vec![], vec![]));
}

#[test]
fn bad_memory_is_named_once_and_its_reads_are_kept() {
    let (epc, copy) = written();
    for (epc, memory, cause) in [
        (epc.to_string(), "read failed", "is not pairs of hex digits"),
        (epc.to_string(), &copy[1..], "is not pairs of hex digits"),
        (epc.to_string(), &copy[..24], "cut short"),
        (epc.to_string(), &"10".repeat(8193), "limit of 65536 bits"),
        ("01".to_owned(), &copy, "is damaged"),
    ] {
        let (copies, warnings) = copies(&format!("epc,user_memory\n{epc},{memory}\n02,x"), 2);
        assert_eq!((copies.len(), warnings.len()), (0, 1));
        for words in [&format!("of {epc}"), cause, "memory: 2."] {
            assert!(warnings[0].contains(words), "{warnings:?} lacks {words}");
        }
    }
}

#[test]
fn most_of_the_simulator_s_tags_arrive_with_a_copy_and_some_with_none_or_a_damaged_one() {
    let (mut body, mut arrived, mut reads) = (csv::READS_WITH_MEMORY.to_owned(), 0, 0);
    let mut with_memory = HashSet::new();
    for second in arrivals(600) {
        csv::reads_with_memory(&mut body, "north", &second);
        arrived += second.arrived.len();
        reads += second.reads.reads.len();
        with_memory.extend(second.memories.into_keys());
    }
    let (intact, written) = (copies(&body, reads).0.len(), with_memory.len());
    assert!(
        arrived * 3 / 4 < intact && intact < written && written < arrived,
        "{intact} intact, {written} written, {arrived} arrived"
    );
}
