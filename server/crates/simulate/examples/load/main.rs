//! Puts a simulated warehouse's load on a new server, and reports how it fared. `bench/warehouse`
//! starts the server and runs this.

mod feed;
mod ingest;
mod latency;
mod memory;
mod mixed;
mod server;

use clap::Parser;

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    server: server::Args,
    #[command(subcommand)]
    part: Part,
}

#[derive(clap::Subcommand)]
enum Part {
    /// Durable reads a second
    Ingest(ingest::Args),
    /// The time from posting a read to its move's arrival on the event streams
    Latency(latency::Args),
    /// The server's memory with many tags in the building
    Tags(memory::TagsArgs),
    /// The server's memory over a run, and over one ten times as long
    Level(memory::LevelArgs),
    /// People and readers together, for half an hour
    Mixed(mixed::Args),
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let Command { server, part } = Command::parse();
    let server = server::Server::new(server)?;
    match part {
        Part::Ingest(args) => ingest::run(server, args).await,
        Part::Latency(args) => latency::run(server, args).await,
        Part::Tags(args) => memory::tags(server, args).await,
        Part::Level(args) => memory::level(server, args).await,
        Part::Mixed(args) => mixed::run(server, args).await,
    }
}
