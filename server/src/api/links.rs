//! Links from tags and product codes to the library's types.

use axum::{Extension, extract::State, response::NoContent};
use model::{
    epc::Epc,
    link::{LinkFilter, Linked, Links, NewLinks, Suggestions, TagLink},
    receipt::Receipt,
};
use warehouse::Warehouse;

use super::{audit, batch::Batch};
use crate::web::{
    Services,
    extract::{Json, Path, Query},
    problem::Answer,
};

/// The links, with their goods, and why any of them leads to no type.
#[utoipa::path(
    get, path = "/links", tag = "stock",
    params(LinkFilter),
    responses((status = OK, description = "One page", body = Links)),
)]
pub(super) async fn list_links(
    State(services): State<Services>,
    Extension(warehouse): Extension<Warehouse>,
    Query(filter): Query<LinkFilter>,
) -> Answer<Json<Links>> {
    Ok(Json(services.engine.links(&warehouse, filter).await?))
}

/// The unlinked product codes that match a GTIN or a model number in the library.
#[utoipa::path(
    get, path = "/links/suggestions", tag = "stock",
    responses((status = OK, description = "The suggestions", body = Suggestions)),
)]
pub(super) async fn list_link_suggestions(
    State(services): State<Services>,
    Extension(warehouse): Extension<Warehouse>,
) -> Answer<Json<Suggestions>> {
    Ok(Json(services.engine.link_suggestions(&warehouse).await?))
}

/// Links tags or product codes to types, in place of any links that they have.
///
/// CSV has a column `epc`, `gtin` or `product`, and `family` and `type_name` or else `type_id`. A row
/// that matches no type, or several, is named, and the rest are kept.
#[utoipa::path(
    post, path = "/links", tag = "stock",
    request_body(content((String = "text/csv"), (NewLinks = "application/json"))),
    responses((status = OK, description = "What was kept", body = Receipt)),
)]
pub(super) async fn post_links(
    State(services): State<Services>,
    Extension(warehouse): Extension<Warehouse>,
    batch: Batch,
) -> Answer<Json<Receipt>> {
    let find = services.engine.type_finder().await?;
    let receipt = warehouse.post_links(batch.bytes(), find).await?;
    audit::note(format!(
        "Linked goods: {} accepted, {} rejected",
        receipt.accepted, receipt.rejected
    ));
    choose_now(&services, &warehouse).await;
    Ok(Json(receipt))
}

/// Takes away a tag's own link, or a product code's.
#[utoipa::path(
    delete, path = "/links", tag = "stock",
    params(Linked),
    responses((status = NO_CONTENT, description = "Unlinked")),
)]
pub(super) async fn delete_link(
    State(services): State<Services>,
    Extension(warehouse): Extension<Warehouse>,
    Query(linked): Query<Linked>,
) -> Answer<NoContent> {
    let what = linked
        .epc
        .as_ref()
        .map(Epc::to_string)
        .or(linked.product.clone());
    warehouse.unlink(linked).await?;
    choose_now(&services, &warehouse).await;
    audit::note(format!("Unlinked {}", what.unwrap_or_default()));
    Ok(NoContent)
}

/// The type that a tag is linked to, with its parameters.
#[utoipa::path(
    get, path = "/items/{epc}/link", tag = "stock",
    params(("epc" = String, Path, description = "In hex")),
    responses((status = OK, description = "The link, if it has one", body = TagLink)),
)]
pub(super) async fn get_tag_link(
    State(services): State<Services>,
    Extension(warehouse): Extension<Warehouse>,
    Path(epc): Path<Epc>,
) -> Answer<Json<TagLink>> {
    let mut answer = TagLink {
        to: None,
        product: None,
        parameters: Vec::new(),
    };
    if let Some(link) = warehouse.link_of(epc).await? {
        answer.product = Some(link.product.to_string()).filter(|code| !code.is_empty());
        let to = answer
            .to
            .insert(services.engine.destination((*link).clone()).await?);
        if let Some(found) = &to.found {
            let stored = services
                .library
                .family(found.family_id, Some(found.revision))
                .await?;
            let own = stored
                .family
                .types
                .into_iter()
                .find(|it| it.name == found.type_name);
            answer.parameters = own.map(|it| it.parameters).unwrap_or_default();
        }
    }
    Ok(Json(answer))
}

/// So that a change of links counts for the reads that follow its answer. If this fails, the duty catches up.
pub(super) async fn choose_now(services: &Services, warehouse: &Warehouse) {
    if let Err(error) = services.engine.choose_for(warehouse).await {
        tracing::warn!(%error, "rules that choose by parameter are behind");
    }
}
