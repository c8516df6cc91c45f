//! Extractors that refuse with a problem document, where axum's own would use plain text.

use std::net::{IpAddr, SocketAddr};

use axum::{
    extract::{ConnectInfo, FromRequest, FromRequestParts, Request},
    response::{IntoResponse, Response},
};
use http::{StatusCode, request::Parts};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    Services, body,
    problem::{Answer, HttpError},
};

const MAX_JSON_BYTES: u64 = 1_000_000;
/// Forms are open to strangers, and hold little.
const MAX_FORM_BYTES: u64 = 64_000;

/// Any `Content-Type` will do in a request: `cross_site` does not rely on it.
pub(crate) struct Json<T>(pub(crate) T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Json<T> {
    type Rejection = HttpError;

    async fn from_request(request: Request, _: &S) -> Answer<Self> {
        match axum::Json::from_bytes(&body::read(request, MAX_JSON_BYTES).await?) {
            Ok(axum::Json(value)) => Ok(Self(value)),
            Err(rejection) => Err(HttpError::new(rejection.status(), rejection.body_text())),
        }
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

/// JSON that may hold a key. serde quotes a value of the wrong type, so its words are not passed on.
pub(crate) struct SecretJson<T>(pub(crate) T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for SecretJson<T> {
    type Rejection = HttpError;

    async fn from_request(request: Request, _: &S) -> Answer<Self> {
        let bytes = body::read(request, MAX_JSON_BYTES).await?;
        serde_json::from_slice(&bytes).map(Self).map_err(|error| {
            let words = error.to_string();
            if !error.is_data() {
                return HttpError::bad_request(format!("The body is not JSON: {words}."));
            }
            let cause = if words.starts_with("missing field") {
                words
            } else {
                let (line, column) = (error.line(), error.column());
                format!("the value that ends at line {line} column {column} has the wrong type")
            };
            let detail = format!("The body does not fit this route: {cause}.");
            HttpError::new(StatusCode::UNPROCESSABLE_ENTITY, detail)
        })
    }
}

pub(crate) struct Form<T>(pub(crate) T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Form<T> {
    type Rejection = HttpError;

    async fn from_request(request: Request, _: &S) -> Answer<Self> {
        url_encoded("form", &body::read(request, MAX_FORM_BYTES).await?).map(Self)
    }
}

pub(crate) struct Query<T>(pub(crate) T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Answer<Self> {
        url_encoded(
            "query string",
            parts.uri.query().unwrap_or_default().as_bytes(),
        )
        .map(Self)
    }
}

fn url_encoded<T: DeserializeOwned>(what: &str, bytes: &[u8]) -> Answer<T> {
    serde_path_to_error::deserialize(serde_html_form::Deserializer::from_bytes(bytes))
        .map_err(|error| HttpError::bad_request(format!("The {what} is not valid: {error}.")))
}

pub(crate) struct Path<T>(pub(crate) T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = HttpError;

    /// An id of the wrong shape names nothing, like any other unknown id.
    async fn from_request_parts(parts: &mut Parts, state: &S) -> Answer<Self> {
        match axum::extract::Path::from_request_parts(parts, state).await {
            Ok(axum::extract::Path(value)) => Ok(Self(value)),
            Err(_) => Err(HttpError::not_found(format!(
                "There is nothing at {}. Check the id in it.",
                parts.uri.path()
            ))),
        }
    }
}

/// Where a request came from.
pub(crate) struct ClientAddress(pub(crate) IpAddr);

impl FromRequestParts<Services> for ClientAddress {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Answer<Self> {
        let ConnectInfo(peer) = ConnectInfo::<SocketAddr>::from_request_parts(parts, services)
            .await
            .map_err(|rejection| HttpError::internal(&rejection))?;
        let forwarded = services.options.behind_proxy.then(|| forwarded_for(parts));
        Ok(Self(forwarded.flatten().unwrap_or(peer.ip())))
    }
}

/// Only the last address is the proxy's word. The client wrote any before it.
fn forwarded_for(parts: &Parts) -> Option<IpAddr> {
    let header = parts
        .headers
        .get_all("x-forwarded-for")
        .iter()
        .next_back()?;
    header
        .to_str()
        .ok()?
        .rsplit(',')
        .next()?
        .trim()
        .parse()
        .ok()
}
