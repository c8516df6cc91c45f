//! Opening the store, and making its first group.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    Group, MemberId, MemberRecord, Registry, RegistryError, Store,
    disk::{self, Disk},
    identity::Identity,
    location,
    member::{Fault, Member},
};

pub const FIRST_GROUP: &str = "main";
const DEFAULT_MEMBERS: [&str; 2] = ["members/a", "members/b"];

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("A member cannot be on {0}://. Give a folder, as a path or a file:// URL.")]
    UnsupportedScheme(String),
    #[error("{0:?} does not name a folder. Give a path, or a URL such as file:///mnt/disk1.")]
    BadLocation(String),
    #[error("The members {0} and {1} share a folder. Give each a folder of its own.")]
    Overlap(PathBuf, PathBuf),
    #[error(
        "{0} holds another library's storage. Start with that library's catalog, or give an \
         empty folder."
    )]
    OtherLibrary(String),
    #[error("The folder {folder} cannot be used for storage: {cause}")]
    Folder { folder: String, cause: String },
    #[error("The record of storage members failed: {0}")]
    Registry(#[from] RegistryError),
    #[error("No id could be drawn for the library: {0}")]
    Random(getrandom::Error),
}

impl Store {
    /// On first start, makes one group of `first_members`, or else of two folders in `data`.
    /// Later starts succeed even with members down.
    pub async fn open(
        registry: Arc<dyn Registry>,
        data: &Path,
        first_members: &[String],
    ) -> Result<Self, OpenError> {
        let data = prepare(data).await?;
        let wanted = first_members.iter().map(|member| location::folder(member));
        let wanted = wanted.collect::<Result<Vec<_>, _>>()?;
        let library = registry.library_id(&random_id()?).await?;

        if registry.members().await?.is_empty() {
            let records = claim_first_members(&library, &data, wanted).await?;
            registry.add_group(FIRST_GROUP, &records).await?;
        } else if !wanted.is_empty() {
            tracing::info!("members are chosen on first start; keeping those on record");
        }

        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for record in registry.members().await? {
            let member = connect(&library, &data, &record)?;
            member.check().await;
            groups.entry(record.group).or_default().push(member);
        }
        let groups = groups
            .into_iter()
            .map(|(name, members)| Group::new(name, members, registry.clone()));
        Ok(Self {
            groups: groups.collect(),
        })
    }
}

/// Identities are written before the group is recorded, so a first start that fails can be run
/// again with other members.
async fn claim_first_members(
    library: &str,
    data: &Path,
    mut wanted: Vec<PathBuf>,
) -> Result<Vec<MemberRecord>, OpenError> {
    if wanted.is_empty() {
        wanted = DEFAULT_MEMBERS.map(|member| data.join(member)).into();
    }
    let mut folders = Vec::<PathBuf>::new();
    for folder in wanted {
        let folder = prepare(&folder).await?;
        let overlaps = |other: &&PathBuf| folder.starts_with(other) || other.starts_with(&folder);
        if let Some(other) = folders.iter().find(overlaps) {
            return Err(OpenError::Overlap(other.clone(), folder));
        }
        folders.push(folder);
    }

    let mut records = Vec::new();
    for (id, folder) in (1..).zip(folders) {
        let record = MemberRecord {
            id: MemberId(id),
            group: FIRST_GROUP.to_owned(),
            location: location::to_record(&folder, data),
        };
        let member = connect(library, data, &record)?;
        member.claim().await.map_err(|fault| match fault {
            Fault::OtherLibrary => OpenError::OtherLibrary(folder.display().to_string()),
            fault => unusable(&folder, fault),
        })?;
        records.push(record);
    }
    Ok(records)
}

fn connect(library: &str, data: &Path, record: &MemberRecord) -> Result<Member, OpenError> {
    let folder = data.join(location::folder(&record.location)?);
    let disk = Disk::new(folder.clone()).map_err(|error| unusable(&folder, error))?;
    Ok(Member::new(
        record.id,
        location::url(&folder),
        Identity::new(library, record),
        Arc::new(disk),
    ))
}

/// Makes `folder` if need be, and gives its canonical path.
async fn prepare(folder: &Path) -> Result<PathBuf, OpenError> {
    let path = folder.to_owned();
    let prepared = tokio::task::spawn_blocking(move || {
        disk::create_folder(&path).and_then(|()| path.canonicalize())
    });
    let prepared = prepared.await.unwrap_or_else(|e| Err(io::Error::other(e)));
    prepared.map_err(|error| unusable(folder, error))
}

fn unusable(folder: &Path, cause: impl ToString) -> OpenError {
    OpenError::Folder {
        folder: folder.display().to_string(),
        cause: cause.to_string(),
    }
}

fn random_id() -> Result<String, OpenError> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(OpenError::Random)?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
