//! `tallyard replay`: recorded reads through the server's own engine, with no server.

mod recording;
mod results;
mod scenario;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    sync::mpsc,
    thread,
    time::Instant,
};

use anyhow::bail;
use indicatif::HumanCount;
use model::receipt::Receipt;
use track::{Millis, Network, Policy, Reads, Traffic};

use self::{recording::Pieces, results::Results, scenario::Scenario};
use super::terminal::{self, count};

/// How many pieces of the file may be parsed ahead of inference.
const PIECES_AHEAD: usize = 4;

/// A read that is this far past most of those around it does not tell when the recording ends.
const MAX_LEAD_MS: Millis = 3_600_000;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A folder with sites.json and reads.csv, and perhaps items.csv, rules.json and sensors.csv
    scenario: PathBuf,
    /// The folder for beliefs.csv, changes.csv, alerts.csv and traffic.json
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// What follows goods from site to site
    #[arg(long, value_name = "POLICY", default_value = "cr")]
    migration: Migration,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Migration {
    /// Every read goes to one place
    Central,
    /// Only the state of rules
    None,
    /// Also each tag's likeliest containers
    Cr,
    /// Also those that its latest reads hint at
    #[value(name = "cr+h")]
    CrH,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let started = Instant::now();
    let Scenario { sites, replays } = Scenario::read(&args.scenario)?;
    let policy = match args.migration {
        Migration::Central => Policy::Central,
        Migration::None => Policy::None,
        Migration::Cr => Policy::CriticalRegion,
        Migration::CrH => Policy::WithHistory,
    };
    let mut network = Network::new(&sites, replays, policy);
    let sites: Vec<_> = sites.iter().map(|site| site.id.as_str()).collect();
    let path = args.scenario.join("reads.csv");
    let pieces = Pieces::open(&path)?;
    let mut results = Results::create(&args.out)?;

    let (send, parsed) = mpsc::sync_channel(PIECES_AHEAD);
    let (end, receipt) = thread::scope(|scope| {
        let parsing = scope.spawn(|| pieces.parse(&sites, send));
        let end = infer(parsed, &mut network, &mut results);
        let receipt = parsing
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        anyhow::Ok((end?, receipt?))
    })?;
    report(&path, &receipt)?;
    let mut totals = network.finish(end, &mut |site, output| results.write(site, output));
    if totals.late_reads > 0 {
        eprintln!(
            "warning: reads.csv: {} too far out of order to be weighed. Sort the file by time, \
             across all its sites.",
            count(totals.late_reads, "read was", "reads were")
        );
    }
    if policy == Policy::Central && sites.len() > 1 {
        totals.traffic = Traffic {
            bytes: recording::deflated_bytes(&path)?,
            ..Traffic::default()
        };
    }

    let (written, elapsed_s) = (
        results.finish(totals.traffic)?,
        started.elapsed().as_secs_f64(),
    );
    writeln!(
        io::stdout(),
        "Replayed {} at {} in {elapsed_s:.1} s, {} a second.\nWrote {written} to {}.",
        count(receipt.accepted, "read", "reads"),
        count(sites.len() as u64, "site", "sites"),
        HumanCount((receipt.accepted as f64 / elapsed_s) as u64),
        terminal::line(&args.out.to_string_lossy()),
    )?;
    Ok(())
}

/// Gives the time of the last read at any site.
fn infer(
    parsed: mpsc::Receiver<Vec<Reads>>,
    network: &mut Network,
    results: &mut Results,
) -> anyhow::Result<Millis> {
    let mut end = Millis::MIN;
    for piece in parsed {
        end = piece.iter().filter_map(last_time).fold(end, Millis::max);
        network.read(piece, &mut |site, output| results.write(site, output));
        results.check()?;
    }
    Ok(end)
}

fn last_time(reads: &Reads) -> Option<Millis> {
    let mut times: Vec<_> = reads.reads.iter().map(|read| read.time).collect();
    let middle = times.len().checked_sub(1)? / 2;
    let typical = *times.select_nth_unstable(middle).1;
    times
        .into_iter()
        .filter(|&time| time <= typical + MAX_LEAD_MS)
        .max()
}

/// Tells of a file's bad rows. A file that has no others is an error.
fn report(path: &Path, receipt: &Receipt) -> anyhow::Result<()> {
    let name = path.file_name().unwrap_or_default().display();
    for message in receipt.errors.iter().chain(&receipt.warnings) {
        eprintln!("warning: {name}: {}", terminal::line(message));
    }
    let rejected = count(receipt.rejected, "row was", "rows were");
    match receipt {
        Receipt { rejected: 0, .. } => {}
        Receipt { accepted: 0, .. } => bail!("No row of {} could be read.", path.display()),
        _ => eprintln!("warning: {name}: {rejected} left out."),
    }
    Ok(())
}
