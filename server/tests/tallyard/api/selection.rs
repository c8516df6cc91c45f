//! Many families at once.

use serde_json::json;

use super::app::{TestApp, column};
use crate::doors;

#[tokio::test]
async fn all_that_a_filter_finds_can_be_tagged_and_then_found_by_the_tag() {
    let app = TestApp::new().await;
    let admin = app.admin_token();
    admin
        .add(
            &[("A", "Pine"), ("B", "Oak"), ("C", "Pine")]
                .map(|(name, wood)| doors::json(name, wood)),
        )
        .await;
    let ids = admin.get("/families/ids?material=Pine").await.json(200)["ids"].take();
    let change = async |action, tags| {
        admin
            .post(
                "/families/edits",
                json!({"ids": ids, "action": action, "tags": [tags]}),
            )
            .await
    };
    assert_eq!(
        change("tag", "Softwood, Project X").await.json(200)["changed"],
        2
    );
    assert_eq!(admin.names("tag=project+x").await, json!(["A", "C"]));
    assert_eq!(admin.names("q=softwood").await, json!(["A", "C"]));
    change("untag", "project x").await.json(200);
    let facets = admin.get("/families").await.json(200)["facets"].take();
    assert_eq!(
        facets[5]["values"],
        json!([{"value": "softwood", "families": 2}])
    );
    assert_eq!(
        admin
            .rows("SELECT tags FROM families ORDER BY family")
            .await,
        json!([["softwood"], [""], ["softwood"]])
    );
    change("tag", " , ")
        .await
        .assert_problem(400, "at least one tag");
}

#[tokio::test]
async fn a_zip_of_a_selection_uploads_as_the_same_families() {
    let (app, other) = (TestApp::new().await, TestApp::new().await);
    let (admin, file) = (app.admin_token(), doors::rfa("Door", "Pine"));
    let json = doors::with("C", "../Gate: \"big\"", &[("Only", json!({"Cost": "5"}))]).to_string();
    let files = [
        ("A/门/Door.rfa", &*file),
        ("A/门/Door.txt", doors::CATALOG),
        ("B/Door.rfa", &file),
        ("gate.json", json.as_bytes()),
    ];
    let ids: Vec<String> =
        serde_json::from_value(column(&admin.upload(&files).await, "/id")).unwrap();
    let zip = admin
        .form("/families/archive", &[("ids", &ids.join(" "))])
        .await;
    let archive = zip::ZipArchive::new(std::io::Cursor::new(&zip.body)).unwrap();
    let mut names = Vec::from_iter(archive.file_names().map(Result::unwrap));
    names.sort();
    assert_eq!(
        names,
        [
            "A/门/Door.rfa",
            "A/门/Door.txt",
            "B/Door.rfa",
            "C/.._Gate_ _big_.json"
        ]
    );

    other
        .admin_token()
        .upload(&[("Families.zip", &zip.body)])
        .await;
    let sql = "SELECT collection, f.family, type_name FROM families f JOIN types USING (family_id) ORDER BY 1, 3";
    assert_eq!(other.admin_token().rows(sql).await, admin.rows(sql).await);
    admin
        .form("/families/archive", &[("ids", "999")])
        .await
        .assert_problem(404, "999");
}
