//! People browse, query and upload while a warehouse's reads come in as fast as life.

use std::{
    mem,
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::ensure;
use fastrand::Rng;
use futures::future::try_join_all;
use reqwest::{
    Method, RequestBuilder,
    header::{COOKIE, HeaderValue},
    multipart::{Form, Part},
};
use serde_json::json;
use simulate::{GeneratedFile, Plan, Warehouse};
use tokio::{
    task::JoinSet,
    time::{Instant, interval, sleep},
};

use crate::{feed, server::Server};

const READS_A_BATCH: usize = 1000;
const ROUNDS: u32 = 10;
const DASHBOARDS: usize = 20;
/// Each person waits for up to this long between requests.
const LONGEST_PAUSE_MS: u64 = 20_000;

/// Each `#` becomes a number.
const PAGES: [&str; 12] = [
    "/",
    "/?q=pine+#",
    "/?category=Doors&material_contains=pine",
    "/?param=Width&min=#&max=1200",
    "/?sort=category&page=#",
    "/families/#",
    "/families/#?tab=revisions",
    "/parameters?q=wid",
    "/health",
    "/warehouses/bench",
    "/warehouses",
    "/alerts",
];
const QUERIES: [&str; 4] = [
    r#"SELECT family, type_name FROM types WHERE category = 'Doors' AND "Width" > mm(#) LIMIT 500"#,
    r#"SELECT "Manufacturer", avg("Cost") FROM types WHERE "Cost" > # GROUP BY 1"#,
    "SELECT name, count(*) FROM parameters WHERE category = 'Windows' GROUP BY 1 ORDER BY 2 DESC LIMIT #",
    "SELECT rule, count(*) FROM alerts GROUP BY 1",
];

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, env = "BENCH_MIXED_HALLS", default_value_t = 58)]
    halls: usize,
    #[arg(long, env = "BENCH_MIXED_USERS", default_value_t = 200)]
    users: u64,
    #[arg(long, env = "BENCH_MIXED_SECONDS", default_value_t = 1800)]
    seconds: u32,
}

/// What has happened since the last row of the report.
#[derive(Default)]
struct Round {
    reads: u64,
    times: Vec<Duration>,
    failures: u64,
}

struct Run {
    server: Server,
    files: Vec<GeneratedFile>,
    round: Mutex<Round>,
}

pub async fn run(mut server: Server, args: Args) -> anyhow::Result<()> {
    let mut cookies = Vec::new();
    for user in 0..args.users {
        cookies.push(server.sign_up(&format!("user {user}"), "librarian").await?);
    }
    let plan = Plan {
        halls: args.halls,
        ..Plan::default()
    };
    let warehouse = feed::filled(plan, 0);
    server.set_up(&warehouse).await?;
    let mut files = simulate::library(1, 200);
    files.retain(|file| file.path.ends_with(".rfa"));
    let round = Mutex::default();
    let run = Arc::new(Run {
        server,
        files,
        round,
    });

    // None of these ends unless it fails.
    let mut tasks = JoinSet::new();
    tasks.spawn(run.clone().read(warehouse));
    for (seed, cookie) in (0..).zip(cookies) {
        tasks.spawn(run.clone().work(cookie, Rng::with_seed(seed)));
    }
    for _ in 0..DASHBOARDS {
        tasks.spawn(run.clone().watch());
    }
    tokio::select! {
        Some(ended) = tasks.join_next() => ended?,
        reported = run.report(args.seconds / ROUNDS) => reported,
    }
}

impl Run {
    async fn read(self: Arc<Self>, mut warehouse: Warehouse) -> anyhow::Result<()> {
        let mut seconds = interval(Duration::from_secs(1));
        loop {
            seconds.tick().await;
            let mut second = warehouse.step();
            self.server.list(&mem::take(&mut second.arrived)).await?;
            let batches = feed::batches(second, READS_A_BATCH, |_, _, _, _| ());
            let posts = batches
                .into_iter()
                .map(|batch| self.server.post_batch(batch));
            let accepted: u64 = try_join_all(posts).await?.iter().sum();
            self.round.lock().unwrap().reads += accepted;
        }
    }

    async fn watch(self: Arc<Self>) -> anyhow::Result<()> {
        loop {
            let mut events = self.server.events().await?;
            while events.chunk().await?.is_some() {}
        }
    }

    async fn work(self: Arc<Self>, cookie: HeaderValue, mut rng: Rng) -> anyhow::Result<()> {
        loop {
            sleep(Duration::from_millis(rng.u64(..LONGEST_PAUSE_MS))).await;
            let request = self.choose(&mut rng).header(COOKIE, &cookie);
            let began = Instant::now();
            let response = request.send().await?;
            let (status, url) = (response.status(), response.url().clone());
            let body = response.text().await?;
            // A page shows a failed call as a notice, and is itself a 200.
            let has_failed = !status.is_success() || body.contains(">Try again<");
            if has_failed {
                eprintln!("{url} answered {status}: {body:.300}");
            }
            let mut round = self.round.lock().unwrap();
            round.times.push(began.elapsed());
            round.failures += u64::from(has_failed);
        }
    }

    /// Of ten requests, seven are for pages, two are queries and one is an upload.
    fn choose(&self, rng: &mut Rng) -> RequestBuilder {
        let number = rng.u32(1..1000).to_string();
        let mut among = |all: &[&str]| all[rng.usize(..all.len())].replace('#', &number);
        let (page, sql) = (among(&PAGES), among(&QUERIES));
        match rng.u8(..10) {
            0..7 => self.server.page(&page),
            7..9 => self
                .server
                .request(Method::POST, "/sql")
                .json(&json!({"sql": sql})),
            _ => {
                let file = self.files[rng.usize(..self.files.len())].bytes.clone();
                let part = Part::bytes(file).file_name(format!("uploads/{number}.rfa"));
                let form = Form::new().part("file", part);
                self.server
                    .request(Method::POST, "/families")
                    .multipart(form)
            }
        }
    }

    async fn report(&self, round_s: u32) -> anyhow::Result<()> {
        println!(
            "| Second | Reads a second | Tags there | Requests | Failed | Median, ms | 99th percentile, ms | Memory, MB |"
        );
        println!("|--:|--:|--:|--:|--:|--:|--:|--:|");
        let (mut rounds, mut failed) = (interval(Duration::from_secs(round_s.into())), 0);
        rounds.tick().await;
        for number in 1..=ROUNDS {
            rounds.tick().await;
            let Round {
                reads,
                mut times,
                failures,
            } = mem::take(&mut *self.round.lock().unwrap());
            times.sort();
            let ms = |percent: usize| {
                times
                    .get(times.len() * percent / 100)
                    .map_or(0, Duration::as_millis)
            };
            println!(
                "| {} | {} | {} | {} | {failures} | {} | {} | {} |",
                number * round_s,
                reads / u64::from(round_s),
                self.server.tags().await?,
                times.len(),
                ms(50),
                ms(99),
                self.server.megabytes("VmRSS")?
            );
            failed += failures;
        }
        let deferred = &self.server.deferred;
        println!(
            "Posts told to come back later: {deferred:?}. Peak memory: {} MB",
            self.server.megabytes("VmHWM")?
        );
        ensure!(failed == 0, "{failed} requests failed");
        Ok(())
    }
}
