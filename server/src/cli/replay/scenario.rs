//! A scenario's files other than its reads.

use std::{collections::HashSet, fs, io, path::Path};

use anyhow::{Context, anyhow, ensure};
use model::{
    rule::Rule,
    site::{MAX_SITES, Site},
};
use serde::de::DeserializeOwned;
use track::{Entry, Replay};
use warehouse::formats;

use super::report;

/// Of each file but the reads.
const MAX_FILE_BYTES: u64 = 500_000_000;

/// A site's values all wait for its reads, and the engine keeps no more waiting.
const MAX_VALUES_A_SITE: usize = 1_000_000;

pub(super) struct Scenario {
    pub(super) sites: Vec<Site>,
    /// For each site, and ready for its reads.
    pub(super) replays: Vec<Replay>,
}

impl Scenario {
    pub(super) fn read(folder: &Path) -> anyhow::Result<Self> {
        let sites = sites(&folder.join("sites.json"))?;
        let ids: Vec<_> = sites.iter().map(|site| site.id.as_str()).collect();
        let mut for_all = Vec::new();

        let path = folder.join("items.csv");
        if let Some(body) = optional(&path)? {
            let (file, receipt) = formats::items(&body).with_context(|| unreadable(&path))?;
            report(&path, &receipt)?;
            for_all.push(Entry::Items(
                file.items.iter().map(formats::ListedItem::listed).collect(),
            ));
        }

        let path = folder.join("rules.json");
        for rule in list::<Rule>(&path)?.unwrap_or_default() {
            rule.check()
                .map_err(|fault| anyhow!("{}, rule {}: {fault}", path.display(), rule.id))?;
            for_all.push(Entry::Rule(rule));
        }

        let path = folder.join("sensors.csv");
        let mut values = vec![Vec::new(); sites.len()];
        if let Some(body) = optional(&path)? {
            let receipt;
            (values, receipt) =
                formats::recorded_measurements(&body, &ids).with_context(|| unreadable(&path))?;
            report(&path, &receipt)?;
            ensure!(
                values
                    .iter()
                    .all(|values| values.len() <= MAX_VALUES_A_SITE),
                "{} has more than the limit of {MAX_VALUES_A_SITE} values for one site.",
                path.display()
            );
        }

        let replays = sites.iter().zip(values).map(|(site, values)| {
            let mut replay = Replay::default();
            replay.set_up(&Entry::Site(site.clone()));
            for_all.iter().for_each(|entry| replay.set_up(entry));
            replay.set_up(&Entry::Measurements(values));
            replay
        });
        Ok(Self {
            replays: replays.collect(),
            sites,
        })
    }
}

pub(super) fn unreadable(path: &Path) -> String {
    format!("{} cannot be read", path.display())
}

fn sites(path: &Path) -> anyhow::Result<Vec<Site>> {
    let name = path.display();
    let sites: Vec<Site> = list(path)?.with_context(|| {
        format!("There is no {name}. Give the folder that holds it and reads.csv.")
    })?;
    ensure!(
        (1..=MAX_SITES).contains(&sites.len()),
        "{name} must list 1 to {MAX_SITES} sites."
    );
    let mut ids = HashSet::new();
    for site in &sites {
        site.check()
            .map_err(|fault| anyhow!("{name}, site {}: {fault}", site.id))?;
        ensure!(
            ids.insert(&site.id),
            "{name} lists the site {} twice.",
            site.id
        );
    }
    Ok(sites)
}

fn list<T: DeserializeOwned>(path: &Path) -> anyhow::Result<Option<Vec<T>>> {
    let parse = |body: Vec<u8>| serde_json::from_str(&family::text::decode(&body));
    optional(path)?
        .map(parse)
        .transpose()
        .with_context(|| unreadable(path))
}

fn optional(path: &Path) -> anyhow::Result<Option<Vec<u8>>> {
    let bytes = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        file => file.with_context(|| unreadable(path))?.len(),
    };
    ensure!(
        bytes <= MAX_FILE_BYTES,
        "{} is larger than the limit of {} MB.",
        path.display(),
        MAX_FILE_BYTES / 1_000_000
    );
    fs::read(path).map(Some).with_context(|| unreadable(path))
}
