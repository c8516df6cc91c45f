//! What readers, supervisors and other sites send to a warehouse. What is read goes on to an engine.

use std::sync::LazyLock;

use model::epc::Epc;
use simulate::{Chain, Plan};
use track::{Engine, Entry, Event, Links, Message, Millis, Policy};
use warehouse::formats::{self, Origin};

use crate::{Target, texts};

const START: Millis = 1_778_745_600_000;
const ORIGIN: Origin = Origin {
    site: "south",
    reader: Some("dock"),
    arrived: START,
};

pub const READS: Target = Target {
    name: "reads",
    run: |bytes| {
        let Ok((heard, receipt)) = formats::reads(bytes, &ORIGIN) else {
            return false;
        };
        assert_eq!(heard.reads.reads.len() as u64, receipt.accepted);
        for read in &heard.reads.reads {
            assert_eq!(read.epc.to_string().parse().as_ref(), Ok(&read.epc));
            read.epc.uri();
        }
        Engine::default().apply(START, &Entry::Reads(heard.reads));
        true
    },
    seeds: || {
        texts(&[
            "Title\ntime (UTC+8);site;reader;antenna;epc;rssi\n14.05.2026 8:00:01,25;south;\"门\";1;3034257BF7194E4000001A85;-61,5\n",
            "// Timestamp, EPC, Hostname\n2026-05-14T10:00:00.7654321+0200;30AA;bench",
            r#"[{"hostname":"a","tagInventoryEvent":{"epc":"MKo=","antennaPort":1}},{"type":"SIMPLE","data":{"idHex":"01"}}]"#,
            "reader_name=%22a%22&line_ending=%0A&field_delim=%2C&field_names=epc%2Ctime&field_values=%2201%22%2C17%0A",
            r#"{"tagInventoryEvent":{"epcHex":"01","tagMemoryData":[{"memoryBank":"user","tagDataHex":"10AB"}]}}"#,
            "time,epc,user_memory\n1778745600.5,01,0x1F00 AB\n",
        ])
    },
};

/// Sensor values, item lists and links, which share most of their code.
pub const LISTS: Target = Target {
    name: "lists",
    run: |bytes| {
        let values = formats::measurements(bytes, &ORIGIN).map(|(values, _)| {
            assert!(values.iter().all(|it| it.value.is_finite()));
        });
        let items = formats::items(bytes).map(|(file, receipt)| {
            assert_eq!(file.items.len() as u64, receipt.accepted);
        });
        let links = formats::links(bytes, |_, _| Ok(()));
        values.is_ok() || items.is_ok() || links.is_ok()
    },
    seeds: || {
        texts(&[
            "time;zone;metric;value\n5/14/2026 3:04 PM UTC;cold;temperature;-18,5 °C\n",
            r#"[{"time": "2026-05-14T08:00:00Z", "zone": "cold", "metric": "humidity", "value": 4e1}]"#,
            "epc,kind,product,class,family,type_name\n3034257BF7194E4000001A85,case,Peas,frozen,Door,900\n",
            "gtin,product,epc,family,type_name\n80614141123458,,,doors/Flush,900\n",
        ])
    },
};

pub const MESSAGE: Target = Target {
    name: "message",
    run: |bytes| {
        let Ok(message) = Message::decode(bytes) else {
            return false;
        };
        // The log keeps it as it is encoded here.
        let message = Message::decode(&message.encode()).unwrap();
        for site in &SHIPMENT.sites {
            site.go_on_after(Entry::Message(message.clone()));
        }
        true
    },
    seeds: || SHIPMENT.messages.clone(),
};

/// The input lacks its checksum, which would keep nearly every change out.
pub const TAG_MEMORY: Target = Target {
    name: "tag-memory",
    run: |body| {
        let epc = &SHIPMENT.tag;
        let sum = blake3::hash(&[epc.bytes(), body].concat());
        let memory = [body, &sum.as_bytes()[..CHECKSUM_BYTES]].concat();
        let is_whole = Engine::copy_in(epc, &memory).is_some();
        if is_whole {
            SHIPMENT.sites[1].go_on_after(Entry::TagMemory(epc.clone(), memory));
        }
        is_whole
    },
    seeds: || {
        let sender = Engine::restore(&SHIPMENT.sites[0].checkpoint).unwrap();
        let copy = sender.tag_memory(&SHIPMENT.tag, usize::MAX).unwrap();
        vec![copy[..copy.len() - CHECKSUM_BYTES].to_vec()]
    },
};

const CHECKSUM_BYTES: usize = 3;

/// Two sites, at the moment when the first has answered the second about goods that have come.
struct Shipment {
    sites: [Site; 2],
    messages: Vec<Vec<u8>>,
    tag: Epc,
}

struct Site {
    checkpoint: Vec<u8>,
    now: Millis,
    /// Some of the next minute's reads.
    later: Vec<(Millis, Entry)>,
}

impl Site {
    fn go_on_after(&self, entry: Entry) {
        let mut engine = Engine::restore(&self.checkpoint).unwrap();
        engine.apply(self.now, &entry);
        for (time, entry) in &self.later {
            engine.apply(*time, entry);
        }
    }
}

static SHIPMENT: LazyLock<Shipment> = LazyLock::new(|| {
    let plan = |site: &str, ships_to: &[&str]| Plan {
        site: site.into(),
        ships_to: ships_to.iter().map(|&it| it.into()).collect(),
        start: START,
        cases_a_pallet: 2,
        items_a_case: 2,
        stored_s: 30,
        ..Plan::default()
    };
    let mut chain = Chain::new(&[plan("north", &["south"]), plan("south", &[])], 0);
    let mut engines = [Vec::new(), vec!["north".to_owned()]].map(|suppliers| {
        let (mut engine, policy) = (Engine::default(), Policy::CriticalRegion);
        engine.apply(START, &Entry::Links(Links { policy, suppliers }));
        engine
    });
    for (engine, site) in engines.iter_mut().zip(chain.sites()) {
        engine.apply(START, &Entry::Site(site.site()));
        site.rules()
            .into_iter()
            .for_each(|rule| _ = engine.apply(START, &Entry::Rule(rule)));
    }
    let mut messages = Vec::new();
    let (tag, now) = 'answered: loop {
        let seconds = chain.step();
        let now = seconds[0].time + 1_000;
        let listed = Entry::Items(seconds[0].arrived.iter().map(|tag| tag.listed()).collect());
        let mut events = Vec::new();
        for (engine, second) in engines.iter_mut().zip(seconds) {
            engine.apply(now, &listed);
            events.extend(engine.apply(now, &Entry::Measurements(second.measurements)));
            events.extend(engine.apply(now, &Entry::Reads(second.reads)));
        }
        while let Some(event) = events.pop() {
            if let Event::Send { message, .. } = event {
                messages.push(message.encode());
                if let Some(&tag) = message.goods().last() {
                    break 'answered (tag.clone(), now);
                }
                events.extend(engines[0].apply(now, &Entry::Message(message)));
            }
        }
    };
    let later = Vec::from_iter((0..60).map(|_| chain.step()).step_by(20));
    let sites = [0, 1].map(|place| {
        let mut checkpoint = Vec::new();
        engines[place].write_checkpoint(&mut checkpoint).unwrap();
        let reads = |seconds: &Vec<simulate::Second>| {
            (
                seconds[place].time + 1_000,
                Entry::Reads(seconds[place].reads.clone()),
            )
        };
        let later = later.iter().map(reads).collect();
        Site {
            checkpoint,
            now,
            later,
        }
    });
    Shipment {
        sites,
        messages,
        tag,
    }
});
