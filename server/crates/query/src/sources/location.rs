//! Where a source is, as an admin types it.
//!
//! No error repeats the text, since a secret with a slip in it can land in any part of a URL.

use std::{
    fmt,
    path::{Path, PathBuf},
    str::FromStr,
};

use model::source::SourceKind;
use percent_encoding::percent_decode_str;
use sqlx::{ConnectOptions, postgres::PgConnectOptions};
use store::Bucket;
use url::Url;

const MAX_URL_BYTES: usize = 16_384;
const SQLITE_EXTENSIONS: [&str; 4] = ["sqlite", "sqlite3", "db", "db3"];
/// sqlx would write any other to the log, with its value.
const POSTGRES_SETTINGS: [&str; 5] = ["host", "sslmode", "sslrootcert", "sslcert", "sslkey"];

pub enum Location {
    /// A folder, or one file.
    Disk(PathBuf),
    Bucket(Bucket),
    Sqlite(PathBuf),
    Postgres(Box<Login>),
}

pub struct Login {
    pub options: PgConnectOptions,
    shown: String,
}

impl Location {
    pub fn kind(&self) -> SourceKind {
        match self {
            Self::Disk(_) | Self::Bucket(_) => SourceKind::Files,
            Self::Sqlite(_) => SourceKind::Sqlite,
            Self::Postgres(_) => SourceKind::Postgres,
        }
    }
}

/// Without secrets.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Disk(path) | Self::Sqlite(path) => path.display().fmt(f),
            Self::Bucket(bucket) => bucket.fmt(f),
            Self::Postgres(login) => login.shown.fmt(f),
        }
    }
}

impl FromStr for Location {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.len() > MAX_URL_BYTES || text.contains('\0') {
            return Err(format!(
                "A location is text, within the limit of {MAX_URL_BYTES} bytes."
            ));
        }
        let (scheme, rest) = text.split_once(':').unwrap_or(("", text));
        let place = rest.strip_prefix("//").unwrap_or(rest);
        match &*scheme.to_ascii_lowercase() {
            _ if Path::new(text).is_absolute() => Ok(on_disk(text.into())),
            "postgres" | "postgresql" => Ok(Self::Postgres(Box::new(login(place)?))),
            "sqlite" if Path::new(place).is_absolute() => Ok(Self::Sqlite(place.into())),
            "file" if let Ok(Ok(path)) = Url::parse(text).map(|url| url.to_file_path()) => {
                Ok(on_disk(path))
            }
            "s3" | "s3a" | "gs" | "gcs" | "az" | "azure" => {
                let bucket = text.parse::<Bucket>();
                bucket.map(Self::Bucket).map_err(|error| error.to_string())
            }
            _ => Err(
                "A location is a whole path on the server, such as /srv/prices, or a URL \
                      that starts with postgres://, s3://, gs:// or az://."
                    .to_owned(),
            ),
        }
    }
}

fn on_disk(path: PathBuf) -> Location {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if SQLITE_EXTENSIONS.iter().any(|known| extension == *known) {
        Location::Sqlite(path)
    } else {
        Location::Disk(path)
    }
}

/// Passwords are pasted with their `@`, `/` and `#` as they are, so they are cut out before a URL
/// parser could take a part of one for the host.
fn login(place: &str) -> Result<Login, String> {
    let malformed = || "Write postgres://USER:PASSWORD@HOST:PORT/DATABASE.".to_owned();
    let (person, server) = place.rsplit_once('@').ok_or_else(malformed)?;
    let (user, password) = person.split_once(':').unwrap_or((person, ""));
    let url = Url::parse(&format!("postgres://{server}")).map_err(|_| malformed())?;
    let is_whole = url.has_host() && url.path().len() > 1 && url.fragment().is_none();
    if !is_whole || user.is_empty() || place.to_ascii_lowercase().contains("password=") {
        return Err(malformed());
    }
    if url
        .query_pairs()
        .any(|(name, _)| !POSTGRES_SETTINGS.contains(&&*name))
    {
        let known = POSTGRES_SETTINGS.join(", ");
        return Err(format!(
            "The URL has an unknown setting. It may have {known}."
        ));
    }
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
    let options = PgConnectOptions::from_url(&url)
        .map_err(|_| "sslmode is one of disable, prefer, require, verify-ca and verify-full.")?
        .username(&decoded(user))
        // Even an empty one, or the server's own PGPASSWORD would be sent to this host.
        .password(&decoded(password))
        .application_name("tallyard")
        .disable_statement_logging();
    Ok(Login {
        options,
        shown: format!("postgres://{user}@{server}"),
    })
}

/// The real place of a path, which must be apart from Tallyard's data folder.
pub fn apart_from(data: &Path, path: &Path) -> Result<PathBuf, String> {
    let real = path.canonicalize();
    let real = real.map_err(|error| format!("its path cannot be opened: {error}"))?;
    let data = data.canonicalize().map_err(|error| error.to_string())?;
    if real.starts_with(&data) || data.starts_with(&real) {
        return Err("it overlaps Tallyard's own data folder, which no query may read".to_owned());
    }
    Ok(real)
}
