//! The files that a replay writes.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::Context;
use chrono::{DateTime, SecondsFormat};
use model::{item::ItemKind, sql::inert};
use track::{Event, Millis, Output, Subject, Traffic};

use crate::cli::terminal::count;

pub(super) struct Results {
    folder: PathBuf,
    beliefs: Table,
    changes: Table,
    alerts: Table,
}

impl Results {
    pub(super) fn create(folder: &Path) -> anyhow::Result<Self> {
        fs::create_dir_all(folder).with_context(|| unwritable(folder))?;
        Ok(Self {
            folder: folder.to_owned(),
            beliefs: Table::create(
                folder.join("beliefs.csv"),
                &["time", "epc", "site", "zone", "container"],
            )?,
            changes: Table::create(folder.join("changes.csv"), &["time", "epc", "container"])?,
            alerts: Table::create(
                folder.join("alerts.csv"),
                &["rule", "epc", "site", "raised_at"],
            )?,
        })
    }

    /// A failure is kept for [`Results::check`].
    pub(super) fn write(&mut self, site: &str, output: Output) {
        match output {
            Output::Belief(time, tag) => {
                let container = tag.container.map(|epc| epc.to_string()).unwrap_or_default();
                let zone = inert(tag.zone.as_deref().unwrap_or_default());
                self.beliefs
                    .write(&[&stamp(time), &tag.epc.to_string(), site, &zone, &container]);
            }
            Output::Event(Event::Repacked {
                epc,
                kind: ItemKind::Item,
                container: Some(case),
                time,
            }) => {
                self.changes
                    .write(&[&stamp(time), &epc.to_string(), &case.to_string()]);
            }
            Output::Event(Event::Raised(alert)) => {
                let epc = match alert.subject {
                    Subject::Tag(epc) => epc.to_string(),
                    Subject::Reader(_) | Subject::Sensor(_) => String::new(),
                };
                self.alerts
                    .write(&[&alert.rule, &epc, site, &stamp(alert.raised_at)]);
            }
            Output::Event(_) => {}
        }
    }

    pub(super) fn check(&mut self) -> anyhow::Result<()> {
        [&mut self.beliefs, &mut self.changes, &mut self.alerts]
            .into_iter()
            .try_for_each(Table::flush)
    }

    /// Says what was written.
    pub(super) fn finish(mut self, traffic: Traffic) -> anyhow::Result<String> {
        self.check()?;
        let path = self.folder.join("traffic.json");
        let traffic = serde_json::to_string(&traffic)?;
        fs::write(&path, format!("{traffic}\n")).with_context(|| unwritable(&path))?;
        Ok(format!(
            "{}, {} and {}",
            count(self.beliefs.rows, "belief", "beliefs"),
            count(self.changes.rows, "change of case", "changes of case"),
            count(self.alerts.rows, "alert", "alerts"),
        ))
    }
}

struct Table {
    path: PathBuf,
    writer: csv::Writer<File>,
    rows: u64,
    failure: Option<csv::Error>,
}

impl Table {
    fn create(path: PathBuf, header: &[&str]) -> anyhow::Result<Self> {
        let mut writer = csv::Writer::from_path(&path).with_context(|| unwritable(&path))?;
        let failure = writer.write_record(header).err();
        Ok(Self {
            path,
            writer,
            rows: 0,
            failure,
        })
    }

    fn write(&mut self, cells: &[&str]) {
        self.rows += 1;
        if self.failure.is_none() {
            self.failure = self.writer.write_record(cells).err();
        }
    }

    fn flush(&mut self) -> anyhow::Result<()> {
        let outcome = self
            .failure
            .take()
            .map_or_else(|| Ok(self.writer.flush()?), Err);
        outcome.with_context(|| unwritable(&self.path))
    }
}

fn unwritable(path: &Path) -> String {
    format!("{} cannot be written", path.display())
}

fn stamp(time: Millis) -> String {
    DateTime::from_timestamp_millis(time)
        .unwrap_or_default()
        .to_rfc3339_opts(SecondsFormat::Millis, true)
}
