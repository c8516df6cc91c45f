//! An upload: entries are parsed in chunks, and each chunk is written while the next is parsed.

use std::collections::VecDeque;

use family::{Content, Entry};
use model::upload::{UploadResult, UploadStatus};

use crate::{
    Error, Library,
    command::{Command, KeptFile, OVERHEAD_BYTES, Outcome, Upload},
    draft::Draft,
    name::Name,
};

pub const CONCURRENT_PARSERS: usize = 4;
const CHUNK_BYTES: usize = 8_000_000;
const CHUNKS_IN_FLIGHT: usize = 2;

/// An entry's file, and its outcome if that is known without asking the writer.
type Slot = (String, Option<Outcome>);

#[derive(Default)]
struct Chunk {
    slots: Vec<Slot>,
    commands: Vec<Command>,
    is_last: bool,
}

impl Library {
    /// Gives one result for each entry, in order, once all of them are on disk.
    ///
    /// After an error, or if this is dropped, each family is either stored whole or not at all.
    pub async fn upload(
        &self,
        author: &str,
        mut entries: impl Iterator<Item = Entry> + Send + 'static,
    ) -> Result<Vec<UploadResult>, Error> {
        let mut in_flight = VecDeque::new();
        let mut results = Vec::new();
        loop {
            let permit = self.parsers.clone().acquire_owned().await;
            let permit = permit.map_err(Error::internal)?;
            // The permit goes with the thread, which outlives a dropped request, and is then held
            // until the queue has room, so that parsed chunks cannot pile up.
            let parse = move || (read_chunk(&mut entries), entries, permit);
            let (chunk, rest, permit) = tokio::task::spawn_blocking(parse).await?;
            let ticket = self.writer.submit(author, chunk.commands).await?;
            drop(permit);
            in_flight.push_back((chunk.slots, ticket));

            let may_wait = if chunk.is_last { 0 } else { CHUNKS_IN_FLIGHT };
            while in_flight.len() > may_wait
                && let Some((slots, ticket)) = in_flight.pop_front()
            {
                results.extend(to_results(slots, ticket.outcomes().await?)?);
            }
            if chunk.is_last {
                return Ok(results);
            }
            entries = rest;
        }
    }
}

fn read_chunk(entries: &mut impl Iterator<Item = Entry>) -> Chunk {
    let mut chunk = Chunk::default();
    let mut size_bytes = 0;
    while size_bytes < CHUNK_BYTES
        && let Some(Entry { file, content }) = entries.next()
    {
        match to_command(&file, content) {
            Ok(command) => {
                size_bytes += command.size_bytes();
                chunk.commands.push(command);
                chunk.slots.push((file, None));
            }
            Err(outcome) => {
                size_bytes += OVERHEAD_BYTES;
                chunk.slots.push((file, Some(outcome)));
            }
        }
    }
    chunk.is_last = size_bytes < CHUNK_BYTES;
    chunk
}

fn to_command(path: &str, content: Content) -> Result<Command, Outcome> {
    let is_at_root = path.rfind('/') == Some(0);
    let (family, original, catalog) = match content {
        Content::Revit {
            family,
            original,
            catalog,
        } => (family, Some(original), catalog),
        Content::Json(family) => (family, None, None),
        Content::Catalog {
            collection,
            name,
            file,
        } => {
            let name = Name::new(collection, name, false).map_err(Outcome::rejected)?;
            let (name, file) = (Name { is_at_root, ..name }, KeptFile::new(file));
            return Ok(Command::Catalog { name, file });
        }
        Content::Skipped(reason) => return Err(Outcome::Skipped(reason)),
        Content::Rejected(reason) => return Err(Outcome::rejected(reason)),
    };
    let mut draft = Draft::new(family).map_err(Outcome::rejected)?;
    draft.name.is_at_root = is_at_root;
    Ok(Command::Family(Upload {
        draft,
        original: original.map(KeptFile::new),
        catalog: catalog.map(KeptFile::new),
    }))
}

fn to_results(slots: Vec<Slot>, written: Vec<Outcome>) -> Result<Vec<UploadResult>, Error> {
    let mut written = written.into_iter();
    let mut results = Vec::with_capacity(slots.len());
    for (file, known) in slots {
        let outcome = known.or_else(|| written.next());
        let outcome = outcome.ok_or_else(|| Error::internal("a family got no result"))?;
        results.push(to_result(file, outcome));
    }
    Ok(results)
}

fn to_result(file: String, outcome: Outcome) -> UploadResult {
    let blank = UploadResult {
        file,
        status: UploadStatus::Rejected,
        id: None,
        type_count: None,
        warnings: Vec::new(),
        error: None,
        collections: Vec::new(),
    };
    match outcome {
        Outcome::Accepted {
            status,
            id,
            type_count,
            warnings,
        } => UploadResult {
            status,
            id: Some(id),
            type_count: Some(type_count),
            warnings,
            ..blank
        },
        Outcome::Skipped(reason) => UploadResult {
            status: UploadStatus::Skipped,
            error: Some(reason),
            ..blank
        },
        Outcome::Rejected {
            reason,
            collections,
        } => UploadResult {
            error: Some(reason),
            collections,
            ..blank
        },
    }
}
