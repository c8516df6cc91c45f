//! Runs each policy of migration on ten warehouses, prints the results, and plots them: `network DIR`.

mod plots;

use std::{
    env,
    io::{self, Write},
    path::PathBuf,
    thread,
};

use anyhow::Context;
use flate2::{Compression, write::DeflateEncoder};
use simulate::{Experiment, Recording, csv};
use track::Policy;

const SEEDS: [u64; 3] = [1, 2, 3];

/// Each sweep changes one thing of this.
const USUAL: Experiment = Experiment {
    seed: 0,
    read_rate: 0.8,
    repack_every_s: 20,
    stored_s: 600,
    seconds: 5400,
};

const POLICIES: [(&str, Policy); 4] = [
    ("central", Policy::Central),
    ("none", Policy::None),
    ("cr", Policy::CriticalRegion),
    ("cr+h", Policy::WithHistory),
];

const MEASURES: [&str; 5] = [
    "Items in the wrong case, %",
    "Sent between sites, kB",
    "F of the rule on cases",
    "F of the rule on zones",
    "Compression of rule state",
];

/// For each policy, each measure.
type Figures = [[f64; MEASURES.len()]; POLICIES.len()];

struct Sweep {
    varied: &'static str,
    points: Vec<(f64, Figures)>,
}

fn main() -> anyhow::Result<()> {
    let folder = PathBuf::from(env::args_os().nth(1).context("usage: network DIR")?);
    let rates = sweep("Read rate", &[0.6, 0.7, 0.8, 0.9, 1.0], |rate| Experiment {
        read_rate: rate as f32,
        ..USUAL
    })?;
    let varied = "Seconds between changes of case";
    let changes = sweep(varied, &[20.0, 40.0, 60.0, 90.0, 120.0], |every_s| {
        Experiment {
            repack_every_s: every_s as u32,
            ..USUAL
        }
    })?;
    plots::draw(&folder.join("migration.svg"), &[rates, changes])
}

fn sweep(
    varied: &'static str,
    values: &[f64],
    experiment: fn(f64) -> Experiment,
) -> io::Result<Sweep> {
    println!("| {varied} | Policy | {} |", MEASURES.join(" | "));
    let mut points = Vec::new();
    for &value in values {
        let figures = mean(experiment(value))?;
        for ((name, _), figures) in POLICIES.iter().zip(figures) {
            let cells = figures.map(|figure| format!("{figure:.3}"));
            println!("| {value} | {name} | {} |", cells.join(" | "));
        }
        points.push((value, figures));
    }
    Ok(Sweep { varied, points })
}

fn mean(experiment: Experiment) -> io::Result<Figures> {
    let runs = SEEDS.map(|seed| thread::spawn(move || run(Experiment { seed, ..experiment })));
    let mut mean = Figures::default();
    for run in runs {
        let figures = run.join().expect("a run does not panic")?;
        for (mean, figure) in mean
            .as_flattened_mut()
            .iter_mut()
            .zip(figures.as_flattened())
        {
            *mean += figure / SEEDS.len() as f64;
        }
    }
    Ok(mean)
}

fn run(experiment: Experiment) -> io::Result<Figures> {
    let recording = experiment.record();
    let all_reads = deflated_bytes(&recording)?;
    Ok(POLICIES.map(|(_, policy)| {
        let outcome = recording.replay(policy);
        let traffic = outcome.traffic;
        let bytes = match policy {
            Policy::Central => all_reads,
            _ => traffic.bytes,
        };
        [
            100.0 * outcome.wrong_case,
            bytes as f64 / 1000.0,
            outcome.f_measures[0],
            outcome.f_measures[1],
            traffic.rule_bytes_plain as f64 / traffic.rule_bytes as f64,
        ]
    }))
}

/// Of every read as CSV, compressed as gzip does it.
fn deflated_bytes(recording: &Recording) -> io::Result<u64> {
    let mut encoder = DeflateEncoder::new(io::sink(), Compression::default());
    let mut text = String::new();
    for second in &recording.reads {
        for (site, reads) in recording.sites.iter().zip(second) {
            csv::reads(&mut text, &site.id, reads);
        }
        encoder.write_all(text.as_bytes())?;
        text.clear();
    }
    encoder.try_finish()?;
    Ok(encoder.total_out())
}
