//! Many families as one zip, sent while it is made. Uploading it gives the same families.

use std::{
    collections::HashSet,
    io::{self, BufWriter, Write},
    time::Duration,
};

use axum::{
    body::Body,
    extract::{Request, State},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use futures::stream;
use http::header;
use library::fold;
use model::{
    family::{Family, FamilyId},
    selection::MAX_SELECTED,
};
use serde::Deserialize;
use tokio::{
    runtime::Handle,
    sync::{OwnedSemaphorePermit, mpsc},
    task::spawn_blocking,
};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::downloads::attachment;
use crate::web::{
    Services, body,
    problem::{Answer, HttpError},
};

const MAX_FORM_BYTES: u64 = 1_000_000;
const PIECE_BYTES: usize = 64 << 10;
const LONGEST_STALL: Duration = Duration::from_secs(60);

type Failure = Box<dyn std::error::Error + Send + Sync>;

#[derive(Deserialize, utoipa::ToSchema)]
struct Selection {
    /// Parted by spaces or commas.
    ids: String,
}

/// The current Revit files of these families with their type catalogs, in their collections' folders.
///
/// A family that came as JSON is there as JSON.
#[utoipa::path(
    post, path = "/families/archive", tag = "families",
    request_body(content = Selection, content_type = "application/x-www-form-urlencoded"),
    responses((status = OK, description = "The zip", content_type = "application/octet-stream")),
)]
pub(super) async fn download_archive(
    State(services): State<Services>,
    request: Request,
) -> Answer<Response> {
    let ids = selected(&body::read(request, MAX_FORM_BYTES).await?).ok_or_else(|| {
        HttpError::bad_request(format!(
            "Send a form whose field ids has 1 to {MAX_SELECTED} ids of families."
        ))
    })?;
    let place = services.room.for_archive()?;
    for &id in &ids {
        services.library.revisions(id).await?;
    }
    let (pieces, mut sent) = mpsc::channel(2);
    let out = Sending {
        pieces,
        runtime: Handle::current(),
    };
    spawn_blocking(move || {
        let _place = place;
        if let Err(error) = write(&services, &ids, out) {
            tracing::warn!(%error, "a zip was broken off");
        }
    });
    let body = Body::from_stream(stream::poll_fn(move |context| sent.poll_recv(context)));
    let content_type = [(header::CONTENT_TYPE, "application/octet-stream")];
    Ok((attachment("Families.zip"), content_type, body).into_response())
}

/// Each once.
fn selected(form: &[u8]) -> Option<Vec<FamilyId>> {
    let Selection { ids } = serde_html_form::from_bytes(form).ok()?;
    let ids = ids.split([' ', ',']).filter(|id| !id.is_empty());
    let mut ids: Vec<FamilyId> = ids.map(|id| id.parse().ok()).collect::<Option<_>>()?;
    ids.sort();
    ids.dedup();
    (1..=MAX_SELECTED).contains(&ids.len()).then_some(ids)
}

fn write(services: &Services, ids: &[FamilyId], out: Sending) -> Result<(), Failure> {
    let end = out.clone();
    let mut zip = ZipWriter::new_stream(BufWriter::with_capacity(PIECE_BYTES, out));
    let mut stems = HashSet::new();
    let written = ids.iter().try_for_each(|&id| {
        let (files, _place) = end.runtime.block_on(files(services, id, &mut stems))?;
        for (path, bytes) in files {
            zip.start_file(
                path,
                SimpleFileOptions::default().compression_level(Some(1)),
            )?;
            zip.write_all(&bytes)?;
        }
        Ok(())
    });
    // It breaks the connection before the writer's drop can end the zip as if it were whole.
    written
        .inspect_err(|error: &Failure| drop(end.send(Err(io::Error::other(error.to_string())))))?;
    Ok(zip.finish()?.flush()?)
}

/// Each with its path, and the room that they take.
async fn files(
    services: &Services,
    id: FamilyId,
    stems: &mut HashSet<String>,
) -> Result<(Vec<(String, Bytes)>, Option<OwnedSemaphorePermit>), Failure> {
    let (library, stored) = (&services.library, services.library.family(id, None).await?);
    let (revision, mut stem) = (Some(stored.revision), stem(&stored.family));
    let extension = match (&stored.original, stored.family.template) {
        (None, _) => "json",
        (Some(_), true) => "rft",
        (Some(_), false) => "rfa",
    };
    while !stems.insert(fold(&format!("{stem}.{extension}"))) {
        stem = format!("{stem} ({id})");
    }
    let size_bytes = stored
        .original
        .iter()
        .chain(&stored.catalog)
        .map(|file| file.size_bytes)
        .sum();
    let place = services
        .room
        .for_download(size_bytes)
        .await
        .map_err(|_| "other downloads kept it waiting")?;
    let main = match stored.original {
        Some(_) => library.original(id, revision).await?.1,
        None => serde_json::to_vec(&stored)?.into(),
    };
    let mut files = vec![(format!("{stem}.{extension}"), main)];
    if stored.catalog.is_some() {
        files.push((
            format!("{stem}.txt"),
            library.catalog_file(id, revision).await?.1,
        ));
    }
    Ok((files, place))
}

/// Its collection's folders and its name, as Windows can unpack them.
fn stem(family: &Family) -> String {
    let folders = family
        .collection
        .split('/')
        .filter(|folder| !folder.is_empty());
    let safe = |part: &str| {
        let part = part.replace(|c: char| c.is_control() || "/\\:*?\"<>|".contains(c), "_");
        if part.trim_matches(['.', ' ']).is_empty() {
            "_".to_owned()
        } else {
            part
        }
    };
    Vec::from_iter(folders.chain([&*family.name]).map(safe)).join("/")
}

/// Writes to the answer's body, from a thread that may block.
#[derive(Clone)]
struct Sending {
    pieces: mpsc::Sender<io::Result<Bytes>>,
    runtime: Handle,
}

impl Sending {
    fn send(&self, piece: io::Result<Bytes>) -> io::Result<()> {
        let sent = self
            .runtime
            .block_on(self.pieces.send_timeout(piece, LONGEST_STALL));
        sent.map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

impl Write for Sending {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(Ok(Bytes::copy_from_slice(bytes)))
            .map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
