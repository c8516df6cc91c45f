//! Findings and aliases.

use http::Method;
use serde_json::{Value, json};

use super::app::{Client, TestApp, column};
use crate::doors;

fn having(name: &str, parameter: Value) -> Value {
    json!({"name": name, "types": [{"name": name, "parameters": [parameter]}]})
}

fn width(family: &str, name: &str, mm: u32) -> Value {
    having(
        family,
        json!({"name": name, "kind": "length", "value": mm, "unit": "mm"}),
    )
}

/// Each as its title, and each variant's label with the families that its filter lists.
async fn findings(admin: &Client, query: &str) -> Vec<String> {
    let (page, mut all) = (
        admin.get(&format!("/findings?{query}")).await.json(200),
        Vec::new(),
    );
    for finding in serde_json::from_value::<model::health::Findings>(page)
        .unwrap()
        .findings
    {
        let mut words = finding.title;
        for variant in finding.variants {
            let listed = admin
                .names(&serde_html_form::to_string(&variant.filter).unwrap())
                .await;
            let listed: Vec<String> = serde_json::from_value(listed).unwrap();
            assert_eq!(
                (listed.len(), variant.sample.len()),
                (variant.families as usize, listed.len())
            );
            words += &format!(" [{}: {}]", variant.label, listed.join(" "));
        }
        all.push(words);
    }
    all
}

#[tokio::test]
async fn names_that_disagree_are_found_with_their_families() {
    let app = TestApp::new().await;
    let admin = app.admin_token();
    let guid = |last| format!("0a000000-0000-4000-8000-00000000000{last}");
    let shared = |family, name, last| {
        having(
            family,
            json!({"name": name, "kind": "text", "value": family, "guid": guid(last)}),
        )
    };
    let text = having(
        "E",
        json!({"name": "Width", "kind": "text", "value": "wide"}),
    );
    let families = [
        shared("A", "Rating", 1),
        shared("B", "Rating", 2),
        shared("C", "Class", 1),
        width("D", "Width", 900),
        text,
        width("F", "Breite", 800),
        width("G", "WIDTH", 700),
        width("H", "Depth", 600),
    ];
    let ids = admin.add(&families).await;
    assert_eq!(
        findings(&admin, "check=guids").await,
        [format!("Rating [{}: A] [{}: B]", guid(1), guid(2))]
    );
    assert_eq!(
        findings(&admin, "check=names").await,
        [format!("{} [Class: C] [Rating: A]", guid(1))]
    );
    assert_eq!(
        findings(&admin, "check=kinds").await,
        ["Width [length: D] [text: E]"]
    );
    assert_eq!(
        findings(&admin, "check=spellings").await,
        ["Width [Width: D E] [Breite: F] [WIDTH: G]"]
    );

    admin
        .post(
            "/families/edits",
            json!({"ids": [ids[1]], "action": "retire"}),
        )
        .await
        .json(200);
    assert_eq!(findings(&admin, "check=guids").await, [""; 0]);
}

#[tokio::test]
async fn copies_and_large_or_old_files_are_found() {
    let app = TestApp::new().await;
    let admin = app.admin_token();
    let door = |collection, name, stem: &str, last: &str| {
        let mut values: Value = (0..20)
            .map(|it| (format!("P{it}"), format!("{stem}{it}")))
            .collect();
        values["Last"] = last.into();
        doors::with(collection, name, &[("Only", values)])
    };
    let mut old = door("A", "Other", "z", "a");
    old["revit_version"] = 2015.into();
    admin
        .add(&[
            door("A", "One", "x", "a"),
            door("B", "Two", "x", "a"),
            door("A", "Three", "y", "a"),
            door("B", "Four", "y", "b"),
            old,
        ])
        .await;
    let file = doors::rfa("Gate", "Pine");
    admin
        .upload(&[
            ("A/Gate.rfa", &file),
            ("B/Gate - Copy.rfa", &doors::rfa("Gate", "Oak")),
        ])
        .await;

    assert_eq!(
        findings(&admin, "check=duplicates").await,
        ["One [: One Two]"]
    );
    assert_eq!(
        findings(&admin, "check=near_duplicates").await,
        ["Gate [: Gate Gate - Copy]", "Three [: Four Three]"]
    );
    assert_eq!(
        findings(&admin, "check=old").await,
        ["Revit 2015 [: Other]"]
    );
    assert_eq!(
        findings(&admin, "check=old&min_revit_version=2015").await,
        [""; 0]
    );
    assert_eq!(findings(&admin, "check=large").await, [""; 0]);
    assert_eq!(
        findings(&admin, "check=large&max_megabytes=0.001")
            .await
            .len(),
        2
    );
    admin
        .get("/findings?max_megabytes=-1")
        .await
        .assert_problem(400, "megabytes");
}

#[tokio::test]
async fn an_alias_makes_names_one_and_leaves_them_as_saved() {
    let app = TestApp::new().await;
    let admin = app.admin_token();
    let ids = admin
        .add(&[
            width("A", "Width", 900),
            width("B", "Breite", 1000),
            width("C", "宽度", 700),
            width("D", "W", 950),
        ])
        .await;
    let (wide, sql) = (
        "param=Width&min=850",
        r#"SELECT family FROM types WHERE "Width" > mm(850) ORDER BY 1"#,
    );
    assert_eq!(admin.names(wide).await, json!(["A", "B"]));
    assert_eq!(admin.rows(sql).await, json!([["A"]]));

    admin
        .put("/aliases/Width", json!({"names": ["W"]}))
        .await
        .json(200);
    assert_eq!(admin.names(wide).await, json!(["A", "B", "D"]));
    assert_eq!(
        admin.names("param=%E5%AE%BD%E5%BA%A6&max=950").await,
        json!(["A", "C", "D"])
    );
    assert_eq!(
        admin.names(&format!("{wide}&exact=true")).await,
        json!(["A"])
    );
    assert_eq!(admin.rows(sql).await, json!([["A"], ["B"], ["D"]]));
    let found = admin.get("/parameters?q=breite").await.json(200);
    assert_eq!(
        column(&found["parameters"], "/name"),
        json!(["Breite", "W", "Width", "宽度"])
    );
    let saved = admin.get(&format!("/families/{}", ids[3])).await.json(200);
    assert_eq!(saved["types"][0]["parameters"][0]["name"], "W");

    admin
        .put("/aliases/Weight", json!({"names": ["W"]}))
        .await
        .assert_problem(409, "already in the alias");
    assert_eq!(
        admin
            .call(Method::DELETE, "/aliases/Width", "")
            .await
            .status,
        204
    );
    assert_eq!(admin.rows(sql).await, json!([["A"]]));
}

#[tokio::test]
async fn of_aliases_that_claim_a_name_at_once_only_one_gets_it() {
    let app = TestApp::new().await;
    let admin = app.admin_token();
    let paths = ["/aliases/A", "/aliases/B", "/aliases/C", "/aliases/D"];
    futures::future::join_all(paths.map(|path| admin.put(path, json!({"names": ["W"]})))).await;
    let listed = admin.get("/aliases").await.json(200);
    assert_eq!(column(&listed["aliases"], "/names"), json!([["W"]]));
}
