//! Alerts, and their acknowledgement.

use access::Caller;
use axum::{Extension, extract::State};
use model::alert::{Acknowledgement, AlertFilter, Alerts};

use super::audit;
use crate::web::{
    Services,
    extract::{Json, Query},
    problem::Answer,
};

/// Alerts, by default the open ones.
#[utoipa::path(
    get, path = "/alerts", tag = "alerts",
    params(AlertFilter),
    responses((status = OK, description = "One page, newest first", body = Alerts)),
)]
pub(super) async fn list_alerts(
    State(services): State<Services>,
    Query(filter): Query<AlertFilter>,
) -> Answer<Json<Alerts>> {
    Ok(Json(services.warehouse.alerts(&filter).await?))
}

/// Acknowledges alerts in the caller's name, with a note.
#[utoipa::path(
    post, path = "/alerts/acknowledgements", tag = "alerts",
    request_body = Acknowledgement,
    responses((status = OK, description = "Those alerts", body = Alerts)),
)]
pub(super) async fn acknowledge_alerts(
    State(Services { warehouse, .. }): State<Services>,
    Extension(caller): Extension<Caller>,
    Json(acknowledgement): Json<Acknowledgement>,
) -> Answer<Json<Alerts>> {
    let alerts = warehouse.acknowledge(&caller.me.name, &acknowledgement);
    let alerts = alerts.await?;
    let rules = audit::listed(alerts.alerts.iter().map(|alert| &*alert.rule_name));
    audit::note(format!("Acknowledged {rules}"));
    Ok(Json(alerts))
}
