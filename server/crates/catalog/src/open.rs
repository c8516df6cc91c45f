//! Connecting, and bringing the schema up to date.

use std::{path::Path, time::Duration};

use sqlx::{
    AnyConnection, ConnectOptions, Connection, Executor,
    any::{AnyConnectOptions, AnyPoolOptions},
    migrate::{MigrateError, Migrator},
};
use url::form_urlencoded::byte_serialize;

use crate::Catalog;

static MIGRATIONS: Migrator = sqlx::migrate!("../../../migrations");

const MAX_CONNECTIONS: u32 = 16;
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(30);

/// In WAL mode a commit survives a power cut only with `synchronous = FULL`, and on macOS only
/// with `fullfsync`.
const SQLITE_SETTINGS: &str = "
    PRAGMA busy_timeout = 30000;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA foreign_keys = ON;
";

/// None of these repeats the URL, which may hold a password.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("The catalog database cannot be opened: {0}")]
    Connect(#[from] sqlx::Error),
    #[error(
        "The catalog database was last used by a newer Tallyard (it has schema version {0}). \
         Run that release or a later one."
    )]
    Newer(i64),
    #[error("The catalog database cannot be brought up to date: {0}")]
    Migrate(MigrateError),
}

impl Catalog {
    /// `url` is `sqlite:` or `postgres:`.
    pub async fn open(url: &str) -> Result<Self, OpenError> {
        let catalog = Self::connect(url).await?;
        let migrated = MIGRATIONS.run(&catalog.pool).await;
        migrated.map_err(|error| match error {
            MigrateError::VersionMissing(version) => OpenError::Newer(version),
            other => OpenError::Migrate(other),
        })?;
        Ok(catalog)
    }

    /// Leaves the schema as it is, for work beside a server that may be of another release.
    pub async fn connect(url: &str) -> Result<Self, OpenError> {
        sqlx::any::install_default_drivers();
        let options: AnyConnectOptions = url.parse()?;

        // A pool would retry a connection that fails, and then report only a timeout.
        let mut first = options.connect().await?;
        let is_sqlite = is_sqlite(&first);
        configure(&mut first).await?;

        let pool = AnyPoolOptions::new()
            .max_connections(MAX_CONNECTIONS)
            .acquire_timeout(ACQUIRE_TIMEOUT)
            .test_before_acquire(!is_sqlite)
            .after_connect(|connection, _| Box::pin(configure(connection)))
            .connect_with(options)
            .await?;
        first.close().await?;
        Ok(Self {
            pool,
            is_sqlite,
            fence: None,
        })
    }

    /// The same catalog on a few connections of its own, for work that must not wait behind requests.
    pub fn apart(&self, patience: Duration) -> Self {
        let options = self.pool.options().clone().max_connections(3);
        let address = AnyConnectOptions::clone(&self.pool.connect_options());
        Self {
            pool: options.acquire_timeout(patience).connect_lazy_with(address),
            ..self.clone()
        }
    }

    /// On a pool of SQLite connections that the caller has set up, such as a simulation's.
    pub fn on_sqlite(pool: sqlx::AnyPool) -> Self {
        Self {
            pool,
            is_sqlite: true,
            fence: None,
        }
    }

    /// The URL of an SQLite database in `file`, which is made if it is missing.
    pub fn sqlite_url(file: &Path) -> String {
        let escaped: String = byte_serialize(file.as_os_str().as_encoded_bytes()).collect();
        format!("sqlite:{}?mode=rwc", escaped.replace('+', "%20"))
    }
}

pub(crate) fn is_sqlite(connection: &AnyConnection) -> bool {
    connection.backend_name() == "SQLite"
}

async fn configure(connection: &mut AnyConnection) -> sqlx::Result<()> {
    if is_sqlite(connection) {
        connection.execute(SQLITE_SETTINGS).await?;
    }
    Ok(())
}
