//! `tallyard sql`: rows on standard output, and everything else on standard error.

mod caret;
mod formats;

use std::io::{self, Write};

use anyhow::{Context, bail};
use model::{
    problem::Problem,
    sql::{SqlAnswer, SqlRequest},
};

use super::{
    client::{self, Client},
    terminal,
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The query, or - to read it from standard input
    #[arg(allow_hyphen_values = true)]
    query: String,
    /// How to write the rows
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    server: client::Target,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Csv,
    Json,
}

pub(super) async fn run(args: Args) -> anyhow::Result<()> {
    let sql = match args.query.as_str() {
        "-" => io::read_to_string(io::stdin()).context("The query could not be read")?,
        _ => args.query,
    };
    let request = SqlRequest { sql };
    let client = Client::new(args.server)?;
    let answer: SqlAnswer = match client.send(client.post("/sql").json(&request)).await {
        Err(client::Error::Refused(Problem {
            detail,
            span: Some(span),
            ..
        })) => {
            bail!("{detail}\n{}", caret::point_at(&request.sql, span))
        }
        outcome => outcome?,
    };

    let text = match args.format {
        Format::Table => formats::table(&answer),
        Format::Csv => formats::csv(&answer)?,
        Format::Json => formats::json(&answer)?,
    };
    io::stdout().write_all(text.as_bytes())?;
    for warning in &answer.warnings {
        eprintln!("warning: {}", terminal::line(warning));
    }
    Ok(())
}
