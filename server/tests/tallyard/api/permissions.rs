//! Every route against every role.

use std::collections::BTreeSet;

use http::Method;
use model::people::Role::{self, *};
use serde_json::json;

use super::{
    app::{Client, Reply, TestApp},
    depot,
    site_tokens::site_token,
};

const EVERY_ROLE: &[Role] = &Role::ALL;
const EDITORS: &[Role] = &[Librarian, Admin];
const LINKERS: &[Role] = &[Librarian, Supervisor, Admin];
const SUPERVISORS: &[Role] = &[Supervisor, Admin];

const OPEN: [&str; 4] = [
    "GET /setup",
    "POST /setup",
    "POST /session",
    "POST /session/end",
];
const SEALED: &str = "POST /peer-calls";
const GUARDED: [(&str, &[Role]); 111] = [
    ("GET /families", EVERY_ROLE),
    ("POST /families", EDITORS),
    ("GET /families/{id}", EVERY_ROLE),
    ("GET /families/{id}/catalog", EVERY_ROLE),
    ("GET /families/{id}/json", EVERY_ROLE),
    ("GET /families/{id}/original", EVERY_ROLE),
    ("GET /families/{id}/thumbnail", EVERY_ROLE),
    ("GET /families/{id}/revisions", EVERY_ROLE),
    (
        "GET /families/{id}/revisions/{revision}/changes",
        EVERY_ROLE,
    ),
    ("POST /families/{id}/retire", EDITORS),
    ("POST /families/{id}/restore", EDITORS),
    ("GET /parameters", EVERY_ROLE),
    ("GET /parameters/values", EVERY_ROLE),
    ("POST /sql", EVERY_ROLE),
    ("POST /sql/profile", EVERY_ROLE),
    ("GET /sql/export", EVERY_ROLE),
    ("POST /sql/export", EVERY_ROLE),
    ("GET /sql/schemas", EVERY_ROLE),
    ("GET /sql/columns", EVERY_ROLE),
    ("GET /queries", EVERY_ROLE),
    ("POST /queries", EVERY_ROLE),
    ("GET /queries/{id}", EVERY_ROLE),
    ("PUT /queries/{id}", EVERY_ROLE),
    ("DELETE /queries/{id}", EVERY_ROLE),
    ("GET /queries/{id}/export", EVERY_ROLE),
    ("GET /sheets", EVERY_ROLE),
    ("PUT /sheets/{name}", EDITORS),
    ("DELETE /sheets/{name}", EDITORS),
    ("GET /sources", &[Admin]),
    ("PUT /sources/{name}", &[Admin]),
    ("DELETE /sources/{name}", &[Admin]),
    ("GET /sources/{name}/status", &[Admin]),
    ("GET /sites", EVERY_ROLE),
    ("GET /sites/{id}", EVERY_ROLE),
    ("PUT /sites/{id}", SUPERVISORS),
    ("GET /sites/{id}/live", EVERY_ROLE),
    ("GET /sites/{id}/events", EVERY_ROLE),
    ("POST /sites/{id}/reads", SUPERVISORS),
    ("POST /sites/{id}/sensors", SUPERVISORS),
    ("POST /sites/{id}/tag-memory", SUPERVISORS),
    ("GET /items", EVERY_ROLE),
    ("POST /items", SUPERVISORS),
    ("GET /items/{epc}", EVERY_ROLE),
    ("GET /rules", EVERY_ROLE),
    ("PUT /rules/{id}", SUPERVISORS),
    ("DELETE /rules/{id}", SUPERVISORS),
    ("GET /alerts", EVERY_ROLE),
    ("POST /alerts/acknowledgements", SUPERVISORS),
    ("GET /families/ids", EVERY_ROLE),
    ("GET /families/{id}/stock", EVERY_ROLE),
    ("GET /families/{id}/breaches", EVERY_ROLE),
    ("GET /findings", EVERY_ROLE),
    ("GET /standards", EVERY_ROLE),
    ("GET /aliases", EVERY_ROLE),
    ("GET /shared-parameters", EVERY_ROLE),
    ("GET /shared-parameters/export", EVERY_ROLE),
    ("GET /items/{epc}/link", EVERY_ROLE),
    ("GET /links", EVERY_ROLE),
    ("GET /links/suggestions", EVERY_ROLE),
    ("GET /schedules", EVERY_ROLE),
    ("GET /schedules/{name}", EVERY_ROLE),
    ("GET /epcis/events", EVERY_ROLE),
    ("POST /families/archive", EVERY_ROLE),
    ("POST /families/edits", EDITORS),
    ("PUT /standards/{id}", EDITORS),
    ("DELETE /standards/{id}", EDITORS),
    ("PUT /aliases/{name}", EDITORS),
    ("DELETE /aliases/{name}", EDITORS),
    ("PUT /shared-parameters/files/{name}", EDITORS),
    ("DELETE /shared-parameters/files/{name}", EDITORS),
    ("POST /links", LINKERS),
    ("DELETE /links", LINKERS),
    ("PUT /schedules/{name}", LINKERS),
    ("DELETE /schedules/{name}", LINKERS),
    ("GET /network", EVERY_ROLE),
    ("POST /invitations", &[Admin]),
    ("POST /peers", &[Admin]),
    ("DELETE /peers/{id}", &[Admin]),
    ("GET /me", EVERY_ROLE),
    ("PUT /me/preferences", EVERY_ROLE),
    ("POST /me/password", EVERY_ROLE),
    ("GET /tokens", EVERY_ROLE),
    ("POST /tokens", EVERY_ROLE),
    ("DELETE /tokens/{id}", EVERY_ROLE),
    ("GET /openapi.json", EVERY_ROLE),
    ("GET /metrics", EVERY_ROLE),
    ("GET /storage", &[Admin]),
    ("GET /storage/verdict", &[Admin]),
    ("GET /storage/lost", &[Admin]),
    ("POST /storage/groups", &[Admin]),
    ("DELETE /storage/groups/{name}", &[Admin]),
    ("PUT /storage/groups/{name}/settings", &[Admin]),
    ("POST /storage/groups/{name}/drain", &[Admin]),
    ("DELETE /storage/groups/{name}/drain", &[Admin]),
    ("POST /storage/groups/{name}/members", &[Admin]),
    ("DELETE /storage/groups/{name}/members/{id}", &[Admin]),
    ("PUT /storage/groups/{name}/members/{id}/url", &[Admin]),
    (
        "POST /storage/groups/{name}/members/{id}/replacement",
        &[Admin],
    ),
    ("POST /storage/groups/{name}/members/{id}/drain", &[Admin]),
    ("DELETE /storage/groups/{name}/members/{id}/drain", &[Admin]),
    ("POST /storage/scrub", &[Admin]),
    ("DELETE /storage/scrub", &[Admin]),
    ("PUT /storage/scrub/settings", &[Admin]),
    ("GET /audit", &[Admin]),
    ("GET /nodes", &[Admin]),
    ("DELETE /nodes/{id}", &[Admin]),
    ("POST /nodes/{id}/drain", &[Admin]),
    ("DELETE /nodes/{id}/drain", &[Admin]),
    ("GET /users", &[Admin]),
    ("POST /users", &[Admin]),
    ("PATCH /users/{id}", &[Admin]),
];

async fn call(client: &Client, route: &str) -> Reply {
    let (method, path) = route.split_once(' ').unwrap();
    let path = path
        .replace("{id}", "1")
        .replace("{revision}", "1")
        .replace("{name}", "none")
        .replace("{epc}", "1");
    client
        .call(method.parse::<Method>().unwrap(), &path, "")
        .await
}

#[tokio::test]
async fn the_lists_above_are_the_routes_of_the_openapi_document() {
    let app = TestApp::new().await;
    let document = app.admin_token().get("/openapi.json").await.json(200);
    let mut documented = BTreeSet::new();
    for (path, operations) in document["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            let route = format!(
                "{} {}",
                method.to_uppercase(),
                path.strip_prefix("/api/v1").unwrap()
            );
            assert_eq!(
                operation["security"].is_null(),
                OPEN.contains(&route.as_str()),
                "{route}"
            );
            documented.insert(route);
        }
    }
    let listed = OPEN.into_iter().chain(GUARDED.map(|(route, _)| route));
    assert_eq!(
        documented,
        listed.chain([SEALED]).map(str::to_owned).collect()
    );
}

#[tokio::test]
async fn no_role_stands_in_for_a_peer() {
    let app = TestApp::new().await;
    for client in [app.stranger(), app.admin_token(), app.user(Admin).await] {
        call(&client, SEALED).await.assert_problem(401, "seal");
    }
}

#[tokio::test]
async fn each_role_reaches_its_routes_and_no_others() {
    let app = TestApp::new().await;
    for role in Role::ALL {
        let browser = app.user(role).await;
        let token = browser
            .post("/tokens", json!({"name": "script"}))
            .await
            .json(201);
        for client in [browser, app.bearer(token["secret"].as_str().unwrap())] {
            for (route, roles) in GUARDED {
                let reply = call(&client, route).await;
                if roles.contains(&role) {
                    let passed = reply.status < 500 && ![401, 403, 405].contains(&reply.status);
                    assert!(passed, "{role:?} {route}: {reply:?}");
                } else {
                    reply.assert_problem(403, role.as_str());
                }
            }
        }
    }
}

#[tokio::test]
async fn a_site_token_reaches_three_routes() {
    let (app, _) = depot::open().await;
    let (_, secret) = site_token(&app.user(Admin).await).await;
    for (route, _) in GUARDED {
        let reply = call(&app.bearer(&secret), &route.replace("{id}", "depot")).await;
        if ["/reads", "/sensors", "/tag-memory"]
            .iter()
            .any(|end| route.ends_with(end))
        {
            assert!([200, 400].contains(&reply.status), "{route}: {reply:?}");
        } else {
            reply.assert_problem(403, "can only post");
        }
    }
}

#[tokio::test]
async fn without_good_credentials_only_the_open_routes_answer() {
    let app = TestApp::new().await;
    let strangers = [
        (app.stranger(), "Sign in"),
        (app.bearer("tly_unknown"), "unknown"),
        (app.bearer(""), "token"),
        (
            app.stranger().header("cookie", "tallyard_session=unknown"),
            "session has ended",
        ),
    ];
    for (client, words) in strangers {
        for (route, _) in GUARDED {
            let reply = call(&client, route).await;
            reply.assert_problem(401, words);
            assert_eq!(reply.header("www-authenticate"), "Bearer");
        }
        for route in OPEN {
            assert!(call(&client, route).await.status < 400, "{route}");
        }
    }
}

#[tokio::test]
async fn another_sites_page_cannot_write_with_a_users_cookie() {
    let app = TestApp::new().await;
    let admin = app.user(Admin).await;
    let foreign = [
        admin.header("sec-fetch-site", "cross-site"),
        admin.header("sec-fetch-site", "same-site"),
        admin.header("origin", "http://localhost:3001"),
        admin.header("origin", "null"),
    ];
    let routes = OPEN.into_iter().chain(GUARDED.map(|(route, _)| route));
    for route in routes.filter(|route| !route.starts_with("GET")) {
        for client in &foreign {
            call(client, route)
                .await
                .assert_problem(403, "another site");
        }
    }
    assert_eq!(foreign[0].get("/me").await.status, 200);

    let own = [
        admin.header("origin", "http://localhost:3000"),
        admin
            .header("sec-fetch-site", "same-origin")
            .header("origin", "https://example.com"),
    ];
    for client in own {
        assert_eq!(
            client
                .post("/tokens", json!({"name": "script"}))
                .await
                .status,
            201
        );
    }
}
