//! Runs a warehouse faster than life, and reads the server's memory from the system.

use futures::{StreamExt, TryStreamExt, stream};
use simulate::{Plan, Warehouse};

use crate::{feed, server::Server};

const READS_A_BATCH: usize = 5000;
const CONNECTIONS: usize = 8;

#[derive(clap::Args)]
pub struct TagsArgs {
    /// Each holds a little over 10,000 tags
    #[arg(long, env = "BENCH_TAGS_HALLS", default_value_t = 100)]
    halls: usize,
    /// Of the warehouse's time
    #[arg(long, env = "BENCH_TAGS_SECONDS", default_value_t = 30)]
    seconds: u32,
}

pub async fn tags(mut server: Server, args: TagsArgs) -> anyhow::Result<()> {
    let plan = Plan {
        halls: args.halls,
        items_a_case: 48,
        stored_s: 2400,
        ..Plan::default()
    };
    let mut warehouse = feed::filled(plan, args.seconds);
    server.set_up(&warehouse).await?;
    let reads = play(&server, &mut warehouse, args.seconds).await?;
    println!(
        "{} tags are there and {} are tracked, after {reads} reads. Peak memory: {} MB",
        warehouse.stock().count(),
        server.tags().await?,
        server.megabytes("VmHWM")?
    );
    println!(
        "SQL counts {} tags with a zone. Peak memory with that query: {} MB",
        server.count("items WHERE zone IS NOT NULL").await?,
        server.megabytes("VmHWM")?
    );
    Ok(())
}

#[derive(clap::Args)]
pub struct LevelArgs {
    #[arg(long, env = "BENCH_LEVEL_HALLS", default_value_t = 5)]
    halls: usize,
    /// Of the warehouse's time, in the shorter run. A tag is kept for an hour after it leaves
    #[arg(long, env = "BENCH_LEVEL_SECONDS", default_value_t = 4500)]
    seconds: u32,
}

/// Goods stay only minutes, so that the longer run sees the whole stock replaced many times.
pub async fn level(mut server: Server, args: LevelArgs) -> anyhow::Result<()> {
    let plan = Plan {
        halls: args.halls,
        stored_s: 180,
        ..Plan::default()
    };
    let mut warehouse = feed::filled(plan, 10 * args.seconds);
    server.set_up(&warehouse).await?;
    println!("| Warehouse time, s | Reads | Tags there | Memory, MB | Peak, MB |");
    println!("|--:|--:|--:|--:|--:|");
    let mut reads = 0;
    for round in 1..=10 {
        reads += play(&server, &mut warehouse, args.seconds).await?;
        println!(
            "| {} | {reads} | {} | {} | {} |",
            round * args.seconds,
            server.tags().await?,
            server.megabytes("VmRSS")?,
            server.megabytes("VmHWM")?
        );
    }
    println!("{} tags passed in all", server.count("items").await?);
    Ok(())
}

/// Gives the number of reads accepted. Tags are listed before they are read.
async fn play(server: &Server, warehouse: &mut Warehouse, seconds: u32) -> anyhow::Result<u64> {
    let (mut accepted, mut arrived, mut batches) = (0, Vec::new(), Vec::new());
    for step in 1..=seconds {
        let mut second = warehouse.step();
        arrived.append(&mut second.arrived);
        batches.extend(feed::batches(second, READS_A_BATCH, |_, _, _, _| ()));
        if batches.len() < CONNECTIONS && step < seconds {
            continue;
        }
        server.list(&std::mem::take(&mut arrived)).await?;
        let counts: Vec<u64> = stream::iter(batches.drain(..))
            .map(|batch| server.post_batch(batch))
            .buffer_unordered(CONNECTIONS)
            .try_collect()
            .await?;
        accepted += counts.iter().sum::<u64>();
    }
    Ok(accepted)
}
