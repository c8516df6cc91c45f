//! What an import tells its user: progress, each file that needs a look, and a summary.

use std::{
    collections::HashMap,
    fmt,
    io::{self, Write},
    time::Duration,
};

use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use model::{
    family::FamilyId,
    upload::{UploadResult, UploadStatus},
};

use crate::cli::terminal::{self, count};

/// More would bury the rejections. A family's page shows its own.
const FIRST_WARNINGS: u64 = 20;

pub(super) struct Report {
    /// On standard error, and only if that is a terminal.
    bar: ProgressBar,
    listed_warnings: u64,
    tally: Tally,
}

#[derive(Default)]
pub(super) struct Tally {
    /// A family that comes twice counts once, with the types that it ends with.
    types_by_family: HashMap<FamilyId, u32>,
    created: u64,
    revised: u64,
    unchanged: u64,
    skipped: u64,
    pub(super) rejected: u64,
    warnings: u64,
}

impl Report {
    pub(super) fn new(total_bytes: u64, all_warnings: bool) -> Self {
        let template =
            "{spinner} {wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left {msg}";
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = ProgressBar::new(total_bytes).with_style(style);
        bar.enable_steady_tick(Duration::from_millis(120));
        Self {
            bar,
            listed_warnings: if all_warnings {
                u64::MAX
            } else {
                FIRST_WARNINGS
            },
            tally: Tally::default(),
        }
    }

    pub(super) fn advance(&self, bytes: u64) {
        self.bar.inc(bytes);
        self.bar.set_message(format!(
            "({})",
            count(self.tally.families(), "family", "families")
        ));
    }

    pub(super) fn record(
        &mut self,
        results: impl IntoIterator<Item = UploadResult>,
    ) -> io::Result<()> {
        let mut notes = String::new();
        for result in results {
            let mut note = |label: &str, text: &str| {
                notes += &terminal::line(&format!("{label:<8}  {}: {text}", result.file));
                notes.push('\n');
            };
            let cause = result.error.as_deref().unwrap_or_default();
            match result.status {
                UploadStatus::Created => self.tally.created += 1,
                UploadStatus::Revised => self.tally.revised += 1,
                UploadStatus::Unchanged => self.tally.unchanged += 1,
                UploadStatus::Skipped => {
                    self.tally.skipped += 1;
                    note("skipped", cause);
                }
                UploadStatus::Rejected => {
                    self.tally.rejected += 1;
                    note("rejected", cause);
                }
            }
            for warning in &result.warnings {
                self.tally.warnings += 1;
                if self.tally.warnings <= self.listed_warnings {
                    note("warning", warning);
                }
            }
            if let (Some(id), Some(types)) = (result.id, result.type_count) {
                self.tally.types_by_family.insert(id, types);
            }
        }
        self.bar
            .suspend(|| io::stdout().write_all(notes.as_bytes()))
    }

    pub(super) fn finish(self) -> io::Result<Tally> {
        self.bar.finish_and_clear();
        let mut out = io::stdout();
        if self.tally.warnings > self.listed_warnings {
            let more = count(
                self.tally.warnings - self.listed_warnings,
                "more warning",
                "more warnings",
            );
            writeln!(out, "          and {more}, which --all-warnings lists")?;
        }
        if self.tally.skipped + self.tally.rejected + self.tally.warnings > 0 {
            writeln!(out)?;
        }
        writeln!(out, "{}", self.tally)?;
        Ok(self.tally)
    }
}

impl Tally {
    pub(super) fn families(&self) -> u64 {
        self.types_by_family.len() as u64
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let types = self.types_by_family.values().copied().map(u64::from).sum();
        write!(
            f,
            "{}, {}\n{} created, {} revised, {} unchanged, {} skipped, {} rejected",
            count(self.families(), "family", "families"),
            count(types, "type", "types"),
            HumanCount(self.created),
            HumanCount(self.revised),
            HumanCount(self.unchanged),
            HumanCount(self.skipped),
            HumanCount(self.rejected),
        )
    }
}

pub(super) fn skipped(file: &str, why: &str) -> UploadResult {
    UploadResult {
        status: UploadStatus::Skipped,
        ..rejected(file, why)
    }
}

pub(super) fn unreadable(file: &str, error: &io::Error) -> UploadResult {
    rejected(file, &format!("It could not be read: {error}."))
}

pub(super) fn rejected(file: &str, cause: &str) -> UploadResult {
    UploadResult::not_sent(file, UploadStatus::Rejected, cause)
}
