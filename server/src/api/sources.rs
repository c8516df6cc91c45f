//! Tables from outside the library: sources, and uploaded sheets.

use access::Caller;
use axum::{
    Extension,
    extract::{FromRequest, Request, State},
    response::NoContent,
};
use model::source::{
    MAX_SHEET_BYTES, NewSource, Sheet, SheetOptions, Sheets, Source, SourceStatus, Sources,
};

use super::{audit, batch::Batch};
use crate::web::{
    Services, body,
    extract::{Json, Path, Query, SecretJson},
    problem::Answer,
};

/// Every source, without its secrets.
#[utoipa::path(
    get, path = "/sources", tag = "sources",
    responses((status = OK, description = "The sources", body = Sources)),
)]
pub(super) async fn list_sources(State(services): State<Services>) -> Answer<Json<Sources>> {
    Ok(Json(services.engine.sources().list().await?))
}

/// Adds or replaces a source, which is then the schema `name`.
///
/// It is tested first. One that cannot be read gets 400, and changes nothing.
#[utoipa::path(
    put, path = "/sources/{name}", tag = "sources",
    params(("name" = String, Path)),
    request_body = NewSource,
    responses((status = OK, description = "The source", body = Source)),
)]
pub(super) async fn put_source(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
    SecretJson(NewSource { url }): SecretJson<NewSource>,
) -> Answer<Json<Source>> {
    let sources = services.engine.sources();
    let source = sources.put(&name, &url, &caller.me.name).await?;
    audit::note(format!("Saved the source {}", source.name));
    Ok(Json(source))
}

/// Forgets a source. Its data is not touched.
#[utoipa::path(
    delete, path = "/sources/{name}", tag = "sources",
    params(("name" = String, Path)),
    responses((status = NO_CONTENT, description = "Removed")),
)]
pub(super) async fn delete_source(
    State(services): State<Services>,
    Path(name): Path<String>,
) -> Answer<NoContent> {
    services.engine.sources().remove(&name).await?;
    audit::note(format!("Removed the source {name}"));
    Ok(NoContent)
}

/// Tests a source now.
#[utoipa::path(
    get, path = "/sources/{name}/status", tag = "sources",
    params(("name" = String, Path)),
    responses((status = OK, description = "Its tables, or why it cannot be read", body = SourceStatus)),
)]
pub(super) async fn test_source(
    State(services): State<Services>,
    Path(name): Path<String>,
) -> Answer<Json<SourceStatus>> {
    Ok(Json(services.engine.sources().test(&name).await?))
}

/// Every uploaded sheet, with its columns.
#[utoipa::path(
    get, path = "/sheets", tag = "sources",
    responses((status = OK, description = "The sheets", body = Sheets)),
)]
pub(super) async fn list_sheets(State(services): State<Services>) -> Answer<Json<Sheets>> {
    Ok(Json(services.engine.sources().sheets().await?))
}

/// Adds or replaces the table `sheets.NAME`, from a CSV or XLSX file.
///
/// A file that could be read in two ways gets 400, which names the option that settles it.
#[utoipa::path(
    put, path = "/sheets/{name}", tag = "sources",
    params(("name" = String, Path), SheetOptions),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = OK, description = "What was read", body = Sheet)),
)]
pub(super) async fn put_sheet(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
    Query(options): Query<SheetOptions>,
    request: Request,
) -> Answer<Json<Sheet>> {
    body::declared_bytes(&request, MAX_SHEET_BYTES)?;
    let file = Batch::from_request(request, &services).await?.bytes();
    if file.len() as u64 > MAX_SHEET_BYTES {
        return Err(body::too_large(MAX_SHEET_BYTES));
    }
    let sources = services.engine.sources();
    let sheet = sources.put_sheet(&name, file, options, &caller.me.name);
    let sheet = sheet.await?;
    audit::note(format!("Uploaded the sheet {}", sheet.name));
    Ok(Json(sheet))
}

/// Deletes a sheet.
#[utoipa::path(
    delete, path = "/sheets/{name}", tag = "sources",
    params(("name" = String, Path)),
    responses((status = NO_CONTENT, description = "Deleted")),
)]
pub(super) async fn delete_sheet(
    State(services): State<Services>,
    Path(name): Path<String>,
) -> Answer<NoContent> {
    services.engine.sources().delete_sheet(&name).await?;
    audit::note(format!("Deleted the sheet {name}"));
    Ok(NoContent)
}
