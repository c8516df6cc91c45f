//! Rules that draw on the library.

use serde_json::{Value, json};

use super::{
    app::{Client, TestApp},
    depot::{self, VAULT, tag},
};

fn sealant(tender_celsius: f64) -> Value {
    let each = |name, grade, celsius: Option<f64>| {
        let limit = celsius.map(
            |it| json!({"name": "Max Storage", "kind": "temperature", "value": it, "unit": "°C"}),
        );
        let grade = json!({"name": "Grade", "kind": "text", "value": grade});
        json!({"name": name, "parameters": Vec::from_iter([grade].into_iter().chain(limit))})
    };
    json!({"name": "Sealant", "types": [each("1", "A", Some(tender_celsius)), each("2", "B", Some(40.0)), each("3", "B", None)]})
}

/// Tags 1 to 3 are of the types of those names, and tag 4 is of none.
async fn open(vault_degrees: f64) -> (TestApp, Client) {
    let (app, admin) = depot::open().await;
    admin.add(&[sealant(25.0)]).await;
    let links =
        (1..=3).map(|it| json!({"epc": tag(it), "family": "Sealant", "type_name": it.to_string()}));
    admin
        .post("/links", json!({"links": Vec::from_iter(links)}))
        .await
        .json(200);
    let value =
        format!("time,zone,metric,value\n2025-03-01T08:00:00Z,vault,temperature,{vault_degrees}\n");
    admin
        .post_text("/sites/depot/sensors", value)
        .await
        .json(200);
    (app, admin)
}

/// Gives the serial numbers of the tags that then have an open alert.
async fn alerted_after(admin: &Client, minute: u32) -> Value {
    for seconds in (0..6).map(|it| 60 * minute + 10 * it) {
        for serial in 1..=4 {
            admin.hear(&tag(serial), VAULT, seconds..seconds + 10).await;
        }
    }
    let sql =
        "SELECT string_agg(right(epc, 1), '' ORDER BY epc) FROM alerts WHERE cleared_at IS NULL";
    admin.rows(sql).await[0][0].take()
}

fn exposure(parameters: Value) -> Value {
    json!({"kind": "exposure", "metric": "temperature", "for_s": 10, "parameters": parameters})
}

#[tokio::test]
async fn a_rule_chooses_by_parameter_and_follows_new_links() {
    let (_app, admin) = open(20.0).await;
    let rule = json!({"kind": "forbidden", "zone": "vault", "parameters": {"having": [{"param": "grade", "is": "b"}]}});
    admin.put("/rules/no-b", rule).await.json(200);
    assert_eq!(alerted_after(&admin, 0).await, "23");
    let links = format!(
        "epc,family,type_name\n{},Sealant,3\n{},Sealant,1\n",
        tag(4),
        tag(2)
    );
    admin.post_text("/links", links).await.json(200);
    assert_eq!(alerted_after(&admin, 1).await, "34");
}

#[tokio::test]
async fn a_limit_comes_from_the_type_and_follows_its_revisions() {
    let (app, admin) = open(30.0).await;
    admin
        .put("/rules/warm", exposure(json!({"above": "Max Storage"})))
        .await
        .json(200);
    assert_eq!(alerted_after(&admin, 0).await, "1");
    admin.add(&[sealant(35.0)]).await;
    let warehouse = app.node.tracking.here().unwrap();
    app.node.engine.choose_for(&warehouse).await.unwrap();
    assert_eq!(alerted_after(&admin, 1).await, Value::Null);
}

#[tokio::test]
async fn a_rules_own_limit_is_for_tags_that_have_none_and_sensors_can_be_in_fahrenheit() {
    let (_app, admin) = open(86.0).await;
    let mut rule = exposure(json!({"above": "Max Storage", "units": "imperial"}));
    rule["above"] = 80.into();
    admin.put("/rules/warm", rule).await.json(200);
    assert_eq!(alerted_after(&admin, 0).await, "134");
}

#[tokio::test]
async fn a_parameter_that_no_family_has_is_refused() {
    let (_app, admin) = open(20.0).await;
    admin
        .put("/rules/warm", exposure(json!({"above": "Max Storge"})))
        .await
        .assert_problem(400, "Max Storage");
}

#[tokio::test]
async fn a_new_rule_never_holds_a_type_to_the_limit_for_those_that_have_none() {
    let (_app, admin) = open(20.0).await;
    alerted_after(&admin, 0).await;
    let mut rule = exposure(json!({"above": "Max Storage"}));
    (rule["above"], rule["for_s"]) = (8.into(), 0.into());
    admin.put("/rules/warm", rule).await.json(200);
    assert_eq!(alerted_after(&admin, 1).await, "34");
    assert_eq!(
        admin.rows("SELECT count(*) FROM alerts").await,
        json!([[2]])
    );
}
