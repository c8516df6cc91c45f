//! What clients sent and were told, and whether a library agrees with it.
//!
//! A family has one change under way at a time, and never the same width twice. So its revisions
//! must be its answered uploads in order, with any of the unanswered ones between them.

use std::sync::LazyLock;

use bytes::Bytes;
use family::File;
use fastrand::Rng;
use library::{Error, Library};
use model::family::{FamilyId, StoredFamily};
use parking_lot::Mutex;
use serde_json::json;

const FAMILIES: usize = 6;
/// Narrower doors come as Revit files. There are few, so that families often share an original.
const REVIT_WIDTHS: u32 = 12;
const AUTHOR: &str = "librarian";

static REVIT_FILES: LazyLock<Vec<Bytes>> = LazyLock::new(|| {
    let file = |width| simulate::revit_file(&serde_json::from_str(&door("Door", width)).unwrap());
    (0..REVIT_WIDTHS).map(|width| file(width).into()).collect()
});

#[derive(Default)]
pub struct Ledger(Mutex<[History; FAMILIES]>);

#[derive(Clone, Debug, Default)]
struct History {
    id: Option<FamilyId>,
    /// Each with whether it was answered.
    changes: Vec<(Change, bool)>,
    is_busy: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    Upload { width: u32 },
    Retire,
    Restore,
}

impl Ledger {
    /// After a crash, no request is under way.
    pub fn hang_up(&self) {
        (self.0.lock().iter_mut()).for_each(|history| history.is_busy = false);
    }

    /// Sends up to three families in one request, and gives their number.
    pub async fn upload(&self, library: &Library, mut rng: Rng) -> Result<u64, Error> {
        let (mut families, mut files) = (Vec::new(), Vec::new());
        for _ in 0..rng.u8(1..=3) {
            let family = rng.usize(..FAMILIES);
            let history = &mut self.0.lock()[family];
            if !std::mem::replace(&mut history.is_busy, true) {
                families.push(family);
                files.push(file(family, history.next_upload(&mut rng)));
            }
        }
        let results = library.upload(AUTHOR, family::read_files(files)).await;
        let mut histories = self.0.lock();
        families.iter().for_each(|&n| histories[n].is_busy = false);
        let results = results?;
        assert_eq!(results.len(), families.len());
        for (result, &family) in results.iter().zip(&families) {
            let id = result.id.unwrap_or_else(|| panic!("{result:?}"));
            histories[family].answer(id);
        }
        Ok(families.len() as u64)
    }

    /// Retires a family, or restores it if it is retired. Gives the number of changes.
    pub async fn toggle(&self, library: &Library, mut rng: Rng) -> Result<u64, Error> {
        let family = rng.usize(..FAMILIES);
        let id = match &mut self.0.lock()[family] {
            History {
                id: Some(id),
                is_busy,
                ..
            } if !*is_busy => {
                *is_busy = true;
                *id
            }
            _ => return Ok(0),
        };
        let toggled = async {
            let begin = |change| self.0.lock()[family].changes.push((change, false));
            if library.family(id, None).await?.retired {
                begin(Change::Restore);
                library.restore(AUTHOR, id).await
            } else {
                begin(Change::Retire);
                library.retire(AUTHOR, id).await
            }
        };
        let toggled = toggled.await;
        let history = &mut self.0.lock()[family];
        history.is_busy = false;
        toggled.map(|()| history.answer(id)).map(|()| 1)
    }

    /// Reads a family, which must be no older than its last answered upload. Gives the number read.
    pub async fn read(&self, library: &Library, mut rng: Rng) -> Result<u64, Error> {
        let family = rng.usize(..FAMILIES);
        let before = self.0.lock()[family].clone();
        let Some(id) = before.id else { return Ok(0) };
        let (width, _) = revision(library, id, None).await?;
        let oldest = before.uploads().iter().rposition(|&(_, answered)| answered);
        let uploads = self.0.lock()[family].uploads();
        assert!(
            uploads[oldest.unwrap()..]
                .iter()
                .any(|sent| sent.0 == width),
            "misread: family {family} has width {width} after {before:?}"
        );
        Ok(1)
    }

    /// Reads every revision of every family, and gives their number.
    pub async fn verify(&self, library: &Library) -> u64 {
        let histories = self.0.lock().clone();
        let mut revisions = 0;
        for (family, history) in histories.iter().enumerate() {
            let id = sqlx::query_scalar("SELECT id FROM families WHERE name = $1");
            let id = id
                .bind(name(family))
                .fetch_optional(library.catalog().pool());
            let id = id.await.unwrap().map(FamilyId);
            let is_known = history.id.is_none_or(|answered| id == Some(answered));
            assert!(
                is_known,
                "lost: family {family} is {id:?} after {history:?}"
            );
            if let Some(id) = id {
                let verified = history.verify(library, id).await;
                revisions +=
                    verified.unwrap_or_else(|error| panic!("lost: family {family}: {error}"));
            }
        }
        revisions
    }
}

impl History {
    /// An upload that was not answered is often sent again.
    fn next_upload(&mut self, rng: &mut Rng) -> u32 {
        if let Some(&(Change::Upload { width }, false)) = self.changes.last()
            && rng.bool()
        {
            return width;
        }
        let mut width = rng.u32(..2 * REVIT_WIDTHS);
        while self.uploads().iter().any(|sent| sent.0 == width) {
            width += 1;
        }
        self.changes.push((Change::Upload { width }, false));
        width
    }

    fn answer(&mut self, id: FamilyId) {
        assert_eq!(
            *self.id.get_or_insert(id),
            id,
            "lost: a family was made twice"
        );
        self.changes.last_mut().unwrap().1 = true;
    }

    /// The width of each, and whether it was answered.
    fn uploads(&self) -> Vec<(u32, bool)> {
        let upload = |&(change, answered): &_| match change {
            Change::Upload { width } => Some((width, answered)),
            _ => None,
        };
        self.changes.iter().filter_map(upload).collect()
    }

    async fn verify(&self, library: &Library, id: FamilyId) -> Result<u64, Error> {
        let (width, current) = revision(library, id, None).await?;
        let mut widths = Vec::new();
        for number in 1..current.revision {
            widths.push(revision(library, id, Some(number)).await?.0);
        }
        widths.push(width);
        let due = self.uploads().into_iter();
        let due = due
            .filter_map(|(width, answered)| (answered || widths.contains(&width)).then_some(width));
        assert_eq!(widths, Vec::from_iter(due), "lost or misread: {self:?}");

        let last_answered = self.changes.iter().rposition(|&(_, answered)| answered);
        let mut possible = self.changes[last_answered.unwrap_or(0)..].iter();
        assert!(
            possible.any(|&(change, _)| (change == Change::Retire) == current.retired),
            "lost: retired is {} after {self:?}",
            current.retired
        );
        Ok(widths.len() as u64)
    }
}

/// Gives its width, having checked its original.
async fn revision(
    library: &Library,
    id: FamilyId,
    number: Option<u32>,
) -> Result<(u32, StoredFamily), Error> {
    let stored = library.family(id, number).await?;
    let width = stored.family.types[0].parameters[0].value.parse().unwrap();
    if let Some(sent) = REVIT_FILES.get(width as usize) {
        let (_, original) = library.original(id, Some(stored.revision)).await?;
        assert!(original == sent, "misread: the original of family {id}");
    }
    Ok((width, stored))
}

fn name(family: usize) -> String {
    format!("Door {family}")
}

fn door(name: &str, width: u32) -> String {
    let width = json!({"name": "Width", "kind": "text", "value": width.to_string()});
    let types = json!([{"name": "Standard", "parameters": [width]}]);
    json!({"name": name, "category": "Doors", "revit_version": 2024, "types": types}).to_string()
}

fn file(family: usize, width: u32) -> File {
    let name = name(family);
    let (path, bytes) = match REVIT_FILES.get(width as usize) {
        Some(bytes) => (format!("{name}.rfa"), bytes.clone()),
        None => (format!("{name}.json"), door(&name, width).into()),
    };
    File { path, bytes }
}
