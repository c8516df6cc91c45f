//! Prints the engine's errors beside a plain tracker's: the mean of three simulated hours.

use simulate::{Accuracy, Plan, accuracy};

fn main() {
    println!("| Site | Wrong zone | by last read | Wrong case | by nearest case on the belt |");
    println!("|---|--:|--:|--:|--:|");
    for (read_rate, rough) in [(0.8, false), (0.6, false), (0.8, true), (0.6, true)] {
        let runs = [1, 2, 3].map(|seed| {
            accuracy(
                Plan {
                    seed,
                    read_rate,
                    rough,
                    ..Plan::default()
                },
                3600,
            )
        });
        let mean =
            |of: fn(&Accuracy) -> f64| 100.0 * runs.iter().map(of).sum::<f64>() / runs.len() as f64;
        println!(
            "| Read rate {read_rate}{} | {:.2}% | {:.1}% | {:.1}% | {:.1}% |",
            if rough { ", rough" } else { "" },
            mean(|run| run.engine.zone),
            mean(|run| run.last_read.zone),
            mean(|run| run.engine.case),
            mean(|run| run.last_read.case),
        );
    }
}
