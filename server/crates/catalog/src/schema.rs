//! The catalog's tables, as the database itself lists them.

use std::collections::BTreeSet;

use sqlx::{AnyConnection, AssertSqlSafe, Row};

/// Each gives a row for every table, and one for every reference from it to a table.
const ON_SQLITE: &str = r#"
    SELECT tables.name, refs."table"
    FROM sqlite_schema AS tables LEFT JOIN pragma_foreign_key_list(tables.name) AS refs
    WHERE tables.type = 'table' AND substr(tables.name, 1, 7) <> 'sqlite_'"#;
const ON_POSTGRESQL: &str = "
    SELECT CAST(tables.relname AS TEXT), CAST(parents.relname AS TEXT)
    FROM pg_class AS tables
    JOIN pg_namespace ON pg_namespace.oid = tables.relnamespace AND nspname = current_schema()
    LEFT JOIN pg_constraint ON conrelid = tables.oid AND contype = 'f'
    LEFT JOIN pg_class AS parents ON parents.oid = confrelid
    WHERE tables.relkind = 'r'";

pub struct Table {
    pub name: String,
    /// The other tables that it refers to.
    pub parents: BTreeSet<String>,
}

/// Every table but the migrations' own, each after those that it refers to.
pub async fn tables(connection: &mut AnyConnection) -> sqlx::Result<Vec<Table>> {
    let is_sqlite = crate::open::is_sqlite(connection);
    let listing = sqlx::query(if is_sqlite { ON_SQLITE } else { ON_POSTGRESQL });
    let mut pairs = Vec::<(String, Option<String>)>::new();
    for row in listing.fetch_all(connection).await? {
        pairs.push((row.try_get(0)?, row.try_get(1)?));
    }
    pairs.retain(|(name, _)| name != "_sqlx_migrations");
    pairs.sort();
    let table = |pairs: &[(String, Option<String>)]| {
        let name = pairs[0].0.clone();
        let parents = pairs.iter().filter_map(|(_, parent)| parent.clone());
        let parents = parents.filter(|parent| *parent != name).collect();
        Table { name, parents }
    };
    let mut waiting: Vec<_> = pairs.chunk_by(|a, b| a.0 == b.0).map(table).collect();

    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_ready = |table: &Table| !waiting.iter().any(|t| table.parents.contains(&t.name));
        // Tables that refer to each other have no right order.
        let next = waiting.iter().position(is_ready).unwrap_or(0);
        ordered.push(waiting.remove(next));
    }
    Ok(ordered)
}

/// Deletes the rows of the chosen tables, and of all that depend on them.
pub async fn empty(
    transaction: &mut AnyConnection,
    is_chosen: impl Fn(&Table) -> bool,
) -> sqlx::Result<()> {
    let mut tables = tables(transaction).await?;
    let mut emptied = BTreeSet::new();
    tables.retain(|table| {
        (is_chosen(table) || !table.parents.is_disjoint(&emptied))
            && emptied.insert(table.name.clone())
    });
    for table in tables.iter().rev() {
        let delete = format!("DELETE FROM {}", quoted(&table.name));
        let delete = sqlx::query(AssertSqlSafe(delete));
        delete.execute(&mut *transaction).await?;
    }
    Ok(())
}

/// A table's or column's name, safe to put in SQL.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
