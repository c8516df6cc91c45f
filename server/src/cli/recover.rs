//! `tallyard recover`: a new catalog, from storage alone.

use std::{
    fs,
    io::{self, BufRead},
    path::Path,
    process::ExitCode,
    sync::Arc,
    time::Duration,
};

use anyhow::Context;
use bytesize::ByteSize;
use catalog::{Backup, Catalog, Recovery, Report};
use indicatif::{ProgressBar, ProgressStyle};
use store::Store;

use super::{
    backup,
    serve::Place,
    terminal::{self, count},
};
use crate::node;

/// The data folder can be served, but something did not come back.
const WITH_LOSSES: u8 = 3;
const LINES_SHOWN: usize = 20;
const REPORT_FILE: &str = "recovery.txt";
/// Where no terminal can show a bar.
const LINE_EVERY: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    place: Place,
    /// A storage member. Give at least one of each group, and all that you still have
    #[arg(long = "member", value_name = "URL", required = true)]
    members: Vec<String>,
}

pub(super) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    with_backup(args, None::<Backup<io::Empty>>).await
}

pub(super) async fn with_backup(
    Args { place, members }: Args,
    backup: Option<Backup<impl BufRead>>,
) -> anyhow::Result<ExitCode> {
    let data = &place.data;
    let _folder_lock = node::lock(data)?;
    let catalog = Catalog::open(&library::catalog_url(data, place.database.as_deref())).await?;
    let rebuilt = rebuild(&catalog, data, &members, backup).await;
    catalog.close().await;
    let (summary, report) = rebuilt?;

    summary.iter().for_each(|line| println!("{line}"));
    let file = data.join(REPORT_FILE);
    let all = [&summary[..], &report.losses, &report.notes].concat();
    fs::write(&file, terminal::lines(&(all.join("\n") + "\n")))
        .with_context(|| format!("The recovery is done, but {REPORT_FILE} cannot be written"))?;
    list("What did not come back", &report.losses, &file);
    list("Notes", &report.notes, &file);
    let database = place.database.map_or("", |_| " --database URL");
    let (program, data) = (terminal::program(), data.display());
    println!("\nTo start the server:\n\n  {program} serve --data {data}{database}");
    Ok(match report.losses.is_empty() {
        true => ExitCode::SUCCESS,
        false => WITH_LOSSES.into(),
    })
}

/// Gives the lines that say what came back, and the report.
async fn rebuild(
    catalog: &Catalog,
    data: &Path,
    members: &[String],
    backup: Option<Backup<impl BufRead>>,
) -> anyhow::Result<(Vec<String>, Report)> {
    catalog.begin_recovery().await?;
    // They would be of another catalog's commits.
    let segments = library::segments_folder(data);
    if segments.exists() {
        fs::remove_dir_all(segments).context("The old search index cannot be deleted")?;
    }
    let registry = Arc::new(catalog.clone());
    let store = Store::adopt(Arc::new(store::Os), registry, data, members).await?;
    if let Some(backup) = &backup {
        backup.check(catalog).await?;
    }
    let members = count(members.len() as u64, "member", "members");
    eprintln!("Listing {members}.");
    let mut recovery = Recovery::survey(catalog.clone(), store).await?;
    let (objects, bytes) = recovery.unclaimed();
    let (objects, size) = (count(objects, "object", "objects"), ByteSize(bytes));
    eprintln!("Reading {objects}, {}.", size.display().si());

    let bar = progress_bar(bytes);
    let shared = bar.clone();
    recovery.on_read(move |bytes| shared.inc(bytes));
    let read = async {
        let library = library::recover(&mut recovery).await?;
        anyhow::Ok((library, warehouse::recover(&mut recovery).await?))
    };
    let read = tokio::select! {
        read = read => read,
        never = print_progress(&bar) => match never {},
    };
    bar.finish_and_clear();
    let (library, warehouses) = read?;
    recovery.keep_rest().await?;

    let rest = match backup {
        Some(backup) => restore(backup, &mut recovery).await?,
        None => "Accounts, tokens, the audit log and past alerts are not in storage. `restore` \
                 takes them from a backup."
            .to_owned(),
    };
    warehouses.reopen_alerts(&recovery).await?;
    let summary = vec![
        format!(
            "Recovered {} ({} retired), with {} and {}.",
            count(library.families, "family", "families"),
            indicatif::HumanCount(library.retired),
            count(library.revisions, "revision", "revisions"),
            count(library.files, "file", "files"),
        ),
        format!(
            "Recovered {} and {}.",
            count(warehouses.sites().count() as u64, "site", "sites"),
            count(warehouses.rules, "rule", "rules"),
        ),
        rest,
    ];
    Ok((summary, recovery.finish().await?))
}

async fn restore(backup: Backup<impl BufRead>, recovery: &mut Recovery) -> anyhow::Result<String> {
    let time = backup.time().format("%Y-%m-%d %H:%M UTC");
    let tables = backup.restore(recovery.catalog()).await?;
    let short = tables.iter().filter(|table| table.left_out > 0);
    recovery.report.notes.extend(short.map(|table| {
        format!(
            "{} of {} in the backup referred to something that storage does not hold.",
            count(table.left_out, "row", "rows"),
            table.table
        )
    }));
    Ok(format!(
        "Restored {} as of {time}. Passwords and tokens are as they were then, so revoke again \
         what was revoked since.",
        backup::rows_in_words(&tables)
    ))
}

fn progress_bar(bytes: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {eta} left");
    ProgressBar::new(bytes).with_style(style.expect("the template is valid"))
}

async fn print_progress(bar: &ProgressBar) -> std::convert::Infallible {
    loop {
        tokio::time::sleep(LINE_EVERY).await;
        if bar.is_hidden() {
            let percent = 100 * bar.position() / bar.length().unwrap_or(0).max(1);
            let left = indicatif::HumanDuration(bar.eta());
            eprintln!("Read {percent}%, with about {left} left.");
        }
    }
}

fn list(title: &str, lines: &[String], file: &Path) {
    if !lines.is_empty() {
        println!("\n{title}:");
    }
    for line in lines.iter().take(LINES_SHOWN) {
        println!("  {}", terminal::line(line));
    }
    if let Some(more @ 1..) = lines.len().checked_sub(LINES_SHOWN) {
        println!("  and {more} more, in {}", file.display());
    }
}
