use model::people::Role;
use serde_json::json;
use tallyard::web;

use super::app::{Client, PASSWORD, Reply, TestApp};

async fn set_up(client: &Client, code: &str, name: &str, password: &str) -> Reply {
    client
        .form(
            "/setup",
            &[("code", code), ("name", name), ("password", password)],
        )
        .await
}

#[track_caller]
fn error_of(reply: &Reply) -> &str {
    assert!(!reply.headers.contains_key("set-cookie"));
    reply.redirect().rsplit_once("error=").unwrap().1
}

#[tokio::test]
async fn only_the_latest_code_makes_the_first_admin_and_only_once() {
    let app = TestApp::new().await;
    let owner = app.stranger();
    assert_eq!(
        error_of(&set_up(&owner, "", "admin", PASSWORD).await),
        "wrong-code"
    );
    let earlier = app.node.access.new_setup_code().await.unwrap().unwrap();
    let code = app.node.access.new_setup_code().await.unwrap().unwrap();
    let code = code.reveal();
    assert_eq!(
        error_of(&set_up(&owner, earlier.reveal(), "admin", PASSWORD).await),
        "wrong-code"
    );

    let short = set_up(&owner, code, "the admin", "short").await;
    assert_eq!(
        short.redirect(),
        format!("/setup?code={code}&name=the+admin&error=bad-password")
    );
    assert_eq!(
        error_of(&set_up(&owner, code, " ", PASSWORD).await),
        "bad-name"
    );
    assert_eq!(owner.get("/setup").await.json(200), json!({"needed": true}));

    let done = set_up(&owner, code, "admin", PASSWORD).await;
    assert_eq!(done.redirect(), "/");
    assert_eq!(
        app.following(&done).get("/me").await.json(200)["role"],
        "admin"
    );
    assert_eq!(
        owner.get("/setup").await.json(200),
        json!({"needed": false})
    );
    assert_eq!(
        error_of(&set_up(&owner, code, "second", PASSWORD).await),
        "already-set-up"
    );
    assert!(app.node.access.new_setup_code().await.unwrap().is_none());
}

#[tokio::test]
async fn a_code_sent_twice_at_once_makes_one_admin() {
    let app = TestApp::new().await;
    let code = app.node.access.new_setup_code().await.unwrap().unwrap();
    let owner = app.stranger();
    tokio::join!(
        set_up(&owner, code.reveal(), "first admin", PASSWORD),
        set_up(&owner, code.reveal(), "second admin", PASSWORD),
    );
    assert_eq!(app.node.access.users().await.unwrap().len(), 1);
}

#[tokio::test]
async fn set_up_stays_open_until_there_is_an_admin() {
    let app = TestApp::new().await;
    app.account("viewer", Role::Viewer).await;
    let code = app.node.access.new_setup_code().await.unwrap().unwrap();
    let owner = app.stranger();
    assert_eq!(
        error_of(&set_up(&owner, code.reveal(), "Viewer", PASSWORD).await),
        "name-taken"
    );
    app.account("admin", Role::Admin).await;
    assert_eq!(
        error_of(&set_up(&owner, code.reveal(), "other", PASSWORD).await),
        "already-set-up"
    );
}

#[tokio::test]
async fn signing_in_and_out() {
    let app = TestApp::new().await;
    app.account("viewer", Role::Viewer).await;
    for (name, password) in [
        ("viewer", "wrong"),
        ("nobody", PASSWORD),
        ("", ""),
        ("a\0", PASSWORD),
    ] {
        assert_eq!(
            error_of(&app.stranger().sign_in(name, password).await),
            "wrong-password"
        );
    }

    let reply = app.stranger().sign_in(" VIEWER ", PASSWORD).await;
    assert!(
        reply
            .header("set-cookie")
            .ends_with("; Path=/; HttpOnly; SameSite=Lax")
    );
    let browser = app.following(&reply);
    assert_eq!(browser.get("/me").await.json(200)["name"], "viewer");

    let out = browser.form("/session/end", &[]).await;
    assert_eq!(out.redirect(), "/sign-in");
    assert!(out.header("set-cookie").contains("Max-Age=0"));
    browser
        .get("/me")
        .await
        .assert_problem(401, "session has ended");
}

#[tokio::test]
async fn a_sign_in_over_tls_gets_a_secure_cookie() {
    let app = TestApp::new().await;
    app.account("viewer", Role::Viewer).await;
    let browser = app.stranger().header("origin", "https://localhost:3000");
    assert!(
        browser
            .sign_in("viewer", PASSWORD)
            .await
            .header("set-cookie")
            .ends_with("; Secure")
    );
}

#[tokio::test]
async fn signing_in_leads_only_to_this_sites_pages() {
    let app = TestApp::new().await;
    app.account("viewer", Role::Viewer).await;
    let cases = [
        ("/query?sql=SELECT+1", "/query?sql=SELECT+1"),
        ("https://example.com", "/"),
        ("//example.com", "/"),
        ("/\\example.com", "/"),
        ("/\t/example.com", "/"),
        ("/a\r\nX: y", "/"),
    ];
    for (next, expected) in cases {
        let fields = [("name", "viewer"), ("password", PASSWORD), ("next", next)];
        assert_eq!(
            app.stranger().form("/session", &fields).await.redirect(),
            expected
        );
    }
}

#[tokio::test]
async fn guessing_is_throttled_for_the_guesser_alone() {
    let app = TestApp::new().await;
    app.account("admin", Role::Admin).await;
    let guesser = app.stranger().at([192, 0, 2, 1]);
    for attempt in 0..5 {
        // With no proxy, this header is only the client's claim.
        let guesser = guesser.header("x-forwarded-for", &format!("192.0.2.{}", 10 + attempt));
        assert_eq!(
            error_of(&guesser.sign_in("admin", "a guess").await),
            "wrong-password"
        );
    }
    assert_eq!(
        error_of(&guesser.sign_in("Admin", PASSWORD).await),
        "throttled"
    );
    let owner = app.stranger().at([192, 0, 2, 2]);
    assert_eq!(owner.sign_in("admin", PASSWORD).await.redirect(), "/");
}

#[tokio::test]
async fn behind_a_proxy_its_word_tells_clients_apart() {
    let app = TestApp::new().await.with(web::Options {
        behind_proxy: true,
        ..Default::default()
    });
    app.account("admin", Role::Admin).await;
    let via_proxy = |addresses: &str| app.stranger().header("x-forwarded-for", addresses);
    for claimed in 10..15 {
        via_proxy(&format!("192.0.2.{claimed}, 192.0.2.1"))
            .sign_in("admin", "a guess")
            .await;
    }
    assert_eq!(
        error_of(&via_proxy("192.0.2.1").sign_in("admin", PASSWORD).await),
        "throttled"
    );
    assert_eq!(
        via_proxy("192.0.2.2")
            .sign_in("admin", PASSWORD)
            .await
            .redirect(),
        "/"
    );
}

#[tokio::test]
async fn a_data_folder_with_sqlite_holds_no_secret() {
    let app = TestApp::new().await;
    let code = app.node.access.new_setup_code().await.unwrap().unwrap();
    let done = set_up(&app.stranger(), code.reveal(), "first admin", PASSWORD).await;
    let session = done.header("set-cookie").split(['=', ';']).nth(1).unwrap();
    let token = app
        .following(&done)
        .post("/tokens", json!({"name": "script"}))
        .await
        .json(201);

    let files = walkdir::WalkDir::new(app.folder.path())
        .into_iter()
        .flatten();
    let bytes: Vec<u8> = files
        .filter_map(|file| std::fs::read(file.path()).ok())
        .flatten()
        .collect();
    let kept = String::from_utf8_lossy(&bytes);
    assert!(kept.contains("first admin"));
    for secret in [
        code.reveal(),
        PASSWORD,
        session,
        token["secret"].as_str().unwrap(),
    ] {
        assert!(!kept.contains(secret), "{secret}");
    }
}
