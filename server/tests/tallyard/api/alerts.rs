//! Rules, and the alerts that they raise.

use http::Method;
use model::people::Role;
use serde_json::json;

use super::depot::{self, DOOR, MILK, VAULT};

#[tokio::test]
async fn an_alert_is_raised_acknowledged_and_cleared() {
    let (app, admin) = depot::open().await;
    let rule = json!({"kind": "forbidden", "zone": "vault", "for_s": 10});
    assert_eq!(
        admin.put("/rules/keep-out", rule).await.json(200)["id"],
        "keep-out"
    );
    admin.hear(MILK, VAULT, 0..60).await;
    let open = admin
        .get(&format!("/alerts?site=depot&epc={MILK}"))
        .await
        .json(200);
    assert_eq!(open["total"], 1);
    let id = &open["alerts"][0]["id"];

    let supervisor = app.user(Role::Supervisor).await;
    let note = json!({"ids": [id], "note": "Moving it"});
    let done = supervisor
        .post("/alerts/acknowledgements", note)
        .await
        .json(200);
    assert_eq!(done["alerts"][0]["acknowledged_by"], "supervisor");
    assert_eq!(done["alerts"][0]["note"], "Moving it");

    admin.hear(MILK, DOOR, 60..120).await;
    for (state, total) in [
        ("open", 0),
        ("unacknowledged", 0),
        ("cleared", 1),
        ("all", 1),
    ] {
        let found = admin.get(&format!("/alerts?state={state}")).await.json(200);
        assert_eq!(found["total"], total, "{state}");
    }
    let sql = "SELECT id, rule, epc, site, raised_at, acknowledged_at IS NOT NULL, cleared_at FROM alerts";
    assert_eq!(
        admin.rows(sql).await,
        json!([[
            id,
            "keep-out",
            MILK,
            "depot",
            "2025-03-01T08:00:10Z",
            true,
            "2025-03-01T08:01:00Z"
        ]])
    );
}

#[tokio::test]
async fn only_those_who_supervise_see_a_webhook() {
    let (app, admin) = depot::open().await;
    // No tag is read, so nothing is sent to it.
    let webhook = "https://hooks.example/secret";
    let rule = json!({"kind": "parted", "webhook": webhook});
    admin.put("/rules/parted", rule).await.json(200);
    for (role, shown) in [
        (Role::Viewer, json!(null)),
        (Role::Supervisor, json!(webhook)),
    ] {
        let rules = app.user(role).await.get("/rules").await.json(200);
        assert_eq!(rules["rules"][0]["id"], "parted");
        assert_eq!(rules["rules"][0]["webhook"], shown);
    }
    let delete = async || admin.call(Method::DELETE, "/rules/parted", "").await;
    assert_eq!(delete().await.status, 204);
    delete().await.assert_problem(404, "parted");
    assert_eq!(admin.get("/rules").await.json(200), json!({"rules": []}));
}

#[tokio::test]
async fn a_wrong_rule_or_filter_is_refused_with_its_cause() {
    let (_app, admin) = depot::open().await;
    for (rule, status, words) in [
        (json!({"id": "other", "kind": "parted"}), 400, "\"other\""),
        (json!({"kind": "melting"}), 422, "melting"),
        (json!({"kind": "missing"}), 422, "for_s"),
        (
            json!({"kind": "dwell", "clas": "frozen", "for_s": 60}),
            422,
            "clas",
        ),
        (json!({"kind": "parted", "clas": "frozen"}), 422, "clas"),
        (
            json!({"kind": "exposure", "metric": "temperature", "for_s": 60}),
            400,
            "above",
        ),
    ] {
        admin
            .put("/rules/one", rule)
            .await
            .assert_problem(status, words);
    }
    admin
        .get("/alerts?state=new")
        .await
        .assert_problem(400, "state");
    admin
        .get("/alerts?epc=milk")
        .await
        .assert_problem(400, "not an EPC");
}
