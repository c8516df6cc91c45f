//! Growing and shrinking storage.

use model::storage::GroupState;
use serde_json::json;

use super::{
    audit::logged,
    stores::{Stores, is_settled},
};

#[tokio::test]
async fn a_new_member_fills_and_an_old_one_drains_away() {
    let stores = Stores::open().await;
    let (admin, old) = (&stores.admin, stores.member(0).await);
    let new = json!({"url": stores.spare("new")});
    let added = admin.post(&format!("{}/members", stores.group), new).await;
    assert_eq!(
        added.json(201)["groups"][0]["members"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
    let group = stores.until(is_settled).await.groups.remove(0);
    assert_eq!(group.members[2].objects, group.objects);

    stores.delete(&old).await.assert_problem(409, "Drain it");
    let drain = format!("{old}/drain");
    let state = |status: serde_json::Value| status["groups"][0]["members"][0]["state"].clone();
    assert_eq!(state(stores.post(&drain).await.json(202)), "draining");
    assert_eq!(state(stores.delete(&drain).await.json(200)), "active");
    stores.post(&drain).await.json(202);
    stores.until(|now| now.groups[0].members[0].removable).await;
    stores.delete(&old).await.json(200);

    assert_eq!(stores.first_group().await.members.len(), 2);
    stores.assert_readable().await;
    let notes = logged(admin, "area=storage&outcome=done", "note").await;
    let (name, url) = (&group.name, &group.members[0].url);
    assert_eq!(notes.len(), 5);
    assert_eq!(notes[0], format!("Removed {url} of the group {name}"));
}

#[tokio::test]
async fn a_group_drains_into_another_and_is_removed() {
    let mut stores = Stores::open().await;
    let drain = format!("{}/drain", stores.group);
    stores
        .post(&drain)
        .await
        .assert_problem(409, "Add another group");
    stores.add_group("second").await.json(201);
    stores
        .delete(&stores.group)
        .await
        .assert_problem(409, "Drain the group first");

    stores.post(&drain).await.json(202);
    assert_eq!(
        stores.delete(&drain).await.json(200)["groups"][0]["state"],
        "healthy"
    );
    stores.post(&drain).await.json(202);
    stores.add_door("Fir").await;
    (stores.until(|now| now.groups[0].state == GroupState::Drained)).await;
    let folders = [stores.folder(0).await, stores.folder(1).await];
    stores.delete(&stores.group).await.json(200);
    for folder in folders {
        std::fs::remove_dir_all(folder).unwrap();
    }

    assert_eq!(stores.first_group().await.name, "second");
    stores.assert_readable().await;
}

#[tokio::test]
async fn a_full_library_refuses_uploads_until_a_group_is_added() {
    let stores = Stores::open().await;
    let settings = format!("{}/settings", stores.group);
    let capacity = json!({"capacity_bytes": stores.first_group().await.bytes});
    let status = stores.admin.put(&settings, capacity).await.json(200);
    assert_eq!(status["groups"][0]["state"], "full");
    assert_eq!(stores.verdict().await["safety"], "critical");
    stores.try_upload().await.assert_problem(503, "room");

    stores.add_group("second").await.json(201);
    stores.try_upload().await.json(200);
    assert_eq!(stores.until(is_settled).await.groups[1].objects, 1);
    stores.assert_safe().await;
}

#[tokio::test]
async fn a_wrong_step_is_refused_and_changes_nothing() {
    let stores = Stores::open().await;
    let (admin, before) = (&stores.admin, stores.first_group().await);
    let members = format!("{}/members", stores.group);
    std::fs::write(stores.spare("file"), "").unwrap();
    let wrong = [
        (json!(""), "does not name a folder"),
        (json!("disk2"), "whole path"),
        (json!(stores.spare("file/under")), "cannot be used"),
    ];
    for (url, words) in wrong {
        admin
            .post(&members, json!({"url": url}))
            .await
            .assert_problem(400, words);
    }
    let twice = admin
        .post(&members, json!({"url": before.members[0].url}))
        .await;
    twice.assert_problem(409, "share a folder");
    let empty = admin.post(&members, json!({})).await;
    empty.assert_problem(422, "missing field `url`");
    let url = json!({"url": stores.spare("new")});
    let unknown = admin.post("/storage/groups/none/members", url).await;
    unknown.assert_problem(404, "none");
    stores
        .delete(&format!("{members}/99"))
        .await
        .assert_problem(404, "99");
    stores
        .add_group(&before.name)
        .await
        .assert_problem(409, &before.name);
    stores.add_group("a/b").await.assert_problem(400, "name");
    let group = json!({"name": "second", "members": []});
    admin
        .post("/storage/groups", group)
        .await
        .assert_problem(400, "member");
    let settings = format!("{}/settings", stores.group);
    for quorum in [0, 3] {
        let refused = admin.put(&settings, json!({"quorum": quorum})).await;
        refused.assert_problem(400, "quorum");
    }
    let misspelt = admin.put(&settings, json!({"quorom": 2})).await;
    misspelt.assert_problem(422, "quorom");

    let after = stores.until(|_| true).await.groups;
    assert_eq!((after.len(), after[0].members.len()), (1, 2));
    assert_eq!(after[0].settings, before.settings);
}
