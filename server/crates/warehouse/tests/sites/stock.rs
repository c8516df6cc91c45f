//! Links, the census of linked goods, and rules that choose by them.

use std::collections::BTreeMap;

use model::{
    family::FamilyId,
    link::{LibraryType, Linked},
};
use serde_json::json;
use simulate::{Chain, Plan, csv};
use track::{Choices, Limits};
use warehouse::{Link, Options, Scan, Table};

use crate::fixture::*;

/// A library that has every type, with its name for its id.
fn find(link: &Link) -> Result<LibraryType, String> {
    Ok(LibraryType {
        type_id: format!("1-{}", link.type_name),
        type_name: link.type_name.to_string(),
        family_id: FamilyId(1),
        family: "Goods".into(),
        collection: String::new(),
        revision: 1,
        has_thumbnail: false,
    })
}

impl Server {
    /// Each row is a tag or a product, and a type's name.
    pub async fn link(&self, column: &str, rows: &[(String, &str)]) {
        let lines: String = rows
            .iter()
            .map(|(what, name)| format!("{what},{name}\n"))
            .collect();
        let body = format!("{column},type_name\n{lines}");
        let receipt = self.post_links(body.into(), Box::new(find)).await.unwrap();
        assert_eq!(receipt.accepted, rows.len() as u64, "{receipt:?}");
    }

    /// Against a walk through the item list and the engines. Gives how many are on hand.
    async fn check_census(&self, when: &str) -> usize {
        // What one site hands to the next would change containers between two looks.
        eventually("nothing waits", async || self.count("outbox").await == 0).await;
        let linked = || Scan {
            linked: Some(warehouse::Linked::ToAny),
            ..Scan::default()
        };
        for columns in [
            &["type_id", "site", "zone", "epc", "product", "container"][..],
            &["type_id", "site", "zone"],
        ] {
            let mut walked = self.rows(Table::Items, columns).await;
            walked.retain(|row| !row.starts_with(','));
            assert_eq!(
                self.rows_where(Table::Items, columns, linked()).await,
                walked,
                "{when}"
            );
        }
        let mut on_hand = self.rows(Table::Items, &["type_id", "site", "zone"]).await;
        on_hand.retain(|row| !row.starts_with(',') && !row.ends_with(','));
        let mut stock = Vec::new();
        for row in self.rows(Table::Stock, &[]).await {
            let (place, quantity) = row.rsplit_once(',').unwrap();
            stock.extend(vec![place.to_owned(); quantity.parse().unwrap()]);
        }
        stock.sort();
        assert_eq!(stock, on_hand, "{when}");
        stock.len()
    }
}

#[tokio::test]
async fn the_census_follows_moves_between_sites_new_links_and_restarts() {
    let first = Plan {
        site: SITE.into(),
        start: START_MS,
        ships_to: vec!["south".into()],
        cases_a_pallet: 2,
        items_a_case: 3,
        stored_s: 60,
        pallet_every_s: 20,
        ..Plan::default()
    };
    let second = Plan {
        site: "south".into(),
        ships_to: Vec::new(),
        ..first.clone()
    };
    let (mut chain, mut server) = (
        Chain::new(&[first, second], 0),
        Fixture::empty(Options::default()).await,
    );
    for site in chain.sites() {
        server.put_site(site.site()).await.unwrap();
    }
    let (mut rng, mut known, mut most) = (fastrand::Rng::with_seed(8), Vec::new(), 0);
    for round in 0..24 {
        let (mut items, mut reads) = (String::from(csv::ITEMS), [csv::READS; 2].map(String::from));
        for _ in 0..25 {
            for ((second, site), reads) in chain.step().iter().zip([SITE, "south"]).zip(&mut reads)
            {
                csv::items(&mut items, &second.arrived);
                csv::reads(reads, site, &second.reads);
                known.extend(second.arrived.clone());
            }
        }
        if items != csv::ITEMS {
            server.post_items(items.into()).await.unwrap();
        }
        for (reads, site) in reads
            .into_iter()
            .zip([SITE, "south"])
            .filter(|(it, _)| it != csv::READS)
        {
            server.post_reads(site, None, reads.into()).await.unwrap();
        }
        let (tag, name) = (
            &known[rng.usize(..known.len())],
            ["a", "b", "c"][rng.usize(..3)],
        );
        match (round % 6, tag.epc.gtin()) {
            (0, _) => {
                server
                    .link(
                        "product",
                        &Vec::from_iter(known.iter().map(|it| (it.product.to_owned(), name))),
                    )
                    .await
            }
            (1, Some(gtin)) => server.link("gtin", &[(gtin.to_string(), name)]).await,
            (2, _) => server.link("epc", &[(tag.epc.to_string(), name)]).await,
            (3, _) => {
                _ = server
                    .unlink(Linked {
                        epc: None,
                        product: Some(tag.product.into()),
                    })
                    .await
            }
            (4, _) if round > 10 => server.restart().await,
            _ => {}
        }
        most = most.max(server.check_census(&format!("round {round}")).await);
    }
    assert!(most > 30, "{most}");
}

#[tokio::test]
async fn a_tags_own_link_outranks_its_gtins_and_that_its_products() {
    let server = Fixture::new().await;
    server
        .list(&[(1, "item,Door,,,"), (2, "item,Door,,,")])
        .await;
    let types = async || server.rows(Table::Items, &["type_id"]).await;
    server.link("product", &[("door".into(), "named")]).await;
    assert_eq!(types().await, ["1-named", "1-named"]);
    server.link("epc", &[(epc(1).to_string(), "own")]).await;
    server
        .link("gtin", &[("80614141123458".into(), "coded")])
        .await;
    assert_eq!(types().await, ["1-coded", "1-own"]);
    server
        .unlink(Linked {
            epc: Some(epc(1)),
            product: None,
        })
        .await
        .unwrap();
    assert_eq!(types().await, ["1-coded", "1-coded"]);
}

#[tokio::test]
async fn a_types_limit_is_in_the_log_so_a_restart_needs_no_library() {
    let mut server = Fixture::new().await;
    let rule = rule(
        json!({"id": "warm", "kind": "exposure", "metric": "temperature", "for_s": 60, "parameters": {"above": "Limit"}}),
    );
    let question = rule.parameters.as_ref().unwrap().question();
    server.put_rule(rule).await.unwrap();
    server
        .link(
            "epc",
            &[
                (epc(1).to_string(), "tender"),
                (epc(2).to_string(), "hardy"),
            ],
        )
        .await;
    let limit = |id: &str, above| {
        (
            id.to_owned(),
            Limits {
                above: Some(above),
                below: None,
            },
        )
    };
    let limits = BTreeMap::from([limit("1-tender", 25.0), limit("1-hardy", 40.0)]);
    server
        .set_choices(Choices::from([(question, limits)]))
        .await;

    server.measure(&[(0, "warm", 30.0)]).await;
    server.hear(&stay(0..40, "warm", [1, 2, 3])).await;
    server.restart().await;
    server.hear(&stay(40..120, "warm", [1, 2, 3])).await;
    let alerts = server.rows(Table::Alerts, &["epc", "raised_at"]).await;
    assert_eq!(alerts, [format!("{},{}", epc(1), time(60))]);
}
