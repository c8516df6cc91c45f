use model::people::Role;
use serde_json::json;

use super::app::{PASSWORD, TestApp};

#[tokio::test]
async fn an_admin_makes_and_lists_accounts() {
    let app = TestApp::new().await;
    let admin = app.admin_token();
    let create = async |name: &str, password: &str, role: &str| {
        admin
            .post(
                "/users",
                json!({"name": name, "password": password, "role": role}),
            )
            .await
    };
    let made = create(" Prüfer ", PASSWORD, "supervisor").await.json(201);
    assert_eq!(
        (&made["name"], &made["role"]),
        (&json!("Prüfer"), &json!("supervisor"))
    );

    create("PRÜFER", PASSWORD, "viewer")
        .await
        .assert_problem(409, "already has that name");
    create("a\nb", PASSWORD, "viewer")
        .await
        .assert_problem(400, "A name needs");
    create("viewer", &"x".repeat(257), "viewer")
        .await
        .assert_problem(400, "A password needs");
    create("viewer", PASSWORD, "owner")
        .await
        .assert_problem(422, "role: unknown variant");
    assert_eq!(
        admin.get("/users").await.json(200),
        json!({"users": [made]})
    );
    admin
        .patch("/users/unknown", json!({}))
        .await
        .assert_problem(404, "no such user");
}

#[tokio::test]
async fn a_change_counts_from_the_next_request() {
    let app = TestApp::new().await;
    let path = format!("/users/{}", app.account("viewer", Role::Viewer).await);
    let change = async |change| app.admin_token().patch(&path, change).await.json(200);
    let browser = app.signed_in("viewer").await;

    change(json!({"role": "librarian"})).await;
    assert_eq!(browser.get("/me").await.json(200)["role"], "librarian");

    change(json!({"disabled": true})).await;
    assert!(
        app.stranger()
            .sign_in("viewer", PASSWORD)
            .await
            .redirect()
            .ends_with("wrong-password")
    );
    change(json!({"disabled": false})).await;
    assert_eq!(
        browser.get("/me").await.status,
        401,
        "enabling does not revive old sessions"
    );

    let browser = app.signed_in("viewer").await;
    change(json!({"password": "the new password"})).await;
    assert_eq!(browser.get("/me").await.status, 401);
    assert_eq!(
        app.stranger()
            .sign_in("viewer", "the new password")
            .await
            .redirect(),
        "/"
    );
}

#[tokio::test]
async fn the_last_admin_stays() {
    let app = TestApp::new().await;
    let path = format!("/users/{}", app.account("admin", Role::Admin).await);
    let admin = app.signed_in("admin").await;
    for change in [
        json!({"role": "viewer", "password": "the new password"}),
        json!({"disabled": true}),
    ] {
        admin
            .patch(&path, change)
            .await
            .assert_problem(409, "last admin");
    }
    assert_eq!(
        app.signed_in("admin").await.get("/me").await.json(200)["role"],
        "admin"
    );
}

#[tokio::test]
async fn of_two_admins_demoted_at_once_one_stays() {
    let app = TestApp::new().await;
    let first = app.account("first admin", Role::Admin).await;
    let second = app.account("second admin", Role::Admin).await;
    let demote = async |id| {
        app.admin_token()
            .patch(&format!("/users/{id}"), json!({"role": "viewer"}))
            .await
            .status
    };
    let statuses = tokio::join!(demote(first), demote(second));
    assert!(matches!(statuses, (200, 409) | (409, 200)), "{statuses:?}");
}
