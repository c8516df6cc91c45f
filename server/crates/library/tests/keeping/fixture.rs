//! A library in a temporary folder, and files to upload to it.

use std::{
    fs,
    ops::Deref,
    path::{Path, PathBuf},
    time::Duration,
};

use chrono::{DateTime, Utc};
use family::{Content, Entry, File};
use library::{Error, Library, OpenError, Options, Upkeep};
use model::{
    family::{Family, FamilyId, StoredFile},
    storage::MemberState,
    upload::{UploadResult, UploadStatus},
};
use serde::Deserialize;
use serde_json::{Value, json};
use sqlx::AssertSqlSafe;
use tempfile::TempDir;

pub const AUTHOR: &str = "librarian";

pub struct Fixture {
    pub library: Library,
    pub folder: TempDir,
}

impl Deref for Fixture {
    type Target = Library;

    fn deref(&self) -> &Library {
        &self.library
    }
}

impl Fixture {
    pub async fn new() -> Self {
        Self::with_members(&[]).await
    }

    /// `members` are folders beside the data folder.
    pub async fn with_members(members: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let members: Vec<_> = members.iter().map(|m| folder.path().join(m)).collect();
        let library = open(&folder.path().join("data"), &members).await.unwrap();
        Self { library, folder }
    }

    /// Another server on the same catalog and members.
    pub async fn second_node(&self) -> Library {
        open(&self.path("data"), &[]).await.unwrap()
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// One of the default members, `a` or `b`.
    pub fn member(&self, name: &str) -> PathBuf {
        self.path("data/members").join(name)
    }

    pub async fn send(&self, files: &[File]) -> Vec<UploadResult> {
        upload(self, files).await.unwrap()
    }

    /// Uploads the files of one family, and expects `status`.
    pub async fn check(&self, files: &[File], status: UploadStatus) -> UploadResult {
        let results = self.send(files).await;
        assert_eq!(statuses(&results), [status], "{results:?}");
        results[0].clone()
    }

    pub async fn create(&self, files: &[File]) -> FamilyId {
        self.check(files, UploadStatus::Created).await.id.unwrap()
    }

    pub async fn current(&self, id: FamilyId) -> Family {
        self.family(id, None).await.unwrap().family
    }

    /// Every record, in commit order.
    pub async fn records(&self) -> Vec<Record> {
        let mut records = Vec::new();
        for info in self.packs(0, u32::MAX).await.unwrap() {
            let pack = self.pack(&info).await.unwrap();
            for text in pack.frames().map(Result::unwrap) {
                records.extend(
                    text.lines()
                        .map(|line| serde_json::from_str::<Record>(line).unwrap()),
                );
            }
        }
        records
    }

    /// Each member's state, objects and missing objects.
    pub async fn health(&self) -> Vec<(MemberState, u64, u64)> {
        let status = self.store().status().await.unwrap();
        let members = status.groups[0].members.iter();
        members.map(|m| (m.state, m.objects, m.missing)).collect()
    }

    pub async fn sql(&self, statements: &str) {
        let statements = sqlx::raw_sql(AssertSqlSafe(statements));
        statements.execute(self.catalog().pool()).await.unwrap();
    }

    pub async fn count(&self, rows: &str) -> i64 {
        let query = sqlx::query_scalar(AssertSqlSafe(format!("SELECT count(*) FROM {rows}")));
        query.fetch_one(self.catalog().pool()).await.unwrap()
    }

    /// Merges any two packs or more.
    pub async fn run_merge(&self) -> Result<(), Error> {
        let lease = self.catalog().lease("merge", "test", HOUR).await;
        let upkeep = Upkeep {
            least_packs: 2,
            ..Upkeep::default()
        };
        self.merge_packs(&lease.unwrap().unwrap(), &upkeep).await
    }

    /// Runs `work` as if the process died at its commit, so that its objects stay in storage.
    pub async fn dying<T>(&self, work: impl Future<Output = Result<T, Error>>) {
        self.sql(
            "DROP TRIGGER IF EXISTS dead;
             CREATE TRIGGER dead BEFORE UPDATE OF state ON objects
             BEGIN SELECT RAISE(ABORT, 'injected'); END",
        )
        .await;
        assert!(work.await.is_err());
        self.sql("DROP TRIGGER dead").await;
    }

    pub async fn run_clean_up(&self) {
        let lease = self.catalog().lease("clean-up", "test", HOUR).await;
        let (lease, upkeep) = (lease.unwrap().unwrap(), Upkeep::default());
        self.clean_up(&lease, &upkeep).await.unwrap();
    }
}

pub const HOUR: Duration = Duration::from_secs(3600);

pub async fn open(data: &Path, members: &[PathBuf]) -> Result<Library, OpenError> {
    Library::open(Options {
        data: data.to_owned(),
        database: None,
        members: members.iter().map(|m| m.display().to_string()).collect(),
    })
    .await
}

/// Runs in a task of its own, as a request does.
pub async fn upload(library: &Library, files: &[File]) -> Result<Vec<UploadResult>, Error> {
    let (library, entries) = (library.clone(), family::read_files(files.to_vec()));
    let request = tokio::spawn(async move { library.upload(AUTHOR, entries).await });
    request.await.unwrap()
}

pub fn statuses(results: &[UploadResult]) -> Vec<UploadStatus> {
    results.iter().map(|result| result.status).collect()
}

pub fn type_names(family: &Family) -> Vec<&str> {
    family.types.iter().map(|t| t.name.as_str()).collect()
}

/// The `Width` of the first type, as saved.
pub fn width(family: &Family) -> &str {
    let mut parameters = family.types[0].parameters.iter();
    &parameters.find(|p| p.name == "Width").unwrap().value
}

pub fn door(name: &str, width_mm: u32) -> Value {
    json!({"name": name, "category": "Doors", "revit_version": 2024, "types": [
        {"name": "Standard", "parameters": [
            {"name": "Width", "kind": "length", "value": width_mm, "unit": "mm"},
            {"name": "Leaf Material", "kind": "material", "value": "Pine"},
        ]},
    ]})
}

pub fn file(path: &str, bytes: impl Into<Vec<u8>>) -> File {
    File {
        path: path.to_owned(),
        bytes: bytes.into().into(),
    }
}

pub fn json_lines(families: &[Value]) -> File {
    let lines = families.iter().map(|family| format!("{family}\n"));
    file("families.jsonl", lines.collect::<String>())
}

/// A Revit file whose bytes depend on the width alone.
pub fn revit(path: &str, width_mm: u32) -> File {
    let mut entries = family::read_files(vec![json_lines(&[door("Door", width_mm)])]);
    let Some(Entry {
        content: Content::Json(family),
        ..
    }) = entries.next()
    else {
        panic!("the door is not a family");
    };
    file(path, simulate::revit_file(&family))
}

/// A type catalog with a type for each height, named after it.
pub fn type_catalog(path: &str, heights_mm: &[u32]) -> File {
    let rows = heights_mm.iter().map(|mm| format!("H{mm},{mm}\n"));
    let rows: String = rows.collect();
    file(path, format!(",Height##LENGTH##MILLIMETERS\n{rows}"))
}

/// The files under `folder`, in order. A missing folder has none.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten() {
        match entry.unwrap().path() {
            path if path.is_dir() => files.extend(files_in(&path)),
            path => files.push(path),
        }
    }
    files.sort();
    files
}

/// The key and bytes of each object on a member.
pub fn objects_on(member: &Path) -> Vec<(String, Vec<u8>)> {
    let object = |path: PathBuf| {
        let key = path.strip_prefix(member).unwrap().display().to_string();
        (key, fs::read(path).unwrap())
    };
    files_in(&member.join("v1"))
        .into_iter()
        .map(object)
        .collect()
}

/// A line of a pack.
#[derive(Debug, Deserialize)]
pub struct Record {
    pub sequence: i64,
    pub id: FamilyId,
    pub revision: u32,
    pub time: DateTime<Utc>,
    pub action: String,
    pub family: Option<Family>,
    pub original: Option<StoredFile>,
    pub catalog: Option<StoredFile>,
}
