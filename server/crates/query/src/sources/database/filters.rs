//! Writes a filter in another database's SQL, if it means exactly the same there.
//!
//! Each part is true, false or NULL for the same rows on both sides, so any may stand under `NOT`.

use chrono::{DateTime, Datelike};
use datafusion::{
    common::ScalarValue,
    logical_expr::{BinaryExpr, Expr, Like, Operator},
};

use super::Column;

/// In one `IN`.
const MAX_LIST: usize = 1_000;

/// A user's values are bound, and never written into the statement.
pub enum Value {
    Integer(i64),
    Float(f64),
    Flag(bool),
    Text(String),
}

pub struct Condition<'a> {
    columns: &'a [Column],
    pub values: Vec<Value>,
}

impl<'a> Condition<'a> {
    pub fn new(columns: &'a [Column]) -> Self {
        Self {
            columns,
            values: Vec::new(),
        }
    }

    pub fn write(&mut self, filter: &Expr) -> Option<String> {
        let not = |negated: bool| if negated { "NOT " } else { "" };
        Some(match filter {
            Expr::BinaryExpr(BinaryExpr { left, op, right }) => match op {
                Operator::And | Operator::Or => {
                    format!("({} {op} {})", self.write(left)?, self.write(right)?)
                }
                _ if matches!(**left, Expr::Literal(..)) => {
                    self.compare(right, op.swap()?, left)?
                }
                _ => self.compare(left, *op, right)?,
            },
            Expr::Not(inner) => format!("(NOT {})", self.write(inner)?),
            Expr::IsNull(inner) => format!("({} IS NULL)", self.column(inner)?.read),
            Expr::IsNotNull(inner) => format!("({} IS NOT NULL)", self.column(inner)?.read),
            Expr::Column(_) => self.column(filter)?.equated.clone()?,
            Expr::InList(test) if (1..=MAX_LIST).contains(&test.list.len()) => {
                let column = self.column(&test.expr)?;
                let values = test.list.iter().map(|value| self.bind(column, value));
                let values = values.collect::<Option<Vec<_>>>()?.join(", ");
                let column = column.equated.as_ref()?;
                format!("({column} {}IN ({values}))", not(test.negated))
            }
            // Databases differ on letter case, and on what a backslash may escape.
            Expr::Like(Like {
                negated,
                expr,
                pattern,
                escape_char: None,
                case_insensitive: false,
            }) if !pattern.as_literal()?.try_as_str()??.contains('\\') => {
                let column = self.column(expr)?;
                let (text, pattern) = (column.ordered.as_ref()?, self.bind(column, pattern)?);
                format!("({text} {}LIKE {pattern})", not(*negated))
            }
            _ => return None,
        })
    }

    fn compare(&mut self, column: &Expr, operator: Operator, value: &Expr) -> Option<String> {
        use Operator::{Eq, Gt, GtEq, Lt, LtEq, NotEq};
        let column = self.column(column)?;
        let compared = match operator {
            Eq | NotEq => column.equated.as_ref()?,
            Lt | LtEq | Gt | GtEq => column.ordered.as_ref()?,
            _ => return None,
        };
        let value = self.bind(column, value)?;
        Some(format!("({compared} {operator} {value})"))
    }

    fn column(&self, expression: &Expr) -> Option<&'a Column> {
        let name = &expression.try_as_col()?.name;
        self.columns.iter().find(|column| column.name == *name)
    }

    /// The placeholder of a constant that has the column's own type.
    fn bind(&mut self, column: &Column, constant: &Expr) -> Option<String> {
        let constant = constant.as_literal()?;
        if constant.data_type() != column.data_type {
            return None;
        }
        // Only PostgreSQL has these. Its times beyond these years are read as the nearest within.
        let moment = |micros: i64| {
            let time = DateTime::from_timestamp_micros(micros)?;
            let text = || Value::Text(time.naive_utc().to_string());
            (2..9999).contains(&time.year()).then(text)
        };
        let (value, cast) = match constant {
            ScalarValue::Int64(Some(number)) => (Value::Integer(*number), ""),
            ScalarValue::Boolean(Some(flag)) => (Value::Flag(*flag), ""),
            // Databases differ on NaN, and on whether -0 is less than 0.
            ScalarValue::Float64(Some(number))
                if number.is_finite() && number.to_bits() != (-0.0f64).to_bits() =>
            {
                (Value::Float(*number), "")
            }
            // PostgreSQL has no NUL, and the other stands for whatever SQLite has that is not UTF-8.
            ScalarValue::Utf8(Some(text)) if !text.contains(['\0', '\u{fffd}']) => {
                (Value::Text(text.clone()), "")
            }
            ScalarValue::Date32(Some(days)) => (
                moment(i64::from(*days).checked_mul(86_400_000_000)?)?,
                "::date",
            ),
            // The session's zone is UTC, so this compares rightly with times that have one too.
            ScalarValue::TimestampMicrosecond(Some(micros), _) => (moment(*micros)?, "::timestamp"),
            _ => return None,
        };
        self.values.push(value);
        Some(format!("${}{cast}", self.values.len()))
    }
}
