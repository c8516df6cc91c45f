//! Pages as the server renders them. `end2end/` tests them in a browser.

use model::people::Role;
use serde_json::json;
use tallyard::web;

use super::{
    app::TestApp,
    depot::{self, MILK, VAULT},
};
use crate::doors;

#[tokio::test]
async fn a_stranger_is_sent_to_set_up_and_later_to_sign_in() {
    let app = TestApp::new().await;
    assert_eq!(app.stranger().visit("/").await.redirect(), "/setup");
    assert!(
        app.stranger()
            .visit("/setup?code=abc")
            .await
            .text(200)
            .contains("/api/v1/setup")
    );

    app.account("admin", Role::Admin).await;
    let wanted = app.stranger().visit("/query?sql=SELECT+1").await;
    assert_eq!(
        wanted.redirect(),
        "/sign-in?next=%2Fquery%3Fsql%3DSELECT%2B1"
    );
    assert!(
        app.stranger()
            .visit(wanted.redirect())
            .await
            .text(200)
            .contains("/api/v1/session")
    );
}

#[tokio::test]
async fn pages_come_whole_with_their_users_data() {
    let app = TestApp::new().await;
    let admin = app.user(Role::Admin).await;
    let family = admin
        .upload_one("doors/Stable Door.rfa", &doors::rfa("Stable Door", "Larch"))
        .await;
    let pages = [
        ("/", "Stable Door"),
        (&family, "Larch"),
        ("/parameters", "Leaf Material"),
        ("/parameters/values?name=Leaf+Material", "Larch"),
        ("/account", "API tokens"),
    ];
    for (page, words) in pages {
        assert!(admin.visit(page).await.text(200).contains(words), "{page}");
    }
    assert!(
        app.admin_token()
            .visit("/")
            .await
            .text(200)
            .contains("Stable Door")
    );
    let unknown = admin.header("accept", "text/html").visit("/nothing").await;
    assert!(unknown.text(404).starts_with("<!DOCTYPE html>"));
}

#[tokio::test]
async fn the_warehouses_pages_come_whole_too() {
    let (_app, admin) = depot::open().await;
    let rule = json!({"name": "Keep out", "kind": "forbidden", "zone": "vault"});
    admin.put("/rules/keep-out", rule).await.json(200);
    let list = format!("epc,kind,product,class\n{MILK},item,Whole milk,\n");
    admin.post_text("/items", list).await.json(200);
    admin.hear(MILK, VAULT, 0..60).await;
    for (page, words) in [
        ("/warehouses", "Depot"),
        ("/warehouses/depot", "vault"),
        ("/warehouses/depot/setup", "vault"),
        ("/items", "Whole milk"),
        (&format!("/items/{MILK}"), "Whole milk"),
        ("/alerts", "Keep out"),
        ("/alerts/rules", "Keep out"),
    ] {
        assert!(admin.visit(page).await.text(200).contains(words), "{page}");
    }
}

#[tokio::test]
async fn a_page_shows_no_more_than_the_api_would() {
    let app = TestApp::new().await;
    app.account("another account", Role::Librarian).await;
    for (role, is_shown) in [(Role::Viewer, false), (Role::Admin, true)] {
        let page = app.user(role).await.visit("/admin/people").await;
        assert_eq!(
            String::from_utf8_lossy(&page.body).contains("another account"),
            is_shown
        );
    }
}

#[tokio::test]
async fn every_script_has_the_nonce_of_its_own_page() {
    let app = TestApp::new().await;
    let viewer = app.user(Role::Viewer).await;
    let mut nonces = Vec::new();
    for _ in 0..2 {
        let page = viewer.visit("/").await;
        let policy = page.header("content-security-policy");
        let nonce = policy
            .split("'nonce-")
            .nth(1)
            .unwrap()
            .split('\'')
            .next()
            .unwrap();
        let scripts: Vec<_> = page.text(200).split("<script").skip(1).collect();
        assert!(!scripts.is_empty());
        for script in scripts {
            assert!(
                script.split('>').next().unwrap().contains(nonce),
                "{script}"
            );
        }
        nonces.push(nonce.to_owned());
    }
    assert_ne!(nonces[0], nonces[1]);
}

#[tokio::test]
async fn the_demo_signs_in_only_this_machines_browser() {
    let app = TestApp::new().await;
    let demo_user = Some(app.account("demo", Role::Admin).await);
    let app = app.with(web::Options {
        demo_user,
        ..Default::default()
    });
    for host in ["localhost:3000", "127.0.0.1:3000", "[::1]:3000"] {
        let page = app.stranger().header("host", host).visit("/").await;
        assert_eq!(page.status, 200);
        assert_eq!(
            app.following(&page).get("/me").await.json(200)["name"],
            "demo"
        );
    }

    let others = [
        app.stranger().at([192, 0, 2, 1]),
        app.stranger().header("host", "localhost.example.com"),
        app.stranger().header("x-forwarded-for", "192.0.2.1"),
    ];
    for other in others {
        assert!(other.visit("/").await.redirect().starts_with("/sign-in"));
    }
    assert_eq!(app.stranger().get("/me").await.status, 401);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn pages_that_are_rendered_at_once_on_many_threads_all_come_whole() {
    let app = TestApp::new().await;
    let viewer = app.user(Role::Viewer).await;
    let visitors = (0..4).map(|_| {
        let viewer = viewer.clone();
        tokio::spawn(async move {
            for path in ["/items", "/alerts", "/warehouses"].repeat(100) {
                let page = viewer.visit(path).await;
                assert!(!page.text(200).contains("Loading…"), "{path}");
            }
        })
    });
    futures::future::try_join_all(visitors).await.unwrap();
}
