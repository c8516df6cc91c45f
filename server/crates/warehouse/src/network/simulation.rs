//! Up to a thousand servers in one process. Directories, lists, look-ups, hubs and the bytes of each
//! call are the real ones. The wires and each server's rows are made up.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::Arc,
    time::Duration,
};

use arrow::{
    array::{ArrayRef, AsArray, Int64Array, RecordBatch, StringArray},
    datatypes::Int64Type,
};
use futures::{FutureExt, future::ready};
use model::{epc::Epc, item::ItemDetail};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::json;
use tokio::time::Instant;

use super::{
    Directory, Part, PartWriter, Question, ServerId,
    call::Call,
    directory::{Card, Cards},
    hubs::{Errand, Gather, Hub, Pending, Report, gather},
    journey::{Trace, look_up},
    keys::SecretKey,
    lists::{HOLDERS, List, Seats, pack},
    seal::Seal,
    wire,
};
use crate::{Error, Table};

const SIZES: [usize; 3] = [10, 100, 1_000];
const TAGS: usize = 100;
/// Of one tag.
const VISITS: usize = 4;
const KINDS: [&str; 3] = ["item", "case", "pallet"];

struct World {
    keys: BTreeMap<ServerId, SecretKey>,
    cards: Cards,
    down: BTreeSet<ServerId>,
    traffic: Mutex<Traffic>,
    random: fastrand::Rng,
}

/// A call and its reply are two messages. Their bytes include the seals, but not HTTP's own headers.
#[derive(Default)]
struct Traffic {
    messages: usize,
    bytes: usize,
    by_caller: BTreeMap<ServerId, usize>,
}

impl World {
    /// Each server pairs with two that were there before it.
    fn of(size: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(size as u64);
        let mut key = |_| SecretKey::from_seed(std::array::from_fn(|_| random.u8(..))).unwrap();
        let keys: Vec<_> = (0..size).map(&mut key).collect();
        let mut peers = vec![BTreeSet::new(); size];
        for new in (1..size).flat_map(|new| [new; 2]) {
            let old = random.usize(..new);
            peers[new].insert(keys[old].id());
            peers[old].insert(keys[new].id());
        }
        let card = |(key, peers): (&SecretKey, _)| {
            let card = Card {
                key: key.public(),
                issued: 1,
                url: String::new(),
                sites: Vec::new(),
                peers,
                lists_since: 0,
            };
            (key.id(), Arc::new(card.sign(key).unwrap()))
        };
        Self {
            cards: keys.iter().zip(peers).map(card).collect(),
            keys: keys.into_iter().map(|key| (key.id(), key)).collect(),
            down: BTreeSet::new(),
            traffic: Mutex::default(),
            random,
        }
    }

    fn some(&mut self, count: usize) -> Vec<ServerId> {
        self.random
            .choose_multiple(self.keys.keys().copied(), count)
    }

    fn count(&self, from: ServerId, to: ServerId, call: &Call, reply: &impl Serialize) {
        let (call, reply) = (
            wire::to_bytes(call).unwrap(),
            wire::to_bytes(reply).unwrap(),
        );
        let seal = Seal::new(&self.keys[&from], to, &call).unwrap();
        let reply_seal = seal.claim.seal_reply(&self.keys[&to], &reply).unwrap();
        let mut traffic = self.traffic.lock();
        traffic.messages += 2;
        traffic.bytes += call.len() + wire::to_text(&seal).unwrap().len();
        traffic.bytes += reply.len() + reply_seal.len();
        *traffic.by_caller.entry(from).or_default() += 2;
    }

    fn take_traffic(&self) -> Traffic {
        std::mem::take(&mut self.traffic.lock())
    }

    /// Gives each server's copy of the tag's list, once it has been at each of `way` in turn.
    fn ship(&self, epc: &Epc, way: &[ServerId], seats: &Seats) -> BTreeMap<ServerId, List> {
        let mut lists = BTreeMap::<_, List>::new();
        for (time, &server) in (0..).zip(way) {
            let list = lists.entry(server).or_default();
            let mut owed = VecDeque::from([(server, list.note(epc, server, Some(time), seats))]);
            while let Some((from, receivers)) = owed.pop_front() {
                let list = lists[&from].clone();
                for to in receivers.into_iter().filter(|&to| to != from) {
                    let packed = pack(&[(epc.clone(), list.clone())]).unwrap();
                    self.count(from, to, &Call::Share(packed), &());
                    owed.push_back((to, lists.entry(to).or_default().merge(&list, to, seats)));
                }
            }
        }
        lists
    }
}

/// A visit of four stays.
fn detail(epc: &Epc, site: ServerId) -> ItemDetail {
    let stay = |(hour, zone)| {
        let time = |hour: u8| format!("2025-03-01T{hour:02}:00:00Z");
        json!({"site": site.to_string(), "zone": zone, "entered_at": time(hour), "left_at": time(hour + 1)})
    };
    let stays = Vec::from_iter((8..).zip(["entry", "belt", "shelf", "exit"]).map(stay));
    let detail = json!({
        "epc": epc, "kind": "item", "stays": stays, "contents": {"items": [], "total": 0},
        "zones": [], "containers": [], "within": [], "exposures": [], "rules": [], "alerts": [],
        "far_sites": [], "warnings": [],
    });
    serde_json::from_value(detail).unwrap()
}

#[tokio::test]
async fn a_look_up_costs_no_more_in_a_larger_network() {
    for size in SIZES {
        let mut world = World::of(size);
        let seats = Seats::of(&Directory::new(world.some(1)[0], &world.cards));
        assert_eq!(seats.0.len(), size);
        let (mut listing, mut looking) = (Vec::new(), Vec::new());
        for serial in 0..TAGS {
            let epc: Epc = format!("3074257BF7194E40{serial:08X}").parse().unwrap();
            let mut way = world.some(VISITS + 1);
            world.random.shuffle(&mut way);
            let asker = way.pop().unwrap();
            let lists = world.ship(&epc, &way, &seats);
            listing.push(world.take_traffic());
            let counts_it = |id: &&ServerId| lists[id].latest(&seats) == Some(**id);
            assert!(way.iter().filter(counts_it).eq(way.last()));

            let list = |server| lists.get(&server).cloned().unwrap_or_default();
            let ask = |server| {
                let detail = way.contains(&server).then(|| detail(&epc, server));
                let trace = Trace::new(list(server), detail.as_ref()).unwrap();
                world.count(asker, server, &Call::Trace(epc.clone()), &trace);
                ready(Ok(trace))
            };
            let found = look_up(&epc, asker, list(asker), &seats, ask).await;
            assert!(found.details.keys().eq(BTreeSet::from_iter(&way)));
            looking.push(world.take_traffic());
        }
        let most = looking.iter().map(|it| it.messages).max().unwrap();
        assert!(most <= 2 * (HOLDERS + VISITS), "{most}");
        for (what, all) in [("a look-up", looking), ("listing a journey", listing)] {
            let mean =
                |of: fn(&Traffic) -> _| all.iter().map(of).sum::<usize>() as f64 / TAGS as f64;
            let (messages, bytes) = (mean(|it| it.messages), mean(|it| it.bytes));
            println!("{size} servers, {what}: {messages:.1} messages, {bytes:.0} bytes");
        }
    }
}

#[test]
fn a_server_that_joins_moves_only_its_share_of_the_lists() {
    let mut world = World::of(100);
    let new = world.some(1)[0];
    let after = Seats::of(&Directory::new(new, &world.cards));
    let mut before = after.clone();
    before.0.remove(&new);
    let mut moved = 0;
    for serial in 0..10_000 {
        let epc = format!("3074257BF7194E40{serial:08X}").parse().unwrap();
        let receivers = List::default().hand_over(&epc, &before, &after);
        assert!(receivers.iter().all(|&id| id == new));
        moved += receivers.len();
    }
    assert!((240..360).contains(&moved), "{moved}");
}

struct Server<'a>(&'a World, ServerId);

/// How many tags of each kind a server has.
fn stock(server: ServerId) -> [i64; 3] {
    [1_000_000, 50_000, 2_500].map(|most| server.number().rem_euclid(most))
}

fn total(counts: impl Iterator<Item = [i64; 3]>) -> [i64; 3] {
    counts.fold([0; 3], |sum, it| [0, 1, 2].map(|kind| sum[kind] + it[kind]))
}

fn to_part(counts: [i64; 3]) -> Result<Part, Error> {
    let kinds: ArrayRef = Arc::new(StringArray::from_iter_values(KINDS));
    let counts: ArrayRef = Arc::new(Int64Array::from_iter_values(counts));
    let batch = RecordBatch::try_from_iter([("c0", kinds), ("c1", counts)]).unwrap();
    let mut writer = PartWriter::new(&batch.schema())?;
    writer.write(&batch)?;
    writer.finish()
}

fn from_part(part: &Part) -> [i64; 3] {
    let (_, batches) = part.open().unwrap();
    std::array::from_fn(|kind| batches[0].column(1).as_primitive::<Int64Type>().value(kind))
}

impl Hub for Server<'_> {
    fn id(&self) -> ServerId {
        self.1
    }

    fn seems_down(&self, _: ServerId) -> bool {
        false
    }

    fn work<'a>(&'a self, errand: &'a Errand, _: Instant) -> Pending<'a, Report> {
        let is_question = matches!(errand, Errand::Answer(_));
        let part = is_question.then(|| to_part(stock(self.1)).unwrap());
        let report = Report {
            part,
            ..Report::default()
        };
        ready(Ok(report)).boxed()
    }

    fn merge<'a>(&'a self, _: &'a Question, parts: Vec<Part>) -> Pending<'a, Part> {
        ready(to_part(total(parts.iter().map(from_part)))).boxed()
    }

    fn pass_on(&self, to: ServerId, errand: Gather, _: Duration) -> Pending<'_, Report> {
        Box::pin(async move {
            if self.0.down.contains(&to) {
                return Err(Error::Unavailable("It is down.".into()));
            }
            let report = gather(&Server(self.0, to), &errand).await?;
            self.0.count(self.1, to, &Call::Gather(errand), &report);
            Ok(report)
        })
    }
}

async fn run(world: &World, asker: ServerId, errand: Errand) -> Report {
    let errand = Gather {
        errand,
        within: Duration::from_secs(3_600),
        below: Directory::new(asker, &world.cards).route,
    };
    gather(&Server(world, asker), &errand).await.unwrap()
}

fn tags_by_kind() -> Errand {
    Errand::Answer(Question {
        table: Table::Items,
        leaf: "SELECT kind AS c0, count(1) AS c1 FROM items GROUP BY 1".into(),
        merge: "SELECT c0, sum(c1) AS c1 FROM parts GROUP BY 1".into(),
    })
}

#[tokio::test]
async fn an_aggregate_asks_each_server_once_and_none_bears_much_of_it() {
    for size in SIZES {
        let mut world = World::of(size);
        let asker = world.some(1)[0];
        let report = run(&world, asker, tags_by_kind()).await;
        let expected = total(world.keys.keys().copied().map(stock));
        assert_eq!(from_part(&report.part.unwrap()), expected);
        let traffic = world.take_traffic();
        assert_eq!(traffic.messages, 2 * (size - 1));
        let busiest = traffic.by_caller.values().max().unwrap();
        assert!(*busiest < 100, "{busiest}");

        let away = BTreeSet::new();
        run(&world, asker, Errand::Settle { away }).await;
        let settling = world.take_traffic().bytes;
        let route = Directory::new(asker, &world.cards).route;
        let levels = route.iter().map(|stop| stop.level).max().unwrap();
        let Traffic {
            messages, bytes, ..
        } = traffic;
        println!(
            "{size} servers, an aggregate: {messages} messages, {bytes} bytes, {levels} levels, \
             {busiest} messages at the busiest hub; a round of settling: {settling} bytes"
        );
    }
}

#[tokio::test]
async fn the_servers_below_a_failed_hub_still_answer() {
    let mut world = World::of(300);
    let mut chosen = world.some(61);
    let asker = chosen.pop().unwrap();
    world.down = chosen.into_iter().collect();
    let report = run(&world, asker, tags_by_kind()).await;
    assert_eq!(report.missing, world.down);
    let up = world.keys.keys().filter(|id| !world.down.contains(id));
    let expected = total(up.copied().map(stock));
    assert_eq!(from_part(&report.part.unwrap()), expected);
}
