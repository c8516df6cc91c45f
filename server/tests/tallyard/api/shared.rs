//! Shared parameter files.

use http::Method;
use serde_json::json;

use super::app::{TestApp, column};

const GUID: &str = "0a000000-0000-4000-8000-000000000001";

#[tokio::test]
async fn a_file_is_imported_browsed_and_exported() {
    let app = TestApp::new().await;
    let admin = app.admin_token();
    let rating = json!({"name": "Rating", "kind": "text", "value": "A", "guid": GUID});
    admin
        .add(&[json!({"name": "Door", "types": [{"name": "Only", "parameters": [rating]}]})])
        .await;
    let text = format!(
        "*GROUP\tID\tNAME\nGROUP\t4\tFire\n*PARAM\tGUID\tNAME\tDATATYPE\tGROUP\n\
         PARAM\t{GUID}\tRating\tTEXT\t4\nPARAM\t{}\tClear Width\tLENGTH\t4\nPARAM\tx\tBad\tTEXT\t4\n",
        GUID.replace('1', "2")
    );
    let put = async |name: &str, body: Vec<u8>| {
        admin
            .call(
                Method::PUT,
                &format!("/shared-parameters/files/{name}"),
                body,
            )
            .await
    };
    let receipt = put("Office", text.into()).await.json(200);
    assert_eq!(
        (&receipt["accepted"], &receipt["rejected"]),
        (&json!(2), &json!(1))
    );
    put("Office", b"Name,Width".into())
        .await
        .assert_problem(400, "*PARAM");

    let page = admin.get("/shared-parameters?q=FIRE").await.json(200);
    let [names, families] = ["/name", "/families"].map(|it| column(&page["parameters"], it));
    assert_eq!(
        [names, families],
        [json!(["Clear Width", "Rating"]), json!([0, 1])]
    );
    assert_eq!(admin.names(&format!("guid={GUID}")).await, json!(["Door"]));

    let export = async |query: &str| {
        admin
            .get(&format!("/shared-parameters/export?{query}"))
            .await
            .body
    };
    let exported = export("file=Office").await;
    assert_eq!(
        put("Again", exported.to_vec()).await.json(200)["accepted"],
        2
    );
    assert_eq!(export("file=Again").await, exported);
    let (merged, _) = family::shared::read(&export("q=rating").await).unwrap();
    assert_eq!(
        Vec::from_iter(merged.parameters.iter().map(|it| &it.guid)),
        [GUID]
    );
}
