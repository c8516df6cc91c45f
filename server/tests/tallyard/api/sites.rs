use serde_json::json;

use super::depot::{self, DOOR, MILK, SALT, VAULT};

#[tokio::test]
async fn a_site_is_listed_with_its_counts_and_can_be_replaced() {
    let (_app, admin) = depot::open().await;
    admin.hear(MILK, DOOR, 0..3).await;
    admin.hear(SALT, VAULT, 0..3).await;
    let listed = &admin.get("/sites").await.json(200)["sites"][0];
    assert_eq!(
        (&listed["id"], &listed["tags"]),
        (&json!("depot"), &json!(2))
    );

    let mut site = admin.get("/sites/depot").await.json(200);
    site["name"] = json!("North depot");
    let mut saved = admin.put("/sites/depot", site.clone()).await.json(200);
    let versions = [&mut site, &mut saved].map(|it| it.as_object_mut().unwrap().remove("version"));
    assert_ne!(versions[0], versions[1]);
    assert_eq!(saved, site);
    let live = admin.get("/sites/depot/live").await.json(200);
    assert_eq!(live["site"], site);
    assert_eq!(live["zones"][1]["count"], 1);
}

#[tokio::test]
async fn a_save_that_names_a_version_replaces_no_other() {
    let (_app, admin) = depot::open().await;
    let loaded = admin.get("/sites/depot").await.json(200);
    let over = format!(
        "/sites/depot?version={}",
        loaded["version"].as_str().unwrap()
    );
    let first = admin.put(&over, json!({"name": "First"})).await.json(200);
    let again = admin.put(&over, json!({"name": "First"})).await.json(200);
    assert_eq!(again, first);

    for (path, words) in [
        (&*over, "Someone else has saved"),
        ("/sites/depot?version=none", "already has the id"),
        ("/sites/annex?version=1", "no site with the id annex"),
    ] {
        let reply = admin.put(path, json!({"name": "Second"})).await;
        reply.assert_problem(409, words);
    }
    assert_eq!(admin.get("/sites/depot").await.json(200), first);
    admin
        .put("/sites/annex?version=none", json!({}))
        .await
        .json(200);
}

#[tokio::test]
async fn a_wrong_site_is_refused_and_changes_nothing() {
    let (_app, admin) = depot::open().await;
    let before = admin.get("/sites/depot").await.json(200);
    for (pointer, value, status, words) in [
        ("/id", "annex", 400, "\"annex\""),
        ("/antennas/0/zone", "attic", 400, "attic"),
        ("/zones/0/kind", "stairs", 422, "zones[0].kind"),
    ] {
        let mut site = before.clone();
        *site.pointer_mut(pointer).unwrap() = json!(value);
        let reply = admin.put("/sites/depot", site).await;
        reply.assert_problem(status, words);
    }
    assert_eq!(admin.get("/sites/depot").await.json(200), before);
}

#[tokio::test]
async fn an_unknown_site_is_named() {
    let (_app, admin) = depot::open().await;
    for path in ["", "/live", "/events"] {
        let reply = admin.get(&format!("/sites/annex{path}")).await;
        reply.assert_problem(404, "annex");
    }
    for path in ["/sites/annex/reads", "/sites/annex/sensors"] {
        admin
            .post_text(path, "[]")
            .await
            .assert_problem(404, "annex");
    }
}
