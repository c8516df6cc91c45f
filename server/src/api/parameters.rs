//! The parameter names in the library, and their values.

use access::Caller;
use axum::{Extension, extract::State};
use model::parameters::{ParameterFilter, ParameterName, ParameterPage, ParameterValues};

use crate::web::{
    Services,
    extract::{Json, Query},
    problem::Answer,
};

/// Parameter names, with their kinds and use.
#[utoipa::path(
    get, path = "/parameters", tag = "query",
    params(ParameterFilter),
    responses((status = OK, description = "One page of names", body = ParameterPage)),
)]
pub(super) async fn list_parameters(
    State(services): State<Services>,
    Query(filter): Query<ParameterFilter>,
) -> Answer<Json<ParameterPage>> {
    Ok(Json(services.engine.parameters(filter).await?))
}

/// One parameter's commonest values, and their histogram.
#[utoipa::path(
    get, path = "/parameters/values", tag = "query",
    params(ParameterName),
    responses((status = OK, description = "The values", body = ParameterValues)),
)]
pub(super) async fn list_parameter_values(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Query(mut parameter): Query<ParameterName>,
) -> Answer<Json<ParameterValues>> {
    parameter.units.get_or_insert(caller.me.preferences.units);
    Ok(Json(services.engine.parameter_values(parameter).await?))
}
