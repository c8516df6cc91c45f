use base64::{Engine, prelude::BASE64_STANDARD};
use model::{family::Picture, people::Role};
use serde_json::json;

use super::app::TestApp;
use crate::doors;

#[tokio::test]
async fn a_family_as_json_can_be_imported_again() {
    let app = TestApp::new().await;
    let client = app.admin_token();
    let path = client
        .upload_one(
            "Flush.json",
            doors::json("Flush", "Oak").to_string().as_bytes(),
        )
        .await;
    let family = client.get(&path).await.json(200);
    assert_eq!(family["types"][0]["parameters"][0]["number"], 0.9);

    let download = client.get(&format!("{path}/json")).await;
    assert_eq!(download.json(200), family);
    assert!(
        download
            .header("content-disposition")
            .starts_with("attachment; filename=\"Flush.json\"")
    );
    assert_eq!(
        client.upload(&[("Flush.json", &download.body)]).await[0]["status"],
        "unchanged"
    );
    for file in ["original", "catalog", "thumbnail"] {
        client
            .get(&format!("{path}/{file}"))
            .await
            .assert_problem(404, "");
    }
}

#[tokio::test]
async fn each_revision_keeps_its_bytes_its_author_and_its_changes() {
    let app = TestApp::new().await;
    let librarian = app.user(Role::Librarian).await;
    let (oak, pine) = (doors::rfa("门", "Oak"), doors::rfa("门", "Pine"));
    let path = librarian.upload_one("doors/门.rfa", &oak).await;
    assert_eq!(librarian.upload_one("doors/门.rfa", &pine).await, path);
    assert_eq!(
        librarian.upload_one("doors/门.txt", doors::CATALOG).await,
        path
    );
    let get = async |rest: &str| librarian.get(&format!("{path}{rest}")).await;

    assert_eq!(get("/original?revision=1").await.body, oak);
    assert_eq!(get("/catalog").await.body, doors::CATALOG);
    let original = get("/original").await;
    assert_eq!(original.body, pine);
    assert_eq!(original.header("content-type"), "application/octet-stream");
    assert!(
        original
            .header("content-disposition")
            .ends_with("filename*=UTF-8''%E9%97%A8.rfa")
    );

    let latest = &get("/revisions").await.json(200)["revisions"][0];
    assert_eq!(
        (&latest["revision"], &latest["author"]),
        (&json!(3), &json!("librarian"))
    );
    let changes = get("/revisions/2/changes").await.json(200);
    let change = json!({
        "change": "value", "type_name": "900 x 2100", "parameter": "Leaf Material", "before": "Oak", "after": "Pine",
    });
    assert!(
        changes["changes"].as_array().unwrap().contains(&change),
        "{changes}"
    );
    get("?revision=4").await.assert_problem(404, "revision");
    get("?revision=last").await.assert_problem(400, "revision");
}

#[tokio::test]
async fn a_thumbnail_is_cached_only_under_its_revision() {
    let app = TestApp::new().await;
    let client = app.admin_token();
    let mut door = doors::json("Flush", "Oak");
    door["thumbnail"] = BASE64_STANDARD.encode(Picture::PNG_SIGNATURE).into();
    let path = client
        .upload_one("Flush.json", door.to_string().as_bytes())
        .await;

    let latest = client.get(&format!("{path}/thumbnail")).await;
    assert_eq!(latest.body, Picture::PNG_SIGNATURE);
    assert_eq!(latest.header("content-type"), "image/png");
    assert_eq!(latest.header("cache-control"), "no-store");
    let first = client.get(&format!("{path}/thumbnail?revision=1")).await;
    assert_eq!(
        first.header("cache-control"),
        "private, max-age=31536000, immutable"
    );
    assert_eq!(first.header("vary"), "cookie");
}

#[tokio::test]
async fn a_retired_family_leaves_queries_until_it_is_restored() {
    let app = TestApp::new().await;
    let client = app.admin_token();
    let path = client
        .upload_one("Flush.rfa", &doors::rfa("Flush", "Oak"))
        .await;
    for (action, retired, count) in [
        ("retire", true, 0),
        ("retire", true, 0),
        ("restore", false, 1),
    ] {
        assert_eq!(
            client.form(&format!("{path}/{action}"), &[]).await.status,
            204
        );
        assert_eq!(client.get(&path).await.json(200)["retired"], retired);
        assert_eq!(
            client.rows("SELECT count(*) FROM families").await,
            json!([[count]])
        );
    }
}

#[tokio::test]
async fn an_unknown_id_of_any_shape_is_not_found() {
    let app = TestApp::new().await;
    for id in ["7", "-1", "door", "99999999999999999999", "%FF"] {
        app.admin_token()
            .get(&format!("/families/{id}"))
            .await
            .assert_problem(404, id);
        app.admin_token()
            .form(&format!("/families/{id}/retire"), &[])
            .await
            .assert_problem(404, id);
    }
}
