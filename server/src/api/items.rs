//! The item list, and what is known of each tag.

use std::sync::Arc;

use axum::{Extension, extract::State};
use model::{
    epc::Epc,
    item::{ItemDetail, ItemFilter, Items},
    receipt::Receipt,
    stock::Goods,
};
use warehouse::Warehouse;

use super::{audit, batch::Batch, links::choose_now};
use crate::web::{
    Services,
    extract::{Json, Path, Query},
    problem::Answer,
};

/// Finds tags by EPC, URI or product, and by where they are.
#[utoipa::path(
    get, path = "/items", tag = "items",
    params(ItemFilter, Goods),
    responses((status = OK, description = "One page", body = Items)),
)]
pub(super) async fn list_items(
    State(services): State<Services>,
    Extension(warehouse): Extension<Warehouse>,
    Query(filter): Query<ItemFilter>,
    Query(goods): Query<Goods>,
) -> Answer<Json<Items>> {
    let only = services
        .engine
        .goods(&warehouse, &goods)
        .await?
        .map(Arc::new);
    Ok(Json(warehouse.items(&filter, only).await?))
}

/// Where a tag is and on what evidence, with its stays, exposures and alerts.
#[utoipa::path(
    get, path = "/items/{epc}", tag = "items",
    params(("epc" = String, Path, description = "In hex")),
    responses((status = OK, description = "The tag", body = ItemDetail)),
)]
pub(super) async fn get_item(
    Extension(warehouse): Extension<Warehouse>,
    Path(epc): Path<Epc>,
) -> Answer<Json<ItemDetail>> {
    Ok(Json(warehouse.item(&epc).await?))
}

/// Adds tags to the item list, or replaces what it says of them.
///
/// The columns are `epc`, `kind`, `product` and `class`. `family` and `type_name` link a tag to the
/// library.
#[utoipa::path(
    post, path = "/items", tag = "items",
    request_body(content = String, content_type = "text/csv"),
    responses((status = OK, description = "What was kept", body = Receipt)),
)]
pub(super) async fn post_items(
    State(services): State<Services>,
    Extension(warehouse): Extension<Warehouse>,
    batch: Batch,
) -> Answer<Json<Receipt>> {
    let find = services.engine.type_finder().await?;
    let receipt = warehouse
        .post_linked_items(batch.bytes(), Some(find))
        .await?;
    choose_now(&services, &warehouse).await;
    let (accepted, rejected) = (receipt.accepted, receipt.rejected);
    audit::note(format!(
        "Listed items: {accepted} accepted, {rejected} rejected"
    ));
    Ok(Json(receipt))
}
