//! The warehouse's part of the client.

use std::collections::BTreeMap;

use http::Method;
use model::{
    alert::{Acknowledgement, AlertFilter, Alerts},
    item::{ItemDetail, ItemFilter, Items},
    live::Snapshot,
    network::{FarSite, Network},
    rule::{Rule, Rules},
    site::{SavedSite, Site, Sites},
    stock::Goods,
};
use serde::{Deserialize, Serialize};

use super::{Answer, Api, ROOT, json};
use crate::address::{segment, with_query};

impl Api {
    pub async fn sites(self) -> Answer<Sites> {
        self.get("/sites").await
    }

    pub async fn site(self, id: String) -> Answer<SavedSite> {
        self.get(site_path(&id)).await
    }

    /// With a `version`, it replaces no other.
    pub async fn put_site(self, site: Site, version: Option<String>) -> Answer<SavedSite> {
        let path = with_query(&site_path(&site.id), &[("version", version)]);
        self.call(Method::PUT, path, json(site)).await
    }

    pub async fn snapshot(self, id: String, goods: Goods) -> Answer<Snapshot> {
        self.get(with_query(&format!("{}/live", site_path(&id)), &goods))
            .await
    }

    pub async fn items(self, filter: ItemFilter, goods: Goods) -> Answer<Items> {
        self.get(with_query(&with_query("/items", &filter), &goods))
            .await
    }

    pub async fn item(self, epc: String) -> Answer<ItemDetail> {
        self.get(format!("/items/{}", segment(&epc))).await
    }

    pub async fn rules(self) -> Answer<Rules> {
        self.get("/rules").await
    }

    pub async fn put_rule(self, rule: Rule) -> Answer<Rule> {
        self.call(Method::PUT, rule_path(&rule.id), json(rule))
            .await
    }

    pub async fn delete_rule(self, id: String) -> Answer<()> {
        self.delete(rule_path(&id)).await
    }

    pub async fn alerts(self, filter: AlertFilter) -> Answer<Alerts> {
        self.get(with_query("/alerts", &filter)).await
    }

    pub async fn acknowledge(self, acknowledgement: Acknowledgement) -> Answer<Alerts> {
        let body = json(acknowledgement);
        self.call(Method::POST, "/alerts/acknowledgements", body)
            .await
    }

    /// An answer that knows sites by their ids, with their names beside it.
    pub async fn named<T>(self, answer: impl Future<Output = Answer<T>>) -> Answer<(T, SiteNames)> {
        let (answer, sites) = futures::try_join!(answer, self.sites())?;
        Ok((answer, SiteNames::new(&sites)))
    }
}

/// Where a site's `events` come from, or its `reads` and `sensors` go.
pub fn site_route(id: &str, route: &str) -> String {
    format!("{ROOT}{}/{route}", site_path(id))
}

fn site_path(id: &str) -> String {
    format!("/sites/{}", segment(id))
}

fn rule_path(id: &str) -> String {
    format!("/rules/{}", segment(id))
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SiteNames {
    names: BTreeMap<String, String>,
    /// The address of each site that is on another server.
    servers: BTreeMap<String, String>,
}

impl SiteNames {
    pub fn new(sites: &Sites) -> Self {
        let sites = sites.sites.iter().map(|summary| &summary.site);
        Self::here(sites.map(|site| (site.id.clone(), Self::title(site))))
    }

    /// Peers' sites too.
    pub fn in_network(network: &Network) -> Self {
        let cards = network.sites.iter().map(|site| &site.card);
        Self::here(cards.map(|card| (card.id.clone(), card.title().to_owned())))
    }

    fn here(names: impl Iterator<Item = (String, String)>) -> Self {
        Self {
            names: names.collect(),
            servers: BTreeMap::new(),
        }
    }

    /// Where two sites have one id, this server's own counts.
    pub fn with_far(mut self, sites: &[FarSite]) -> Self {
        for site in sites {
            if !self.names.contains_key(&site.id) {
                self.names.insert(site.id.clone(), site.title().to_owned());
                self.servers.insert(site.id.clone(), site.url.clone());
            }
        }
        self
    }

    /// `None` for this one.
    pub fn server_of(&self, id: &str) -> Option<&str> {
        self.servers.get(id).map(String::as_str)
    }

    pub fn title(site: &Site) -> String {
        model::site::title(&site.id, &site.name).to_owned()
    }

    pub fn ids(&self) -> impl Iterator<Item = String> {
        self.names.keys().cloned()
    }

    pub fn of(&self, id: &str) -> String {
        self.names.get(id).map_or(id, String::as_str).to_owned()
    }

    /// For a drop-down list: no site, and then each one's id and name.
    pub fn options(&self) -> Vec<(String, String)> {
        let all = (String::new(), t!("All warehouses").into());
        [all].into_iter().chain(self.names.clone()).collect()
    }
}
