//! One change to the library, as a line of a pack.

use chrono::{DateTime, Utc};
use model::family::{FamilyId, StoredFile};
use serde::{Deserialize, Serialize};

use crate::draft::{Draft, write_unclosed};

/// It is flat, because serde buffers the whole of a tagged enum.
#[derive(Serialize, Deserialize)]
pub struct Line<F> {
    /// Never reused. Of two records of one family, the later has the higher number.
    pub sequence: i64,
    pub id: FamilyId,
    /// The revision that an upload made, or that a family was at when retired or restored.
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
    /// It also restores a family that was retired.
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
