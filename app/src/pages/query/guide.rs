//! Examples to start from, and the tables that there are.

use leptos::prelude::*;

use super::href;

/// None names a parameter as a column, so each runs on any library.
const EXAMPLES: [(&str, &str); 7] = [
    (
        "Families by category",
        "SELECT category, count(*) AS families, sum(type_count) AS types\n\
         FROM families\n\
         GROUP BY category\n\
         ORDER BY families DESC",
    ),
    (
        "Doors made of pine",
        "SELECT DISTINCT family_id, family, value AS material\n\
         FROM parameters\n\
         WHERE category = 'Doors' AND kind = 'material' AND value ILIKE '%pine%'\n\
         ORDER BY family",
    ),
    (
        "Types at least 36 inches wide",
        "SELECT family_id, family, type_name, to_mm(number) AS width_mm\n\
         FROM parameters\n\
         WHERE name = 'Width' AND kind = 'length' AND number >= inch(36)\n\
         ORDER BY width_mm DESC",
    ),
    (
        "Commonest materials",
        "SELECT value AS material, count(DISTINCT family_id) AS families\n\
         FROM parameters\n\
         WHERE kind = 'material'\n\
         GROUP BY value\n\
         ORDER BY families DESC\n\
         LIMIT 50",
    ),
    (
        "One name, several GUIDs",
        "SELECT name, count(DISTINCT guid) AS guids\n\
         FROM parameters\n\
         WHERE guid IS NOT NULL\n\
         GROUP BY name\n\
         HAVING count(DISTINCT guid) > 1\n\
         ORDER BY guids DESC",
    ),
    (
        "Stock by zone",
        "SELECT site, zone, product, count(*) AS items\n\
         FROM items\n\
         WHERE kind = 'item' AND zone IS NOT NULL\n\
         GROUP BY site, zone, product\n\
         ORDER BY site, zone, items DESC",
    ),
    (
        "Longest in one place",
        "SELECT epc, site, zone, entered_at\n\
         FROM stays\n\
         WHERE left_at IS NULL\n\
         ORDER BY entered_at\n\
         LIMIT 50",
    ),
];

const TABLES: [(&str, &str); 8] = [
    (
        "families",
        "family_id, family, collection, category, revit_version, revision, type_count, \
         template, omniclass, host",
    ),
    (
        "types",
        "family_id, family, category, type_id, type_name, and any parameter by its quoted name, \
         such as \"Width\"",
    ),
    (
        "parameters",
        "family_id, family, category, type_id, type_name, name, kind, value, number, unit, guid",
    ),
    (
        "items",
        "epc, uri, kind, product, class, site, zone, container, confidence, last_seen, type_id, \
         presence, zone_confidence, family, type_name",
    ),
    ("stays", "epc, site, zone, container, entered_at, left_at"),
    ("reads", "time, site, reader, antenna, epc, rssi"),
    ("measurements", "time, site, zone, metric, value"),
    (
        "alerts",
        "id, rule, epc, site, raised_at, acknowledged_at, cleared_at",
    ),
];

#[component]
pub fn Guide() -> impl IntoView {
    let example = |(title, sql)| view! { <li><a href=href(sql, None)>{title}</a></li> };
    let table = |(name, columns)| view! { <dt><code>{name}</code></dt><dd>{columns}</dd> };
    view! {
        <aside class="guide" aria-label="Guide">
            <h2>"Examples"</h2>
            <ul>{EXAMPLES.map(example)}</ul>
            <h2>"Tables"</h2>
            <dl>{TABLES.map(table)}</dl>
            <h2>"Units"</h2>
            <p>
                "Parameters are in SI units. Write " <code>"mm(900)"</code> " or "
                <code>"inch(36)"</code> " to compare with them, and "
                <code>"to_mm(\"Width\")"</code> " to read them."
            </p>
        </aside>
    }
}
