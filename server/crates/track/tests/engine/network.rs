//! Goods leave one depot, and arrive at the next. The test carries the messages.

use fastrand::Rng;
use model::item::ItemKind;
use serde_json::json;
use track::{Engine, Entry, Event, Links, Message, MessageError, Policy, Subject};

use crate::depot::{Depot, epc};

/// Two cases, each with its items. The first item is frozen.
const CASES: [[u32; 5]; 2] = [[10, 11, 12, 13, 14], [20, 21, 22, 23, 24]];
const FROZEN: u32 = 11;

/// In seconds. The goods are warm from 0.
const ARRIVAL: i64 = 300;

fn goods() -> impl Iterator<Item = u32> {
    CASES.into_iter().flatten()
}

struct Chain {
    from: Depot,
    to: Depot,
    /// Every message that has been carried.
    carried: Vec<Vec<u8>>,
}

impl Chain {
    /// The cases are on a belt one at a time, and then leave together.
    fn new(policy: Policy, for_s: i64, cumulative: bool) -> Self {
        let rule = json!({"id": "thaw", "kind": "exposure", "class": "frozen", "metric": "temperature", "above": 0, "for_s": for_s, "cumulative": cumulative});
        let [mut from, to] = [("from", None), ("to", Some("from"))].map(|(id, supplier)| {
            let mut depot = Depot::named(id, &["to", "other"]);
            let suppliers = supplier.map(String::from).into_iter().collect();
            depot.apply(&Entry::Links(Links { policy, suppliers }));
            depot.apply(&Entry::Rule(serde_json::from_value(rule.clone()).unwrap()));
            depot.list([10, 20], ItemKind::Case, "");
            depot.list([FROZEN], ItemKind::Item, "frozen");
            for zone in ["in", "belt", "warm", "out"] {
                depot.measure(zone, 20.0);
            }
            depot
        });
        from.put(goods(), "in").wait(5);
        for case in CASES {
            from.put(case, "belt").wait(5).put(case, "warm").wait(5);
        }
        from.wait(75);
        let carried = Vec::new();
        Self { from, to, carried }
    }

    fn ship(mut self) -> Self {
        self.from.put(goods(), "out").wait(5).hide(goods());
        self.arrive()
    }

    fn arrive(mut self) -> Self {
        self.from.wait(ARRIVAL - self.from.seconds);
        self.to.wait(ARRIVAL).put(goods(), "in");
        self
    }

    fn wait_apart(&mut self, seconds: i64) -> &mut Self {
        self.from.wait(seconds);
        self.to.wait(seconds);
        self
    }

    fn wait(&mut self, seconds: i64) -> &mut Self {
        for _ in 0..seconds {
            self.wait_apart(1);
            self.carried.extend(carry(&mut self.to, &mut self.from));
            self.carried.extend(carry(&mut self.from, &mut self.to));
        }
        self
    }

    fn shelve(&mut self, zone: &'static str) -> &mut Self {
        self.to.put(goods(), zone);
        self
    }

    /// When each depot raised alerts.
    fn raised(&self) -> [Vec<i64>; 2] {
        [&self.from, &self.to].map(|depot| depot.episodes().iter().map(|&(at, _)| at).collect())
    }

    fn knows_the_cases(&self) -> bool {
        CASES.iter().all(|[case, items @ ..]| {
            let mut states = items.iter().map(|&item| self.to.state(item));
            states.all(|item| item.container == Some(epc(*case)) && item.container_confidence > 0.9)
        })
    }
}

fn carry(from: &mut Depot, to: &mut Depot) -> Vec<Vec<u8>> {
    let sent = from
        .events
        .extract_if(.., |event| matches!(event, Event::Send { .. }));
    let sent = sent.filter_map(|event| match event {
        Event::Send { message, .. } => Some(message.encode()),
        _ => None,
    });
    let sent: Vec<_> = sent.collect();
    for bytes in &sent {
        to.apply(&Entry::Message(Message::decode(bytes).unwrap()));
    }
    sent
}

fn cr(for_s: i64) -> Chain {
    Chain::new(Policy::CriticalRegion, for_s, false)
}

fn checkpoint(depot: &Depot) -> Vec<u8> {
    let mut bytes = Vec::new();
    depot.engine.write_checkpoint(&mut bytes).unwrap();
    bytes
}

#[test]
fn cases_that_are_never_apart_are_known_only_from_the_supplier() {
    for policy in [
        Policy::None,
        Policy::CriticalRegion,
        Policy::WithHistory,
        Policy::Central,
    ] {
        let mut chain = Chain::new(policy, 400, false).ship();
        chain.wait(10).shelve("warm").wait(120);
        assert_eq!(chain.knows_the_cases(), policy != Policy::None);
        assert_eq!(chain.raised(), [vec![], vec![400]], "{policy:?}");
    }
}

#[test]
fn an_alert_that_falls_due_on_the_road_is_the_suppliers_alone() {
    let mut chain = cr(200).ship();
    assert_eq!(chain.from.episodes(), [(200, None)]);
    chain.wait(10).shelve("warm").wait(300);
    assert_eq!(chain.from.episodes(), [(200, Some(ARRIVAL))]);
    assert_eq!(chain.to.episodes(), []);

    chain.shelve("cold").wait(100).shelve("warm").wait(220);
    assert_eq!(chain.raised(), [vec![200], vec![910]]);
}

#[test]
fn an_answer_that_comes_long_after_the_goods_counts_the_same() {
    for (warm_s, cumulative, raised) in [
        (200, false, vec![400]),
        (50, false, vec![]),
        (200, true, vec![400]),
    ] {
        let mut chain = Chain::new(Policy::CriticalRegion, 400, cumulative).ship();
        chain.wait_apart(15);
        carry(&mut chain.to, &mut chain.from);
        chain
            .shelve("warm")
            .wait_apart(warm_s)
            .shelve("cold")
            .wait_apart(300);
        assert!(!chain.knows_the_cases());
        chain.wait(10);
        assert!(chain.knows_the_cases());
        assert_eq!(chain.raised(), [vec![], raised]);
    }
}

#[test]
fn an_ask_that_comes_after_the_alert_does_not_raise_another() {
    let mut chain = cr(400).ship();
    chain
        .wait_apart(10)
        .shelve("warm")
        .wait_apart(200)
        .wait(300);
    assert_eq!(chain.raised(), [vec![400], vec![]]);
}

#[test]
fn cumulative_time_adds_up_over_sites_however_often_it_is_told() {
    let mut chain = Chain::new(Policy::CriticalRegion, 400, true).ship();
    chain.wait(20).shelve("cold").wait(80);
    let before = [&chain.from, &chain.to].map(checkpoint);
    for bytes in chain.carried.iter().rev() {
        for depot in [&mut chain.from, &mut chain.to] {
            depot.apply(&Entry::Message(Message::decode(bytes).unwrap()));
        }
    }
    assert!(before == [&chain.from, &chain.to].map(checkpoint));
    chain.shelve("warm").wait(100);
    assert_eq!(chain.raised(), [vec![], vec![480]]);
}

#[test]
fn goods_that_arrive_while_their_supplier_is_not_linked_are_asked_about_once_it_is() {
    let links = |suppliers: &[&str]| {
        Entry::Links(Links {
            policy: Policy::CriticalRegion,
            suppliers: suppliers.iter().map(|&id| id.to_owned()).collect(),
        })
    };
    let mut chain = cr(400).ship();
    chain.to.apply(&links(&[]));
    chain.wait(10).shelve("warm").wait(50);
    assert_eq!(chain.carried.len(), 0);
    chain.to.apply(&links(&["from"]));
    chain.wait(100);
    assert!(chain.knows_the_cases());
    assert_eq!(chain.raised(), [vec![], vec![400]]);
}

#[test]
fn a_restart_at_any_time_changes_nothing() {
    let mut chain = cr(400).ship();
    for _ in 0..120 {
        for depot in [&mut chain.from, &mut chain.to] {
            depot.engine = Engine::restore(&checkpoint(depot)).unwrap();
        }
        chain.wait(1);
    }
    assert!(chain.knows_the_cases());
    assert_eq!(chain.raised(), [vec![], vec![400]]);
}

#[test]
fn goods_that_left_unseen_are_handed_over_and_an_unheard_item_arrives_with_its_case() {
    let mut chain = cr(400);
    chain.from.hide(goods());
    let mut chain = chain.arrive();
    assert_eq!(chain.from.zone(10).as_deref(), Some("warm"));
    chain.to.hide([FROZEN]);
    chain.wait(120);
    assert!(goods().all(|tag| chain.from.zone(tag).is_none()));
    assert!(chain.knows_the_cases());
    assert_eq!(chain.to.zone(FROZEN).as_deref(), Some("in"));
    assert_eq!(chain.to.alerts()[0].subject, Subject::Tag(epc(FROZEN)));
}

#[test]
fn state_waits_a_week_to_be_asked_for() {
    let mut chain = cr(400).ship();
    for (days, tags) in [(6, 10), (2, 0)] {
        chain.from.seconds += days * 86_400;
        chain.from.wait(40);
        assert_eq!(chain.from.engine.epcs().count(), tags);
    }
}

#[test]
fn a_site_that_is_not_a_customer_is_told_nothing() {
    let mut chain = cr(400).ship();
    chain.from.apply(&Depot::layout("from", &["other"]));
    chain.wait(20);
    assert!(!chain.carried.is_empty());
    assert!(
        chain
            .carried
            .iter()
            .all(|bytes| Message::decode(bytes).unwrap().sender() == "to")
    );
}

#[test]
fn a_damaged_message_is_refused_or_does_no_harm() {
    let (mut chain, mut rng) = (cr(400).ship(), Rng::with_seed(1));
    chain.wait_apart(10);
    let before = [&chain.from, &chain.to].map(checkpoint);
    let messages = chain.wait(5).carried.clone();
    for bytes in messages {
        assert_eq!(Message::decode(&bytes).unwrap().encode(), bytes);
        assert_eq!(
            Message::decode(&[&[2], &bytes[1..]].concat()),
            Err(MessageError::Version(2))
        );
        for end in 0..bytes.len() {
            assert_eq!(Message::decode(&bytes[..end]), Err(MessageError::Malformed));
        }
        for _ in 0..300 {
            let mut bytes = bytes.clone();
            let place = rng.usize(..bytes.len());
            bytes[place] = rng.u8(..) >> rng.u8(..8);
            let Ok(message) = Message::decode(&bytes) else {
                continue;
            };
            for before in &before {
                let mut engine = Engine::restore(before).unwrap();
                engine.apply(chain.to.now(), &Entry::Message(message.clone()));
                engine.apply(chain.to.now() + 500_000, &Entry::Tick);
                assert!(
                    engine
                        .tags()
                        .all(|tag| (0.0..=1.0).contains(&tag.container_confidence))
                );
            }
        }
    }
}

/// The supplier hears nothing until `silent_s` after the goods arrive.
fn ship_with_memory(mut chain: Chain, silent_s: i64, spoil: impl Fn(&mut Vec<u8>)) -> Chain {
    chain.from.put(goods(), "out").wait(5).hide(goods());
    let write = |tag| (tag, chain.from.engine.tag_memory(&epc(tag), 22).unwrap());
    let written: Vec<_> = goods().map(write).collect();
    assert_eq!(chain.from.engine.tag_memory(&epc(FROZEN), 21), None);
    let mut chain = chain.arrive();
    chain.wait_apart(1);
    for (tag, mut bytes) in written {
        assert_eq!(bytes.len() * 8, if tag == FROZEN { 176 } else { 112 });
        spoil(&mut bytes);
        bytes.resize(64, 0xFF);
        chain.to.apply(&Entry::TagMemory(epc(tag), bytes));
    }
    chain.wait_apart(silent_s);
    chain
}

#[test]
fn a_tags_memory_serves_before_the_supplier_answers_and_counts_once() {
    let mut chain = ship_with_memory(Chain::new(Policy::CriticalRegion, 400, true), 20, |_| {});
    assert!(chain.knows_the_cases());
    let progress = chain.to.engine.tag(&epc(FROZEN)).unwrap().rules;
    assert!(progress[0].elapsed_ms > ARRIVAL * 1000);
    chain.shelve("cold").wait(79).shelve("warm").wait(120);
    assert_eq!(chain.raised(), [vec![], vec![475]]);
}

#[test]
fn damaged_memory_falls_back_to_asking() {
    for place in 0..14 {
        let mut chain = ship_with_memory(cr(400), 20, |bytes| bytes[place] ^= 4);
        assert!(!chain.knows_the_cases());
        assert!(chain.wait(2).knows_the_cases());
    }
}
