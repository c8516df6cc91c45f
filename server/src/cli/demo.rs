//! `tallyard demo`: a server with a generated library, simulated warehouses, and an admin who needs
//! no set-up.

mod librarian;
mod simulation;

use std::{
    fs,
    path::{Path, PathBuf},
};

use access::{Access, Caller, Secret};
use anyhow::{Context, bail};
use library::Library;
use model::people::{NewToken, User};

use self::simulation::Simulation;
use super::server::{Server, Settings};
use crate::{node, web};

const SEED: u64 = 1;
const FAMILIES: usize = 300;
const USER: &str = "demo";
const TOKEN: &str = "Printed by the demo";
/// Marks a folder as the demo's. It is empty until the library is whole.
const MARKER: &str = "demo";
const PROGRESS: &str = "demo-seconds";

#[derive(clap::Args)]
pub(super) struct Args {
    /// The demo's own data folder. Delete it to start afresh
    #[arg(long, value_name = "DIR", default_value = "demo-data")]
    data: PathBuf,
    #[command(flatten)]
    settings: Settings,
}

pub(super) async fn run(args: Args) -> anyhow::Result<()> {
    let marker = claim(&args.data)?;
    let progress = args.data.join(PROGRESS);
    let library = library::Options {
        data: args.data,
        database: None,
        members: Vec::new(),
    };
    let server = Server::open(args.settings, library, None).await?;
    let warehouse = server.node.tracking.here();
    let warehouse = warehouse.context("Another server runs the demo's warehouses.")?;
    let (user, password) = admin(&server.node.access).await?;
    let caller = sign_in(&server.node.access, &user).await?;
    if fs::metadata(&marker)?.len() == 0 {
        println!("Generating {FAMILIES} families...");
        fill(&server.node.library).await?;
        librarian::set_up(&server.node.engine, &warehouse, &caller.me).await?;
        fs::write(
            &marker,
            "This folder holds a generated library, and can be deleted.\n",
        )?;
    }
    let simulation = Simulation::open(warehouse, progress).await?;
    tokio::spawn(
        server
            .node
            .stopping
            .clone()
            .run_until_cancelled_owned(simulation.run()),
    );

    let token = new_token(&server.node.access, &caller).await?;
    let is_private = server.address.ip().is_loopback();
    let url = server.url();
    let how = if is_private {
        "You are signed in already, as"
    } else {
        "Sign in as"
    };
    let greeting = format!(
        "\nOpen {url}\n\
         {how} {USER}, whose password until the next start is {}\n\n\
         To try the command line, in another terminal:\n\n  \
         export TALLYARD_SERVER={url} TALLYARD_TOKEN={token}\n  \
         {} sql \"SELECT category, count(*) AS families FROM families GROUP BY 1 ORDER BY 2 DESC\"\n\n",
        password.reveal(),
        super::terminal::program(),
    );
    let options = web::Options {
        behind_proxy: false,
        demo_user: is_private.then_some(user.id),
    };
    server.serve(options, &greeting).await
}

/// The demo lets people in without a password, so it must never open a real library.
fn claim(folder: &Path) -> anyhow::Result<PathBuf> {
    let marker = folder.join(MARKER);
    if marker.is_file() {
        return Ok(marker);
    }
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        bail!(
            "{} holds files that are not the demo's. Give --data a new or empty folder.",
            folder.display()
        );
    }
    node::create_folder(folder)
        .and_then(|()| fs::write(&marker, ""))
        .with_context(|| format!("The data folder {} cannot be written", folder.display()))?;
    Ok(marker)
}

async fn fill(library: &Library) -> anyhow::Result<()> {
    let generated = tokio::task::spawn_blocking(|| simulate::library(SEED, FAMILIES)).await?;
    let files = generated.into_iter().map(|file| family::File {
        path: file.path,
        bytes: file.bytes.into(),
    });
    library
        .upload(USER, family::read_files(files.collect()))
        .await?;
    Ok(())
}

/// Only hashes are kept, so each start needs a new password and token to print.
async fn admin(access: &Access) -> anyhow::Result<(User, Secret)> {
    if let Some(code) = access.new_setup_code().await? {
        access.set_up(&code, USER, code.reveal()).await?;
    }
    Ok(access.reset_password(USER).await?)
}

async fn sign_in(access: &Access, user: &User) -> anyhow::Result<Caller> {
    let session = access.start_session(&user.id).await?;
    let caller = access.session_caller(&session).await?;
    caller.context("The demo's account was disabled. Delete its data folder to start afresh.")
}

async fn new_token(access: &Access, caller: &Caller) -> anyhow::Result<String> {
    for earlier in access.tokens(caller).await? {
        if earlier.name == TOKEN {
            access.revoke_token(caller, &earlier.id).await?;
        }
    }
    let new = NewToken {
        name: TOKEN.to_owned(),
        role: None,
        site: None,
    };
    Ok(access.create_token(caller, new).await?.secret)
}
