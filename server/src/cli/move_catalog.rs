//! `tallyard move-catalog`: from a data folder's SQLite to PostgreSQL.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use catalog::Catalog;

use super::{backup::rows_in_words, serve::Place};
use crate::node;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The data folder. Its server must be stopped
    #[arg(
        long,
        value_name = "DIR",
        env = "TALLYARD_DATA",
        default_value = "data"
    )]
    data: PathBuf,
    /// An empty PostgreSQL database
    #[arg(
        long,
        value_name = "URL",
        env = "TALLYARD_DATABASE",
        hide_env_values = true
    )]
    database: String,
}

pub(super) async fn run(Args { data, database }: Args) -> anyhow::Result<()> {
    ensure!(
        database.starts_with("postgres"),
        "--database takes a PostgreSQL URL, such as postgres://tallyard@db.example/tallyard."
    );
    let place = Place {
        data,
        database: None,
    };
    let old = place.existing_catalog()?;
    let _lock = node::lock(&place.data)?;
    let (old, new) = (Catalog::open(&old).await?, Catalog::open(&database).await?);
    let moved = old.move_to(&new).await;
    old.close().await;
    new.close().await;
    let tables = moved.context("The catalog was not moved")?;
    println!("Moved {}.", rows_in_words(&tables));
    println!("From now on, start the server with the same --data and --database.");
    Ok(())
}
