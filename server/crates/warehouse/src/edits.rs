//! Changing sites and rules. An edit counts once the catalog has it. Each site's log
//! then gets it ahead of any later read, after a crash too.

use std::sync::Arc;

use futures::future::join_all;
use model::{
    rule::{MAX_RULES, Rule, Rules},
    site::{MAX_SITES, NO_VERSION, SavedSite, Site},
};
use tokio::task::spawn_blocking;

use crate::{Error, Shared, Warehouse, settings, tracker::Tracker, webhook};

impl Warehouse {
    pub fn site(&self, id: &str) -> Result<SavedSite, Error> {
        saved(Site::clone(self.shared.settings().site(id)?))
    }

    pub async fn put_site(&self, site: Site) -> Result<SavedSite, Error> {
        self.put_site_over(None, site).await
    }

    /// With a `version`, it replaces no other.
    pub async fn put_site_over(
        &self,
        version: Option<String>,
        site: Site,
    ) -> Result<SavedSite, Error> {
        site.check().map_err(Error::Invalid)?;
        let shared = self.shared.clone();
        let edit = async move {
            let sites = &shared.settings().sites;
            if let Some(version) = version {
                check_version(&version, sites.get(&site.id).map(|now| &**now), &site)?;
            }
            let is_new = !sites.contains_key(&site.id);
            if is_new && sites.len() >= MAX_SITES {
                let full = format!("A server holds at most {MAX_SITES} sites.");
                return Err(Error::Invalid(full));
            }
            let json = serde_json::to_string(&site).map_err(Error::internal)?;
            shared.storage.catalog.put_site(&site.id, &json).await?;
            shared.change_sites(|settings| {
                settings.sites.insert(site.id.clone(), site.clone().into());
            });
            if is_new {
                Tracker::start(&shared, &site.id);
            }
            saved(site)
        };
        self.edit(edit).await
    }

    /// In order of id.
    pub fn rules(&self) -> Rules {
        let rules = self.shared.settings().rules.values().cloned().collect();
        Rules { rules }
    }

    pub async fn put_rule(&self, rule: Rule) -> Result<Rule, Error> {
        rule.check().map_err(Error::Invalid)?;
        if let Some(url) = &rule.webhook {
            webhook::check_url(url).map_err(Error::Invalid)?;
        }
        let shared = self.shared.clone();
        let edit = async move {
            let rules = &shared.settings().rules;
            if !rules.contains_key(&rule.id) && rules.len() >= MAX_RULES {
                let full = format!("A server holds at most {MAX_RULES} rules. Delete one first.");
                return Err(Error::Invalid(full));
            }
            let json = serde_json::to_string(&rule).map_err(Error::internal)?;
            shared.storage.catalog.put_rule(&rule.id, &json).await?;
            shared.change_settings(|settings| {
                settings.rules.insert(rule.id.clone(), rule.clone());
            });
            Ok(rule)
        };
        self.edit(edit).await
    }

    /// Its open alerts clear.
    pub async fn delete_rule(&self, id: &str) -> Result<(), Error> {
        let (id, shared) = (id.to_owned(), self.shared.clone());
        let edit = async move {
            if !shared.settings().rules.contains_key(&id) {
                let unknown = format!("There is no rule with the id {id:.80}.");
                return Err(Error::NotFound(unknown));
            }
            shared.storage.catalog.delete_rule(&id).await?;
            shared.change_settings(|settings| drop(settings.rules.remove(&id)));
            Ok(())
        };
        self.edit(edit).await
    }

    /// Makes an edit, and waits for every engine to have it.
    pub(crate) async fn edit<T: Send + 'static>(
        &self,
        edit: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Result<T, Error> {
        let shared = &self.shared;
        let mut is_in_doubt = shared.editing.clone().lock_owned().await;
        if shared.stop.is_cancelled() {
            return Err(Error::stopping());
        }
        // In a task of its own, a dropped request cannot part the catalog from the settings.
        let own = shared.clone();
        let edited = shared.tasks.spawn(async move {
            own.clear_doubt(&mut is_in_doubt).await?;
            let outcome = edit.await;
            *is_in_doubt = matches!(outcome, Err(Error::Unavailable(_)));
            own.clear_doubt(&mut is_in_doubt).await?;
            let outcome = outcome?;
            own.transcribe_rules().await;
            Ok::<_, Error>(outcome)
        });
        let outcome = edited.await??;
        let settings = shared.settings();
        // A site that cannot be written to now catches up when it can.
        join_all(settings.trackers.values().map(|site| site.catch_up())).await;
        Ok(outcome)
    }
}

impl Shared {
    /// A commit whose answer was lost may have gone through, so the catalog is read again.
    pub(crate) async fn clear_doubt(self: &Arc<Self>, is_in_doubt: &mut bool) -> Result<(), Error> {
        if !*is_in_doubt {
            return Ok(());
        }
        let (sites, rules) = settings::definitions(&self.storage.catalog).await?;
        let (shared, items) = (self.clone(), self.settings().items.clone());
        let items = spawn_blocking(move || items.current(&shared.storage, &shared.options.scratch));
        let items = items.await??;
        self.change_sites(|it| (it.sites, it.rules, it.items) = (sites, rules, items));
        let settings = self.settings();
        for id in (settings.sites.keys()).filter(|&id| !settings.trackers.contains_key(id)) {
            Tracker::start(self, id);
        }
        *is_in_doubt = false;
        Ok(())
    }
}

fn saved(site: Site) -> Result<SavedSite, Error> {
    let version = version_of(&site)?;
    Ok(SavedSite { site, version })
}

fn version_of(site: &Site) -> Result<String, Error> {
    let json = serde_json::to_vec(site).map_err(Error::internal)?;
    Ok(format!("{:.16}", blake3::hash(&json).to_string()))
}

/// A save that is sent again, because its answer was lost, finds its own site there.
fn check_version(version: &str, now: Option<&Site>, new: &Site) -> Result<(), Error> {
    let id = &new.id;
    let conflict = match now {
        None if version == NO_VERSION => return Ok(()),
        None => format!("There is no site with the id {id} to replace."),
        Some(now) if now == new || version_of(now)? == version => return Ok(()),
        Some(_) if version == NO_VERSION => {
            format!("A warehouse already has the id “{id}”. Choose another.")
        }
        Some(_) => format!(
            "Someone else has saved the site {id} since you loaded it, so your changes were not \
             saved. Load it again to see theirs."
        ),
    };
    Err(Error::Conflict(conflict))
}
