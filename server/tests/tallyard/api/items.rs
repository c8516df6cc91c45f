use serde_json::json;

use super::depot::{self, DOOR, MILK, SALT, VAULT};

#[tokio::test]
async fn a_listed_tag_is_found_by_product_uri_and_place() {
    let (_app, admin) = depot::open().await;
    let list =
        format!("epc,kind,product,class\n{MILK},item,Whole milk,chilled\n{SALT},item,Salt,\n");
    assert_eq!(
        admin.post_text("/items", list).await.json(200)["accepted"],
        2
    );
    admin.hear(MILK, DOOR, 0..20).await;
    admin.hear(MILK, VAULT, 20..60).await;

    for query in ["q=whole", "q=0614141.812345", "site=depot&zone=vault"] {
        let found = admin.get(&format!("/items?{query}")).await.json(200);
        assert_eq!(
            (&found["total"], &found["items"][0]["epc"]),
            (&json!(1), &json!(MILK)),
            "{query}"
        );
    }
    let milk = admin
        .get(&format!("/items/{}", MILK.to_lowercase()))
        .await
        .json(200);
    assert_eq!(milk["uri"], "urn:epc:id:sgtin:0614141.812345.6789");
    let zones: Vec<_> = milk["stays"]
        .as_array()
        .unwrap()
        .iter()
        .map(|stay| &stay["zone"])
        .collect();
    assert_eq!(zones, ["door", "vault"]);
}

#[tokio::test]
async fn what_names_no_tag_is_refused() {
    let (_app, admin) = depot::open().await;
    admin
        .get(&format!("/items/{SALT}"))
        .await
        .assert_problem(404, SALT);
    admin
        .get("/items/milk")
        .await
        .assert_problem(404, "/items/milk");
    admin
        .get("/items?page=first")
        .await
        .assert_problem(400, "page");
}
