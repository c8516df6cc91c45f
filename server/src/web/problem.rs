//! Every refusal and failure, as an RFC 9457 problem document.

use std::{any::Any, error::Error, time::Duration};

use axum::{
    Json,
    extract::OriginalUri,
    response::{IntoResponse, Response},
};
use http::{HeaderValue, Method, StatusCode, header};
use model::{people::FormError, problem::Problem, sql::SqlSpan};
use query::QueryError;

use crate::logs::{Ration, with_causes};

pub(crate) const MEDIA_TYPE: &str = "application/problem+json";
const SHORT_WAIT: Duration = Duration::from_secs(5);
/// A site's queue empties in moments, and its readers' own buffers are filling meanwhile.
const QUEUE_WAIT: Duration = Duration::from_secs(1);

/// While storage is down, every post of every reader fails.
static FAILURES: Ration = Ration::new("failed requests");

pub(crate) type Answer<T> = Result<T, HttpError>;

#[derive(Debug)]
pub(crate) struct HttpError {
    status: StatusCode,
    detail: String,
    span: Option<SqlSpan>,
    retry_after: Option<Duration>,
}

impl HttpError {
    pub(crate) fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        Self {
            status,
            detail: detail.into(),
            span: None,
            retry_after: None,
        }
    }

    pub(crate) fn bad_request(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }

    pub(crate) fn not_found(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, detail)
    }

    /// The same request may well succeed soon.
    pub(crate) fn busy(detail: impl Into<String>) -> Self {
        Self {
            retry_after: Some(SHORT_WAIT),
            ..Self::new(StatusCode::SERVICE_UNAVAILABLE, detail)
        }
    }

    /// Our failure, not the client's. The answer says what failed, and the log says why.
    pub(crate) fn failure(status: StatusCode, error: &dyn Error) -> Self {
        if FAILURES.take() {
            tracing::error!(error = with_causes(error), "a request failed");
        }
        let what = error.to_string();
        let detail = format!("{}. The server's log has more.", what.trim_end_matches('.'));
        Self::new(status, detail)
    }

    /// Storage or the catalog is down, perhaps not for long.
    pub(crate) fn unavailable(error: &dyn Error) -> Self {
        Self {
            retry_after: Some(SHORT_WAIT),
            ..Self::failure(StatusCode::SERVICE_UNAVAILABLE, error)
        }
    }

    pub(crate) fn internal(error: &dyn Error) -> Self {
        Self::failure(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        let problem = Problem {
            status: self.status.as_u16(),
            title: self
                .status
                .canonical_reason()
                .unwrap_or_default()
                .to_owned(),
            detail: self.detail,
            span: self.span,
        };
        let content_type = [(header::CONTENT_TYPE, MEDIA_TYPE)];
        let mut response = (self.status, content_type, Json(problem)).into_response();
        let headers = response.headers_mut();
        if self.status == StatusCode::UNAUTHORIZED {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        if let Some(wait) = self.retry_after {
            headers.insert(
                header::RETRY_AFTER,
                (wait.as_secs_f64().ceil() as u64).into(),
            );
        }
        response
    }
}

impl From<access::Error> for HttpError {
    fn from(error: access::Error) -> Self {
        use access::Error::*;
        let status = match &error {
            Form(FormError::Unavailable) => return Self::busy(error.to_string()),
            Throttled(wait) => {
                return Self {
                    retry_after: Some(*wait),
                    ..Self::new(StatusCode::TOO_MANY_REQUESTS, error.to_string())
                };
            }
            Form(FormError::NameTaken) | LastAdmin(_) | TooManyTokens(_) => StatusCode::CONFLICT,
            Form(_) | WrongCurrentPassword | BadRevitVersion(_) | SiteAndRole => {
                StatusCode::BAD_REQUEST
            }
            RoleTooHigh(_) | NoAccount => StatusCode::FORBIDDEN,
            NoSuchUser | NoSuchToken => StatusCode::NOT_FOUND,
            Database(_) => return Self::unavailable(&error),
            Hashing(_) | Random(_) => return Self::internal(&error),
        };
        Self::new(status, error.to_string())
    }
}

impl From<catalog::Error> for HttpError {
    fn from(error: catalog::Error) -> Self {
        Self::unavailable(&error)
    }
}

impl From<store::Error> for HttpError {
    fn from(error: store::Error) -> Self {
        match error {
            store::Error::Invalid(detail) => Self::bad_request(detail),
            store::Error::NotFound(detail) => Self::not_found(detail),
            store::Error::Refused(detail) => Self::new(StatusCode::CONFLICT, detail),
            _ => Self::unavailable(&error),
        }
    }
}

impl From<library::Error> for HttpError {
    fn from(error: library::Error) -> Self {
        match error {
            library::Error::NotFound(_) => Self::not_found(error.to_string()),
            library::Error::Invalid(detail) => Self::bad_request(detail),
            _ if error.is_temporary() => Self::unavailable(&error),
            _ => Self::internal(&error),
        }
    }
}

impl From<warehouse::Error> for HttpError {
    fn from(error: warehouse::Error) -> Self {
        use warehouse::Error::*;
        match error {
            NotFound(detail) => Self::not_found(detail),
            Invalid(detail) => Self::bad_request(detail),
            TooLarge(detail) => Self::new(StatusCode::PAYLOAD_TOO_LARGE, detail),
            Unauthenticated(detail) => Self::new(StatusCode::UNAUTHORIZED, detail),
            Conflict(detail) => Self::new(StatusCode::CONFLICT, detail),
            Busy(detail) => Self {
                retry_after: Some(QUEUE_WAIT),
                ..Self::new(StatusCode::TOO_MANY_REQUESTS, detail)
            },
            Unavailable(_) => Self::unavailable(&error),
            Internal(_) => Self::internal(&error),
        }
    }
}

impl From<QueryError> for HttpError {
    fn from(error: QueryError) -> Self {
        match error {
            QueryError::Invalid { detail, span } => Self {
                span,
                ..Self::bad_request(detail)
            },
            QueryError::NotFound(detail) => Self::not_found(detail),
            QueryError::Limit(detail) => Self::new(StatusCode::UNPROCESSABLE_ENTITY, detail),
            QueryError::Forbidden(detail) => Self::new(StatusCode::FORBIDDEN, detail),
            QueryError::Conflict(detail) => Self::new(StatusCode::CONFLICT, detail),
            QueryError::Catalog(_) => Self::unavailable(&error),
            QueryError::Busy => Self::busy(error.to_string()),
            QueryError::Source(_) => Self::new(StatusCode::BAD_GATEWAY, error.to_string()),
            QueryError::Warehouse(error) => error.into(),
            QueryError::Index(_) | QueryError::Internal(_) => Self::internal(&error),
        }
    }
}

pub(crate) async fn no_such_route(OriginalUri(uri): OriginalUri) -> HttpError {
    HttpError::not_found(format!(
        "There is nothing at {}. /api/v1/openapi.json lists the routes.",
        uri.path()
    ))
}

pub(crate) async fn wrong_method(method: Method, OriginalUri(uri): OriginalUri) -> HttpError {
    let detail = format!(
        "{} does not take {method}. The Allow header lists what it takes.",
        uri.path()
    );
    HttpError::new(StatusCode::METHOD_NOT_ALLOWED, detail)
}

pub(crate) fn panicked(panic: Box<dyn Any + Send>) -> Response {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let message = formatted.or_else(|| panic.downcast_ref::<&str>().copied());
    tracing::error!(panic = message, "a request panicked");
    let detail = "A bug in Tallyard stopped this request. The server's log has more.";
    HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, detail).into_response()
}
