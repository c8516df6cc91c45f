//! Opening the catalog, its leases, and what guards a commit.

use std::{fs, time::Duration};

use catalog::{Catalog, Commit, Contents, Error, FamilyRow, Lease, OpenError};
use model::family::FamilyId;
use store::{Change, Checksum, Key, MemberId, Object, Placement, Registry};
use tempfile::TempDir;

const HOUR: Duration = Duration::from_secs(3600);

async fn open(folder: &TempDir) -> Result<Catalog, OpenError> {
    Catalog::open(&crate::test_catalog(folder.path())).await
}

pub async fn fresh() -> (Catalog, TempDir) {
    let folder = TempDir::new().unwrap();
    (open(&folder).await.unwrap(), folder)
}

async fn lease(catalog: &Catalog, holder: &str, term: Duration) -> Option<Lease> {
    catalog.lease("clean-up", holder, term).await.unwrap()
}

async fn run(catalog: &Catalog, sql: &'static str) {
    sqlx::query(sql).execute(catalog.pool()).await.unwrap();
}

#[tokio::test]
async fn every_sqlite_connection_syncs_its_commits() {
    let (catalog, _folder) = fresh().await;
    let mut held = Vec::new();
    for _ in 0..3 {
        let mut connection = catalog.pool().acquire().await.unwrap();
        let query = "SELECT * FROM pragma_journal_mode, pragma_synchronous";
        let found = sqlx::query_as::<_, (String, i64)>(query).fetch_one(&mut *connection);
        assert_eq!(found.await.unwrap(), ("wal".to_owned(), 2));
        held.push(connection);
    }
}

#[tokio::test]
async fn a_newer_catalog_is_refused() {
    let (catalog, folder) = fresh().await;
    let newer =
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                 SELECT 9999, 'from a later release', TRUE, checksum, 0
         FROM _sqlx_migrations WHERE version = 1";
    run(&catalog, newer).await;
    let error = open(&folder).await.unwrap_err();
    assert!(matches!(error, OpenError::Newer(9999)), "{error}");
}

#[tokio::test]
async fn a_file_that_is_no_sqlite_database_is_refused_with_the_cause() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("catalog.sqlite"), "notes ".repeat(200)).unwrap();
    let error = open(&folder).await.unwrap_err().to_string();
    assert!(error.contains("not a database"), "{error}");
}

#[tokio::test]
async fn a_lease_has_one_holder_until_it_is_released() {
    let (catalog, _folder) = fresh().await;
    let first = lease(&catalog, "a", HOUR).await.unwrap();
    assert!(lease(&catalog, "b", HOUR).await.is_none());
    assert!(lease(&catalog, "a", HOUR).await.is_some());
    assert!(catalog.lease("resync", "b", HOUR).await.unwrap().is_some());

    catalog.release(first).await.unwrap();
    assert!(lease(&catalog, "b", HOUR).await.is_some());
}

#[tokio::test]
async fn a_holder_that_was_paused_can_do_nothing() {
    let (catalog, _folder) = fresh().await;
    let paused = lease(&catalog, "a", Duration::ZERO).await.unwrap();
    let current = lease(&catalog, "b", HOUR).await.unwrap();

    let refused = catalog.void_abandoned(&paused, HOUR).await;
    assert!(matches!(refused, Err(Error::LeaseLost(_))));
    catalog.release(paused).await.unwrap();
    catalog.void_abandoned(&current, HOUR).await.unwrap();
}

#[tokio::test]
async fn sequence_numbers_are_not_given_again_after_a_restart() {
    let (catalog, folder) = fresh().await;
    assert_eq!(catalog.reserve_sequences(10).await.unwrap(), 1);
    catalog.close().await;
    let reopened = open(&folder).await.unwrap();
    assert_eq!(reopened.reserve_sequences(1).await.unwrap(), 11);
}

/// A pending pack that creates a family called `name`, planned on an empty library.
async fn creation(catalog: &Catalog, name: &str) -> Commit {
    let member = Change::AddMember {
        group: "main".into(),
        id: MemberId(1),
        location: "a".into(),
    };
    let first_start = [Change::AddGroup("main".into()), member];
    catalog.change(0, &first_start).await.unwrap();
    let sequence = catalog.reserve_sequences(1).await.unwrap();
    let bytes = sequence.to_string().into_bytes();
    let checksum = Checksum::of(&bytes);
    let pack = Key::new("v1/packs", sequence, checksum, "");
    let object = Object {
        key: pack.clone(),
        bytes: bytes.into(),
    };
    assert!(catalog.add_pending(1, "main", &[object]).await.unwrap());
    let family = FamilyRow {
        tags: Vec::new(),
        id: FamilyId(sequence),
        name: name.into(),
        name_key: name.into(),
        collection: String::new(),
        collection_key: String::new(),
        template: false,
        retired: false,
        revision: 1,
        contents: Contents {
            type_count: 0,
            content: checksum,
            original: None,
            catalog: None,
        },
    };
    Commit {
        based_on: 0,
        name_keys: vec![name.into()],
        pack,
        records: 1,
        json_bytes: 1,
        files: Vec::new(),
        placement: Placement::new("main", vec![MemberId(1)], 1),
        families: vec![family],
        revisions: Vec::new(),
    }
}

#[tokio::test]
async fn a_commit_conflicts_only_if_a_name_that_it_read_has_changed() {
    let (catalog, _folder) = fresh().await;
    let winner = creation(&catalog, "door").await;
    let loser = creation(&catalog, "door").await;
    let bystander = creation(&catalog, "window").await;

    assert_eq!(catalog.commit(&winner).await.unwrap(), 1);
    assert!(matches!(catalog.commit(&loser).await, Err(Error::Conflict)));
    assert_eq!(catalog.commit(&bystander).await.unwrap(), 2);
}

#[tokio::test]
async fn a_void_object_cannot_commit() {
    let (catalog, _folder) = fresh().await;
    let slow = creation(&catalog, "door").await;
    let lease = lease(&catalog, "a", HOUR).await.unwrap();
    catalog
        .void_abandoned(&lease, Duration::ZERO)
        .await
        .unwrap();
    assert!(matches!(catalog.commit(&slow).await, Err(Error::Conflict)));
}

#[tokio::test]
async fn a_live_object_is_never_voided_or_forgotten() {
    let (catalog, _folder) = fresh().await;
    let commit = creation(&catalog, "door").await;
    catalog.commit(&commit).await.unwrap();

    let keys = [commit.pack];
    assert!(!catalog.void(&keys).await.unwrap());
    let lease = lease(&catalog, "a", HOUR).await.unwrap();
    catalog
        .void_abandoned(&lease, Duration::ZERO)
        .await
        .unwrap();
    catalog.forget(&keys).await.unwrap();
    let live = catalog.live_objects(&[keys[0].checksum()]).await.unwrap();
    assert_eq!(live.len(), 1);
}
