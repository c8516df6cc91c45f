//! Making a revision from a family and a type catalog when only one of them was uploaded.

use catalog::FamilyRow;
use model::family::{Family, StoredFile};
use serde::de::IgnoredAny;

use super::Halt;
use crate::{
    Error,
    command::{KeptFile, Upload},
    draft::Draft,
    holdings::Holdings,
};

/// A Revit file that came alone keeps its family's catalog.
pub async fn with_stored_catalog(
    holdings: &Holdings,
    row: &FamilyRow,
    upload: Upload,
) -> Result<Upload, Halt> {
    let current = holdings.revision::<IgnoredAny>(row.id, Some(row.revision));
    let current = current.await.map_err(unreadable)?;
    let Some(catalog) = fetch(holdings, current.catalog).await? else {
        return Ok(upload);
    };
    off_thread(move || {
        let family = upload.draft.to_family().map_err(Error::internal)?;
        combine(family, upload.original, catalog)
    })
    .await
}

/// A catalog that came alone is applied to the family as it was before any catalog.
pub async fn with_stored_family(
    holdings: &Holdings,
    row: &FamilyRow,
    catalog: KeptFile,
) -> Result<Upload, Halt> {
    let current = holdings.revision::<IgnoredAny>(row.id, Some(row.revision));
    let current = current.await.map_err(unreadable)?;
    if let Some(original) = fetch(holdings, current.original).await? {
        return off_thread(move || {
            let family = family::read_revit(&original.to_file()).map_err(Halt::reject)?;
            combine(family, Some(original), catalog)
        })
        .await;
    }
    let as_uploaded = holdings.catalog.last_without_catalog(row.id).await;
    let as_uploaded = holdings.revision(row.id, as_uploaded.map_err(Error::from)?);
    let family = as_uploaded.await.map_err(unreadable)?.family;
    off_thread(move || combine(family, None, catalog)).await
}

fn combine(
    mut family: Family,
    original: Option<KeptFile>,
    catalog: KeptFile,
) -> Result<Upload, Halt> {
    family::apply_catalog(&mut family, &catalog.to_file()).map_err(Halt::reject)?;
    Ok(Upload {
        draft: Draft::new(family).map_err(Halt::reject)?,
        original,
        catalog: Some(catalog),
    })
}

async fn fetch(holdings: &Holdings, file: Option<StoredFile>) -> Result<Option<KeptFile>, Halt> {
    match file {
        Some(file) => Ok(Some(holdings.file(&file).await.map_err(unreadable)?)),
        None => Ok(None),
    }
}

/// One family's damage must not fail the others in its pack.
fn unreadable(error: Error) -> Halt {
    match error {
        Error::Storage(_) | Error::Pack(_) => Halt::reject(format!(
            "The family's current revision cannot be read. Upload the family and its type \
             catalog together. {error}"
        )),
        other => Halt::Failed(other),
    }
}

async fn off_thread(
    work: impl FnOnce() -> Result<Upload, Halt> + Send + 'static,
) -> Result<Upload, Halt> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(Error::from)?
}
