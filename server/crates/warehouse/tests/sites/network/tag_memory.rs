//! Two cases go from `north` to `south`, on another server, and their tags carry their state.

use std::{collections::HashMap, fmt::Write};

use model::{
    receipt::Receipt,
    tag_memory::{TagsToWrite, UserMemory, WriteStatus},
};

use super::*;

/// Each case, and then its items. Only the north hears them apart.
const CASES: [[u32; 4]; 2] = [[10, FROZEN, 12, 13], [20, 21, 22, 23]];

/// The frozen item is warm from second 100, when it comes to the north's gate.
const DUE_S: i64 = 500;

type Written = HashMap<u32, UserMemory>;

fn goods() -> impl Iterator<Item = u32> + Clone {
    CASES.into_iter().flatten()
}

async fn open(site: Site) -> Fixture {
    let server = server().await;
    set_up(&server, site).await;
    server
        .list(&CASES.map(|[case, ..]| (case, "case,,,,")))
        .await;
    server
}

/// Stores the cases apart, and writes their tags at the gate.
async fn write_tags(server: &Server, id: &str, start_s: i64) -> Written {
    let stored = start_s..start_s + 100;
    let mut reads = stay(stored.clone(), "cold", CASES[0]);
    reads.extend(stay(stored.clone(), "warm", CASES[1]));
    reads.extend(stay(stored.end..stored.end + 15, "gate", goods()));
    reads.sort();
    server.hear_at(id, &reads).await;
    let tags = TagsToWrite {
        epcs: goods().map(epc).collect(),
        user_memory_bits: 512,
    };
    let writes = server.tag_memory(id, tags).await.unwrap().tags;
    let bytes = writes.into_iter().map(|write| match write.status {
        WriteStatus::Ready { user_memory } => user_memory,
        other => panic!("{other:?}"),
    });
    goods().zip(bytes).collect()
}

struct Road {
    north: Fixture,
    south: Fixture,
    at_north: Listener,
    written: Written,
}

impl Road {
    /// The goods have left, and the north cannot be reached.
    async fn new() -> Self {
        let (north, south) = (open(shipping(SITE, SOUTH)).await, open(site(SOUTH)).await);
        let (at_north, at_south) = (Listener::of(&north).await, Listener::of(&south).await);
        pair((&north, &at_north), (&south, &at_south)).await;
        let written = write_tags(&north, SITE, 0).await;
        north.hear(&stay(115..320, "cold", [STOCK])).await;
        at_north.serve(None);
        Self {
            north,
            south,
            at_north,
            written,
        }
    }

    /// The dock hears the goods for 20 seconds, and the cases' own tags from `cases_from_s`.
    async fn arrive(&self, from_s: i64, cases_from_s: i64) -> Receipt {
        let mut receipt = Receipt::default();
        for second in from_s..from_s + 20 {
            let mut body = String::from("time,reader,antenna,epc,user_memory\n");
            let heard: Vec<_> = goods()
                .filter(|tag| second >= cases_from_s || !tag.is_multiple_of(10))
                .collect();
            for tag in &heard {
                let memory = self.written.get(tag).map(UserMemory::to_string);
                let (time, epc, memory) = (time(second), epc(*tag), memory.unwrap_or_default());
                writeln!(body, "{time},dock,1,{epc},{memory}").unwrap();
            }
            let posted = self.south.post_reads(SOUTH, None, body.into());
            receipt = posted.await.unwrap();
            assert_eq!(receipt.accepted, heard.len() as u64);
        }
        receipt
    }

    async fn knows(&self, [case, items @ ..]: [u32; 4]) -> bool {
        let mut knows = true;
        for item in items {
            let item = self.south.item(&epc(item)).await.unwrap().item;
            knows &= item.container == Some(epc(case)) && item.container_confidence > Some(0.9);
        }
        knows
    }

    async fn knows_the_cases(&self) -> bool {
        self.knows(CASES[0]).await && self.knows(CASES[1]).await
    }

    /// Leaves the goods in the warm, and gives when each of the south's alerts began and fell due.
    async fn thaw(&self, from_s: i64) -> Vec<[i64; 2]> {
        let reads = stay(from_s..from_s + 420, "warm", goods());
        self.south.hear_at(SOUTH, &reads).await;
        let alerts = self.south.all_alerts().await.into_iter();
        let times = alerts.map(|alert| [alert.started_at, alert.raised_at]);
        times
            .map(|times| times.map(|time| time.timestamp() - START_MS / 1000))
            .collect()
    }

    /// Nothing is learnt from the tags, and all of it from the north once that is back.
    async fn check_falls_back(&self) -> Receipt {
        let receipt = self.arrive(300, 300).await;
        assert!(!self.knows_the_cases().await);
        let rules = self.south.item(&epc(FROZEN)).await.unwrap().rules;
        assert!(rules[0].elapsed_s < 200.0, "{rules:?}");
        self.at_north.serve(Some(&self.north));
        eventually("the north answers", async || self.knows_the_cases().await).await;
        assert_eq!(self.thaw(320).await, [[100, DUE_S]]);
        assert!(self.north.all_alerts().await.is_empty());
        receipt
    }
}

#[tokio::test]
async fn tags_tell_their_case_and_exposure_while_the_supplier_is_away() {
    let mut road = Road::new().await;
    assert_eq!(road.arrive(300, 300).await.warnings, [""; 0]);
    road.south.restart().await;
    assert!(road.knows_the_cases().await);
    assert_eq!(road.thaw(320).await, [[100, DUE_S]]);
}

#[tokio::test]
async fn a_copy_waits_for_a_case_that_is_heard_after_its_items() {
    let road = Road::new().await;
    road.arrive(300, 307).await;
    assert!(road.knows_the_cases().await);
    assert_eq!(road.thaw(320).await, [[100, DUE_S]]);
}

#[tokio::test]
async fn a_copy_gives_the_exposure_though_its_case_is_never_heard() {
    let road = Road::new().await;
    road.arrive(300, i64::MAX).await;
    assert_eq!(road.thaw(320).await, [[100, DUE_S]]);
}

#[tokio::test]
async fn a_copy_that_told_nothing_is_not_used_up() {
    let road = Road::new().await;
    // The first copies have stopped waiting for it, and its items have no exposure to tell of.
    road.arrive(300, 311).await;
    assert!(road.knows(CASES[1]).await);
}

#[tokio::test]
async fn goods_that_come_back_do_not_count_the_same_copy_again() {
    let road = Road::new().await;
    road.arrive(300, 300).await;
    let mut reads = stay(320..340, "cold", goods());
    reads.extend(stay(340..350, "gate", goods()));
    reads.extend(stay(350..420, "cold", [STOCK]));
    road.south.hear_at(SOUTH, &reads).await;
    road.arrive(420, 420).await;
    assert_eq!(road.thaw(440).await, [[420, 820]]);
}

#[tokio::test]
async fn a_missing_copy_falls_back_to_the_supplier() {
    let mut road = Road::new().await;
    road.written.clear();
    assert_eq!(road.check_falls_back().await.warnings, [""; 0]);
}

#[tokio::test]
async fn a_damaged_copy_falls_back_to_the_supplier() {
    let mut road = Road::new().await;
    for (&tag, UserMemory(bytes)) in &mut road.written {
        bytes[tag as usize % 14] ^= 1;
    }
    assert!(road.check_falls_back().await.warnings[0].contains("is damaged"));
}

#[tokio::test]
async fn a_copy_of_over_a_week_ago_falls_back_to_the_supplier() {
    let (mut road, start_s) = (Road::new().await, -7 * 86_400);
    road.written = write_tags(&*open(shipping(SITE, SOUTH)).await, SITE, start_s).await;
    road.check_falls_back().await;
}

#[tokio::test]
async fn a_copy_that_no_supplier_wrote_falls_back_to_the_supplier() {
    let mut road = Road::new().await;
    road.written = write_tags(&*open(shipping("west", SOUTH)).await, "west", 0).await;
    road.check_falls_back().await;
}
