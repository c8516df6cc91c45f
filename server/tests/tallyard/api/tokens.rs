use http::Method;
use model::people::Role;
use serde_json::json;

use super::app::{Client, TestApp};

/// Gives the token's path in the API, and a client that sends it.
async fn token(app: &TestApp, owner: &Client, role: Role) -> (String, Client) {
    let made = owner
        .post("/tokens", json!({"name": "script", "role": role}))
        .await
        .json(201);
    let path = format!("/tokens/{}", made["token"]["id"].as_str().unwrap());
    (path, app.bearer(made["secret"].as_str().unwrap()))
}

#[tokio::test]
async fn a_token_works_until_it_is_revoked() {
    let app = TestApp::new().await;
    let librarian = app.user(Role::Librarian).await;
    let (path, script) = token(&app, &librarian, Role::Librarian).await;
    let listed = async || librarian.get("/tokens").await.json(200)["tokens"].take();
    assert!(listed().await[0]["last_used_at"].is_null());
    assert_eq!(script.get("/me").await.json(200)["name"], "librarian");
    assert!(listed().await[0]["last_used_at"].is_string());

    assert_eq!(librarian.call(Method::DELETE, &path, "").await.status, 204);
    script.get("/me").await.assert_problem(401, "revoked");
    assert_eq!(listed().await, json!([]));
}

#[tokio::test]
async fn only_an_admin_sees_and_revokes_other_peoples() {
    let app = TestApp::new().await;
    let (viewer, librarian) = (
        app.user(Role::Viewer).await,
        app.user(Role::Librarian).await,
    );
    let admin = app.user(Role::Admin).await;
    let (path, _) = token(&app, &viewer, Role::Viewer).await;

    assert_eq!(
        librarian.get("/tokens").await.json(200),
        json!({"tokens": []})
    );
    librarian
        .call(Method::DELETE, &path, "")
        .await
        .assert_problem(404, "no such token");
    assert_eq!(
        admin.get("/tokens").await.json(200)["tokens"][0]["owner"],
        "viewer"
    );
    assert_eq!(admin.call(Method::DELETE, &path, "").await.status, 204);
}

#[tokio::test]
async fn a_lesser_token_cannot_make_or_revoke_a_greater() {
    let app = TestApp::new().await;
    let admin = app.user(Role::Admin).await;
    let (greater, _) = token(&app, &admin, Role::Admin).await;
    let (_, lesser) = token(&app, &admin, Role::Viewer).await;
    for role in [Role::Librarian, Role::Supervisor, Role::Admin] {
        let reply = lesser
            .post("/tokens", json!({"name": "more", "role": role}))
            .await;
        reply.assert_problem(403, "your role is viewer");
    }
    assert_eq!(lesser.call(Method::DELETE, &greater, "").await.status, 404);
}

#[tokio::test]
async fn a_token_allows_no_more_than_its_owner_now_may() {
    let app = TestApp::new().await;
    let owner = format!("/users/{}", app.account("librarian", Role::Librarian).await);
    let (_, script) = token(&app, &app.signed_in("librarian").await, Role::Librarian).await;
    for (owners, tokens) in [
        ("viewer", "viewer"),
        ("supervisor", "viewer"),
        ("librarian", "librarian"),
    ] {
        app.admin_token()
            .patch(&owner, json!({"role": owners}))
            .await
            .json(200);
        assert_eq!(script.get("/me").await.json(200)["role"], tokens);
    }
    app.admin_token()
        .patch(&owner, json!({"disabled": true}))
        .await
        .json(200);
    script.get("/me").await.assert_problem(401, "disabled");
}

#[tokio::test]
async fn names_and_numbers_of_tokens_are_limited() {
    let app = TestApp::new().await;
    let viewer = app.user(Role::Viewer).await;
    viewer
        .post("/tokens", json!({"name": ""}))
        .await
        .assert_problem(400, "1 to 64 characters");
    for _ in 0..100 {
        token(&app, &viewer, Role::Viewer).await;
    }
    viewer
        .post("/tokens", json!({"name": "more"}))
        .await
        .assert_problem(409, "Revoke one");
}
