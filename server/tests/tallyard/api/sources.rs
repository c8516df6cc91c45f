//! Sources and sheets, as the routes show them. `query`'s tests cover what is read.

use http::Method;
use model::source::MAX_SHEET_BYTES;
use serde_json::json;
use tempfile::TempDir;

use super::{app::TestApp, audit::logged};

#[tokio::test]
async fn a_source_that_is_gone_fails_by_name_until_it_is_removed() {
    let (app, folder) = (TestApp::new().await, TempDir::new().unwrap());
    let (admin, query) = (app.admin_token(), json!({"sql": "SELECT * FROM erp.stock"}));
    std::fs::write(folder.path().join("Stock.csv"), "code,count\nA,2").unwrap();
    let source = json!({"url": folder.path()});
    admin.put("/sources/ERP", source.clone()).await.json(200);
    assert_eq!(
        admin.rows("SELECT * FROM erp.stock").await,
        json!([["A", 2]])
    );

    drop(folder);
    let failed = admin.post("/sql", query.clone()).await;
    failed.assert_problem(502, "The source erp cannot be read");
    let refused = admin.put("/sources/erp", source).await;
    refused.assert_problem(400, "its path cannot be opened");
    let status = admin.get("/sources/erp/status").await.json(200);
    assert!(status["error"].is_string(), "{status}");

    admin
        .call(Method::DELETE, "/sources/erp", "")
        .await
        .text(204);
    let unknown = admin.post("/sql", query).await;
    unknown.assert_problem(400, "There is no source \"erp\"");
    assert_eq!(
        logged(&admin, "outcome=done", "note").await,
        ["Removed the source erp", "Saved the source erp"]
    );
}

#[tokio::test]
async fn a_sheet_takes_options_and_has_a_limit() {
    let app = TestApp::new().await;
    let (admin, file) = (app.admin_token(), "item;price\nA;1.200");
    let doubt = admin.call(Method::PUT, "/sheets/prices", file).await;
    doubt.assert_problem(400, "Choose the decimal mark");
    let settled = admin.call(Method::PUT, "/sheets/prices?decimal=point", file);
    assert_eq!(settled.await.json(200)["rows"], 1);

    let large = vec![b'a'; MAX_SHEET_BYTES as usize + 1];
    let refused = admin.call(Method::PUT, "/sheets/prices", large).await;
    refused.assert_problem(413, "limit of 10");
    let rows = admin.rows("SELECT price FROM sheets.prices").await;
    assert_eq!(rows, json!([[1.2]]));
}
