//! A family's files and picture.

use axum::{
    extract::State,
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use http::{HeaderName, header};
use model::family::{FamilyId, StoredFamily, StoredFile};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::sync::OwnedSemaphorePermit;

use super::{Room, families::At};
use crate::web::{
    Services,
    extract::{Json, Path, Query},
    problem::Answer,
};

/// The Revit file, byte for byte as it was uploaded.
#[utoipa::path(
    get, path = "/families/{id}/original", tag = "families",
    params(("id" = String, Path), At),
    responses((status = OK, description = "The file", content_type = "application/octet-stream")),
)]
pub(super) async fn download_original(
    State(services): State<Services>,
    Path(id): Path<FamilyId>,
    Query(at): Query<At>,
) -> Answer<Response> {
    let stored = services.library.family(id, at.revision).await?;
    let reading = services.library.original(id, Some(stored.revision));
    send(&services.room, stored.original, reading).await
}

/// The type catalog, byte for byte as it was uploaded.
#[utoipa::path(
    get, path = "/families/{id}/catalog", tag = "families",
    params(("id" = String, Path), At),
    responses((status = OK, description = "The file", content_type = "application/octet-stream")),
)]
pub(super) async fn download_catalog(
    State(services): State<Services>,
    Path(id): Path<FamilyId>,
    Query(at): Query<At>,
) -> Answer<Response> {
    let stored = services.library.family(id, at.revision).await?;
    let reading = services.library.catalog_file(id, Some(stored.revision));
    send(&services.room, stored.catalog, reading).await
}

/// The family's JSON, as a file to save.
#[utoipa::path(
    get, path = "/families/{id}/json", tag = "families",
    params(("id" = String, Path), At),
    responses((status = OK, description = "The file", body = StoredFamily)),
)]
pub(super) async fn download_json(
    State(services): State<Services>,
    Path(id): Path<FamilyId>,
    Query(at): Query<At>,
) -> Answer<Response> {
    let stored = services.library.family(id, at.revision).await?;
    Ok((
        attachment(&format!("{}.json", stored.family.name)),
        Json(stored),
    )
        .into_response())
}

/// The family's picture, or 404 if it has none.
///
/// Browsers may keep it if the request names a revision.
#[utoipa::path(
    get, path = "/families/{id}/thumbnail", tag = "families",
    params(("id" = String, Path), At),
    responses((status = OK, description = "The picture", content(("image/png"), ("image/jpeg")))),
)]
pub(super) async fn get_thumbnail(
    State(services): State<Services>,
    Path(id): Path<FamilyId>,
    Query(at): Query<At>,
) -> Answer<Response> {
    let picture = services.library.thumbnail(id, at.revision).await?;
    // A revision never changes, but another library at the same address, such as the demo, uses
    // the same ids. Its session is different, so the cookie keeps the two apart.
    let caching = at.revision.map(|_| {
        [
            (
                header::CACHE_CONTROL,
                "private, max-age=31536000, immutable",
            ),
            (header::VARY, "cookie"),
        ]
    });
    let content_type = [(header::CONTENT_TYPE, picture.media_type())];
    Ok((caching, content_type, picture.bytes().to_vec()).into_response())
}

/// Reads a stored file once there is room for it. If there is no file, `reading` says why.
async fn send(
    room: &Room,
    file: Option<StoredFile>,
    reading: impl Future<Output = Result<(StoredFile, Bytes), library::Error>>,
) -> Answer<Response> {
    let place = room
        .for_download(file.map_or(0, |file| file.size_bytes))
        .await?;
    let (file, bytes) = reading.await?;
    let bytes = Bytes::from_owner(Sending {
        bytes,
        _place: place,
    });
    Ok((attachment(&file.name), bytes).into_response())
}

/// Keeps a download's place until the connection is done with its bytes.
struct Sending {
    bytes: Bytes,
    _place: Option<OwnedSemaphorePermit>,
}

impl AsRef<[u8]> for Sending {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// An RFC 6266 header, with the name in UTF-8 and, for clients that cannot read that, in ASCII.
pub(super) fn attachment(name: &str) -> [(HeaderName, String); 1] {
    const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    let name = name.replace(|c: char| c.is_control() || c == '/' || c == '\\', "_");
    let ascii = name.replace(|c: char| !c.is_ascii() || "\"%;".contains(c), "_");
    let encoded = utf8_percent_encode(&name, ENCODED);
    let value = format!("attachment; filename=\"{ascii}\"; filename*=UTF-8''{encoded}");
    [(header::CONTENT_DISPOSITION, value)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(name: &str, ascii: &str, encoded: &str) {
        let [(_, value)] = attachment(name);
        assert_eq!(
            value,
            format!("attachment; filename=\"{ascii}\"; filename*=UTF-8''{encoded}")
        );
    }

    #[test]
    fn any_name_stays_a_name() {
        check("Bed (2).rfa", "Bed (2).rfa", "Bed%20%282%29.rfa");
        check("门.rfa", "_.rfa", "%E9%97%A8.rfa");
        check(
            "36\"; a=%41.rfa",
            "36__ a=_41.rfa",
            "36%22%3B%20a%3D%2541.rfa",
        );
        check("../a\\b\r\nX: y", ".._a_b__X: y", ".._a_b__X%3A%20y");
    }
}
