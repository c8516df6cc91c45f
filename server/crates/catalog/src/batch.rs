//! Statements over many rows. sqlx's `QueryBuilder` writes `?` for `Any`, which PostgreSQL refuses.

use sqlx::{
    Any, AnyConnection, AssertSqlSafe,
    any::{AnyArguments, AnyRow},
    query::Query,
};

use crate::open::is_sqlite;

pub type Statement = Query<'static, Any, AnyArguments>;

/// SQLite finds each `$n` by a linear search, so longer statements are slower for each value.
const NUMBERED_VALUES: usize = 256;
/// A `?` needs no search. Each statement is a trip to the connection's thread.
const BARE_VALUES: usize = 2048;
const FEW_ITEMS: usize = 8;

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
        for statement in self.statements(is_sqlite(connection), items, bind) {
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
        for statement in self.statements(is_sqlite(connection), items, bind) {
            rows.extend(statement.fetch_all(&mut *connection).await?);
        }
        Ok(rows)
    }

    fn statements<T>(
        &self,
        is_sqlite: bool,
        items: &[T],
        bind: impl Fn(Statement, &T) -> Statement,
    ) -> Vec<Statement> {
        // sqlx cannot bind both sorts in one statement.
        let is_bare = is_sqlite && self.given.is_empty();
        let values = if is_bare {
            BARE_VALUES
        } else {
            NUMBERED_VALUES
        };
        let most = values / self.width;
        let bound = |chunk: &[T]| {
            // A connection that kept a statement of every length would hold megabytes of them.
            let is_kept = chunk.len() == most || chunk.len() <= FEW_ITEMS;
            let statement = self.statement(chunk.len(), is_bare).persistent(is_kept);
            chunk.iter().fold(statement, &bind)
        };
        items.chunks(most).map(bound).collect()
    }

    fn statement(&self, items: usize, is_bare: bool) -> Statement {
        let row = |values: &[String]| match values {
            [only] => only.clone(),
            _ => format!("({})", values.join(", ")),
        };
        let placeholders = if is_bare {
            vec![row(&vec!["?".to_owned(); self.width]).as_str(); items].join(", ")
        } else {
            let numbers = (self.given.len() + 1..).take(items * self.width);
            let values: Vec<_> = numbers.map(|n| format!("${n}")).collect();
            Vec::from_iter(values.chunks(self.width).map(row)).join(", ")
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
