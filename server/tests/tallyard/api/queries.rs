use http::Method;
use model::people::Role;
use serde_json::json;

use super::app::TestApp;
use crate::doors;

async fn with_two_doors() -> TestApp {
    let app = TestApp::new().await;
    let (oak, pine) = (
        doors::rfa("Flush", "Oak"),
        doors::rfa("Panel", "Wood - Pine"),
    );
    app.admin_token()
        .upload(&[("doors/Flush.rfa", &oak), ("doors/Panel.rfa", &pine)])
        .await;
    app
}

#[tokio::test]
async fn sql_answers_with_typed_columns() {
    let app = with_two_doors().await;
    let sql = r#"SELECT family, to_mm("Width") AS width FROM types WHERE "Leaf Material" = 'Oak'"#;
    let mut answer = app
        .admin_token()
        .post("/sql", json!({"sql": sql}))
        .await
        .json(200);
    assert!(
        answer
            .as_object_mut()
            .unwrap()
            .remove("elapsed_ms")
            .is_some()
    );
    let expected = json!({
        "columns": [{"name": "family", "type": "text"}, {"name": "width", "type": "number"}],
        "rows": [["Flush", 900.0]], "truncated": false, "warnings": [],
    });
    assert_eq!(answer, expected);
}

#[tokio::test]
async fn refused_sql_names_its_cause_and_place() {
    let app = with_two_doors().await;
    let run = async |sql| app.admin_token().post("/sql", json!({"sql": sql})).await;
    let misspelt = run("SELECT family,\n  \"Widht\" FROM types").await;
    misspelt.assert_problem(400, "Width");
    assert_eq!(
        misspelt.json(400)["span"],
        json!({"line": 2, "column": 3, "end_line": 2, "end_column": 10})
    );
    run("DROP TABLE families").await.assert_problem(400, "");
}

#[tokio::test]
async fn the_library_is_filtered_by_the_query_string() {
    let app = with_two_doors().await;
    let page = app
        .admin_token()
        .get("/families?category=Doors&category=Windows&q=pine")
        .await
        .json(200);
    assert_eq!(
        (&page["total"], &page["library_total"]),
        (&json!(1), &json!(2))
    );
    assert_eq!(page["families"][0]["name"], "Panel");
    app.admin_token()
        .get("/families?page=two")
        .await
        .assert_problem(400, "page");
}

#[tokio::test]
async fn bare_numbers_are_in_the_users_units() {
    let app = with_two_doors().await;
    let viewer = app.user(Role::Viewer).await;
    let total = async |rest: &str| {
        viewer
            .get(&format!("/families?param=Width&max=36{rest}"))
            .await
            .json(200)["total"]
            .take()
    };
    assert_eq!(total("").await, 0);
    viewer
        .call(Method::PUT, "/me/preferences", r#"{"units": "imperial"}"#)
        .await
        .json(200);
    assert_eq!(total("").await, 2);
    assert_eq!(total("&units=metric").await, 0);
}

#[tokio::test]
async fn parameters_and_their_values() {
    let app = with_two_doors().await;
    let client = app.admin_token();
    let page = client.get("/parameters?q=leaf").await.json(200);
    assert_eq!(
        (&page["total"], &page["parameters"][0]["families"]),
        (&json!(1), &json!(2))
    );
    let values = client
        .get("/parameters/values?name=Leaf+Material")
        .await
        .json(200);
    assert_eq!(values["distinct_values"], 2);
    client
        .get("/parameters/values?name=Colour")
        .await
        .assert_problem(404, "Colour");
    client
        .get("/parameters/values")
        .await
        .assert_problem(400, "name");
}
