//! Finding tags by EPC, URI, product or place.

use std::{fmt::Write, sync::Arc};

use model::{
    epc::Epc,
    item::{ITEMS_PER_PAGE, ItemFilter, ItemKind, Items, MAX_PAGE},
};

use super::{Known, Roster, Scope};
use crate::{Error, Only, Shared, Warehouse, unless_empty};

const MAX_QUERY_CHARS: usize = 300;

impl Warehouse {
    pub async fn items(
        &self,
        filter: &ItemFilter,
        only: Option<Arc<Only>>,
    ) -> Result<Items, Error> {
        if filter.q.chars().count() > MAX_QUERY_CHARS {
            let long = format!("A search has at most {MAX_QUERY_CHARS} characters.");
            return Err(Error::Invalid(long));
        }
        if filter.page.is_some_and(|page| page > MAX_PAGE) {
            let far =
                format!("A list has at most {MAX_PAGE} pages. Narrow the search, or use SQL.");
            return Err(Error::Invalid(far));
        }
        let workers = match given(&filter.zone) {
            Some(_) => &self.shared.look_ups,
            None => &self.shared.searches,
        };
        let (shared, filter) = (self.shared.clone(), filter.clone());
        workers
            .run(move || search(&shared, &filter, only.as_deref()))
            .await
    }
}

/// A form sends an empty field for none.
fn given(field: &Option<String>) -> Option<&str> {
    unless_empty(field.as_deref()?)
}

fn search(shared: &Shared, filter: &ItemFilter, only: Option<&Only>) -> Result<Items, Error> {
    let site = given(&filter.site);
    if let Some(site) = site {
        shared.settings().site(site)?;
    }
    let scope = given(&filter.zone).map_or(Scope::All, |zone| Scope::Zone(site, zone));
    let per_page = ITEMS_PER_PAGE as usize;
    let end = filter.page.unwrap_or(1).max(1) as usize * per_page;

    let mut query = Query::new(&filter.q);
    let (mut total, mut by_kind) = (0, [const { Vec::new() }; 3]);
    for tag in Roster::new(shared, scope)? {
        let tag = tag?;
        if site.is_some_and(|site| tag.site() != Some(site))
            || only.is_some_and(|only| !only.admits(&tag.epc, tag.link.as_deref()))
            || !query.matches(&tag)
        {
            continue;
        }
        total += 1;
        let of_kind = &mut by_kind[match tag.kind() {
            ItemKind::Pallet => 0,
            ItemKind::Case => 1,
            ItemKind::Item => 2,
        }];
        if of_kind.len() < end {
            of_kind.push(tag);
        }
    }
    let end = end.min((total as usize).next_multiple_of(per_page).max(per_page));
    let found = by_kind.into_iter().flatten();
    let mut page: Vec<_> = found.take(end).skip(end - per_page).collect();
    Known::locate(shared, &mut page)?;
    let items = page.iter().map(Known::item).collect();
    Ok(Items { items, total })
}

struct Query {
    lower: String,
    /// As an EPC is shown, if it could be part of one.
    hex: Option<String>,
    /// A URI is costly to work out, and the words in one are the same for nearly every tag.
    may_be_in_uri: bool,
    epc_text: String,
}

impl Query {
    fn new(typed: &str) -> Self {
        let lower = typed.trim().to_lowercase();
        Self {
            hex: lower.parse::<Epc>().ok().map(|epc| epc.to_string()),
            may_be_in_uri: lower.contains(|c: char| c.is_ascii_digit() || c == ':')
                && !lower.contains(' '),
            epc_text: String::new(),
            lower,
        }
    }

    fn matches(&mut self, tag: &Known) -> bool {
        if self.lower.is_empty() {
            return true;
        }
        if let Some(hex) = &self.hex {
            self.epc_text.clear();
            if write!(self.epc_text, "{}", tag.epc).is_ok() && self.epc_text.contains(hex) {
                return true;
            }
        }
        let holds = |text: &str| text.to_lowercase().contains(&self.lower);
        let listed = tag.listing.iter().flat_map(|it| [&it.product, &it.class]);
        let linked = tag.link.iter().flat_map(|it| [&it.family, &it.type_name]);
        listed.chain(linked).map(AsRef::as_ref).any(holds)
            || (self.may_be_in_uri && tag.epc.uri().is_some_and(|uri| holds(&uri)))
    }
}
