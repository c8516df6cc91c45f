//! The sites, rules, item list and peers as the catalog has them. Each site's log follows these.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use catalog::Catalog;
use model::{rule::Rule, site::Site};
use serde::de::DeserializeOwned;

use crate::{
    Error,
    choices::Answered,
    item_list::ItemList,
    network::{Atlas, Directory, Peer, ServerId},
    storage::Storage,
    tracker::Tracker,
};

#[derive(Clone)]
pub struct Settings {
    pub sites: BTreeMap<String, Arc<Site>>,
    pub rules: BTreeMap<String, Rule>,
    pub items: Arc<ItemList>,
    /// None until the library has been asked. Each site keeps what it last had until then.
    pub choices: Option<Answered>,
    /// The oldest first.
    pub peers: Vec<Arc<Peer>>,
    /// Of `sites` and `peers`.
    pub atlas: Arc<Atlas>,
    pub directory: Arc<Directory>,
    /// One for each of `sites`.
    pub trackers: BTreeMap<String, Arc<Tracker>>,
}

impl Settings {
    pub async fn load(
        storage: &Storage,
        directory: Directory,
        scratch: PathBuf,
    ) -> Result<Self, Error> {
        let (sites, rules) = definitions(&storage.catalog).await?;
        let peers = Peer::load_all(&storage.catalog).await?;
        let storage = storage.clone();
        let items = tokio::task::spawn_blocking(move || ItemList::load(&storage, &scratch));
        Ok(Self {
            atlas: Atlas::new(&sites, &peers).into(),
            sites,
            peers,
            directory: directory.into(),
            rules,
            choices: None,
            items: items.await??.into(),
            trackers: BTreeMap::new(),
        })
    }

    pub fn site(&self, id: &str) -> Result<&Arc<Site>, Error> {
        self.sites.get(id).ok_or_else(|| no_site(id))
    }

    pub fn tracker(&self, id: &str) -> Result<Arc<Tracker>, Error> {
        self.trackers.get(id).cloned().ok_or_else(|| no_site(id))
    }

    pub fn peer(&self, id: &str) -> Option<Arc<Peer>> {
        self.peers.iter().find(|peer| peer.row.id == id).cloned()
    }

    /// Or the invitation with it.
    pub fn peer_with_key(&self, id: ServerId) -> Option<Arc<Peer>> {
        self.peers.iter().find(|peer| peer.key.id() == id).cloned()
    }

    /// That of `site`, if it exists, or with none all.
    pub fn trackers_of(&self, site: Option<&str>) -> impl Iterator<Item = &Arc<Tracker>> {
        let trackers = self.trackers.values();
        trackers.filter(move |tracker| site.is_none_or(|site| *site == *tracker.id))
    }
}

type ById<T> = BTreeMap<String, T>;

pub async fn definitions(catalog: &Catalog) -> Result<(ById<Arc<Site>>, ById<Rule>), Error> {
    let sites = parse::<Site>(&catalog.sites().await?)?.into_iter();
    let rules = parse::<Rule>(&catalog.rules().await?)?.into_iter();
    Ok((
        sites.map(|site| (site.id.clone(), site.into())).collect(),
        rules.map(|rule| (rule.id.clone(), rule)).collect(),
    ))
}

pub fn no_site(id: &str) -> Error {
    Error::NotFound(format!("There is no site with the id {id:.80}."))
}

fn parse<T: DeserializeOwned>(definitions: &[String]) -> Result<Vec<T>, Error> {
    let parsed = definitions.iter().map(|json| serde_json::from_str(json));
    parsed.collect::<Result<_, _>>().map_err(Error::internal)
}
