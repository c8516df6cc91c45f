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
use track::{Millis, Reads, Replay};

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
    /// What follows goods from site to site. As yet nothing does, so each gives the results of none
    #[arg(long, value_name = "POLICY", default_value = "cr", value_parser = ["central", "none", "cr", "cr+h"])]
    migration: String,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let started = Instant::now();
    let Scenario { sites, mut replays } = Scenario::read(&args.scenario)?;
    let sites: Vec<_> = sites.iter().map(String::as_str).collect();
    if sites.len() > 1 && args.migration != "none" {
        eprintln!(
            "warning: --migration {} has no effect: state is not carried between sites. Each of the {} \
             runs alone, and the results are those of --migration none.",
            args.migration,
            sites.len()
        );
    }
    let path = args.scenario.join("reads.csv");
    let pieces = Pieces::open(&path)?;
    let mut results = Results::create(&args.out)?;

    let (send, parsed) = mpsc::sync_channel(PIECES_AHEAD);
    let (end, receipt) = thread::scope(|scope| {
        let parsing = scope.spawn(|| pieces.parse(&sites, send));
        let end = infer(parsed, &sites, &mut replays, &mut results);
        let receipt = parsing
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        anyhow::Ok((end?, receipt?))
    })?;
    report(&path, &receipt)?;
    for (site, replay) in sites.iter().zip(replays) {
        replay.finish(end, &mut |output| results.write(site, output));
    }

    let (written, elapsed_s) = (results.finish()?, started.elapsed().as_secs_f64());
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
    sites: &[&str],
    replays: &mut [Replay],
    results: &mut Results,
) -> anyhow::Result<Millis> {
    let mut end = Millis::MIN;
    for piece in parsed {
        for ((site, replay), reads) in sites.iter().zip(&mut *replays).zip(piece) {
            end = end.max(last_time(&reads).unwrap_or(end));
            replay.read(reads, &mut |output| results.write(site, output));
        }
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
