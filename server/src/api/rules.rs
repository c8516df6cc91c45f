//! The rules that raise alerts.

use access::Caller;
use axum::{Extension, extract::State, response::NoContent};
use model::{
    people::Permission,
    rule::{Rule, Rules},
};
use warehouse::Warehouse;

use super::{audit, take_id};
use crate::web::{
    Services,
    extract::{Json, Path},
    problem::Answer,
};

/// Every rule.
///
/// A webhook's URL is often its secret, so only supervisors and admins are shown it.
#[utoipa::path(get, path = "/rules", tag = "rules", responses((status = OK, description = "The rules", body = Rules)))]
pub(super) async fn list_rules(
    Extension(warehouse): Extension<Warehouse>,
    Extension(caller): Extension<Caller>,
) -> Json<Rules> {
    let mut all = warehouse.rules();
    if !caller.me.role.may(Permission::Supervise) {
        all.rules.iter_mut().for_each(|rule| rule.webhook = None);
    }
    Json(all)
}

/// Makes or replaces a rule.
#[utoipa::path(
    put, path = "/rules/{id}", tag = "rules",
    params(("id" = String, Path)),
    request_body = Rule,
    responses((status = OK, description = "The rule", body = Rule)),
)]
pub(super) async fn put_rule(
    State(services): State<Services>,
    Extension(warehouse): Extension<Warehouse>,
    Path(id): Path<String>,
    Json(mut rule): Json<Rule>,
) -> Answer<Json<Rule>> {
    take_id(&mut rule.id, id)?;
    let rule = services.engine.put_rule(&warehouse, rule).await?;
    // The webhook's URL may be a secret.
    let webhook = rule.webhook.as_ref().map_or("", |_| ", with a webhook");
    let kind = serde_json::json!(rule.kind);
    audit::note(format!("Saved the rule {}{webhook}: {kind}", rule.id));
    Ok(Json(rule))
}

/// Deletes a rule. Its alerts are kept.
#[utoipa::path(
    delete, path = "/rules/{id}", tag = "rules",
    params(("id" = String, Path)),
    responses((status = NO_CONTENT, description = "Deleted")),
)]
pub(super) async fn delete_rule(
    Extension(warehouse): Extension<Warehouse>,
    Path(id): Path<String>,
) -> Answer<NoContent> {
    warehouse.delete_rule(&id).await?;
    audit::note(format!("Deleted the rule {id}"));
    Ok(NoContent)
}
