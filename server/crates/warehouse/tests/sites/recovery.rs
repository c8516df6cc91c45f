//! A site that is recovered from storage alone goes on as if nothing had happened.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use catalog::{Catalog, Recovery, Report};
use model::alert::Acknowledgement;
use store::Store;
use tempfile::TempDir;
use warehouse::{Options, Table};

use crate::{fixture::*, restarts::*};

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter();
    let files = entries
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files.map(walkdir::DirEntry::into_path).collect()
}

/// Member `a`'s objects of one kind, in order.
fn objects(data: &Path, kind: &str) -> Vec<PathBuf> {
    let mut files = files_in(&data.join("members/a"));
    files.retain(|file| file.parent().unwrap().ends_with(kind));
    files
}

/// Deletes the catalog, and recovers from one member alone.
async fn recover(data: &Path, member: &str) -> Report {
    // A crashed server's connections may still be closing, and the last deletes its journal by name.
    // So the new catalog gets a name of its own, behind a link.
    let (_, new) = tempfile::NamedTempFile::new_in(data)
        .unwrap()
        .keep()
        .unwrap();
    let file = library::catalog_file(data);
    fs::remove_file(&file).unwrap();
    std::os::unix::fs::symlink(new, &file).unwrap();
    let url = Catalog::sqlite_url(&file);
    let catalog = Catalog::open(&url).await.unwrap();
    catalog.begin_recovery().await.unwrap();
    let member = [data.join(member).display().to_string()];
    let store = Store::adopt(
        Arc::new(store::Os),
        Arc::new(catalog.clone()),
        data,
        &member,
    );
    let recovery = Recovery::survey(catalog.clone(), store.await.unwrap());
    let mut recovery = recovery.await.unwrap();
    let recovered = warehouse::recover(&mut recovery).await.unwrap();
    recovered.reopen_alerts(&recovery).await.unwrap();
    let report = recovery.finish().await.unwrap();
    catalog.close().await;
    report
}

fn losses(data: &Path) -> Vec<String> {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    runtime.block_on(recover(data, "members/a")).losses
}

/// Runs `work` on the default options, and ends with no clean stop.
fn until_crash<T>(data: &TempDir, work: impl AsyncFnOnce(&Server) -> T) -> T {
    live(data.path(), &Options::default(), work)
}

/// Runs `work` as if the process died at each commit.
async fn dying<T>(server: &Server, work: impl Future<Output = Result<T, warehouse::Error>>) {
    let trigger = "CREATE TRIGGER dead BEFORE UPDATE OF state ON objects
        BEGIN SELECT RAISE(ABORT, 'injected'); END";
    server.sql(trigger).await;
    assert!(work.await.is_err());
    server.sql("DROP TRIGGER dead").await;
}

async fn zones(server: &Server) -> Vec<String> {
    server.rows(Table::Items, &["zone"]).await
}

/// Alerts that cleared before a checkpoint come only from a backup.
async fn lasting_tables(server: &Server) -> Vec<Vec<String>> {
    let mut found = tables(server).await;
    let place = Table::ALL.iter().position(|table| *table == Table::Alerts);
    let alerts = server.rows(Table::Alerts, &["id", "cleared_at"]).await;
    found[place.unwrap()] = alerts
        .into_iter()
        .filter(|row| row.ends_with(','))
        .collect();
    found
}

#[test]
fn recoveries_along_the_way_change_no_table() {
    let bodies = bodies();
    let (unbroken, rules) = until_crash(&TempDir::new().unwrap(), async |server| {
        set_up(server).await;
        for body in &bodies {
            send(server, body).await;
        }
        (lasting_tables(server).await, server.rules())
    });
    assert!(unbroken.iter().all(|rows| !rows.is_empty()));

    let options = Options {
        archive_rows: 300,
        checkpoint_bytes: 60_000,
        retired_for: Duration::ZERO,
        ..Options::default()
    };
    let data = TempDir::new().unwrap();
    live(data.path(), &options, async |server| set_up(server).await);
    for (round, share) in bodies.chunks(bodies.len().div_ceil(4)).enumerate() {
        live(data.path(), &options, async |server| {
            for body in share {
                send(server, body).await;
            }
            server.maintain().await.unwrap();
            // In the other rounds, storage still has all that was replaced.
            if round % 2 == 1 {
                server.clean_up().await;
            }
        });
        assert_eq!(losses(data.path()), [""; 0]);
    }
    live(data.path(), &options, async |server| {
        server.clean_up().await;
        check_same(&lasting_tables(server).await, &unbroken);
        assert_eq!(server.rules(), rules);
    });
    assert_eq!(objects(data.path(), "rules").len(), 1);
}

#[test]
fn an_open_alert_comes_back_acknowledged_and_still_clears() {
    let data = TempDir::new().unwrap();
    let open = until_crash(&data, async |server| {
        server.put_site(site(SITE)).await.unwrap();
        server.rule(keep_out_of_warm()).await;
        server.hear(&stay(0..30, "warm", [1])).await;
        let seen = Acknowledgement {
            ids: vec![server.all_alerts().await[0].id.clone()],
            note: "On my way".into(),
        };
        server.acknowledge("operator", &seen).await.unwrap();
        server.stop().await;
        server.all_alerts().await
    });
    assert_eq!(losses(data.path()), [""; 0]);
    until_crash(&data, async |server| {
        assert_eq!(server.all_alerts().await, open);
        server.hear(&stay(30..120, "cold", [1])).await;
        assert!(server.all_alerts().await[0].cleared_at.is_some());
    });
}

#[test]
fn rules_and_items_come_back_with_no_site() {
    let data = TempDir::new().unwrap();
    let rules = until_crash(&data, async |server| {
        server.rule(keep_out_of_warm()).await;
        server
            .rule(serde_json::json!({"id": "slow", "kind": "dwell", "for_s": 45}))
            .await;
        server.delete_rule("keep-out").await.unwrap();
        for upload in 0..35 {
            server.list(&[(upload, "item,Oak,,,")]).await;
        }
        let unanswered = format!("epc,kind,product\n{},item,Pine\n", epc(1));
        dying(server, server.post_items(unanswered.into())).await;
        server.list(&[(2, "item,Ash,,,")]).await;
        server.rules()
    });
    assert_eq!(losses(data.path()), [""; 0]);
    until_crash(&data, async |server| {
        assert_eq!(server.rules(), rules);
        let products = server.rows(Table::Items, &["product"]).await;
        assert_eq!(products, [&["Ash"][..], &["Oak"; 34]].concat());
        server.clean_up().await;
    });
    assert_eq!(objects(data.path(), "items").len(), 2);
}

#[test]
fn an_item_list_of_several_objects_comes_back_or_says_that_one_is_missing() {
    let data = TempDir::new().unwrap();
    let listed = until_crash(&data, async |server| {
        for (tags, rest) in [
            (0..3000, "item,Oak,,,"),
            (5..9, "case,Ash,,,"),
            (8..12, "item,Elm,,,"),
        ] {
            let rows = Vec::from_iter(tags.map(|tag| (tag, rest)));
            server.list(&rows).await;
        }
        server.rows(Table::Items, &[]).await
    });
    assert_eq!(objects(data.path(), "items").len(), 3);
    assert_eq!(losses(data.path()), [""; 0]);
    until_crash(&data, async |server| {
        assert_eq!(server.rows(Table::Items, &[]).await, listed);
        server.clean_up().await;
    });

    let left = objects(data.path(), "items");
    assert_eq!(left.len(), 2, "the last upload took in the one before");
    fs::remove_file(&left[0]).unwrap();
    assert!(losses(data.path())[0].contains("lacks some uploads"));
}

#[test]
fn of_two_log_objects_for_one_position_the_committed_one_counts() {
    for is_last in [true, false] {
        let data = TempDir::new().unwrap();
        until_crash(&data, async |server| {
            server.put_site(site(SITE)).await.unwrap();
            dying(server, server.try_hear(SITE, &stay(0..5, "warm", [1]))).await;
        });
        let unanswered = objects(data.path(), "log").remove(1);
        let reads = until_crash(&data, async |server| {
            server.hear(&stay(0..5, "cold", [1])).await;
            if !is_last {
                server.hear(&stay(5..10, "cold", [1])).await;
            }
            server.rows(Table::Reads, &[]).await
        });
        if !is_last {
            // As if a server that had been paused wrote it afterwards.
            let name = unanswered.file_name().unwrap().to_str().unwrap();
            let later = name.replacen('.', ".9", 1);
            fs::rename(&unanswered, unanswered.with_file_name(later)).unwrap();
        }
        assert_eq!(losses(data.path()), [""; 0]);
        until_crash(&data, async |server| {
            assert_eq!(server.rows(Table::Reads, &[]).await, reads);
        });
    }
}

#[test]
fn a_log_is_read_on_past_a_damaged_and_a_missing_object() {
    let data = TempDir::new().unwrap();
    until_crash(&data, async |server| {
        server.put_site(site(SITE)).await.unwrap();
        for second in 0..5 {
            server.hear(&[(second, "cold", 1)]).await;
        }
    });
    let log = objects(data.path(), "log");
    fs::write(&log[2], "rot").unwrap();
    fs::remove_file(&log[4]).unwrap();
    let lost = losses(data.path());
    assert!(
        lost[0].starts_with("Part of the log of site north"),
        "{lost:?}"
    );
    assert!(lost[1].contains("a stretch of its log"), "{lost:?}");

    until_crash(&data, async |server| {
        assert_eq!(
            server.rows(Table::Reads, &["time"]).await,
            [0, 2, 4].map(time)
        );
        server.hear(&[(5, "cold", 1)]).await;
        server.stop().await;
        server.clean_up().await;
    });
    assert_eq!(losses(data.path()), [""; 0]);
    until_crash(&data, async |server| server.clean_up().await);
    assert_eq!(objects(data.path(), "log"), [log[2].clone()]);
}

#[test]
fn a_site_with_a_damaged_checkpoint_keeps_its_layout_and_history() {
    let data = TempDir::new().unwrap();
    let reads = until_crash(&data, async |server| {
        server.put_site(site(SITE)).await.unwrap();
        server.rule(keep_out_of_warm()).await;
        server.list(&[(1, "item,Oak,,,")]).await;
        server.hear(&stay(0..30, "cold", [1])).await;
        let reads = server.rows(Table::Reads, &[]).await;
        server.stop().await;
        server.clean_up().await;
        reads
    });
    fs::write(&objects(data.path(), "checkpoints")[0], "rot").unwrap();
    let lost = losses(data.path());
    assert!(
        lost.len() == 1 && lost[0].contains("checkpoint"),
        "{lost:?}"
    );
    until_crash(&data, async |server| {
        assert_eq!(server.site(SITE).unwrap().site, site(SITE));
        assert_eq!(server.rows(Table::Reads, &[]).await, reads);
        server.hear(&stay(30..60, "warm", [1])).await;
        assert_eq!(zones(server).await, ["warm"]);
        assert_eq!(server.all_alerts().await[0].product.as_deref(), Some("Oak"));
    });
}

#[test]
fn reads_expire_from_their_arrival_and_not_from_the_recovery() {
    let data = TempDir::new().unwrap();
    let arrived = until_crash(&data, async |server| {
        server.put_site(site(SITE)).await.unwrap();
        server.hear(&stay(0..5, "cold", [1])).await;
        server.stop().await;
        let query = sqlx::query_scalar::<_, i64>("SELECT arrived_ms FROM parts");
        query
            .fetch_one(server.library.catalog().pool())
            .await
            .unwrap()
    });
    losses(data.path());
    until_crash(&data, async |server| {
        let same = format!("parts WHERE arrived_ms = {arrived}");
        assert_eq!(server.count(&same).await, 1);
        let key = objects(data.path(), "reads").remove(0);
        let key = key.strip_prefix(data.path().join("members/a")).unwrap();
        let key = key.to_str().unwrap().parse().unwrap();
        let held = server.library.held_in(&key, 10).await.unwrap();
        assert_eq!(held.what, "reads of site north");
    });
}

#[test]
fn a_log_goes_on_in_another_group_and_is_whole_there_after_a_drain() {
    let data = TempDir::new().unwrap();
    let (members, away) = (data.path().join("members"), data.path().join("away"));
    let expected = until_crash(&data, async |server| {
        let store = server.library.store();
        server.put_site(site(SITE)).await.unwrap();
        server.list(&[(1, "item,Oak,,,")]).await;
        server.hear(&stay(0..30, "cold", [1])).await;
        let group = serde_json::json!({"name": "more", "members": [data.path().join("more")]});
        let group = serde_json::from_value(group).unwrap();
        store.add_group(&group).await.unwrap();

        fs::rename(&members, &away).unwrap();
        for from in [30, 45, 60] {
            server.hear(&stay(from..from + 15, "warm", [1])).await;
        }
        fs::rename(&away, &members).unwrap();
        store.drain_group("main", true).await.unwrap();
        eventually("the group is empty", async || {
            store.resync().await.unwrap();
            store.remove_group("main", false).await.is_ok()
        })
        .await;
        store.resync().await.unwrap();
        tables(server).await
    });
    fs::remove_dir_all(members).unwrap();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let report = runtime.block_on(recover(data.path(), "more"));
    assert_eq!(report.losses, [""; 0]);
    check_same(
        &until_crash(&data, async |server| tables(server).await),
        &expected,
    );
}
