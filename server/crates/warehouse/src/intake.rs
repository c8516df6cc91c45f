//! Taking reads and sensor values.

use std::{
    cell::LazyCell,
    collections::{BTreeSet, HashMap, HashSet},
};

use bytes::Bytes;
use model::{receipt::Receipt, site::Site};
use track::{Entry, Measurement};

use crate::{
    Error, Warehouse,
    formats::{self, Heard, Origin},
    now_ms,
};

const MAX_ZONES_NAMED: usize = 10;

impl Warehouse {
    /// Returns once the reads are on disk and show in queries. `reader` names the reader where the
    /// body does not.
    pub async fn post_reads(
        &self,
        site: &str,
        reader: Option<&str>,
        body: Bytes,
    ) -> Result<Receipt, Error> {
        let layout = self.shared.settings().site(site)?.clone();
        self.post(site, reader, body, move |body, origin| {
            let (Heard { mut reads, copies }, receipt) = formats::reads(body, origin)?;
            respell(
                reads.readers.iter_mut(),
                layout.antennas.iter().map(|it| &*it.reader),
            );
            let reads = (!reads.readers.is_empty()).then_some(Entry::Reads(reads));
            Ok((reads.into_iter().chain(copies).collect(), receipt))
        })
        .await
    }

    pub async fn post_measurements(&self, site: &str, body: Bytes) -> Result<Receipt, Error> {
        let layout = self.shared.settings().site(site)?.clone();
        self.post(site, None, body, move |body, origin| {
            let (mut values, mut receipt) = formats::measurements(body, origin)?;
            respell(
                values.iter_mut().map(|it| &mut it.zone),
                layout.zones.iter().map(|it| &*it.id),
            );
            receipt.warnings.extend(unknown_zones(&layout, &values));
            let values = (!values.is_empty()).then_some(Entry::Measurements(values));
            Ok((Vec::from_iter(values), receipt))
        })
        .await
    }

    async fn post(
        &self,
        site: &str,
        reader: Option<&str>,
        body: Bytes,
        parse: impl FnOnce(&[u8], &Origin) -> Result<(Vec<Entry>, Receipt), Error> + Send + 'static,
    ) -> Result<Receipt, Error> {
        let tracker = self.shared.settings().tracker(site)?;
        let room = tracker.make_room(body.len(), self.shared.options.queue_bytes)?;
        let (site, reader, arrived) = (site.to_owned(), reader.map(String::from), now_ms());
        let parsed = self.shared.parsers.run(move || {
            let origin = Origin {
                site: &site,
                reader: reader.as_deref(),
                arrived,
            };
            Ok((parse(&body, &origin)?, room))
        });
        let ((entries, receipt), room) = parsed.await?;
        if !entries.is_empty() {
            tracker.submit(entries, Some(room)).await?;
        }
        Ok(receipt)
    }
}

/// Gives each name the letter case of the site's own, unless that leaves a choice.
fn respell<'a>(names: impl Iterator<Item = &'a mut String>, own: impl Iterator<Item = &'a str>) {
    let own: HashSet<_> = own.collect();
    let by_lower_case = LazyCell::new(|| {
        let mut all = HashMap::<_, Vec<_>>::new();
        own.iter()
            .for_each(|name| all.entry(name.to_lowercase()).or_default().push(*name));
        all
    });
    for name in names.filter(|name| !own.contains(name.as_str())) {
        if let Some([only]) = by_lower_case.get(&name.to_lowercase()).map(Vec::as_slice) {
            *name = (*only).to_owned();
        }
    }
}

fn unknown_zones(site: &Site, values: &[Measurement]) -> Vec<String> {
    let known: HashSet<_> = site.zones.iter().map(|zone| &zone.id).collect();
    let zones = values.iter().map(|value| &value.zone);
    let unknown: BTreeSet<_> = zones.filter(|zone| !known.contains(zone)).collect();
    let warning = |zone| {
        format!(
            "Site {} has no zone {zone}. Its values are kept, but no rule sees them.",
            site.id
        )
    };
    let named = unknown.into_iter().take(MAX_ZONES_NAMED);
    named.map(warning).collect()
}
