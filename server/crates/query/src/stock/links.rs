//! The links, each with the type that it leads to now.

use model::link::{Destination, LINKS_PER_PAGE, Link, LinkFilter, Links};
use warehouse::{FindType, LinkUse, Warehouse};

use super::{Types, types::TypeAt};
use crate::{
    Engine, QueryError,
    browse::{Needle, paging},
};

impl Engine {
    /// For making links. It blocks.
    pub async fn type_finder(&self) -> Result<FindType, QueryError> {
        let (snapshot, mut types) = (self.snapshot().await?, None);
        Ok(Box::new(move |link| {
            let types = types.get_or_insert_with(|| Types::current(&snapshot));
            let types = types.as_ref().map_err(ToString::to_string)?;
            types.find(link).map(|at| types.describe(at))
        }))
    }

    pub async fn destination(&self, link: warehouse::Link) -> Result<Destination, QueryError> {
        self.on_library(move |snapshot, _| {
            let types = Types::current(snapshot)?;
            Ok(destination(&types, &link, types.find(&link)))
        })
        .await
    }

    pub async fn links(
        &self,
        warehouse: &Warehouse,
        filter: LinkFilter,
    ) -> Result<Links, QueryError> {
        let uses = warehouse.links().await?;
        self.on_library(move |snapshot, _| {
            let (types, needle) = (Types::current(snapshot)?, Needle::new(&filter.q)?);
            let in_use = uses
                .iter()
                .filter(|it| it.tags > 0 || !it.link.product.is_empty());
            let mut all: Vec<_> = in_use.map(|it| (it, types.find(&it.link))).collect();
            let broken = all.iter().filter(|(_, found)| found.is_err()).count() as u64;
            all.retain(|(it, found)| {
                let texts = [&it.link.product, &it.link.family, &it.link.type_name];
                (found.is_err() || !filter.broken) && texts.iter().any(|text| needle.is_in(text))
            });
            let total = all.len();
            let (page, places) = paging(filter.page, LINKS_PER_PAGE as usize, total);
            if places.end < total {
                all.select_nth_unstable_by_key(places.end, order);
                all.truncate(places.end);
            }
            all.sort_unstable_by_key(order);
            let links = all.drain(places).map(|(it, found)| Link {
                product: Some(it.link.product.to_string()).filter(|code| !code.is_empty()),
                to: destination(&types, &it.link, found),
                tags: it.tags,
                on_hand: it.on_hand,
            });
            Ok(Links {
                total: total as u64,
                broken,
                page,
                links: links.collect(),
            })
        })
        .await
    }
}

/// Broken links come first.
fn order<'a>(&(it, ref found): &(&'a LinkUse, Result<TypeAt, String>)) -> (bool, [&'a str; 4]) {
    let link = &*it.link;
    (
        found.is_ok(),
        [&link.family, &link.type_name, &link.product, &link.type_id],
    )
}

fn destination(
    types: &Types,
    link: &warehouse::Link,
    found: Result<TypeAt, String>,
) -> Destination {
    Destination {
        family: link.family.to_string(),
        type_name: link.type_name.to_string(),
        found: found.as_ref().ok().map(|&at| types.describe(at)),
        error: found.err(),
    }
}
