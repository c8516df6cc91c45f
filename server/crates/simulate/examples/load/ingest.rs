//! Posts prepared batches as fast as they are answered.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
    sync::atomic::Ordering,
    time::Instant,
};

use anyhow::ensure;
use futures::{StreamExt, TryStreamExt, stream};
use simulate::Plan;

use crate::{
    feed::{self, Batch},
    server::Server,
};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, env = "BENCH_HALLS", default_value_t = 25)]
    halls: usize,
    /// Of the warehouse's time
    #[arg(long, env = "BENCH_INGEST_SECONDS", default_value_t = 200)]
    seconds: u32,
    #[arg(long, env = "BENCH_INGEST_BATCH", default_value_t = 1000)]
    reads_a_batch: usize,
    #[arg(long, env = "BENCH_CONNECTIONS", default_value_t = 16)]
    connections: usize,
    /// A folder for the same batches as psql scripts, one for each connection
    #[arg(long)]
    scripts: Option<PathBuf>,
}

pub async fn run(mut server: Server, args: Args) -> anyhow::Result<()> {
    let plan = Plan {
        halls: args.halls,
        ..Plan::default()
    };
    let mut warehouse = feed::filled(plan, args.seconds);
    server.set_up(&warehouse).await?;
    let (mut arrived, mut batches) = (Vec::new(), Vec::new());
    for _ in 0..args.seconds {
        let mut second = warehouse.step();
        arrived.append(&mut second.arrived);
        batches.extend(feed::batches(second, args.reads_a_batch, |_, _, _, _| ()));
    }
    server.list(&arrived).await?;
    if let Some(folder) = &args.scripts {
        write_scripts(folder, &batches, args.connections)?;
    }

    let (posts, started) = (batches.len(), Instant::now());
    let accepted: Vec<u64> = stream::iter(batches)
        .map(|batch| server.post_batch(batch))
        .buffer_unordered(args.connections)
        .try_collect()
        .await?;
    let seconds = started.elapsed().as_secs_f64();
    let accepted: u64 = accepted.iter().sum();
    println!(
        "Tallyard: {accepted} reads in {posts} posts on {} connections, {seconds:.2} s: {:.0} reads a second",
        args.connections,
        accepted as f64 / seconds
    );
    println!(
        "  {} posts were told to wait. {} tags are tracked. Peak memory: {} MB",
        server.deferred.load(Ordering::Relaxed),
        server.tags().await?,
        server.megabytes("VmHWM")?
    );
    let stored = server.count("reads").await?;
    ensure!(stored == accepted, "the reads table has {stored} rows");
    Ok(())
}

/// Each `COPY` is a transaction of its own, as each post is.
fn write_scripts(folder: &Path, batches: &[Batch], connections: usize) -> anyhow::Result<()> {
    for connection in 0..connections {
        let mut script = BufWriter::new(File::create(folder.join(format!("{connection}.sql")))?);
        for batch in batches.iter().skip(connection).step_by(connections) {
            writeln!(script, "COPY reads FROM STDIN (FORMAT csv, HEADER);")?;
            writeln!(script, "{}\\.", batch.reads)?;
        }
        script.flush()?;
    }
    Ok(())
}
