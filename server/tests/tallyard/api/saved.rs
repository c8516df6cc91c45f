//! Saved queries: who may change them, and their files.

use http::Method;
use model::people::Role;
use serde_json::json;

use super::app::TestApp;

#[tokio::test]
async fn everyone_uses_a_saved_query_and_only_its_owner_or_an_admin_changes_it() {
    let app = TestApp::new().await;
    let (owner, other) = (
        app.user(Role::Viewer).await,
        app.user(Role::Librarian).await,
    );
    let query = |name: &str| json!({"name": name, "sql": "SELECT 7 AS n", "chart": "bar"});
    let saved = owner.post("/queries", query(" 门 7 ")).await.json(201);
    assert_eq!(
        (&saved["name"], &saved["view"]),
        (&json!("门 7"), &json!("门_7"))
    );
    let path = format!("/queries/{}", saved["id"]);
    assert_eq!(other.get(&path).await.json(200), saved);
    assert_eq!(other.rows("SELECT n FROM saved.门_7").await, json!([[7]]));

    let file = other.get(&format!("{path}/export?format=csv")).await;
    assert_eq!(file.text(200), "\u{feff}n\n7\n");
    assert!(
        file.header("content-disposition")
            .ends_with("%E9%97%A8%207.csv")
    );

    let browser = other.header("accept-encoding", "gzip");
    let packed = browser.get(&format!("{path}/export?format=json")).await;
    assert_eq!(packed.header("content-encoding"), "gzip");

    let taken = other.post("/queries", query("门-7")).await;
    taken.assert_problem(409, "already saved");
    let replaced = other.put(&path, query("Mine")).await;
    replaced.assert_problem(403, "Only viewer or an admin");
    let deleted = other.call(Method::DELETE, &path, "").await;
    deleted.assert_problem(403, "Only viewer or an admin");

    let renamed = app.admin_token().put(&path, query("Seven")).await.json(200);
    assert_eq!(
        (&renamed["id"], &renamed["owner"]),
        (&saved["id"], &json!("viewer"))
    );
    assert_eq!(owner.call(Method::DELETE, &path, "").await.status, 204);
    owner.get(&path).await.assert_problem(404, "deleted");
}

#[tokio::test]
async fn a_compositions_sql_is_the_servers_own() {
    let app = TestApp::new().await;
    let composition = json!({"totals": [{"function": "types"}]});
    let query = json!({"name": "All", "sql": "SELECT 'other'", "composition": composition});
    let saved = app.admin_token().post("/queries", query).await.json(201);
    assert_eq!(saved["sql"], "SELECT count(*) AS \"Types\"\nFROM types");
}

#[tokio::test]
async fn an_export_that_cannot_begin_is_a_problem_and_no_file() {
    let app = TestApp::new().await;
    let request = json!({"sql": "SELECT nothing FROM types", "format": "xlsx"});
    let reply = app.admin_token().post("/sql/export", request).await;
    reply.assert_problem(400, "No column");
    assert!(!reply.headers.contains_key("content-disposition"));
    let unknown = app
        .admin_token()
        .get("/sql/export?sql=SELECT+1&format=pdf")
        .await;
    unknown.assert_problem(400, "parquet");
}
