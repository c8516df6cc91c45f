//! Taking in families.

use std::sync::Arc;

use access::Caller;
use axum::{
    Extension,
    extract::{
        DefaultBodyLimit, FromRequest, Multipart, Request, State, multipart::MultipartError,
    },
};
use bytes::BytesMut;
use family::{Entry, File};
use http::{StatusCode, header};
use model::{
    files::{FileRole, MAX_BODY_BYTES, role},
    upload::{UploadAnswer, UploadResult, UploadStatus},
};

use super::audit;
use crate::web::{
    Services, body,
    extract::Json,
    problem::{Answer, HttpError},
};

const MAX_FILES: usize = 20_000;

#[derive(utoipa::ToSchema)]
#[expect(dead_code, reason = "it describes the form, which is read as a stream")]
struct UploadForm {
    /// A file's name is its path, and the folders in that are its collection.
    file: Vec<FileBytes>,
}

#[derive(utoipa::ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it describes the form, which is read as a stream")]
struct FileBytes(Vec<u8>);

/// Adds or revises families.
///
/// Takes Revit families and templates, type catalogs, JSON, JSON Lines and zip archives of these.
/// One bad file does not fail the rest, and a family that breaks a standard is kept with a warning.
/// What the answer reports as stored is on disk.
#[utoipa::path(
    post, path = "/families", tag = "families",
    request_body(content((UploadForm = "multipart/form-data"), (String = "application/x-ndjson"))),
    responses((status = OK, description = "What became of each", body = UploadAnswer)),
)]
pub(super) async fn upload_families(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    request: Request,
) -> Answer<Json<UploadAnswer>> {
    let is_form = is_form(&request)?;
    let declared_bytes = body::declared_bytes(&request, MAX_BODY_BYTES)?;
    let mut places = vec![services.room.for_body(declared_bytes).await?];
    let entries: Box<dyn Iterator<Item = Entry> + Send> = if is_form {
        let files = read_form(request, declared_bytes).await?;
        if files
            .iter()
            .any(|file| role(&file.path) == FileRole::Archive)
        {
            places.push(services.room.for_unpacking().await?);
        }
        Box::new(family::read_files(files))
    } else {
        Box::new(family::read_json_lines(
            "request",
            body::read(request, MAX_BODY_BYTES).await?,
        ))
    };

    // Parsing may outlast a dropped request, and storing outlasts parsing. Both hold the places.
    let places = Arc::new(places);
    let held = places.clone();
    let entries = entries.inspect(move |_| {
        let _held = &held;
    });
    let mut results = services.library.upload(&caller.me.name, entries).await?;
    audit::note(in_words(&results));
    note_breaches(&services, &mut results).await;
    Ok(Json(UploadAnswer { results }))
}

/// The families are stored by now, so a check that fails must not fail the upload.
async fn note_breaches(services: &Services, results: &mut [UploadResult]) {
    let ids = results.iter().filter_map(|result| result.id).collect();
    let breaches = services.engine.breaches(ids).await;
    for result in results {
        match (result.id, &breaches) {
            (None, _) => {}
            (Some(id), Ok(breaches)) => result
                .warnings
                .extend(breaches.get(&id).into_iter().flatten().cloned()),
            (Some(_), Err(error)) => result
                .warnings
                .push(format!("It was not checked against the standards. {error}")),
        }
    }
}

fn in_words(results: &[UploadResult]) -> String {
    let verbs = [
        (UploadStatus::Created, "Created"),
        (UploadStatus::Revised, "Revised"),
        (UploadStatus::Unchanged, "Unchanged:"),
        (UploadStatus::Skipped, "Skipped"),
        (UploadStatus::Rejected, "Rejected"),
    ];
    let sentences = verbs.into_iter().filter_map(|(status, verb)| {
        let alike = results.iter().filter(|result| result.status == status);
        let files = audit::listed(alike.map(|result| &*result.file));
        (!files.is_empty()).then(|| format!("{verb} {files}"))
    });
    sentences.collect::<Vec<_>>().join(". ")
}

/// The other kind of body is JSON Lines.
fn is_form(request: &Request) -> Answer<bool> {
    let header = request.headers().get(header::CONTENT_TYPE);
    let media_type = header.and_then(|value| value.to_str().ok()?.split(';').next());
    match media_type
        .unwrap_or_default()
        .trim()
        .to_ascii_lowercase()
        .as_str()
    {
        "multipart/form-data" => Ok(true),
        "application/x-ndjson" | "application/jsonl" => Ok(false),
        _ => Err(HttpError::new(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "Send files as multipart/form-data, or one family to a line as application/x-ndjson.",
        )),
    }
}

async fn read_form(mut request: Request, declared_bytes: Option<u64>) -> Answer<Vec<File>> {
    DefaultBodyLimit::max(MAX_BODY_BYTES as usize).apply(&mut request);
    let mut form = Multipart::from_request(request, &())
        .await
        .map_err(|rejection| HttpError::bad_request(rejection.body_text()))?;
    // Files are cut from one buffer that never has to grow, as growing would double its memory.
    let mut buffer = BytesMut::with_capacity(declared_bytes.unwrap_or(0) as usize);
    let mut files = Vec::new();
    while let Some(mut part) = body::unless_stalled(form.next_field())
        .await?
        .map_err(malformed)?
    {
        let (Some("file"), Some(name)) = (part.name(), part.file_name()) else {
            return Err(HttpError::bad_request(format!(
                "Part {} of the form is not a file. Each part must be named \"file\" and have a \
                 file name in UTF-8, as curl sends with -F file=@Door.rfa.",
                files.len() + 1
            )));
        };
        if files.len() == MAX_FILES {
            let detail = format!("The form has more than {MAX_FILES} files. Send fewer at a time.");
            return Err(HttpError::new(StatusCode::PAYLOAD_TOO_LARGE, detail));
        }
        // Browsers and curl send a quote in a name, as in `Pipe 2".rfa`, this way.
        let path = name.replace("%22", "\"");
        while let Some(chunk) = body::unless_stalled(part.chunk())
            .await?
            .map_err(malformed)?
        {
            buffer.extend_from_slice(&chunk);
        }
        let bytes = buffer.split().freeze();
        files.push(File { path, bytes });
    }
    if files.is_empty() {
        return Err(HttpError::bad_request(
            "The form has no files. Send each as a part named \"file\".",
        ));
    }
    Ok(files)
}

fn malformed(error: MultipartError) -> HttpError {
    if error.status() == StatusCode::PAYLOAD_TOO_LARGE {
        return body::too_large(MAX_BODY_BYTES);
    }
    let cause = error.body_text();
    HttpError::bad_request(format!(
        "The form could not be read, so nothing was stored: {cause}."
    ))
}
