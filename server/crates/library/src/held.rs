//! What an object holds, in its users' terms.

use model::held::Held;
use store::Key;

use crate::{
    Error, Library,
    bundle::BUNDLES,
    persist::{FILES, PACKS},
};

impl Library {
    /// Names up to `limit` of the revisions that need this object, or the site that does.
    pub async fn held_in(&self, key: &Key, limit: u32) -> Result<Held, Error> {
        let (families, family_count) = self.catalog().revisions_in(key, limit).await?;
        let site = self.catalog().site_of(key).await?;
        let kind = key.folder().rsplit('/').next().unwrap_or_default();
        let what = match (key.folder(), &site, kind) {
            (PACKS | BUNDLES, ..) => "records of families".to_owned(),
            (folder, ..) if folder.starts_with(FILES) => "a Revit file or type catalog".to_owned(),
            (_, Some(site), "log") => format!("part of the log of site {site}"),
            (_, Some(site), "checkpoints") => format!("the checkpoint of site {site}"),
            (_, Some(site), "measurements") => format!("sensor values of site {site}"),
            (_, Some(site), history) => format!("{history} of site {site}"),
            (_, None, "items") => "part of the item list".to_owned(),
            (_, None, "transcripts") => "a spare copy of a site's layout".to_owned(),
            (_, None, "rules") => "a spare copy of the rules".to_owned(),
            (_, None, other) => other.to_owned(),
        };
        Ok(Held {
            what,
            site,
            families,
            family_count,
        })
    }
}
