//! Loads one library into a server and into PostgreSQL, and times questions. `bench/queries` runs it.

mod mix;
mod postgres;
mod questions;
mod server;

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    sync::Mutex,
    time::{Duration, Instant},
};

use anyhow::ensure;
use clap::Parser;
use fastrand::Rng;
use futures::future::try_join_all;

use crate::{postgres::Postgres, server::Server};

const ROUNDS: usize = 15;
const UPLOADERS: usize = 2;
const FAMILIES_A_POST: usize = 1000;
/// For the server to merge its segments, and for PostgreSQL to write its pages.
const SETTLING: Duration = Duration::from_secs(15);

#[derive(Parser)]
struct Args {
    /// JSON Lines from `long_tail`
    library: PathBuf,
    /// The URL of an empty database
    #[arg(long)]
    postgres: String,
    #[command(flatten)]
    server: Server,
}

/// Text as it is, and numbers without a point where they are whole.
type Rows = Vec<Vec<String>>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let rows = args.library.with_extension("tsv");
    let count = postgres::write_rows(&args.library, &rows)?;
    let mut postgres = Postgres::connect(&args.postgres).await?;
    let (theirs, ()) = timed(postgres.load(&rows)).await?;
    let (ours, ()) = timed(load(&args.server, &args.library, count)).await?;
    let (theirs, ours) = (theirs / 1000.0, ours / 1000.0);
    println!("Loading {count} families: PostgreSQL {theirs:.1} s, Tallyard {ours:.1} s");
    tokio::time::sleep(SETTLING).await;
    ask(&args.server, &mut postgres, count).await?;
    mix::run(&args.server, &args.library, count).await
}

/// Ends when a query sees every family.
async fn load(server: &Server, library: &Path, count: u32) -> anyhow::Result<()> {
    let lines = Mutex::new(BufReader::new(File::open(library)?));
    let next_body = || {
        let (mut lines, mut body) = (lines.lock().expect("no holder panics"), Vec::new());
        (0..FAMILIES_A_POST).try_for_each(|_| lines.read_until(b'\n', &mut body).map(drop))?;
        anyhow::Ok(Some(body).filter(|body| !body.is_empty()))
    };
    let uploaders = (0..UPLOADERS).map(async |_| {
        while let Some(body) = next_body()? {
            server.upload(body).await?;
        }
        anyhow::Ok(())
    });
    try_join_all(uploaders).await?;
    let found = server.ask("SELECT count(*) FROM families").await?;
    ensure!(found == [[count.to_string()]], "the server has {found:?}");
    Ok(())
}

async fn ask(server: &Server, postgres: &mut Postgres, count: u32) -> anyhow::Result<()> {
    let mut rng = Rng::with_seed(1);
    let mut times = Vec::new();
    for _ in 0..=ROUNDS {
        for (at, question) in questions::draw(&mut rng, count).into_iter().enumerate() {
            let (theirs, expected) = timed(postgres.ask(question.postgres)).await?;
            let (ours, answer) = timed(server.ask(&question.tallyard)).await?;
            let name = question.name;
            ensure!(answer == expected, "{name}: {answer:?}, not {expected:?}");
            match times.get_mut(at) {
                None => times.push((name, ours, Vec::new(), Vec::new())),
                Some((_, _, all_theirs, all_ours)) => {
                    all_theirs.push(theirs);
                    all_ours.push(ours);
                }
            }
        }
    }
    println!("| Question | PostgreSQL, ms | Tallyard, ms | Tallyard's first, ms |");
    let (questions, mut product) = (times.len() as f64, 1.0);
    for (name, first, theirs, ours) in times {
        let (theirs, ours) = (median(theirs), median(ours));
        println!("| {name} | {theirs:.1} | {ours:.1} | {first:.0} |");
        product *= theirs / ours;
    }
    let mean = product.powf(1.0 / questions);
    println!("By the geometric mean, Tallyard is {mean:.1} times as fast.");
    Ok(())
}

/// In milliseconds.
async fn timed<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<(f64, T)> {
    let began = Instant::now();
    let outcome = work.await?;
    Ok((began.elapsed().as_secs_f64() * 1000.0, outcome))
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
