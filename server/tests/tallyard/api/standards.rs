use http::Method;
use serde_json::json;

use super::app::{TestApp, column};
use crate::doors;

#[tokio::test]
async fn a_standard_is_checked_across_the_library_and_on_upload() {
    let app = TestApp::new().await;
    let admin = app.admin_token();
    let rated = |collection, name, parameter: &str, value| {
        doors::with(collection, name, &[("Only", json!({parameter: value}))])
    };
    let mut window = rated("A", "Window", "Cost", "5");
    window["category"] = "Windows".into();
    let families = [
        rated("A", "Good", "Fire Rating", "60 MIN"),
        rated("A", "Chinese", "防火等级", "30 min"),
        rated("B", "Blank", "Fire Rating", ""),
        doors::with(
            "A",
            "Partly",
            &[
                ("One", json!({"Fire Rating": "30 min"})),
                ("Two", json!({})),
            ],
        ),
        window,
    ];
    let ids = admin.add(&families).await;
    let standard =
        json!({"category": "doors", "parameter": "Fire Rating", "one_of": ["30 min", "60 min"]});
    admin.put("/standards/fire", standard).await.json(200);

    let scores = admin.get("/standards").await.json(200);
    assert_eq!(
        scores["standards"][0]["score"],
        json!({"covered": 4, "passed": 2})
    );
    assert_eq!(
        column(&scores["collections"], "/collection"),
        json!(["B", "A"])
    );
    assert_eq!(
        scores["collections"][1]["score"],
        json!({"covered": 3, "passed": 2})
    );
    assert_eq!(admin.names("fails=fire").await, json!(["Blank", "Partly"]));
    let breach = |name| {
        format!(
            "A standard says that every type has Fire Rating of 30 min or 60 min, but \"{name}\" does not."
        )
    };
    let breaches = admin
        .get(&format!("/families/{}/breaches", ids[3]))
        .await
        .json(200);
    assert_eq!(breaches["breaches"], json!([breach("Two")]));

    let results = admin
        .upload(&[("Door.rfa", &doors::rfa("Door", "Pine"))])
        .await;
    assert_eq!(
        (&results[0]["status"], &results[0]["warnings"]),
        (&json!("created"), &json!([breach("900 x 2100")]))
    );
    assert_eq!(
        admin
            .call(Method::DELETE, "/standards/fire", "")
            .await
            .status,
        204
    );
    admin
        .get("/families?fails=fire")
        .await
        .assert_problem(400, "no standard");
}

#[tokio::test]
async fn a_standard_can_bound_a_quantity() {
    let app = TestApp::new().await;
    let admin = app.admin_token();
    admin.add(&[doors::json("Door", "Pine")]).await;
    let put = async |min| {
        admin
            .put("/standards/wide", json!({"parameter": "Width", "min": min}))
            .await
    };
    for (min, failing) in [("0.9 m", json!([])), ("3'", json!(["Door"]))] {
        put(min).await.json(200);
        assert_eq!(admin.names("fails=*").await, failing);
    }
    put("wide").await.assert_problem(400, "wide");
}
