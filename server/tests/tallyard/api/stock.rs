//! Links, and what they let the library and the warehouses say of each other.

use http::Method;
use serde_json::{Value, json};

use super::{
    app::{Client, TestApp, column},
    depot::{self, DOOR, GTIN, SALT, VAULT, tag},
};
use crate::doors;

const JOINED: &str =
    r#"SELECT uri, zone, "Fire Rating" FROM items JOIN types USING (type_id) ORDER BY uri"#;

fn fire_door(wide_rating: &str) -> Value {
    let types = [
        ("Narrow", json!({"Fire Rating": "30 min", "Model": "FD-30"})),
        ("Wide", json!({"Fire Rating": wide_rating, "GTIN": GTIN})),
    ];
    doors::with("Doors", "Fire Door", &types)
}

/// Tags 1 and 2 are wide doors in the vault, and salt's tag is on a narrow one at the door.
async fn stocked() -> (TestApp, Client, String) {
    let (app, admin) = depot::open().await;
    let ids = admin
        .add(&[fire_door("90 min"), doors::json("Plain Door", "Pine")])
        .await;
    let links = format!(
        "epc,gtin,family,type_name\n,{GTIN},Fire Door,Wide\n{SALT},,doors/fire door,NARROW\n"
    );
    assert_eq!(
        admin.post_text("/links", links).await.json(200)["accepted"],
        2
    );
    for (epc, port) in [(&*tag(1), VAULT), (&tag(2), VAULT), (SALT, DOOR)] {
        admin.hear(epc, port, 0..5).await;
    }
    (app, admin, ids[0].clone())
}

#[tokio::test]
async fn the_join_follows_reads_and_revisions() {
    let (_app, admin, _) = stocked().await;
    let uri = |serial| format!("urn:epc:id:sgtin:0614141.812345.{serial}");
    let expected = |zone, rating| {
        json!([
            [uri(1), zone, rating],
            [uri(2), "vault", rating],
            [null, "door", "30 min"]
        ])
    };
    assert_eq!(admin.rows(JOINED).await, expected("vault", "90 min"));
    admin.hear(&tag(1), DOOR, 5..40).await;
    assert_eq!(admin.rows(JOINED).await, expected("door", "90 min"));
    admin.add(&[fire_door("120 min")]).await;
    assert_eq!(admin.rows(JOINED).await, expected("door", "120 min"));
    let names = "SELECT DISTINCT family, type_name FROM items JOIN types USING (type_id) WHERE zone = 'vault'";
    assert_eq!(admin.rows(names).await, json!([["Fire Door", "Wide"]]));
}

#[tokio::test]
async fn a_join_that_takes_the_short_way_answers_as_one_that_cannot() {
    let (_app, admin, _) = stocked().await;
    admin.hear("ABCD", VAULT, 0..5).await;
    let list = format!(
        "epc,kind,family,type_name\n{},item,Plain Door,900 x 2100\nEEEE,item,Later,Only\n",
        tag(3)
    );
    admin.post_text("/items", list).await.json(200);
    admin
        .add(&[doors::with(
            "",
            "Later",
            &[("Only", json!({"Fire Rating": "90 min"}))],
        )])
        .await;
    for query in [
        r#"SELECT epc, zone FROM ITEMS i JOIN types t ON i.type_id = t.type_id WHERE "Fire Rating" = '90 min'"#,
        r#"SELECT zone, count(*) FROM types t JOIN ITEMS i ON i.type_id = t.type_id WHERE t.family LIKE 'F%' GROUP BY 1"#,
        r#"SELECT epc, "Fire Rating" FROM ITEMS i LEFT JOIN types t ON i.type_id = t.type_id AND "Fire Rating" = '30 min'"#,
        r#"SELECT t.type_name, count(epc) FROM types t LEFT JOIN ITEMS i ON i.type_id = t.type_id WHERE t.family <> 'Later' GROUP BY 1"#,
        r#"SELECT epc FROM ITEMS i WHERE type_id IN (SELECT type_id FROM parameters WHERE value = '90 min')"#,
        r#"SELECT epc FROM ITEMS i WHERE NOT EXISTS (SELECT 1 FROM types t WHERE t.type_id = i.type_id AND t.type_name = 'Wide')"#,
        r#"SELECT epc FROM (SELECT * FROM ITEMS i ORDER BY epc LIMIT 2) i JOIN types t ON i.type_id = t.type_id"#,
    ] {
        let answer = async |items| {
            admin
                .rows(&format!("{} ORDER BY 1", query.replace("ITEMS", items)))
                .await
        };
        let plain = answer("(SELECT epc, zone, type_id || '' AS type_id FROM items)").await;
        assert_ne!(plain, json!([]), "{query}");
        assert_eq!(answer("items").await, plain, "{query}");
    }
}

#[tokio::test]
async fn the_library_knows_what_is_in_stock_and_where() {
    let (_app, admin, id) = stocked().await;
    let stock = admin.get(&format!("/families/{id}/stock")).await.json(200);
    assert_eq!(
        column(&stock["types"], "/type_name"),
        json!(["Narrow", "Wide"])
    );
    assert_eq!(
        stock["types"][1]["holdings"],
        json!([{"site": "depot", "zone": "vault", "quantity": 2}])
    );
    let sql = "SELECT type_name, zone, quantity FROM stock JOIN types USING (type_id) ORDER BY 1";
    assert_eq!(
        admin.rows(sql).await,
        json!([["Narrow", "door", 1], ["Wide", "vault", 2]])
    );

    let page = admin.get("/families?sort=name").await.json(200);
    assert_eq!(
        (
            &page["in_stock_total"],
            column(&page["families"], "/on_hand")
        ),
        (&json!(1), json!([3, 0]))
    );
    let rated = admin
        .get("/families?in_stock=true&param=Fire+Rating&is=90+min")
        .await
        .json(200);
    assert_eq!(column(&rated["families"], "/on_hand"), json!([2]));
    assert_eq!(admin.names("in_stock=true&param=Width").await, json!([]));

    let link = admin
        .get(&format!("/items/{}/link", tag(1)))
        .await
        .json(200);
    assert_eq!(
        (&link["product"], &link["to"]["found"]["family_id"]),
        (&json!(GTIN), &json!(id))
    );
    assert_eq!(
        column(&link["parameters"], "/value"),
        json!(["90 min", GTIN])
    );
}

#[tokio::test]
async fn a_link_outlasts_a_move_and_is_flagged_while_its_type_is_gone() {
    let (_app, admin, id) = stocked().await;
    let broken = async || {
        column(
            &admin.get("/links?broken=true").await.json(200)["links"],
            "/error",
        )
    };
    let moved = json!({"ids": [id], "action": "move", "collection": "Other"});
    admin.post("/families/edits", moved).await.json(200);
    assert_eq!(broken().await, json!([]));

    admin
        .add(&[doors::with("Other", "Fire Door", &[("Narrow", json!({}))])])
        .await;
    assert_eq!(
        broken().await,
        json!(["\"Fire Door\" no longer has the type \"Wide\"."])
    );
    assert_eq!(
        admin
            .rows("SELECT count(*) FROM items JOIN types USING (type_id)")
            .await,
        json!([[1]])
    );
    admin
        .add(&[doors::with(
            "Other",
            "Fire Door",
            &[("Wide", json!({})), ("Narrow", json!({}))],
        )])
        .await;
    assert_eq!(broken().await, json!([]));

    let unlink = async || {
        admin
            .call(Method::DELETE, &format!("/links?product={GTIN}"), "")
            .await
    };
    assert_eq!(unlink().await.status, 204);
    unlink().await.assert_problem(404, GTIN);
    assert_eq!(
        admin.rows("SELECT sum(quantity) FROM stock").await,
        json!([[1]])
    );
}

#[tokio::test]
async fn a_row_that_fits_no_type_or_several_is_named_and_the_rest_are_kept() {
    let (_app, admin) = depot::open().await;
    admin
        .add(&[
            fire_door("90 min"),
            doors::with("Old", "Fire Door", &[("Wide", json!({}))]),
        ])
        .await;
    let links = "Price list\n\nSKU;Family;Type\nA;Fire Door;Narrow\nB;Fire Door;Wide\nC;Gate;Wide\nD;Old/Fire Door;Tall\n8,06141E+13;Fire Door;Narrow\nA;Old/Fire Door;\n";
    let receipt = admin.post_text("/links", links).await.json(200);
    let causes = [
        "fits 2 types",
        "No family is named \"Gate\"",
        "It has \"Wide\"",
        "rounded by a spreadsheet",
        "An earlier row",
    ];
    assert_eq!(
        (&receipt["accepted"], &receipt["rejected"]),
        (&json!(1), &json!(causes.len())),
        "{receipt}"
    );
    for (place, cause) in causes.into_iter().enumerate() {
        let error = receipt["errors"][place].as_str().unwrap();
        assert!(
            error.starts_with(&format!("Line {}", place + 5)) && error.contains(cause),
            "{error}"
        );
    }
    assert_eq!(
        column(&admin.get("/links").await.json(200)["links"], "/product"),
        json!(["A"])
    );
}

#[tokio::test]
async fn gtins_and_model_numbers_suggest_links() {
    let (_app, admin) = depot::open().await;
    admin.add(&[fire_door("90 min")]).await;
    admin.hear(&tag(1), VAULT, 0..2).await;
    let list = format!("epc,product\n{SALT},Door set fd-30 (oak)\nABCD,Salt\n");
    admin.post_text("/items", list).await.json(200);
    let found = admin.get("/links/suggestions").await.json(200);
    let [products, types] =
        ["/product", "/candidates/0/type_name"].map(|it| column(&found["suggestions"], it));
    assert_eq!(
        (products, types),
        (
            json!([GTIN, "Door set fd-30 (oak)"]),
            json!(["Wide", "Narrow"])
        )
    );

    let link =
        json!({"product": GTIN, "type_id": found["suggestions"][0]["candidates"][0]["type_id"]});
    assert_eq!(
        admin
            .post("/links", json!({"links": [link]}))
            .await
            .json(200)["accepted"],
        1
    );
    assert_eq!(
        admin.get("/links/suggestions").await.json(200)["unlinked"],
        2
    );
}

#[tokio::test]
async fn a_dashboard_shows_only_what_a_saved_query_matches() {
    let (_app, admin, _) = stocked().await;
    let save = async |name: &str, sql: &str| {
        admin
            .post("/queries", json!({"name": name, "sql": sql}))
            .await
            .json(201)["id"]
            .take()
    };
    admin
        .put("/rules/out", json!({"kind": "forbidden", "zone": "door"}))
        .await
        .json(200);
    admin.hear(SALT, DOOR, 5..60).await;
    for (name, sql, counts) in [
        (
            "types",
            r#"SELECT type_id FROM types WHERE "Fire Rating" = '90 min'"#,
            [0, 2],
        ),
        ("families", "SELECT family_id FROM families", [1, 2]),
        ("tags", "SELECT epc FROM items WHERE uri LIKE '%.2'", [0, 1]),
    ] {
        let id = save(name, sql).await;
        let live = admin
            .get(&format!("/sites/depot/live?query={id}"))
            .await
            .json(200);
        assert_eq!(column(&live["zones"], "/count"), json!(counts), "{name}");
        assert_eq!(live["open_alerts"], counts[0], "{name}");
        let items = admin
            .get(&format!("/items?site=depot&zone=vault&query={id}"))
            .await
            .json(200);
        assert_eq!(items["total"], counts[1], "{name}");
    }
    let id = save("none", "SELECT 1").await;
    for route in ["live", "events"] {
        admin
            .get(&format!("/sites/depot/{route}?query={id}"))
            .await
            .assert_problem(400, "no column epc");
    }
}

#[tokio::test]
async fn a_schedule_is_set_against_what_is_on_hand() {
    let (_app, admin, _) = stocked().await;
    let text = "\"Doors\"\n\"Family and Type\"\t\"Model\"\t\"Count\"\n\"Fire Door: Wide\"\t\"\"\t\"5\"\n\"\"\t\"FD-30\"\t\"1\"\n\"Gate: Tall\"\t\"\"\t\"2\"\n";
    let found = admin
        .call(Method::PUT, "/schedules/Block%20A", text)
        .await
        .json(200);
    let [names, needed, on_hand] =
        ["/type_name", "/needed", "/on_hand"].map(|it| column(&found["needs"], it));
    assert_eq!(
        [names, needed, on_hand],
        [json!(["Wide", "Narrow"]), json!([5, 1]), json!([2, 1])]
    );
    assert_eq!(
        column(&found["unmatched"], "/reason"),
        json!(["No family is named \"Gate\"."])
    );

    admin.hear(&tag(3), DOOR, 5..10).await;
    admin
        .call(Method::PUT, "/schedules/Block%20A", "Mark\nD1")
        .await
        .assert_problem(400, "no column");
    let found = admin.get("/schedules/block%20a").await.json(200);
    assert_eq!(
        column(&found["needs"][0]["holdings"], "/zone"),
        json!(["door", "vault"])
    );
    assert_eq!(
        admin
            .call(Method::DELETE, "/schedules/Block%20A", "")
            .await
            .status,
        204
    );
    assert_eq!(
        admin.get("/schedules").await.json(200),
        json!({"schedules": []})
    );
}

#[tokio::test]
async fn names_that_an_office_program_has_prettified_still_match() {
    let (_app, admin) = depot::open().await;
    admin
        .add(&[doors::with(
            "",
            "Door - Flush",
            &[("3' x 84\"", json!({})), ("Other", json!({}))],
        )])
        .await;
    let links = "product,family,type\nA,Door – Flush,3’  × 84”\n";
    assert_eq!(
        admin.post_text("/links", links).await.json(200)["accepted"],
        1
    );
}

#[tokio::test]
async fn an_item_list_that_is_sent_again_after_a_move_keeps_its_links() {
    let (_app, admin) = depot::open().await;
    let ids = admin
        .add(&[doors::with("Doors", "Gate", &[("Only", json!({}))])])
        .await;
    let list = format!("epc,family,type_name\n{SALT},doors/gate,\n");
    admin.post_text("/items", &list).await.json(200);
    admin
        .post(
            "/families/edits",
            json!({"ids": ids, "action": "move", "collection": "Other"}),
        )
        .await
        .json(200);
    admin.post_text("/items", &list).await.json(200);
    assert_eq!(
        admin
            .rows("SELECT epc FROM items JOIN types USING (type_id)")
            .await,
        json!([[SALT]])
    );
}
