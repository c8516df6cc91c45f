//! What a query's conditions say about the rows that a scan can skip.

use datafusion::{
    arrow::datatypes::{DataType, TimeUnit},
    common::ScalarValue,
    logical_expr::{BinaryExpr, Expr, Operator},
};
use warehouse::{Scan, Table};

/// Every row that passes the filters is within the hints. DataFusion still applies the filters.
pub fn from_filters(table: Table, filters: &[Expr]) -> Scan {
    use Operator::{Eq, Gt, GtEq, Lt, LtEq};

    let mut scan = Scan::default();
    for (column, operator, value) in filters.iter().filter_map(comparison) {
        match (column, operator, value.try_as_str().flatten()) {
            ("site", Eq, Some(site)) => scan.site = Some(site.to_owned()),
            ("epc", Eq, Some(epc)) => scan.epc = epc.parse().ok(),
            _ if Some(column) == table.time_column() => {
                let Some(time) = millis(value) else { continue };
                if matches!(operator, Eq | Gt | GtEq) {
                    scan.from = scan.from.max(Some(time));
                }
                if matches!(operator, Eq | Lt | LtEq) {
                    scan.to = Some(scan.to.map_or(time, |to| to.min(time)));
                }
            }
            _ => {}
        }
    }
    scan
}

/// A column against a constant, with the column on the left.
fn comparison(filter: &Expr) -> Option<(&str, Operator, &ScalarValue)> {
    let Expr::BinaryExpr(BinaryExpr { left, op, right }) = filter else {
        return None;
    };
    match (&**left, &**right) {
        (side, Expr::Literal(value, _)) => Some((column(side)?, *op, value)),
        (Expr::Literal(value, _), side) => Some((column(side)?, op.swap()?, value)),
        _ => None,
    }
}

/// Sees through the cast that a comparison with a finer time puts on a column.
fn column(side: &Expr) -> Option<&str> {
    match side {
        Expr::Column(column) => Some(&column.name),
        Expr::Cast(cast)
            if matches!(
                cast.field.data_type(),
                DataType::Timestamp(TimeUnit::Microsecond | TimeUnit::Nanosecond, _)
            ) =>
        {
            Some(&cast.expr.try_as_col()?.name)
        }
        _ => None,
    }
}

/// Rounds down, which loses no row at either end of a range, as rows are in whole milliseconds.
fn millis(value: &ScalarValue) -> Option<i64> {
    match *value {
        ScalarValue::TimestampMillisecond(time, _) => time,
        ScalarValue::TimestampMicrosecond(time, _) => Some(time?.div_euclid(1_000)),
        ScalarValue::TimestampNanosecond(time, _) => Some(time?.div_euclid(1_000_000)),
        _ => None,
    }
}
