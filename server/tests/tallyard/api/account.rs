use http::Method;
use model::people::Role;
use serde_json::json;

use super::app::{PASSWORD, TestApp};

#[tokio::test]
async fn preferences_are_kept() {
    let app = TestApp::new().await;
    let viewer = app.user(Role::Viewer).await;
    let put = async |year: Option<u16>| {
        let preferences = json!({"units": "imperial", "revit_version": year});
        viewer
            .call(Method::PUT, "/me/preferences", preferences.to_string())
            .await
    };
    for year in [Some(2023), None] {
        let preferences = json!({"units": "imperial", "revit_version": year});
        let me = json!({"name": "viewer", "role": "viewer", "preferences": preferences});
        assert_eq!(put(year).await.json(200), me);
        assert_eq!(viewer.get("/me").await.json(200), me);
    }
    put(Some(23)).await.assert_problem(400, "Give its year");
}

#[tokio::test]
async fn a_new_password_ends_the_other_sessions() {
    let app = TestApp::new().await;
    let here = app.user(Role::Viewer).await;
    let elsewhere = app.signed_in("viewer").await;
    let change = async |current, new| {
        here.post("/me/password", json!({"current": current, "new": new}))
            .await
    };

    change("wrong", "the new password")
        .await
        .assert_problem(400, "current password is wrong");
    change(PASSWORD, "short")
        .await
        .assert_problem(400, "8 to 256 characters");
    assert_eq!(elsewhere.get("/me").await.status, 200);

    assert_eq!(change(PASSWORD, "the new password").await.status, 204);
    assert_eq!(here.get("/me").await.status, 200);
    assert_eq!(elsewhere.get("/me").await.status, 401);
    assert!(
        app.stranger()
            .sign_in("viewer", PASSWORD)
            .await
            .redirect()
            .ends_with("wrong-password")
    );
    assert_eq!(
        app.stranger()
            .sign_in("viewer", "the new password")
            .await
            .redirect(),
        "/"
    );
}

#[tokio::test]
async fn a_session_cannot_be_used_to_guess_its_password() {
    let app = TestApp::new().await;
    let viewer = app.user(Role::Viewer).await;
    let guess = json!({"current": "a guess", "new": "the new password"});
    for _ in 0..5 {
        assert_eq!(viewer.post("/me/password", guess.clone()).await.status, 400);
    }
    let reply = viewer.post("/me/password", guess).await;
    reply.assert_problem(429, "Try again in");
    assert!((1..=60).contains(&reply.header("retry-after").parse::<u32>().unwrap()));
}

#[tokio::test]
async fn the_admin_token_has_no_account() {
    let app = TestApp::new().await;
    let admin = app.admin_token();
    assert_eq!(admin.get("/me").await.json(200)["role"], "admin");
    admin
        .post("/tokens", json!({"name": "script"}))
        .await
        .assert_problem(403, "no account");
}
