//! Where a member is: as an admin types it, as the registry keeps it, and as it is shown.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use url::Url;

use crate::{Bucket, BucketError, Error};

#[derive(Clone, Debug, PartialEq)]
pub enum Location {
    Folder(PathBuf),
    Bucket(Bucket),
}

/// A member's URL without its keys, for a log.
pub fn shown(url: &str) -> String {
    Location::parse(url).map_or("an invalid URL".to_owned(), |place| place.to_string())
}

impl Location {
    /// A relative path stays relative.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        // It is not repeated, as a bucket's URL with a slip in it ends up here.
        let no_folder = || {
            Error::Invalid(
                "The member's URL does not name a folder or a bucket. Give a path such as \
                 /mnt/disk1/tallyard, or a URL that starts with file:///, s3://, gs:// or az://."
                    .to_owned(),
            )
        };
        let folder = match text.split_once("://") {
            None if text.contains(":/") && !Path::new(text).is_absolute() => None,
            None => Some(PathBuf::from(text)),
            Some((scheme, _)) if scheme.eq_ignore_ascii_case("file") => Url::parse(text)
                .ok()
                .and_then(|url| url.to_file_path().ok()),
            Some((scheme, _)) => {
                return match text.parse() {
                    Err(BucketError::Scheme) if !scheme.starts_with("http") => Err(no_folder()),
                    bucket => Ok(Self::Bucket(bucket?)),
                };
            }
        };
        let is_plain = !text.is_empty() && !text.contains(['?', '\0']);
        let folder = folder.filter(|_| is_plain);
        folder.map(Self::Folder).ok_or_else(no_folder)
    }

    pub fn from_record(record: &str, data: &Path) -> Result<Self, Error> {
        Ok(match Self::parse(record)? {
            Self::Folder(folder) => Self::Folder(data.join(folder)),
            bucket => bucket,
        })
    }

    /// A folder inside `data` is recorded relative to it, so that `data` can be moved or copied.
    pub fn to_record(&self, data: &Path) -> String {
        match self {
            Self::Folder(folder) => match folder.strip_prefix(data).ok().and_then(Path::to_str) {
                Some(relative) if Self::parse(relative).is_ok() => relative.to_owned(),
                _ => self.to_string(),
            },
            Self::Bucket(bucket) => bucket.with_keys(),
        }
    }

    /// The folders from the top of its disk or bucket down to this place.
    pub fn folders(&self) -> Vec<String> {
        match self {
            Self::Folder(folder) => {
                let names = folder.ancestors().filter_map(Path::file_name);
                let mut names: Vec<_> = names.map(|name| name.display().to_string()).collect();
                names.reverse();
                names
            }
            Self::Bucket(bucket) => bucket.folders(),
        }
    }

    /// Whether, by their names, one is the other or is inside it.
    pub fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Folder(a), Self::Folder(b)) => a.starts_with(b) || b.starts_with(a),
            (Self::Bucket(a), Self::Bucket(b)) => {
                let (ours, theirs) = (a.folders(), b.folders());
                a.shares_bucket(b) && (ours.starts_with(&theirs) || theirs.starts_with(&ours))
            }
            _ => false,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => match Url::from_file_path(folder) {
                Ok(url) => url.fmt(f),
                Err(()) => folder.display().fmt(f),
            },
            Self::Bucket(bucket) => bucket.fmt(f),
        }
    }
}
