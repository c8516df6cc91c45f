//! A backup takes tables that it has never heard of, and a restore is all or nothing.

use catalog::{Backup, BackupError, Catalog, TableRows};
use tempfile::TempDir;

/// In the order of their names, the child would come first.
const LATER_TABLES: &str = r#"
    INSERT INTO settings (name, value) VALUES ('library', 'ours');
    INSERT INTO counters (name, value) VALUES ('tickets', 0);
    CREATE TABLE shelves (id BIGINT PRIMARY KEY, "order" TEXT, load DOUBLE PRECISION);
    CREATE TABLE boxes (shelf BIGINT REFERENCES shelves (id), site TEXT REFERENCES sites (id));
    INSERT INTO shelves VALUES (1, 'the first row of a migration', NULL);
    INSERT INTO sites (id, definition) VALUES ('north', '{}');"#;

type Shelf = (i64, Option<String>, Option<f64>);

async fn fresh(then: &'static str) -> (Catalog, TempDir) {
    let folder = TempDir::new().unwrap();
    let url = crate::test_catalog(folder.path());
    let catalog = Catalog::open(&url).await.unwrap();
    for sql in [LATER_TABLES, then] {
        sqlx::raw_sql(sql).execute(catalog.pool()).await.unwrap();
    }
    (catalog, folder)
}

async fn shelves(catalog: &Catalog) -> Vec<Shelf> {
    let query = sqlx::query_as("SELECT * FROM shelves ORDER BY id");
    query.fetch_all(catalog.pool()).await.unwrap()
}

async fn backed_up() -> (Vec<u8>, Vec<Shelf>) {
    let (catalog, _folder) = fresh(
        r#"
        UPDATE shelves SET "order" = 'a ''$1'' "\
门', load = 2.0;
        INSERT INTO shelves VALUES (9007199254740993, NULL, 0.1), (-1, '7', 1e300);
        INSERT INTO sites (id, definition) VALUES ('gone', '{}');
        INSERT INTO boxes VALUES (1, 'north'), (1, 'gone'), (-1, NULL);
        WITH RECURSIVE n (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 300)
        INSERT INTO shelves (id) SELECT i FROM n;
        UPDATE counters SET value = 7;"#,
    )
    .await;
    let mut backup = Vec::new();
    catalog.back_up(&mut backup).await.unwrap();
    (backup, shelves(&catalog).await)
}

async fn restore(backup: &[u8], catalog: &Catalog) -> Result<Vec<TableRows>, BackupError> {
    Backup::open(backup)?.restore(catalog).await
}

#[tokio::test]
async fn every_value_comes_back_but_rows_that_refer_to_nothing() {
    let (backup, expected) = backed_up().await;
    let (catalog, _folder) = fresh("SELECT 1").await;
    restore(&backup, &catalog).await.unwrap();
    // As when the first was cut short before its recovery ended.
    let tables = restore(&backup, &catalog).await.unwrap();
    assert_eq!(shelves(&catalog).await, expected);
    let boxes = tables.iter().find(|table| table.table == "boxes").unwrap();
    assert_eq!((boxes.rows, boxes.left_out), (2, 1));

    let tickets = sqlx::query_scalar::<_, i64>("SELECT value FROM counters WHERE name = 'tickets'");
    assert_eq!(tickets.fetch_one(catalog.pool()).await.unwrap(), 7);
    assert_eq!(catalog.commit_number().await.unwrap(), 0);
}

#[tokio::test]
async fn a_backup_that_lacks_a_line_changes_nothing() {
    let (backup, _) = backed_up().await;
    let (catalog, _folder) = fresh("SELECT 1").await;
    let before = shelves(&catalog).await;
    let lines: Vec<_> = backup.split_inclusive(|&byte| byte == b'\n').collect();
    for missing in [1, lines.len() / 2, lines.len() - 1] {
        let short = [&lines[..missing], &lines[missing + 1..]].concat().concat();
        let refusal = restore(&short, &catalog).await;
        assert!(
            matches!(refusal, Err(BackupError::Damaged(_))),
            "{refusal:?}"
        );
        assert_eq!(shelves(&catalog).await, before);
    }
}

#[tokio::test]
async fn a_backup_of_another_library_or_a_newer_release_is_refused() {
    let (backup, _) = backed_up().await;
    let (other, _folder) = fresh("UPDATE settings SET value = 'theirs'").await;
    let refusal = restore(&backup, &other).await;
    assert!(matches!(refusal, Err(BackupError::OtherLibrary)));

    let (older, _folder) = fresh("DELETE FROM _sqlx_migrations WHERE version > 1").await;
    let refusal = restore(&backup, &older).await;
    assert!(matches!(refusal, Err(BackupError::Newer)));
}
