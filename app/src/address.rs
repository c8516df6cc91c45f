//! A page's state, kept in its address so that Back and bookmarks work.

use leptos::prelude::*;
use leptos_router::hooks::{use_params_map, use_url};
use model::{epc::Epc, family::FamilyId, parameters::ParameterName, problem::Problem};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, de::DeserializeOwned};

use crate::api::problem;

/// The query string as a `T`, which ignores the fields that it lacks.
pub fn use_query<T>() -> Memo<Result<T, Problem>>
where
    T: DeserializeOwned + PartialEq + Send + Sync + 'static,
{
    let url = use_url();
    Memo::new(move |_| {
        serde_html_form::from_str(url.read().search()).map_err(|error| {
            let detail = t!(
                "This page cannot use its address: {error}. Check the link.",
                error
            );
            problem(400, t!("Bad address"), detail)
        })
    })
}

/// For state that only arranges a page, where the default does no harm.
pub fn use_query_or_default<T>() -> Memo<T>
where
    T: DeserializeOwned + Clone + Default + PartialEq + Send + Sync + 'static,
{
    let query = use_query::<T>();
    Memo::new(move |_| query.get().unwrap_or_default())
}

/// The part of the path that the route calls `name`.
pub fn use_segment(name: &'static str) -> Memo<String> {
    let params = use_params_map();
    Memo::new(move |_| params.read().get(name).unwrap_or_default())
}

/// Any text, as one part of a path.
pub fn segment(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// `path`, which may already have a query string, with the fields of `query` added.
pub fn with_query(path: &str, query: &impl Serialize) -> String {
    let query = serde_html_form::to_string(query).expect("a query is a flat struct");
    match (query.is_empty(), path.contains('?')) {
        (true, _) => path.to_owned(),
        (false, true) => format!("{path}&{query}"),
        (false, false) => format!("{path}?{query}"),
    }
}

/// The path of an address, and the fields of its query string.
pub fn split(address: &str) -> (String, Vec<(String, String)>) {
    let (path, query) = address.split_once('?').unwrap_or((address, ""));
    (
        path.to_owned(),
        serde_html_form::from_str(query).unwrap_or_default(),
    )
}

pub fn family(id: FamilyId) -> String {
    format!("/families/{id}")
}

pub fn site(id: &str) -> String {
    format!("/warehouses/{}", segment(id))
}

pub fn site_setup(id: &str) -> String {
    format!("{}/setup", site(id))
}

pub fn zone(site_id: &str, zone: &str) -> String {
    with_query(&site(site_id), &[("zone", zone)])
}

/// The dashboard with only one type's goods, and those in `zone` listed.
pub fn shelf(site_id: &str, zone: &str, type_id: &str, type_label: &str) -> String {
    let goods = [("type_id", type_id), ("label", type_label)];
    with_query(&self::zone(site_id, zone), &goods)
}

pub fn family_stock(id: FamilyId) -> String {
    with_query(&family(id), &[("tab", "stock")])
}

/// Each column is a family, and one of its types or else the empty name.
pub fn comparison(columns: impl IntoIterator<Item = (FamilyId, String)>) -> String {
    let fields = columns
        .into_iter()
        .flat_map(|(id, name)| [("id", id.to_string()), ("type", name)]);
    with_query("/compare", &Vec::from_iter(fields))
}

pub fn item(epc: &Epc) -> String {
    format!("/items/{epc}")
}

/// The editor, having run `text`.
pub fn sql(text: &str) -> String {
    with_query("/query/sql", &[("sql", text)])
}

pub fn parameter(name: &str) -> String {
    with_query(
        "/parameters/values",
        &ParameterName {
            name: name.to_owned(),
            units: None,
        },
    )
}

#[cfg(test)]
mod tests {
    use model::browse::LibraryFilter;

    use super::*;

    #[test]
    fn a_default_query_adds_nothing() {
        assert_eq!(with_query("/", &LibraryFilter::default()), "/");
    }

    #[test]
    fn any_text_comes_back_from_an_address() {
        let text = "门 & 50% \"pine\" #1?a=b+c";
        let address = with_query(&parameter(text), &[("view", "table")]);
        let (path, fields) = split(&address);
        assert_eq!(path, "/parameters/values");
        assert_eq!(
            fields,
            [
                ("name".into(), text.into()),
                ("view".into(), "table".into())
            ]
        );
    }
}
