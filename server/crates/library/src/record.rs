//! One change to the library, as a line of a pack.

use chrono::{DateTime, Utc};
use model::family::{Family, FamilyId, StoredFile};
use serde::{Deserialize, Serialize, de};

use crate::draft::{Draft, write_unclosed};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Line<Family>")]
pub struct Record {
    /// Never reused. Of two records of one family, the later has the higher number.
    pub sequence: i64,
    pub id: FamilyId,
    /// The revision that an upload made, or that a family was at when retired or restored.
    pub revision: u32,
    pub author: String,
    pub time: DateTime<Utc>,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
#[expect(
    clippy::large_enum_variant,
    reason = "nearly every record is an upload"
)]
pub enum Action {
    /// It also restores a family that was retired.
    Upload {
        family: Family,
        original: Option<StoredFile>,
        catalog: Option<StoredFile>,
    },
    Retire,
    Restore,
}

/// A record as it is stored. It is flat, because serde buffers the whole of a tagged enum.
#[derive(Serialize, Deserialize)]
pub struct Line<F> {
    pub sequence: i64,
    pub id: FamilyId,
    pub revision: u32,
    pub author: String,
    pub time: DateTime<Utc>,
    pub action: Verb,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub original: Option<StoredFile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub catalog: Option<StoredFile>,
    /// Written by [`Line::write`].
    #[serde(skip_serializing)]
    pub family: Option<F>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Upload,
    Retire,
    Restore,
}

impl Line<Draft> {
    pub fn write(&self, out: &mut Vec<u8>) -> serde_json::Result<()> {
        if let Some(draft) = &self.family {
            write_unclosed(out, self)?;
            out.extend_from_slice(br#""family":"#);
            draft.write_json(out)?;
            out.push(b'}');
        } else {
            serde_json::to_writer(&mut *out, self)?;
        }
        out.push(b'\n');
        Ok(())
    }
}

impl TryFrom<Line<Family>> for Record {
    type Error = serde_json::Error;

    fn try_from(line: Line<Family>) -> serde_json::Result<Self> {
        let missing = || <Self::Error as de::Error>::missing_field("family");
        let action = match line.action {
            Verb::Upload => Action::Upload {
                family: line.family.ok_or_else(missing)?,
                original: line.original,
                catalog: line.catalog,
            },
            Verb::Retire => Action::Retire,
            Verb::Restore => Action::Restore,
        };
        Ok(Self {
            sequence: line.sequence,
            id: line.id,
            revision: line.revision,
            author: line.author,
            time: line.time,
            action,
        })
    }
}
