//! Moving and tagging. Each makes a revision with the same contents, so that the history says who
//! did it, and a family's last record describes it whole.

use catalog::FamilyRow;
use model::{selection, upload::UploadStatus};
use serde_json::value::RawValue;

use super::{Halt, Planner, Revision, accepted};
use crate::{
    Error,
    command::{Label, Outcome},
    draft::Draft,
    name::Name,
    record::Verb,
};

impl Planner<'_> {
    pub(super) async fn relabel(
        &mut self,
        author: &str,
        before: FamilyRow,
        label: &Label,
    ) -> Result<Outcome, Halt> {
        let mut row = before.clone();
        match label {
            Label::Tag(tags) => {
                let all = selection::tags(before.tags.iter().chain(tags).map(String::as_str));
                row.tags = all.map_err(|fault| Halt::reject(format!("{}: {fault}", row.name)))?;
            }
            Label::Untag(tags) => row.tags.retain(|tag| !tags.contains(tag)),
            Label::Move(to) => self.move_to(&mut row, to)?,
        }
        if row == before {
            return Ok(accepted(UploadStatus::Unchanged, &row, Vec::new()));
        }
        if row.retired {
            return Err(Halt::reject(format!(
                "{} is retired. Restore it first.",
                row.name
            )));
        }
        self.require_stored(&row)?;
        let current = self
            .holdings
            .revision::<Box<RawValue>>(row.id, Some(row.revision));
        let current = current.await.map_err(|error| match error {
            Error::Storage(_) | Error::Pack(_) => {
                Halt::reject(format!("{} cannot be read. {error}", row.name))
            }
            other => other.into(),
        })?;
        let draft = tokio::task::spawn_blocking(move || Draft::from_json(current.family.get()));
        let revision = Revision {
            draft: draft.await.map_err(Error::from)?.map_err(Halt::reject)?,
            original: current.original,
            catalog: current.catalog,
        };
        row.revision += 1;
        let outcome = accepted(UploadStatus::Revised, &row, Vec::new());
        let sequence = self.next_sequence().await?;
        self.record(sequence, author, Verb::Upload, row, Some(revision));
        Ok(outcome)
    }

    fn move_to(&mut self, row: &mut FamilyRow, to: &Name) -> Result<(), Halt> {
        for other in self
            .known
            .named(&row.name_key)
            .iter()
            .filter(|it| it.id != row.id)
        {
            // The catalog checks names row by row, so one pack cannot both free a name and take it.
            self.require_stored(other)?;
            if (&other.collection_key, other.template) == (&to.collection_key, row.template) {
                let retired = if other.retired { "retired " } else { "" };
                return Err(Halt::reject(format!(
                    "That collection already has a {retired}family called {}.",
                    other.name
                )));
            }
        }
        row.collection = self.known.spell_collection(to);
        row.collection_key.clone_from(&to.collection_key);
        Ok(())
    }
}
