//! `tallyard serve`, and the flags that say where a server's data is.

use std::path::PathBuf;

use super::server::{Server, Settings};
use crate::web;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    place: Place,
    /// A storage member, in place of the two in the data folder. Only the first start takes these
    #[arg(long = "member", value_name = "URL")]
    members: Vec<String>,
    /// Take each client's address from the X-Forwarded-For header that your proxy sets
    #[arg(long, env = "TALLYARD_BEHIND_PROXY", value_parser = clap::builder::BoolishValueParser::new())]
    behind_proxy: bool,
    /// The host and port at which other nodes reach this one [default: as --listen]
    #[arg(long, value_name = "ADDRESS", env = "TALLYARD_ADVERTISE")]
    advertise: Option<String>,
    #[command(flatten)]
    settings: Settings,
}

/// Where a server keeps what it has.
#[derive(clap::Args)]
pub(super) struct Place {
    /// The data folder
    #[arg(
        long,
        value_name = "DIR",
        env = "TALLYARD_DATA",
        default_value = "data"
    )]
    pub(super) data: PathBuf,
    /// The catalog's database [default: SQLite in the data folder]
    #[arg(
        long,
        value_name = "URL",
        env = "TALLYARD_DATABASE",
        hide_env_values = true
    )]
    pub(super) database: Option<String>,
}

impl Place {
    /// The URL of the catalog, for a command that must not make one.
    pub(super) fn existing_catalog(&self) -> anyhow::Result<String> {
        let file = library::catalog_file(&self.data);
        match &self.database {
            Some(url) => Ok(url.clone()),
            None if file.is_file() => Ok(catalog::Catalog::sqlite_url(&file)),
            None => anyhow::bail!(
                "{} is not a Tallyard data folder. Give the --data or --database that the server uses.",
                self.data.display()
            ),
        }
    }
}

pub(super) async fn run(args: Args) -> anyhow::Result<()> {
    let library = library::Options {
        data: args.place.data,
        database: args.place.database,
        members: args.members,
    };
    let server = Server::open(args.settings, library, args.advertise).await?;
    let greeting = match server.node.access.new_setup_code().await? {
        Some(code) => format!(
            "\nTo make the admin account, open this link. It works once:\n\n  {}/setup?code={}\n\n",
            server.url(),
            code.reveal()
        ),
        None => String::new(),
    };
    let options = web::Options {
        behind_proxy: args.behind_proxy,
        demo_user: None,
    };
    server.serve(options, &greeting).await
}
