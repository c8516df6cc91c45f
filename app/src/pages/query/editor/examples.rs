//! Queries to start from.

/// None names a parameter as a column, so each runs on any library.
pub const EXAMPLES: [(&str, &str); 7] = [
    (
        later!("Families by category"),
        "SELECT category, count(*) AS families, sum(type_count) AS types\n\
         FROM families\n\
         GROUP BY category\n\
         ORDER BY families DESC",
    ),
    (
        later!("Doors made of pine"),
        "SELECT DISTINCT family_id, family, value AS material\n\
         FROM parameters\n\
         WHERE category = 'Doors' AND kind = 'material' AND value ILIKE '%pine%'\n\
         ORDER BY family",
    ),
    (
        later!("Types at least 36 inches wide"),
        "SELECT family_id, family, type_name, to_mm(number) AS width_mm\n\
         FROM parameters\n\
         WHERE name = 'Width' AND kind = 'length' AND number >= inch(36)\n\
         ORDER BY width_mm DESC",
    ),
    (
        later!("Commonest materials"),
        "SELECT value AS material, count(DISTINCT family_id) AS families\n\
         FROM parameters\n\
         WHERE kind = 'material'\n\
         GROUP BY value\n\
         ORDER BY families DESC\n\
         LIMIT 50",
    ),
    (
        later!("One name, several GUIDs"),
        "SELECT name, count(DISTINCT guid) AS guids\n\
         FROM parameters\n\
         WHERE guid IS NOT NULL\n\
         GROUP BY name\n\
         HAVING count(DISTINCT guid) > 1\n\
         ORDER BY guids DESC",
    ),
    (
        later!("Stock by zone"),
        "SELECT site, zone, product, count(*) AS items\n\
         FROM items\n\
         WHERE kind = 'item' AND zone IS NOT NULL\n\
         GROUP BY site, zone, product\n\
         ORDER BY site, zone, items DESC",
    ),
    (
        later!("Longest in one place"),
        "SELECT epc, site, zone, entered_at\n\
         FROM stays\n\
         WHERE left_at IS NULL\n\
         ORDER BY entered_at\n\
         LIMIT 50",
    ),
];
