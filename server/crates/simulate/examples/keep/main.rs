//! Stores families in a server and in its peers, and adds members. `bench/storage` times it.

mod peers;
mod server;

use std::{fs, num::NonZeroUsize, path::PathBuf};

use anyhow::Context;
use clap::Parser;

use crate::server::Server;

#[derive(Parser)]
enum Command {
    /// Posts families to the server
    Upload {
        #[command(flatten)]
        families: Families,
        #[command(flatten)]
        server: Server,
    },
    /// Writes each family to a synced file in each of the folders
    Files {
        #[command(flatten)]
        families: Families,
        #[arg(required = true)]
        folders: Vec<PathBuf>,
    },
    /// Writes a psql script for each writer, which commits its share of the families
    Scripts {
        #[command(flatten)]
        families: Families,
        folder: PathBuf,
    },
    /// Posts Revit files to the server, each with bytes of its own
    Originals {
        count: usize,
        #[arg(long)]
        kilobytes: usize,
        #[command(flatten)]
        server: Server,
    },
    /// Adds a folder to the server's first group, and waits until it has everything
    Fill {
        folder: PathBuf,
        #[command(flatten)]
        server: Server,
    },
}

#[derive(clap::Args)]
struct Families {
    /// JSON Lines
    file: PathBuf,
    /// How many families a writer sends before it waits for them to be on disk
    #[arg(long)]
    batch: NonZeroUsize,
    #[arg(long)]
    writers: NonZeroUsize,
}

/// Families, each with its place in the file.
type Batch = Vec<(usize, String)>;

impl Families {
    /// Each writer's batches.
    fn shares(&self) -> anyhow::Result<Vec<Vec<Batch>>> {
        let text = fs::read_to_string(&self.file).context("the families cannot be read")?;
        let mut lines = text.lines().map(str::to_owned).enumerate().peekable();
        let mut shares = vec![Vec::new(); self.writers.get()];
        let mut writer = 0;
        while lines.peek().is_some() {
            shares[writer].push(lines.by_ref().take(self.batch.get()).collect());
            writer = (writer + 1) % self.writers;
        }
        Ok(shares)
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Upload { families, server } => server.upload(families.shares()?).await,
        Command::Files { families, folders } => peers::files(&families.shares()?, &folders),
        Command::Scripts { families, folder } => peers::scripts(&families.shares()?, &folder),
        Command::Originals {
            count,
            kilobytes,
            server,
        } => server.originals(count, kilobytes * 1000).await,
        Command::Fill { folder, server } => server.fill(&folder).await,
    }
}
