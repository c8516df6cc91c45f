//! What the writer is asked to do, and what it answers.

use bytes::Bytes;
use model::{
    family::{FamilyId, StoredFile},
    upload::UploadStatus,
};
use store::Checksum;

use crate::{draft::Draft, name::Name};

/// About what a command costs in memory, and in a pack, beside its family and its files.
pub const OVERHEAD_BYTES: usize = 1024;

#[expect(
    clippy::large_enum_variant,
    reason = "nearly every command is an upload"
)]
pub enum Command {
    Family(Upload),
    /// A type catalog that came without its family.
    Catalog {
        name: Name,
        file: KeptFile,
    },
    SetRetired {
        id: FamilyId,
        name_key: String,
        retired: bool,
    },
    Relabel {
        id: FamilyId,
        name_key: String,
        label: Label,
    },
}

/// A change to how a family is filed.
#[derive(Clone)]
pub enum Label {
    Tag(Vec<String>),
    Untag(Vec<String>),
    /// To the collection of this name.
    Move(Name),
}

/// What a revision is made of.
#[derive(Clone)]
pub struct Upload {
    pub draft: Draft,
    pub original: Option<KeptFile>,
    pub catalog: Option<KeptFile>,
}

/// An original or a type catalog.
#[derive(Clone)]
pub struct KeptFile {
    pub name: String,
    pub checksum: Checksum,
    pub bytes: Bytes,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Accepted {
        status: UploadStatus,
        id: FamilyId,
        type_count: u32,
        warnings: Vec<String>,
    },
    Skipped(String),
    Rejected {
        reason: String,
        /// The collections to choose from, if the reason is that there are several.
        collections: Vec<String>,
    },
}

impl Command {
    pub fn name_key(&self) -> &str {
        match self {
            Self::Family(upload) => &upload.draft.name.name_key,
            Self::Catalog { name, .. } => &name.name_key,
            Self::SetRetired { name_key, .. } | Self::Relabel { name_key, .. } => name_key,
        }
    }

    pub fn size_bytes(&self) -> usize {
        let payload = match self {
            Self::Family(upload) => {
                let files = upload.files().map(|file| file.bytes.len());
                upload.draft.size_bytes() + files.sum::<usize>()
            }
            Self::Catalog { file, .. } => file.bytes.len(),
            Self::SetRetired { .. } | Self::Relabel { .. } => 0,
        };
        OVERHEAD_BYTES + payload
    }
}

impl Upload {
    pub fn files(&self) -> impl Iterator<Item = &KeptFile> {
        self.original.iter().chain(&self.catalog)
    }

    pub fn contents(&self) -> catalog::Contents {
        catalog::Contents {
            type_count: self.draft.type_count,
            content: self.draft.checksum,
            original: self.original.as_ref().map(|file| file.checksum),
            catalog: self.catalog.as_ref().map(|file| file.checksum),
        }
    }
}

impl KeptFile {
    pub fn new(file: family::File) -> Self {
        Self {
            name: file.name(),
            checksum: Checksum::of(&file.bytes),
            bytes: file.bytes,
        }
    }

    pub fn by_checksum(&self) -> (Checksum, Bytes) {
        (self.checksum, self.bytes.clone())
    }

    pub fn to_file(&self) -> family::File {
        family::File {
            path: self.name.clone(),
            bytes: self.bytes.clone(),
        }
    }

    pub fn describe(&self) -> StoredFile {
        StoredFile {
            name: self.name.clone(),
            size_bytes: self.bytes.len() as u64,
            blake3: self.checksum.to_string(),
        }
    }
}

impl Outcome {
    pub fn rejected(reason: impl ToString) -> Self {
        Self::Rejected {
            reason: reason.to_string(),
            collections: Vec::new(),
        }
    }
}
