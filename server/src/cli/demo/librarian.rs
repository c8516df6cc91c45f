//! What a librarian would have set up in the demo: links to the yard's goods, a standard, an alias and
//! a saved query.

use model::{
    alias::Alias,
    link::{NewLink, NewLinks},
    people::Me,
    saved::{Definition, QueryToSave},
    standard::Standard,
};
use query::Engine;
use warehouse::Warehouse;

/// Each product is linked to the first type that meets its test.
const PRODUCTS: [(&str, &str); 7] = [
    ("90-minute fire door", r#""Fire Rating" = '90 min'"#),
    ("60-minute fire door", r#""Fire Rating" = '60 min'"#),
    ("30-minute fire door", r#""Fire Rating" = '30 min'"#),
    ("Casement window", "family LIKE 'Casement Window%'"),
    ("Pendant light", "family LIKE 'Pendant Light%'"),
    ("Wash basin", "family LIKE 'Wash Basin%'"),
    ("Radiator", "family LIKE 'Radiator%'"),
];

const FIRE_DOORS: &str = r#"SELECT type_id, family, type_name, "Fire Rating"
FROM types
WHERE "Fire Rating" IN ('60 min', '90 min')"#;

pub(super) async fn set_up(engine: &Engine, warehouse: &Warehouse, me: &Me) -> anyhow::Result<()> {
    let mut links = Vec::new();
    for (product, test) in PRODUCTS {
        let first =
            format!("SELECT type_id FROM types WHERE {test} ORDER BY family, type_name LIMIT 1");
        let rows = engine.sql(first).await?.rows;
        links.extend(
            rows.iter()
                .filter_map(|row| row[0].as_str())
                .map(|type_id| NewLink {
                    product: product.to_owned(),
                    type_id: type_id.to_owned(),
                    ..NewLink::default()
                }),
        );
    }
    let body = serde_json::to_vec(&NewLinks { links })?;
    warehouse
        .post_links(body.into(), engine.type_finder().await?)
        .await?;

    let standard = Standard {
        id: "doors-fire-rating".to_owned(),
        category: "Doors".to_owned(),
        parameter: "Fire Rating".to_owned(),
        one_of: ["30 min", "60 min", "90 min"].map(String::from).into(),
        ..Standard::default()
    };
    engine.put_standard(&me.name, standard).await?;
    let alias = Alias {
        name: "Width".to_owned(),
        names: ["Breite", "宽度"].map(String::from).into(),
    };
    engine.put_alias(&me.name, alias).await?;
    if engine.saved_queries().await?.is_empty() {
        let query = QueryToSave {
            name: "Fire doors of an hour or more".to_owned(),
            definition: Definition {
                sql: FIRE_DOORS.to_owned(),
                ..Definition::default()
            },
        };
        engine.save_query(me, None, query).await?;
    }
    Ok(())
}
