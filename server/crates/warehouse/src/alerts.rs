//! Listing and acknowledging alerts. A site's `tracker` raises and clears them.

use model::alert::{ALERTS_PER_PAGE, Acknowledgement, AlertFilter, Alerts, MAX_NOTE_CHARS};

use crate::{Error, Warehouse, unless_empty};

impl Warehouse {
    pub async fn alerts(&self, filter: &AlertFilter) -> Result<Alerts, Error> {
        Ok(self.shared.storage.catalog.alerts(filter).await?)
    }

    /// Acknowledges all of the alerts, or none if one does not exist.
    pub async fn acknowledge(
        &self,
        by: &str,
        acknowledgement: &Acknowledgement,
    ) -> Result<Alerts, Error> {
        let (mut ids, note) = (acknowledgement.ids.clone(), acknowledgement.note.trim());
        if !(1..=ALERTS_PER_PAGE as usize).contains(&ids.len()) {
            return Err(Error::Invalid(format!(
                "Name 1 to {ALERTS_PER_PAGE} alerts to acknowledge, not {}.",
                ids.len()
            )));
        }
        if note.chars().count() > MAX_NOTE_CHARS {
            let long = format!("A note has at most {MAX_NOTE_CHARS} characters.");
            return Err(Error::Invalid(long));
        }
        ids.sort();
        ids.dedup();
        let shared = self.shared.clone();
        let found = shared.storage.catalog.alerts_by_id(&ids).await?;
        let is_unknown = |id: &&String| found.iter().all(|alert| alert.id != **id);
        if let Some(id) = ids.iter().find(is_unknown) {
            let unknown = format!("There is no alert with the id {id:.40}.");
            return Err(Error::NotFound(unknown));
        }

        let (by, note) = (by.to_owned(), note.to_owned());
        // In a task of its own, so that dashboards hear of it even if the request is dropped.
        let acknowledged = self.shared.tasks.spawn(async move {
            let (catalog, settings) = (&shared.storage.catalog, shared.settings());
            catalog.acknowledge(&ids, &by, unless_empty(&note)).await?;
            for alert in &found {
                let feed = &settings.tracker(&alert.site)?.feed;
                feed.note_alerts([alert.id.as_str()]);
            }
            Ok::<_, Error>(catalog.alerts_by_id(&ids).await?)
        });
        let mut alerts = acknowledged.await??;
        alerts.reverse();
        let total = alerts.len() as u64;
        Ok(Alerts { alerts, total })
    }
}
