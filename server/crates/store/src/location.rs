//! Where a member is: as an admin types it, as the registry keeps it, and on this machine.

use std::path::{Path, PathBuf};

use url::Url;

use crate::OpenError;

/// The folder that a `file://` URL or a plain path names. A relative path stays relative.
pub fn folder(location: &str) -> Result<PathBuf, OpenError> {
    if location.trim().is_empty() {
        return Err(OpenError::BadLocation(location.to_owned()));
    }
    match location.split_once("://") {
        None => Ok(location.into()),
        Some((scheme, _)) if scheme.eq_ignore_ascii_case("file") => Url::parse(location)
            .ok()
            .and_then(|url| url.to_file_path().ok())
            .ok_or_else(|| OpenError::BadLocation(location.to_owned())),
        // The rest of such a URL may hold a secret.
        Some((scheme, _)) => Err(OpenError::UnsupportedScheme(scheme.to_owned())),
    }
}

/// A folder inside `data` is recorded relative to it, so that `data` can be moved or copied.
pub fn to_record(folder: &Path, data: &Path) -> String {
    match folder.strip_prefix(data).ok().and_then(Path::to_str) {
        Some(relative) if !relative.is_empty() => relative.to_owned(),
        _ => url(folder),
    }
}

pub fn url(folder: &Path) -> String {
    Url::from_file_path(folder).map_or_else(|()| folder.display().to_string(), String::from)
}
