//! Sites, and what their readers and sensors post.

use axum::{Extension, extract::State};
use model::{
    live::Snapshot,
    receipt::Receipt,
    site::{SavedSite, Site, Sites},
    stock::Goods,
};
use warehouse::Warehouse;

use super::{audit, batch::Batch, take_id};
use crate::web::{
    Services,
    extract::{Json, Path, Query},
    problem::Answer,
};

/// Every site, with its counts.
#[utoipa::path(get, path = "/sites", tag = "sites", responses((status = OK, description = "The sites", body = Sites)))]
pub(super) async fn list_sites(Extension(warehouse): Extension<Warehouse>) -> Answer<Json<Sites>> {
    Ok(Json(warehouse.sites().await?))
}

/// A site's zones and antennas.
#[utoipa::path(
    get, path = "/sites/{id}", tag = "sites",
    params(("id" = String, Path)),
    responses((status = OK, description = "The site", body = SavedSite)),
)]
pub(super) async fn get_site(
    Extension(warehouse): Extension<Warehouse>,
    Path(id): Path<String>,
) -> Answer<Json<SavedSite>> {
    Ok(Json(warehouse.site(&id)?))
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Replaces {
    /// The version that was edited, or `none` for a new site. If another is there, the answer is 409.
    version: Option<String>,
}

/// Makes a site, or replaces its zones and antennas.
#[utoipa::path(
    put, path = "/sites/{id}", tag = "sites",
    params(("id" = String, Path), Replaces),
    request_body = Site,
    responses((status = OK, description = "The site", body = SavedSite)),
)]
pub(super) async fn put_site(
    Extension(warehouse): Extension<Warehouse>,
    Path(id): Path<String>,
    Query(Replaces { version }): Query<Replaces>,
    Json(mut site): Json<Site>,
) -> Answer<Json<SavedSite>> {
    take_id(&mut site.id, id)?;
    let saved = warehouse.put_site_over(version, site).await?;
    let site = &saved.site;
    let (id, zones, antennas) = (&site.id, site.zones.len(), site.antennas.len());
    audit::note(format!(
        "Saved the site {id} (zones: {zones}, antennas: {antennas})"
    ));
    Ok(Json(saved))
}

/// What the site's dashboard shows now.
#[utoipa::path(
    get, path = "/sites/{id}/live", tag = "sites",
    params(("id" = String, Path), Goods),
    responses((status = OK, description = "As the event stream's first event", body = Snapshot)),
)]
pub(super) async fn get_live(
    State(services): State<Services>,
    Extension(warehouse): Extension<Warehouse>,
    Path(id): Path<String>,
    Query(goods): Query<Goods>,
) -> Answer<Json<Snapshot>> {
    Ok(Json(
        match services.engine.goods(&warehouse, &goods).await? {
            Some(only) => warehouse.snapshot_of(&id, only.into()).await?,
            None => warehouse.snapshot(&id).await?,
        },
    ))
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Sender {
    /// Names the reader where the body does not.
    reader: Option<String>,
}

/// Takes reads, as CSV or as a reader sends them.
///
/// The format is told from the body, whatever its `Content-Type`. A bad row is counted and named,
/// and the rest are kept. Accepted reads are on disk, and count once however often they are sent.
#[utoipa::path(
    post, path = "/sites/{id}/reads", tag = "sites",
    params(("id" = String, Path), Sender),
    request_body(content((String = "text/csv"), (Object = "application/json"), (String = "application/x-www-form-urlencoded"))),
    responses((status = OK, description = "What was kept", body = Receipt)),
)]
pub(super) async fn post_reads(
    Extension(warehouse): Extension<Warehouse>,
    Path(id): Path<String>,
    Query(Sender { reader }): Query<Sender>,
    batch: Batch,
) -> Answer<Json<Receipt>> {
    let receipt = warehouse.post_reads(&id, reader.as_deref(), batch.bytes());
    Ok(Json(receipt.await?))
}

/// Takes sensor values, with the fields `time`, `zone`, `metric` and `value`.
#[utoipa::path(
    post, path = "/sites/{id}/sensors", tag = "sites",
    params(("id" = String, Path)),
    request_body(content((String = "text/csv"), (Object = "application/json"))),
    responses((status = OK, description = "What was kept", body = Receipt)),
)]
pub(super) async fn post_sensor_values(
    Extension(warehouse): Extension<Warehouse>,
    Path(id): Path<String>,
    batch: Batch,
) -> Answer<Json<Receipt>> {
    Ok(Json(warehouse.post_measurements(&id, batch.bytes()).await?))
}
