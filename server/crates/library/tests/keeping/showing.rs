//! All that a library shows its users, for comparing one with another.

use std::{fs, path::Path};

use library::index::{Index, State};
use model::{
    family::{FamilyId, StoredFamily},
    revision::Revision,
};
use tempfile::TempDir;

use crate::fixture::*;

#[derive(Debug, PartialEq)]
pub struct Shown {
    pub revisions: Vec<ShownRevision>,
    /// From an index built afresh: each family's id, its revision, and whether it is retired.
    pub indexed: Vec<(i64, i64, bool)>,
}

#[derive(Debug, PartialEq)]
pub struct ShownRevision {
    pub revision: Revision,
    pub stored: StoredFamily,
    pub original: Option<Vec<u8>>,
    pub catalog: Option<Vec<u8>>,
}

impl Fixture {
    /// Revisions of every kind, each change in a pack of its own.
    pub async fn varied() -> Self {
        let library = Self::new().await;
        let mut pictured = door("Pictured 门", 700);
        pictured["thumbnail"] = serde_json::json!(model::family::Picture::new(
            [model::family::Picture::PNG_SIGNATURE, b"\0"].concat()
        ));
        library.create(&[revit("Doors/A.rfa", 900)]).await;
        library.send(&[type_catalog("Doors/A.txt", &[2000])]).await;
        library.send(&[revit("doors/a.rfa", 950)]).await;
        let gone = library.create(&[revit("Gone.rfa", 600)]).await;
        let back = library.create(&[json_lines(&[door("Back", 1)])]).await;
        let several = [door("B", 800), pictured, door("B", 810)];
        library.send(&[json_lines(&several)]).await;
        library.retire(AUTHOR, gone).await.unwrap();
        library.retire(AUTHOR, back).await.unwrap();
        library.restore(AUTHOR, back).await.unwrap();
        library
    }

    pub async fn shown(&self) -> Shown {
        let ids = sqlx::query_scalar("SELECT id FROM families ORDER BY id");
        let mut revisions = Vec::new();
        for id in ids.fetch_all(self.catalog().pool()).await.unwrap() {
            let id = FamilyId(id);
            for revision in self.revisions(id).await.unwrap().revisions {
                let number = Some(revision.revision);
                let bytes = |(_, bytes): (_, bytes::Bytes)| bytes.to_vec();
                revisions.push(ShownRevision {
                    stored: self.family(id, number).await.unwrap(),
                    original: self.original(id, number).await.ok().map(bytes),
                    catalog: self.catalog_file(id, number).await.ok().map(bytes),
                    revision,
                });
            }
        }

        let folder = TempDir::new().unwrap();
        let index = Index::open(self.library.clone(), folder.path().into(), 1 << 20);
        let indexed = indexed(&index.await.unwrap()).await;
        Shown { revisions, indexed }
    }
}

pub async fn indexed(index: &Index) -> Vec<(i64, i64, bool)> {
    let mut indexed = Vec::new();
    for view in index.snapshot().await.unwrap().views() {
        let families = view.segment().families();
        for (row, &state) in view.states().iter().enumerate() {
            let (id, revision) = (families.id.value(row), families.revision.value(row));
            let shown = (id, revision, state == State::Retired);
            indexed.extend((state != State::Replaced).then_some(shown));
        }
    }
    indexed.sort();
    indexed
}

pub fn copy_folder(from: &Path, to: &Path) {
    for file in files_in(from) {
        let copy = to.join(file.strip_prefix(from).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file, copy).unwrap();
    }
}

/// Changes the byte in the middle.
pub fn rot(file: &Path) {
    let mut bytes = fs::read(file).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(file, bytes).unwrap();
}
