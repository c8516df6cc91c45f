//! Structured logs, on standard error.

use std::{
    error::Error,
    io::{IsTerminal, stderr},
    iter,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tracing_subscriber::EnvFilter;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
}

pub(crate) fn start(
    filter: &str,
    format: Format,
) -> Result<(), tracing_subscriber::filter::ParseError> {
    let logs = tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::try_new(filter)?)
        .with_writer(stderr);
    match format {
        Format::Text => logs.with_ansi(stderr().is_terminal()).init(),
        Format::Json => logs.json().flatten_event(true).with_span_list(false).init(),
    }
    Ok(())
}

/// Keeps one kind of line from flooding the log.
pub(crate) struct Ration {
    kind: &'static str,
    /// When it began, and how many lines were asked for in it.
    period: Mutex<Option<(Instant, u64)>>,
}

impl Ration {
    const LINES: u64 = 30;
    const PERIOD: Duration = Duration::from_secs(60);

    pub(crate) const fn new(kind: &'static str) -> Self {
        Self {
            kind,
            period: Mutex::new(None),
        }
    }

    /// Whether another line may be written.
    pub(crate) fn take(&self) -> bool {
        let mut period = self.period.lock();
        period.take_if(|(start, _)| start.elapsed() >= Self::PERIOD);
        let (_, asked) = period.get_or_insert_with(|| (Instant::now(), 0));
        *asked += 1;
        if *asked == Self::LINES + 1 {
            tracing::warn!("more {} are left out for up to a minute", self.kind);
        }
        *asked <= Self::LINES
    }
}

/// An error and what lies behind it, leaving out causes that their effects already quote.
pub(crate) fn with_causes(error: &dyn Error) -> String {
    let mut text = error.to_string();
    for cause in iter::successors(error.source(), |&cause| cause.source()) {
        let cause = cause.to_string();
        if !text.contains(&cause) {
            text = format!("{}: {cause}", text.trim_end_matches('.'));
        }
    }
    text
}
