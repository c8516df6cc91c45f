//! Dead disks and damaged copies, as an admin meets them.

use std::{fs, path::Path};

use model::people::Role;
use serde_json::json;
use walkdir::WalkDir;

use super::stores::{Stores, is_settled};

/// Damages the member's copy of `file`.
fn damage(member: &Path, file: &[u8]) {
    let mut paths = WalkDir::new(member).into_iter().flatten();
    let copy = paths.find(|entry| fs::read(entry.path()).is_ok_and(|bytes| bytes == file));
    fs::write(copy.unwrap().path(), vec![7; file.len()]).unwrap();
}

#[tokio::test]
async fn a_group_with_a_dead_disk_is_degraded_until_that_is_replaced() {
    let mut stores = Stores::open().await;
    let (dead, folder) = (stores.member(1).await, stores.folder(1).await);
    stores.unmount(1).await;
    stores.add_door("Fir").await;
    let verdict = stores.verdict().await;
    assert_eq!(verdict["safety"], "degraded");
    assert!(
        verdict["summary"]
            .as_str()
            .unwrap()
            .contains("1 of its 2 members is down")
    );
    let member = stores.admin.get("/storage").await.json(200)["groups"][0]["members"][1].take();
    assert_eq!([&member["state"], &member["fault"]], ["down", "unmounted"]);
    assert_eq!(member["missing"], 2);
    let last = stores.member(0).await;
    stores
        .delete(&last)
        .await
        .assert_problem(409, "last good copy");

    let replacement = format!("{dead}/replacement");
    stores
        .admin
        .post(&replacement, json!({"url": folder}))
        .await
        .json(201);
    stores.until(is_settled).await;
    stores.assert_safe().await;
    stores.unmount(0).await;
    stores.assert_readable().await;
}

#[tokio::test]
async fn with_no_quorum_uploads_are_refused_and_the_library_is_read() {
    let stores = Stores::open().await;
    let (admin, settings) = (&stores.admin, format!("{}/settings", stores.group));
    admin.put(&settings, json!({"quorum": 2})).await.json(200);
    let away = stores.unmount(1).await;

    let refused = stores.try_upload().await;
    refused.assert_problem(503, "too few members");
    assert_eq!(refused.header("retry-after"), "5");
    assert_eq!(stores.verdict().await["safety"], "critical");
    stores.assert_readable().await;
    assert_eq!(
        admin.rows("SELECT count(*) FROM families").await,
        json!([[3]])
    );
    assert_eq!(admin.visit("/readyz").await.status, 200);

    let url = format!("{}/url", stores.member(1).await);
    let empty = admin.put(&url, json!({"url": stores.spare("empty")})).await;
    empty.assert_problem(400, "cannot be used");
    admin.put(&url, json!({"url": away})).await.json(200);
    stores.try_upload().await.json(200);
}

#[tokio::test]
async fn the_last_copy_is_not_removed_unasked() {
    let mut stores = Stores::open().await;
    let (folder, away) = (stores.folder(1).await, stores.unmount(1).await);
    stores.add_door("Fir").await;
    stores.unmount(0).await;
    stores
        .admin
        .visit("/readyz")
        .await
        .assert_problem(503, "storage");
    fs::rename(away, folder).unwrap();
    stores.until(|now| now.groups[0].unreachable == 2).await;
    assert_eq!(stores.verdict().await["safety"], "critical");

    let dead = stores.member(0).await;
    stores.delete(&dead).await.assert_problem(409, "2 objects");
    stores
        .delete(&format!("{dead}?accept_loss=true"))
        .await
        .json(200);
    assert_eq!(
        stores.admin.get("/storage/lost").await.json(200)["total"],
        2
    );
}

#[tokio::test]
async fn a_scrub_repairs_what_it_can_and_names_the_families_of_the_rest() {
    let mut stores = Stores::open().await;
    let folders = [stores.folder(0).await, stores.folder(1).await];
    damage(&folders[0], &stores.families[0].1);
    for folder in &folders {
        damage(folder, &stores.families[1].1);
    }
    let started = stores.post("/storage/scrub").await.json(202);
    assert_eq!(started["scrub"]["running"], true);
    let status = stores.until(|now| !now.scrub.running).await;
    let counts = status.scrub.counts;
    assert_eq!(counts.checked, 2 * status.groups[0].objects);
    assert_eq!((counts.repaired, counts.lost), (1, 1));

    let lost = stores.admin.get("/storage/lost").await.json(200);
    assert_eq!(lost["total"], 1);
    assert_eq!(lost["objects"][0]["families"][0]["name"], "Ash");
    let summary = stores.verdict().await["summary"].take();
    assert_eq!(summary, "1 object has no good copy on any member.");

    stores.add_door("Ash").await;
    stores.until(|now| now.groups[0].lost == 0).await;
    stores.assert_readable().await;
}

#[tokio::test]
async fn scrubs_are_scheduled_and_stopped() {
    let stores = Stores::open().await;
    let set = async |days: u32, rate: u32| {
        let settings = json!({"every_days": days, "megabytes_per_second": rate});
        stores.admin.put("/storage/scrub/settings", settings).await
    };
    assert!(set(7, 20).await.json(200)["scrub"]["next_at"].is_string());
    assert!(set(0, 20).await.json(200)["scrub"]["next_at"].is_null());
    set(7, 0).await.assert_problem(400, "rate");
    stores.post("/storage/scrub").await.json(202);
    let stopped = stores.delete("/storage/scrub").await.json(200);
    assert_eq!(stopped["scrub"]["running"], false);
}

#[tokio::test]
async fn metrics_tell_what_the_page_does() {
    let stores = Stores::open().await;
    stores.unmount(1).await;
    let group = stores.first_group().await;
    let of_group = format!("group=\"{}\"", group.name);
    let of_member = format!("{of_group},member=\"{}\"", group.members[1].id);
    let expected = [
        "safety{safety=\"degraded\"} 1".to_owned(),
        "safety{safety=\"safe\"} 0".to_owned(),
        format!("group_state{{{of_group},state=\"degraded\"}} 1"),
        format!("group_objects{{{of_group}}} {}", group.objects),
        format!("group_stored_bytes{{{of_group}}} {}", group.bytes),
        format!("member_state{{{of_member},state=\"down\"}} 1"),
        format!("member_fault{{{of_member},fault=\"unmounted\"}} 1"),
        "scrub_running 0".to_owned(),
    ];
    let scraped = stores.app.user(Role::Viewer).await.get("/metrics").await;
    assert_eq!(scraped.header("content-type"), "text/plain; version=0.0.4");
    let text = scraped.text(200);
    for line in expected {
        assert!(
            text.contains(&format!("\ntallyard_storage_{line}\n")),
            "{line}\n{text}"
        );
    }
    let url = &group.members[1].url;
    assert!(!text.contains(url));
    assert!(text.contains("\ntallyard_item_list_rows 0\n"));
    assert!(stores.admin.get("/metrics").await.text(200).contains(url));
}
