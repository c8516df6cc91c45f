//! The EPCIS 2.0 query interface.

use axum::{
    Extension,
    response::{IntoResponse, Response},
};
use http::header;
use warehouse::{Warehouse, epcis};

use super::PREFIX;
use crate::web::{
    extract::{Json, Query},
    problem::{Answer, HttpError},
};

const VERSIONS: [(&str, &str); 2] = [("gs1-epcis-version", "2.0.0"), ("gs1-cbv-version", "2.0.0")];

/// Arrivals, departures, packing and unpacking, oldest first.
///
/// Values of one filter are parted by `|`. If there are more events, a `Link` header with
/// `rel="next"` gives the next page. A filter that is not listed here is refused.
#[utoipa::path(
    get, path = "/epcis/events", tag = "epcis",
    params(
        ("eventType" = Option<String>, Query, description = "`ObjectEvent` or `AggregationEvent`"),
        ("GE_eventTime" = Option<String>, Query),
        ("LT_eventTime" = Option<String>, Query),
        ("GE_recordTime" = Option<String>, Query),
        ("LT_recordTime" = Option<String>, Query),
        ("EQ_action" = Option<String>, Query),
        ("EQ_bizStep" = Option<String>, Query, description = "`arriving`, `departing`, `packing` or `unpacking`"),
        ("EQ_disposition" = Option<String>, Query),
        ("EQ_readPoint" = Option<String>, Query),
        ("EQ_bizLocation" = Option<String>, Query),
        ("MATCH_epc" = Option<String>, Query, description = "EPCs as URNs or in hex, or `urn:epc:idpat:` patterns"),
        ("MATCH_parentID" = Option<String>, Query),
        ("MATCH_anyEPC" = Option<String>, Query),
        ("perPage" = Option<u32>, Query),
        ("nextPageToken" = Option<String>, Query),
    ),
    responses((status = OK, description = "An EPCISQueryDocument", body = Object)),
)]
pub(super) async fn list_epcis_events(
    Extension(warehouse): Extension<Warehouse>,
    Query(mut fields): Query<Vec<(String, String)>>,
) -> Answer<Response> {
    let page = warehouse
        .epcis_events(epcis::Query::parse(&fields)?)
        .await?;
    fields.retain(|(name, _)| name != epcis::PAGE_TOKEN);
    let next = page.next_token.map(|token| {
        fields.push((epcis::PAGE_TOKEN.to_owned(), token));
        let query = serde_html_form::to_string(&fields).map_err(|it| HttpError::internal(&it))?;
        Answer::Ok([(
            header::LINK,
            format!("<{PREFIX}/epcis/events?{query}>; rel=\"next\""),
        )])
    });
    Ok((next.transpose()?, VERSIONS, Json(page.document)).into_response())
}
