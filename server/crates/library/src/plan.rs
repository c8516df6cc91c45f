//! Deciding what each command does to the library: the rules of identity and revision.

mod combine;
mod known;
mod relabel;

use std::collections::{BTreeMap, HashMap};

use bytes::Bytes;
use catalog::{Contents, FamilyRow};
use model::{
    family::{FamilyId, StoredFile},
    upload::UploadStatus,
};
use store::Checksum;

use self::known::Known;
use crate::{
    Error,
    command::{Command, KeptFile, OVERHEAD_BYTES, Outcome, Upload},
    draft::Draft,
    holdings::Holdings,
    name::Name,
    record::{Line, Verb},
};

/// A pack ends with the record that takes its JSON past this.
pub const PACK_BYTES: usize = 16_000_000;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub author: &'a str,
    pub command: &'a Command,
}

/// What one pack will hold, and what its commit will change.
#[derive(Default)]
pub struct Plan {
    pub based_on: i64,
    pub name_keys: Vec<String>,
    pub lines: Vec<Line<Draft>>,
    /// One for each line. A line that makes no revision has `None`.
    pub contents: Vec<Option<Contents>>,
    pub families: BTreeMap<FamilyId, FamilyRow>,
    /// Every file that was uploaded for the lines, stored already or not.
    pub files: HashMap<Checksum, Bytes>,
    /// The files of uploads that changed nothing.
    pub resent: HashMap<Checksum, Bytes>,
}

struct Planner<'a> {
    holdings: &'a Holdings,
    known: Known,
    plan: Plan,
    size_bytes: usize,
    /// How many records there could be, were every request to make one.
    most_records: usize,
}

/// What the record of a revision holds.
struct Revision {
    draft: Draft,
    original: Option<StoredFile>,
    catalog: Option<StoredFile>,
}

/// Why a request gets no record in this pack.
enum Halt {
    Refused(Outcome),
    /// It must read a revision that this pack makes, so it waits for the next.
    NextPack,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Halt {
    fn reject(reason: impl ToString) -> Self {
        Self::Refused(Outcome::rejected(reason))
    }
}

impl Plan {
    /// Gives the outcomes of as many leading requests as the plan covers. They hold only once the
    /// plan is committed.
    pub async fn make(
        holdings: &Holdings,
        requests: &[Request<'_>],
    ) -> Result<(Self, Vec<Outcome>), Error> {
        let catalog = &holdings.catalog;
        let based_on = catalog.in_time(catalog.commit_number()).await?;
        let known = Known::load(catalog, requests).await?;
        let mut planner = Planner {
            holdings,
            plan: Self {
                based_on,
                name_keys: known.name_keys(),
                ..Self::default()
            },
            known,
            size_bytes: 0,
            most_records: requests.len(),
        };
        let mut outcomes = Vec::with_capacity(requests.len());
        for request in requests {
            match planner.decide(*request).await {
                Ok(outcome) | Err(Halt::Refused(outcome)) => outcomes.push(outcome),
                Err(Halt::NextPack) => break,
                Err(Halt::Failed(error)) => return Err(error),
            }
            if planner.size_bytes >= PACK_BYTES {
                break;
            }
        }
        Ok((planner.plan, outcomes))
    }
}

impl Planner<'_> {
    async fn decide(&mut self, request: Request<'_>) -> Result<Outcome, Halt> {
        let author = request.author;
        match request.command {
            Command::Family(upload) => self.family(author, upload).await,
            Command::Catalog { name, file } => self.catalog(author, name, file).await,
            Command::SetRetired {
                id,
                name_key,
                retired,
            } => {
                let row = self.known.by_id(name_key, *id);
                let row = row.ok_or_else(|| Error::no_family(*id))?;
                self.set_retired(author, row, *retired).await
            }
            Command::Relabel {
                id,
                name_key,
                label,
            } => {
                let row = self.known.by_id(name_key, *id);
                let row = row.ok_or_else(|| Error::no_family(*id))?;
                self.relabel(author, row, label).await
            }
        }
    }

    async fn family(&mut self, author: &str, upload: &Upload) -> Result<Outcome, Halt> {
        let found = self.known.find(&upload.draft.name);
        let Some(row) = found.map_err(Halt::Refused)? else {
            return self.create(author, upload.clone()).await;
        };
        let (new, old) = (upload.contents(), row.contents);
        let same = match new.original {
            Some(_) => new.original == old.original && new.catalog.or(old.catalog) == old.catalog,
            None => new.content == old.content,
        };
        if same {
            self.plan
                .resent
                .extend(upload.files().map(KeptFile::by_checksum));
            return Ok(unchanged(&row, upload.draft.warnings.clone()));
        }

        let (mut upload, mut notes) = (upload.clone(), Vec::new());
        if new.original.is_some() && new.catalog.is_none() && old.catalog.is_some() {
            self.require_stored(&row)?;
            upload = combine::with_stored_catalog(self.holdings, &row, upload).await?;
        } else if new.original.is_none() && old.original.is_some() {
            notes.push(format!(
                "This revision came as JSON, so it has no Revit file. Revision {} still has one.",
                row.revision
            ));
        }
        self.revise(author, row, upload, notes).await
    }

    async fn catalog(
        &mut self,
        author: &str,
        name: &Name,
        file: &KeptFile,
    ) -> Result<Outcome, Halt> {
        let Some(row) = self.known.find(name).map_err(Halt::Refused)? else {
            return Err(Halt::reject(known::no_family_for_catalog(name)));
        };
        if row.contents.catalog == Some(file.checksum) {
            self.plan.resent.extend([file.by_checksum()]);
            return Ok(unchanged(&row, Vec::new()));
        }
        self.require_stored(&row)?;
        let upload = combine::with_stored_family(self.holdings, &row, file.clone()).await?;
        self.revise(author, row, upload, Vec::new()).await
    }

    fn require_stored(&self, row: &FamilyRow) -> Result<(), Halt> {
        if self.plan.families.contains_key(&row.id) {
            return Err(Halt::NextPack);
        }
        Ok(())
    }

    async fn create(&mut self, author: &str, upload: Upload) -> Result<Outcome, Halt> {
        let sequence = self.next_sequence().await?;
        let name = upload.draft.name.clone();
        let row = FamilyRow {
            id: FamilyId(sequence),
            collection: self.known.spell_collection(&name),
            collection_key: name.collection_key,
            name: name.name,
            name_key: name.name_key,
            tags: upload.draft.tags.clone(),
            template: name.template,
            retired: false,
            revision: 1,
            contents: upload.contents(),
        };
        let outcome = accepted(UploadStatus::Created, &row, upload.draft.warnings.clone());
        self.record_upload(sequence, author, row, upload);
        Ok(outcome)
    }

    async fn revise(
        &mut self,
        author: &str,
        mut row: FamilyRow,
        upload: Upload,
        notes: Vec<String>,
    ) -> Result<Outcome, Halt> {
        let mut warnings = [&upload.draft.warnings[..], &notes].concat();
        if std::mem::take(&mut row.retired) {
            warnings.push("This family was retired. The new revision restores it.".to_owned());
        }
        row.revision += 1;
        row.contents = upload.contents();
        let outcome = accepted(UploadStatus::Revised, &row, warnings);
        let sequence = self.next_sequence().await?;
        self.record_upload(sequence, author, row, upload);
        Ok(outcome)
    }

    async fn set_retired(
        &mut self,
        author: &str,
        mut row: FamilyRow,
        retired: bool,
    ) -> Result<Outcome, Halt> {
        if row.retired == retired {
            return Ok(accepted(UploadStatus::Unchanged, &row, Vec::new()));
        }
        row.retired = retired;
        let outcome = accepted(UploadStatus::Revised, &row, Vec::new());
        let verb = if retired { Verb::Retire } else { Verb::Restore };
        let sequence = self.next_sequence().await?;
        self.record(sequence, author, verb, row, None);
        Ok(outcome)
    }

    /// Numbers are reserved after the families were read, so they exceed those of the records
    /// that this pack builds on, whichever node wrote them.
    async fn next_sequence(&self) -> Result<i64, Error> {
        Ok(match self.plan.lines.last() {
            Some(line) => line.sequence + 1,
            None => {
                let catalog = &self.holdings.catalog;
                catalog
                    .in_time(catalog.reserve_sequences(self.most_records))
                    .await?
            }
        })
    }

    fn record_upload(&mut self, sequence: i64, author: &str, row: FamilyRow, upload: Upload) {
        (self.plan.files).extend(upload.files().map(KeptFile::by_checksum));
        let revision = Revision {
            original: upload.original.as_ref().map(KeptFile::describe),
            catalog: upload.catalog.as_ref().map(KeptFile::describe),
            draft: upload.draft,
        };
        self.record(sequence, author, Verb::Upload, row, Some(revision));
    }

    fn record(
        &mut self,
        sequence: i64,
        author: &str,
        action: Verb,
        row: FamilyRow,
        revision: Option<Revision>,
    ) {
        let mut line = Line {
            sequence,
            id: row.id,
            revision: row.revision,
            author: author.to_owned(),
            time: catalog::now(),
            action,
            original: None,
            catalog: None,
            family: None,
        };
        (self.plan.contents).push(revision.as_ref().map(|_| row.contents));
        self.size_bytes += OVERHEAD_BYTES;
        if let Some(Revision {
            mut draft,
            original,
            catalog,
        }) = revision
        {
            self.size_bytes += draft.size_bytes();
            // A family keeps the spelling that it was first given, and its tags.
            draft.name.name.clone_from(&row.name);
            draft.name.collection.clone_from(&row.collection);
            draft.tags.clone_from(&row.tags);
            (line.original, line.catalog, line.family) = (original, catalog, Some(draft));
        }
        self.plan.lines.push(line);
        self.known.put(row.clone());
        self.plan.families.insert(row.id, row);
    }
}

fn unchanged(row: &FamilyRow, mut warnings: Vec<String>) -> Outcome {
    if row.retired {
        warnings.push("This family is retired. Restore it to find it in the library.".to_owned());
    }
    accepted(UploadStatus::Unchanged, row, warnings)
}

fn accepted(status: UploadStatus, row: &FamilyRow, warnings: Vec<String>) -> Outcome {
    Outcome::Accepted {
        status,
        id: row.id,
        type_count: row.contents.type_count,
        warnings,
    }
}
