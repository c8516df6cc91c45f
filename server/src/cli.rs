//! The command line.

mod backup;
mod client;
mod demo;
mod import;
mod memory;
mod move_catalog;
mod recover;
mod replay;
mod reset_password;
mod restore;
mod serve;
mod server;
mod sql;
mod terminal;

use std::{io, process::ExitCode, time::Duration};

use clap::Parser;

use crate::logs::with_causes;

/// A library of Revit families, and live tracking of tagged goods.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Run the server
    Serve(serve::Args),
    /// Run the server on a generated library and simulated warehouses, with no set-up
    Demo(demo::Args),
    /// Upload files and folders to a running server
    Import(import::Args),
    /// Run a query on a running server
    Sql(sql::Args),
    /// Run recorded reads through the tracking engine, with no server
    Replay(replay::Args),
    /// Rebuild an empty data folder from storage alone
    Recover(recover::Args),
    /// Save what storage does not hold, such as accounts and alerts. The server may keep running
    Backup(backup::Args),
    /// Rebuild an empty data folder from storage and a backup
    Restore(restore::Args),
    /// Move a data folder's catalog from SQLite to PostgreSQL
    MoveCatalog(move_catalog::Args),
    /// Give an account a new password, from the server's own machine
    ResetPassword(reset_password::Args),
}

pub fn main() -> ExitCode {
    match run(Command::parse()) {
        Ok(code) => code,
        // Whatever reads our output, such as `head`, has had enough.
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::FAILURE
        }
        Err(error) => {
            eprintln!("error: {}", terminal::lines(&with_causes(error.as_ref())));
            ExitCode::FAILURE
        }
    }
}

/// `cargo install --git` builds the pages without `erase_components`. Unoptimised, the dashboard
/// then takes over 3 MiB to render, and a thread's default is 2.
const STACK_BYTES: usize = 8 << 20;

fn run(command: Command) -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(async {
        match command {
            Command::Serve(args) => serve::run(args).await?,
            Command::Demo(args) => demo::run(args).await?,
            Command::Import(args) => return import::run(args).await,
            Command::Sql(args) => sql::run(args).await?,
            Command::Replay(args) => replay::run(&args)?,
            Command::Recover(args) => return recover::run(args).await,
            Command::Backup(args) => backup::run(args).await?,
            Command::Restore(args) => return restore::run(args).await,
            Command::MoveCatalog(args) => move_catalog::run(args).await?,
            Command::ResetPassword(args) => reset_password::run(args).await?,
        }
        Ok(ExitCode::SUCCESS)
    });
    // What may still run on blocking threads has been answered to nobody, and is safe to cut short.
    runtime.shutdown_timeout(Duration::from_secs(1));
    outcome
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_flags_are_consistent() {
        super::Command::command().debug_assert();
    }
}
