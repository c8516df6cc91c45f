//! `tallyard restore`: a recovery that also takes a backup's rows. Families and reads always come
//! from storage, so a backup of any age loses none of them.

use std::{path::PathBuf, process::ExitCode};

use super::{backup, recover};

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// A file that `tallyard backup` wrote
    file: PathBuf,
    #[command(flatten)]
    recovery: recover::Args,
}

pub(super) async fn run(Args { file, recovery }: Args) -> anyhow::Result<ExitCode> {
    recover::with_backup(recovery, Some(backup::open(&file)?)).await
}
