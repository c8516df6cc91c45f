//! What uploads and queries cost each other: one client of each, alone and then together.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::Path,
    time::{Duration, Instant},
};

use anyhow::Context;
use fastrand::Rng;

use crate::{median, questions, server::Server, timed};

const SPELL: Duration = Duration::from_secs(4);
const FAMILIES_A_POST: [usize; 2] = [1, 1000];

pub async fn run(server: &Server, library: &Path, count: u32) -> anyhow::Result<()> {
    let lines = BufReader::new(File::open(library)?).lines();
    let lines: Vec<_> = lines.take(FAMILIES_A_POST[1]).collect::<Result<_, _>>()?;
    let mut rng = Rng::with_seed(2);
    let mut posts = 0;
    let mut upload = async |families: usize| {
        posts += 1;
        // A family's name comes first, and a new name makes it a new family.
        let renamed = lines.iter().take(families).map(|line| {
            let rest = line.strip_prefix(r#"{"name":""#);
            rest.map(|rest| format!("{{\"name\":\"Copy {posts} of {rest}\n"))
        });
        let body: Option<String> = renamed.collect();
        server
            .upload(body.context("a line has no name")?.into())
            .await
    };
    let mut waiting = Vec::new();
    let mut ask = async || {
        if waiting.is_empty() {
            waiting = questions::draw(&mut rng, count);
        }
        let question = waiting.pop().context("there are no questions")?;
        server.ask(&question.tallyard).await.map(drop)
    };

    println!("| Families a post | | Alone, a second | Together | Alone, median ms | Together |");
    for families in FAMILIES_A_POST {
        let asked_alone = repeat(&mut ask).await?;
        let posted_alone = repeat(async || upload(families).await).await?;
        // So that the queries do not begin with that spell's indexing.
        ask().await?;
        let (asked, posted) =
            tokio::try_join!(repeat(&mut ask), repeat(async || upload(families).await))?;
        for (name, alone, together) in [
            ("Queries", asked_alone, asked),
            ("Posts", posted_alone, posted),
        ] {
            println!(
                "| {families} | {name} | {:.0} | {:.0} | {:.1} | {:.1} |",
                alone.0, together.0, alone.1, together.1
            );
        }
    }
    Ok(())
}

/// Gives the number a second, and the median time.
async fn repeat(mut work: impl AsyncFnMut() -> anyhow::Result<()>) -> anyhow::Result<(f64, f64)> {
    let (began, mut times) = (Instant::now(), Vec::new());
    while began.elapsed() < SPELL {
        times.push(timed(work()).await?.0);
    }
    let rate = times.len() as f64 / began.elapsed().as_secs_f64();
    Ok((rate, median(times)))
}
