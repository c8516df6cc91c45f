//! `tallyard import`: uploads files and folders, a batch at a time.

mod lines;
mod report;
mod survey;

use std::{fs, io::BufReader, path::PathBuf, process::ExitCode, time::Duration};

use anyhow::bail;
use bytes::Bytes;
use encoding_rs_io::DecodeReaderBytesBuilder;
use http::StatusCode;
use model::{
    files::{self, MAX_FILE_BYTES},
    people::{Me, Permission},
    upload::{UploadAnswer, UploadResult},
};
use reqwest::multipart::{Form, Part};

use self::{
    lines::{Chunk, Chunks},
    report::Report,
    survey::{Source, Survey},
};
use super::client::{self, Client};

/// JSON Lines files are sent in pieces of about this size.
const CHUNK_BYTES: u64 = 16_000_000;
const TRIES: u32 = 3;
const PAUSE_BETWEEN_TRIES: Duration = Duration::from_secs(5);
/// 1 is any other failure, and 2 a wrong command line.
const REJECTED_UNDER_STRICT: u8 = 3;

#[derive(clap::Args)]
#[command(
    after_help = "Exits with 0 if the import ran to its end, even with rejected files. \
    Exits with 1 if it did not, or if nothing could be imported."
)]
pub(super) struct Args {
    /// Families, type catalogs, JSON, JSON Lines, zip archives, or folders of these. A folder's own
    /// name starts the collection of what is in it
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Exit with 3 if any file is rejected
    #[arg(long)]
    strict: bool,
    /// List every warning, not just the first few
    #[arg(long)]
    all_warnings: bool,
    #[command(flatten)]
    server: client::Target,
}

pub(super) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    // Asked first, since a shared drive can take minutes to list.
    let client = Client::new(args.server)?;
    let me: Me = client.send(client.get("/me")).await?;
    if !me.role.may(Permission::EditLibrary) {
        bail!(
            "The role of TALLYARD_TOKEN is {}, which cannot upload. Use a librarian's or an admin's token.",
            me.role.as_str()
        );
    }
    let survey = Survey::of(&args.paths)?;
    let mut import = Import {
        report: Report::new(survey.bytes(), args.all_warnings),
        client,
    };
    let outcome = import.all(survey).await;
    let tally = import.report.finish()?;
    if let Err(error) = outcome {
        return Err(error.context(
            "The import stopped early. Run it again: what is stored already will be left unchanged",
        ));
    }
    if tally.families() == 0 {
        bail!(
            "Nothing was imported. Tallyard reads .rfa, .rft, .txt, .json, .jsonl and .zip files."
        );
    }
    let is_failure = args.strict && tally.rejected > 0;
    Ok(if is_failure {
        REJECTED_UNDER_STRICT.into()
    } else {
        ExitCode::SUCCESS
    })
}

/// Requests go one at a time, so that of two versions of a family the later becomes current.
struct Import {
    client: Client,
    report: Report,
}

impl Import {
    async fn all(&mut self, survey: Survey) -> anyhow::Result<()> {
        self.report.record(survey.left_out)?;
        let sizes: Vec<_> = survey
            .whole
            .iter()
            .map(|source| (source.name.clone(), source.bytes))
            .collect();
        for batch in files::batches(&sizes) {
            self.batch(
                batch
                    .into_iter()
                    .map(|index| &survey.whole[index])
                    .collect(),
            )
            .await?;
        }
        for source in &survey.in_chunks {
            self.in_chunks(source).await?;
        }
        Ok(())
    }

    async fn batch(&mut self, sources: Vec<&Source>) -> anyhow::Result<()> {
        let mut files = Vec::new();
        for source in &sources {
            match fs::read(&source.path) {
                Ok(bytes) => files.push((source.name.as_str(), bytes.into())),
                Err(error) => self
                    .report
                    .record([report::unreadable(&source.name, &error)])?,
            }
        }
        if !files.is_empty() {
            let results = self.upload(&files).await?;
            self.report.record(results)?;
        }
        self.report
            .advance(sources.iter().map(|source| source.bytes).sum());
        Ok(())
    }

    async fn in_chunks(&mut self, source: &Source) -> anyhow::Result<()> {
        let name = source.name.as_str();
        let file = match fs::File::open(&source.path) {
            // A line of UTF-16, as PowerShell saves it, cannot be cut at a byte.
            Ok(file) => BufReader::new(
                DecodeReaderBytesBuilder::new()
                    .utf8_passthru(true)
                    .build(file),
            ),
            Err(error) => return Ok(self.report.record([report::unreadable(name, &error)])?),
        };
        for chunk in Chunks::new(file, CHUNK_BYTES, MAX_FILE_BYTES - CHUNK_BYTES) {
            match chunk {
                Ok(Chunk::Lines {
                    lines_before,
                    bytes,
                }) => {
                    let size = bytes.len() as u64;
                    let mut results = self.upload(&[(name, bytes.into())]).await?;
                    results
                        .iter_mut()
                        .for_each(|result| lines::renumber(&mut result.file, lines_before));
                    self.report.record(results)?;
                    self.report.advance(size);
                }
                Ok(Chunk::TooLong { line }) => {
                    let cause = "The line is too long to be one family. JSON Lines has one family to a line.";
                    self.report
                        .record([report::rejected(&format!("{name}, line {line}"), cause)])?;
                }
                Err(error) => return Ok(self.report.record([report::unreadable(name, &error)])?),
            }
        }
        Ok(())
    }

    /// Sending a batch twice is safe, since the same bytes leave a family unchanged.
    async fn upload(&self, files: &[(&str, Bytes)]) -> Result<Vec<UploadResult>, client::Error> {
        let mut tries = 1;
        loop {
            let form = files.iter().fold(Form::new(), |form, (name, bytes)| {
                // No header can hold a control character.
                let name = name.replace(char::is_control, "\u{fffd}");
                form.part("file", Part::stream(bytes.clone()).file_name(name))
            });
            match self
                .client
                .send(self.client.post("/families").multipart(form))
                .await
            {
                Err(client::Error::Refused(problem))
                    if problem.status == StatusCode::SERVICE_UNAVAILABLE && tries < TRIES =>
                {
                    tries += 1;
                    tokio::time::sleep(PAUSE_BETWEEN_TRIES).await;
                }
                outcome => return outcome.map(|answer: UploadAnswer| answer.results),
            }
        }
    }
}
