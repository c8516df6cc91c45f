//! Posts reads as they happen, and times each true move on every event stream.
//!
//! A move's time runs from when the post with the tag's first read in its new zone was due, so a
//! server that falls behind is charged for it. An arrival is shown on its first read, so it times
//! the server alone. A move between zones also includes any wait for more evidence.

use std::{collections::HashMap, sync::Arc, time::Duration};

use anyhow::{Context, ensure};
use model::{epc::Epc, live::Move};
use reqwest::Response;
use simulate::{Plan, Tag, Warehouse};
use tokio::{
    task::JoinSet,
    time::{Instant, sleep_until, timeout_at},
};
use track::Reads;

use crate::{
    feed::{self, Batch},
    server::Server,
};

/// The whole stock is news at first, and the site has yet to learn its neighbours. That is not timed.
const WARM_UP_S: u32 = 60;
/// Reads go on this long after the last timed one. A move that takes longer may count as missing.
const RUN_OUT_S: u32 = 15;
/// Goods arrive a pallet at a time, and so in few posts. Lone new tags time the posts in between.
const READS_A_LONE_TAG: usize = 400;
const GOAL: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, env = "BENCH_HALLS", default_value_t = 28)]
    halls: usize,
    #[arg(long, env = "BENCH_LATENCY_SECONDS", default_value_t = 30)]
    seconds: u32,
    #[arg(long, env = "BENCH_LATENCY_BATCH", default_value_t = 100)]
    reads_a_batch: usize,
    #[arg(long, env = "BENCH_STREAMS", default_value_t = 100)]
    streams: usize,
}

/// Times are from the start of the run.
#[derive(Default)]
struct Script {
    posts: Vec<(Duration, Batch)>,
    arrived: Vec<Tag>,
    moves: Vec<TrueMove>,
}

struct TrueMove {
    to: (Epc, String),
    is_arrival: bool,
    posted: Duration,
}

/// When one stream first showed each tag's move to each zone.
type Shown = HashMap<(Epc, String), Duration>;

pub async fn run(mut server: Server, args: Args) -> anyhow::Result<()> {
    let plan = Plan {
        halls: args.halls,
        ..Plan::default()
    };
    let mut warehouse = feed::filled(plan, 0);
    server.set_up(&warehouse).await?;
    let script = script(&mut warehouse, &args)?;
    server.list(&script.arrived).await?;

    let mut responses = Vec::new();
    for _ in 0..args.streams {
        responses.push(server.events().await?);
    }
    let (server, start) = (Arc::new(server), Instant::now());
    let length = Duration::from_secs((WARM_UP_S + args.seconds + RUN_OUT_S).into());
    let streams: JoinSet<_> = responses
        .into_iter()
        .map(|response| watch(response, start, length))
        .collect();
    let mut posts = JoinSet::new();
    for (due, batch) in script.posts {
        sleep_until(start + due).await;
        let server = server.clone();
        posts.spawn(async move { server.post_batch(batch).await });
    }
    let accepted = posts.join_all().await.into_iter();
    let accepted = accepted.sum::<anyhow::Result<u64>>()?;
    let rate = accepted as f64 / start.elapsed().as_secs_f64();
    let streams = streams.join_all().await.into_iter();
    let streams = streams.collect::<anyhow::Result<Vec<_>>>()?;

    println!(
        "{rate:.0} reads a second, in posts of {}, with {} streams open. Counts are for each stream.",
        args.reads_a_batch, args.streams
    );
    println!(
        "| Moves | Count | Shown before its own read | Never shown | Median, ms | 99th percentile, ms | Within {GOAL:?} |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (name, is_arrival) in [("Arrivals", true), ("Between zones", false)] {
        let moves = script.moves.iter();
        let moves: Vec<_> = moves.filter(|one| one.is_arrival == is_arrival).collect();
        report(name, &moves, &streams);
    }
    Ok(())
}

fn script(warehouse: &mut Warehouse, args: &Args) -> anyhow::Result<Script> {
    let site = warehouse.site();
    let antennas = site.antennas.iter();
    let aimed_at: HashMap<_, _> = antennas
        .map(|antenna| ((antenna.reader.as_str(), antenna.port), &antenna.zone))
        .collect();
    let stock = |warehouse: &Warehouse| -> HashMap<_, _> {
        warehouse.stock().map(|tag| (tag.epc, tag.zone)).collect()
    };
    let (mut script, mut last_heard_in) = (Script::default(), stock(warehouse));
    for step in 0..WARM_UP_S + args.seconds + RUN_OUT_S {
        let mut second = warehouse.step();
        script.arrived.append(&mut second.arrived);
        let (mut truth, mut moves) = (stock(warehouse), Vec::new());
        let Reads { readers, reads } = &mut second.reads;
        for place in (0..reads.len()).step_by(READS_A_LONE_TAG).rev() {
            let mut read = reads[place].clone();
            read.epc = format!("E2800000{step:08X}{place:08X}").parse()?;
            let zone = aimed_at[&(readers[usize::from(read.reader)].as_str(), read.port)];
            truth.insert(read.epc.clone(), zone.as_str().into());
            reads.insert(place, read);
        }
        let batches = feed::batches(second, args.reads_a_batch, |batch, reader, port, epc| {
            if let (Some(zone), Some(aim)) = (truth.get(epc), aimed_at.get(&(reader, port)))
                && **zone == ***aim
            {
                let before = last_heard_in.insert(epc.clone(), zone.clone());
                if before.as_ref() != Some(zone) {
                    moves.push((batch, (epc.clone(), zone.to_string()), before.is_none()));
                }
            }
        });
        let count = batches.len() as f64;
        let due = |batch| Duration::from_secs_f64(f64::from(step) + batch as f64 / count);
        if (WARM_UP_S..WARM_UP_S + args.seconds).contains(&step) {
            let timed = moves.into_iter().map(|(batch, to, is_arrival)| TrueMove {
                to,
                is_arrival,
                posted: due(batch),
            });
            script.moves.extend(timed);
        }
        script.posts.extend((0..).map(due).zip(batches));
    }
    Ok(script)
}

async fn watch(mut response: Response, start: Instant, length: Duration) -> anyhow::Result<Shown> {
    #[derive(serde::Deserialize)]
    struct Event {
        #[serde(default)]
        moves: Vec<Move>,
    }

    let (mut shown, mut unread) = (Shown::new(), Vec::new());
    while let Ok(chunk) = timeout_at(start + length, response.chunk()).await {
        unread.extend_from_slice(&chunk?.context("a stream ended early")?);
        let now = start.elapsed();
        let whole = unread.iter().rposition(|&byte| byte == b'\n');
        let whole = whole.map_or(0, |end| end + 1);
        for line in str::from_utf8(&unread[..whole])?.lines() {
            let Some(data) = line.strip_prefix("data:") else {
                continue;
            };
            for Move { epc, to, .. } in serde_json::from_str::<Event>(data)?.moves {
                if let Some(to) = to {
                    shown.entry((epc, to)).or_insert(now);
                }
            }
        }
        unread.drain(..whole);
    }
    ensure!(!shown.is_empty(), "a stream showed no moves");
    Ok(shown)
}

/// A move that was never shown counts as the slowest. One shown early, because its case was heard
/// first, is left out of the times.
fn report(name: &str, moves: &[&TrueMove], streams: &[Shown]) {
    let (mut times, mut early) = (Vec::new(), 0);
    for shown in streams {
        for one in moves {
            match shown.get(&one.to) {
                Some(&at) if at < one.posted => early += 1,
                Some(&at) => times.push(at - one.posted),
                None => times.push(Duration::MAX),
            }
        }
    }
    times.sort();
    let percentile = |percent: usize| match times.get(times.len() * percent / 100) {
        None => "none".to_owned(),
        Some(&Duration::MAX) => "never".to_owned(),
        Some(time) => time.as_millis().to_string(),
    };
    let never = times.iter().filter(|&&time| time == Duration::MAX).count();
    let each = |count: usize| count as f64 / streams.len() as f64;
    let in_time = times.partition_point(|&time| time <= GOAL) as f64 / times.len() as f64;
    println!(
        "| {name} | {} | {:.1} | {:.1} | {} | {} | {:.1}% |",
        moves.len(),
        each(early),
        each(never),
        percentile(50),
        percentile(99),
        in_time * 100.0
    );
}
