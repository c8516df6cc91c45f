//! Alerts, and their acknowledgement.

use access::Caller;
use axum::Extension;
use model::alert::{Acknowledgement, AlertFilter, Alerts};
use warehouse::Warehouse;

use super::audit;
use crate::web::{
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
    Extension(warehouse): Extension<Warehouse>,
    Query(filter): Query<AlertFilter>,
) -> Answer<Json<Alerts>> {
    Ok(Json(warehouse.alerts(&filter).await?))
}

/// Acknowledges alerts in the caller's name, with a note.
#[utoipa::path(
    post, path = "/alerts/acknowledgements", tag = "alerts",
    request_body = Acknowledgement,
    responses((status = OK, description = "Those alerts", body = Alerts)),
)]
pub(super) async fn acknowledge_alerts(
    Extension(warehouse): Extension<Warehouse>,
    Extension(caller): Extension<Caller>,
    Json(acknowledgement): Json<Acknowledgement>,
) -> Answer<Json<Alerts>> {
    let alerts = warehouse.acknowledge(&caller.me.name, &acknowledgement);
    let alerts = alerts.await?;
    let rules = audit::listed(alerts.alerts.iter().map(|alert| &*alert.rule_name));
    audit::note(format!("Acknowledged {rules}"));
    Ok(Json(alerts))
}
