//! PostgreSQL, with one superuser who needs a password.

use std::{
    env, fs,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    os::unix::{
        fs::{MetadataExt, chown},
        process::CommandExt,
    },
    path::Path,
    process::Command,
};

use tempfile::TempDir;

use super::{Port, installed};

pub const USER: &str = "tests";
pub const PASSWORD: &str = "the-tests-database-password";

/// PostgreSQL will not run as root.
const NOBODY: u32 = 65534;

/// It is stopped, and its data deleted, when dropped. Its methods block.
pub struct Postgres {
    port: Port,
    folder: TempDir,
}

impl Postgres {
    pub fn start(databases: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("password"), PASSWORD).unwrap();
        if folder.path().metadata().unwrap().uid() == 0 {
            for path in [folder.path(), &folder.path().join("password")] {
                chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
            }
        }
        let server = Self {
            port: Port::claim(),
            folder,
        };
        let mut initdb = server.command("initdb");
        initdb.args(["--no-sync", "--no-locale", "--encoding=UTF8"]);
        server.run(initdb.args(["--auth=scram-sha-256", "--pwfile=password", "-U", USER]));
        server.restart();
        for database in databases {
            server.execute("postgres", &format!("CREATE DATABASE {database}"));
        }
        server
    }

    /// With the password. It is the same after a restart.
    pub fn url(&self, database: &str) -> String {
        let port = self.port.number;
        format!("postgres://{USER}:{PASSWORD}@127.0.0.1:{port}/{database}")
    }

    /// Runs statements, and gives the rows as lines with `|` between their values.
    pub fn execute(&self, database: &str, sql: &str) -> String {
        let mut psql = self.command("psql");
        psql.args(["--no-psqlrc", "--quiet", "--no-align", "--tuples-only"]);
        self.run(psql.args(["--command", sql, &self.url(database)]))
    }

    /// Ends it at once, as a crash would.
    pub fn stop(&self) {
        let mut stop = self.command("pg_ctl");
        let _ = stop.args(["stop", "--mode=immediate"]).output();
    }

    /// Starts it on the data that it had, stopping it first if it runs.
    pub fn restart(&self) {
        self.stop();
        let options = format!("-h 127.0.0.1 -p {} -k '' -F -N 200", self.port.number);
        let mut start = self.command("pg_ctl");
        self.run(start.args(["start", "--timeout=120", "--log=log", "-o", &options]));
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(installed("initdb").with_file_name(program));
        command
            .current_dir(&self.folder)
            .env_clear()
            .env("PGDATA", self.folder.path().join("data"))
            .env("PGCLIENTENCODING", "UTF8");
        if self.folder.path().metadata().unwrap().uid() == NOBODY {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    fn run(&self, command: &mut Command) -> String {
        let output = command.output().unwrap();
        assert!(
            output.status.success(),
            "{command:?} failed:\n{}\n{}",
            String::from_utf8_lossy(&output.stderr),
            fs::read_to_string(self.folder.path().join("log")).unwrap_or_default(),
        );
        String::from_utf8(output.stdout).unwrap()
    }
}

/// Names the server on which [`test_catalog`] makes databases.
const SHARED_SERVER: &str = "TALLYARD_TEST_POSTGRES";

/// Runs this binary's tests whose names have `filter` once more, with their catalogs on PostgreSQL.
pub fn repeat_tests(filter: &str) {
    if env::var_os(SHARED_SERVER).is_some() {
        return;
    }
    let server = Postgres::start(&[]);
    let mut tests = Command::new(env::current_exe().unwrap());
    tests.args([filter, "--skip", "sqlite", "--test-threads", "4"]);
    let output = tests.env(SHARED_SERVER, server.url("")).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{report}");
    let made = server.execute(
        "postgres",
        "SELECT count(*) FROM pg_database WHERE datname ~ '^test_'",
    );
    assert_ne!(made.trim(), "0", "{report}");
}

/// The URL of a test's catalog, which is the same each time for one `folder`.
pub fn test_catalog(folder: &Path) -> String {
    let Ok(server) = env::var(SHARED_SERVER) else {
        return format!(
            "sqlite:{}?mode=rwc",
            folder.join("catalog.sqlite").display()
        );
    };
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(folder);
    let mut create = Command::new(installed("initdb").with_file_name("psql"));
    create.args(["--command", &format!("CREATE DATABASE test_{hash:x}")]);
    // It fails if the database is there already.
    create.arg(format!("{server}postgres")).output().unwrap();
    format!("{server}test_{hash:x}")
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stop();
    }
}
