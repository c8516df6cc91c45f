use base64::{Engine, prelude::BASE64_STANDARD};
use http::Method;
use model::people::Role;
use serde_json::json;

use super::{
    app::{Client, Reply, TestApp},
    depot::{self, DOOR, MILK},
};

/// Gives the token's path in the API, and its secret.
pub async fn site_token(maker: &Client) -> (String, String) {
    let new = json!({"name": "Dock readers", "site": "depot"});
    let made = maker.post("/tokens", new).await.json(201);
    assert_eq!(made["token"]["site"], "depot");
    let path = format!("/tokens/{}", made["token"]["id"].as_str().unwrap());
    (path, made["secret"].as_str().unwrap().to_owned())
}

fn basic(app: &TestApp, password: &str) -> Client {
    let pair = BASE64_STANDARD.encode(format!("reader:{password}"));
    app.stranger()
        .header("authorization", &format!("Basic {pair}"))
}

/// As a bearer token, as a password, and in the URL.
async fn post_each_way(app: &TestApp, path: &str, secret: &str) -> [Reply; 3] {
    let body = depot::reads(MILK, DOOR, 0..1);
    let in_url = format!("{path}?reader=r1&token={secret}");
    [
        app.bearer(secret).post_text(path, &body).await,
        basic(app, secret).post_text(path, &body).await,
        app.stranger().post_text(&in_url, &body).await,
    ]
}

#[tokio::test]
async fn it_posts_to_its_own_site_until_any_supervisor_revokes_it() {
    let (app, admin) = depot::open().await;
    admin.put("/sites/annex", depot::site()).await.json(200);
    let (path, secret) = site_token(&app.user(Role::Admin).await).await;
    for reply in post_each_way(&app, "/sites/depot/reads", &secret).await {
        assert_eq!(reply.json(200)["accepted"], 1);
    }
    let value = json!({"zone": "vault", "metric": "temperature", "value": 4});
    let reply = app
        .bearer(&secret)
        .post("/sites/depot/sensors", value)
        .await;
    assert_eq!(reply.json(200)["accepted"], 1);
    for path in ["/sites/annex/reads", "/sites/annex/sensors"] {
        for reply in post_each_way(&app, path, &secret).await {
            reply.assert_problem(403, "for the site depot");
        }
    }

    let foreign = depot::reads(MILK, DOOR, 1..2).replace("depot", "annex");
    let reply = app
        .bearer(&secret)
        .post_text("/sites/depot/reads", foreign)
        .await;
    assert_eq!(reply.json(200)["rejected"], 1);

    let viewer = app.user(Role::Viewer).await;
    assert_eq!(viewer.get("/tokens").await.json(200), json!({"tokens": []}));
    let supervisor = app.user(Role::Supervisor).await;
    let listed = supervisor.get("/tokens").await.json(200);
    assert!(listed["tokens"][0]["last_used_at"].is_string());
    assert_eq!(supervisor.call(Method::DELETE, &path, "").await.status, 204);
    for reply in post_each_way(&app, "/sites/depot/reads", &secret).await {
        reply.assert_problem(401, "revoked");
        let challenges: Vec<_> = reply.headers.get_all("www-authenticate").iter().collect();
        assert_eq!(challenges, ["Bearer", "Basic realm=\"Tallyard\""]);
    }
}

#[tokio::test]
async fn it_counts_only_while_its_maker_supervises() {
    let (app, admin) = depot::open().await;
    let maker = format!("/users/{}", app.account("maker", Role::Supervisor).await);
    let (_, secret) = site_token(&app.signed_in("maker").await).await;
    for (change, status) in [
        (json!({"role": "librarian"}), 401),
        (json!({"role": "supervisor"}), 200),
        (json!({"disabled": true}), 401),
    ] {
        admin.patch(&maker, change).await.json(200);
        for reply in post_each_way(&app, "/sites/depot/reads", &secret).await {
            assert_eq!(reply.status, status, "{reply:?}");
        }
    }
}

#[tokio::test]
async fn it_opens_no_page_and_is_no_session() {
    let (app, _) = depot::open().await;
    let (_, secret) = site_token(&app.user(Role::Admin).await).await;
    let reply = app.bearer(&secret).visit("/warehouses/depot").await;
    reply.assert_problem(403, "can only post");
    let as_cookie = app
        .stranger()
        .header("cookie", &format!("tallyard_session={secret}"));
    for client in [as_cookie, basic(&app, &secret)] {
        assert_eq!(
            client.get(&format!("/sites?token={secret}")).await.status,
            401
        );
        assert!(
            client
                .visit("/warehouses/depot")
                .await
                .redirect()
                .starts_with("/sign-in")
        );
    }
}

#[tokio::test]
async fn an_ordinary_token_is_not_taken_in_a_url_or_as_a_password() {
    let (app, _) = depot::open().await;
    let supervisor = app.user(Role::Supervisor).await;
    let made = supervisor
        .post("/tokens", json!({"name": "script"}))
        .await
        .json(201);
    let secret = made["secret"].as_str().unwrap();
    let [bearer, password, in_url] = post_each_way(&app, "/sites/depot/reads", secret).await;
    bearer.json(200);
    password.assert_problem(401, "Bearer");
    in_url.assert_problem(401, "Only a site token");
}

#[tokio::test]
async fn making_one_needs_a_supervisor_and_a_site() {
    let (app, _) = depot::open().await;
    let librarian = app.user(Role::Librarian).await;
    let supervisor = app.user(Role::Supervisor).await;
    for (maker, site, role, status, words) in [
        (&librarian, "depot", None, 403, "your role is librarian"),
        (&supervisor, "annex", None, 404, "annex"),
        (&supervisor, "depot", Some("viewer"), 400, "not both"),
    ] {
        let new = json!({"name": "readers", "site": site, "role": role});
        maker
            .post("/tokens", new)
            .await
            .assert_problem(status, words);
    }
}
