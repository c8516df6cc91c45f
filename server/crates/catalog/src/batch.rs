//! Statements over many rows. sqlx's `QueryBuilder` writes `?` for `Any`, which PostgreSQL refuses.

use sqlx::{
    Any, AnyConnection, AssertSqlSafe,
    any::{AnyArguments, AnyRow},
    query::Query,
};

pub type Statement = Query<'static, Any, AnyArguments>;

/// SQLite finds each `$n` by a linear search, so longer statements are slower for each value.
const VALUES_PER_STATEMENT: usize = 256;

/// SQL with one `{}`, which becomes `$1, $2, …` or, for wider rows, `($1, $2), ($3, $4), …`.
pub struct Batch {
    sql: &'static str,
    width: usize,
    /// The values of `$1`, `$2`, …, which come before those of the items.
    given: Vec<Given>,
}

enum Given {
    Number(i64),
    Text(String),
}

impl Batch {
    /// For `IN ({})`.
    pub fn list(sql: &'static str) -> Self {
        Self::rows(sql, 1)
    }

    /// For `VALUES {}`, with `width` columns.
    pub fn rows(sql: &'static str, width: usize) -> Self {
        let given = Vec::new();
        Self { sql, width, given }
    }

    pub fn given_number(mut self, number: i64) -> Self {
        self.given.push(Given::Number(number));
        self
    }

    pub fn given_text(mut self, text: &str) -> Self {
        self.given.push(Given::Text(text.to_owned()));
        self
    }

    /// Gives the number of rows changed. `bind` binds one item's values.
    pub async fn execute<T>(
        &self,
        connection: &mut AnyConnection,
        items: &[T],
        bind: impl Fn(Statement, &T) -> Statement,
    ) -> sqlx::Result<usize> {
        let mut changed = 0;
        for chunk in items.chunks(VALUES_PER_STATEMENT / self.width) {
            let statement = chunk.iter().fold(self.statement(chunk.len()), &bind);
            changed += statement.execute(&mut *connection).await?.rows_affected() as usize;
        }
        Ok(changed)
    }

    pub async fn fetch<T>(
        &self,
        connection: &mut AnyConnection,
        items: &[T],
        bind: impl Fn(Statement, &T) -> Statement,
    ) -> sqlx::Result<Vec<AnyRow>> {
        let mut rows = Vec::new();
        for chunk in items.chunks(VALUES_PER_STATEMENT / self.width) {
            let statement = chunk.iter().fold(self.statement(chunk.len()), &bind);
            rows.extend(statement.fetch_all(&mut *connection).await?);
        }
        Ok(rows)
    }

    fn statement(&self, items: usize) -> Statement {
        let numbers = (self.given.len() + 1..).take(items * self.width);
        let values: Vec<_> = numbers.map(|n| format!("${n}")).collect();
        let placeholders = if self.width == 1 {
            values.join(", ")
        } else {
            let rows = values.chunks(self.width);
            let rows: Vec<_> = rows.map(|row| format!("({})", row.join(", "))).collect();
            rows.join(", ")
        };
        let statement = sqlx::query(AssertSqlSafe(self.sql.replace("{}", &placeholders)));
        let bind = |statement: Statement, given: &Given| match given {
            Given::Number(number) => statement.bind(*number),
            Given::Text(text) => statement.bind(text.clone()),
        };
        self.given.iter().fold(statement, bind)
    }
}

/// Binds an item that is one text value.
pub fn text<T: ToString>(statement: Statement, item: &T) -> Statement {
    statement.bind(item.to_string())
}
