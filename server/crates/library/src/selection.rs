//! Changing many families at once.

use model::{
    family::FamilyId,
    selection::{self, Action, MAX_SELECTED, Refused, SelectionOutcome},
    upload::UploadStatus,
};

use crate::{
    Error, Library,
    command::{Command, Label, Outcome},
    name::Name,
};

/// Uploads take their turn between two of these.
const FAMILIES_PER_JOB: usize = 200;

impl Library {
    /// A family that cannot be changed is named, and the rest are changed.
    pub async fn change(
        &self,
        author: &str,
        ids: &[FamilyId],
        action: &Action,
    ) -> Result<SelectionOutcome, Error> {
        if ids.len() > MAX_SELECTED {
            let many = format!("At most {MAX_SELECTED} families can be changed at once.");
            return Err(Error::Invalid(many));
        }
        let label = label(action).map_err(Error::Invalid)?;
        let mut outcome = SelectionOutcome::default();
        for ids in ids.chunks(FAMILIES_PER_JOB) {
            let (mut known, mut commands) = (Vec::new(), Vec::new());
            for &id in ids {
                let Some(name_key) = self.catalog().name_key(id).await? else {
                    let reason = Error::no_family(id).to_string();
                    outcome.refused.push(Refused { id, reason });
                    continue;
                };
                let retired = *action == Action::Retire;
                known.push(id);
                commands.push(match label.clone() {
                    Some(label) => Command::Relabel {
                        id,
                        name_key,
                        label,
                    },
                    None => Command::SetRetired {
                        id,
                        name_key,
                        retired,
                    },
                });
            }
            let ticket = self.writer.submit(author, commands).await?;
            for (id, each) in known.into_iter().zip(ticket.outcomes().await?) {
                match each {
                    Outcome::Accepted {
                        status: UploadStatus::Unchanged,
                        ..
                    } => outcome.unchanged += 1,
                    Outcome::Accepted { .. } => outcome.changed += 1,
                    Outcome::Skipped(reason) | Outcome::Rejected { reason, .. } => {
                        outcome.refused.push(Refused { id, reason });
                    }
                }
            }
        }
        Ok(outcome)
    }
}

/// Retiring and restoring have none.
fn label(action: &Action) -> Result<Option<Label>, String> {
    let tags = |typed: &[String]| match selection::tags(typed.iter().map(String::as_str))? {
        none if none.is_empty() => Err("Name at least one tag.".to_owned()),
        tags => Ok(tags),
    };
    Ok(match action {
        Action::Tag { tags: typed } => Some(Label::Tag(tags(typed)?)),
        Action::Untag { tags: typed } => Some(Label::Untag(tags(typed)?)),
        Action::Move { collection } => {
            let name = Name::new(family::clean_collection(collection), String::new(), false);
            Some(Label::Move(name.map_err(|fault| fault.to_string())?))
        }
        Action::Retire | Action::Restore => None,
    })
}
