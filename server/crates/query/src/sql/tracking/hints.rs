//! What a query's conditions say about the rows that a scan can skip.

use datafusion::{
    common::ScalarValue,
    logical_expr::{BinaryExpr, Expr, Operator},
};
use warehouse::{Linked, Scan, Table};

/// Every row that passes the filters is within the hints. DataFusion still applies the filters.
pub fn from_filters(table: Table, filters: &[Expr]) -> Scan {
    use Operator::{Eq, Gt, GtEq, Lt, LtEq};

    let mut scan = Scan::default();
    let is_key = |term: &Expr| {
        term.try_as_col()
            .is_some_and(|column| column.name == "type_id")
    };
    if filters
        .iter()
        .any(|filter| matches!(filter, Expr::IsNotNull(term) if is_key(term)))
    {
        scan.linked = Some(Linked::ToAny);
    }
    for (column, operator, value) in filters.iter().filter_map(comparison) {
        match (column, operator, value.try_as_str().flatten()) {
            ("site", Eq, Some(site)) => scan.site = Some(site.to_owned()),
            ("type_id", Eq, Some(id)) => scan.linked = Some(Linked::To(vec![id.to_owned()])),
            ("epc", Eq, Some(epc)) => scan.epc = epc.parse().ok(),
            _ if Some(column) == table.time_column() => {
                let ScalarValue::TimestampMillisecond(Some(time), _) = *value else {
                    continue;
                };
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
        (Expr::Column(column), Expr::Literal(value, _)) => Some((&column.name, *op, value)),
        (Expr::Literal(value, _), Expr::Column(column)) => Some((&column.name, op.swap()?, value)),
        _ => None,
    }
}

/// For `EXPLAIN`.
pub fn describe(table: Table, scan: &Scan) -> String {
    let hints = [
        Some(table.name().to_owned()),
        scan.site.as_ref().map(|site| format!("site={site}")),
        scan.epc.as_ref().map(|epc| format!("epc={epc}")),
        scan.from.map(|time| format!("from_ms={time}")),
        scan.to.map(|time| format!("to_ms={time}")),
    ];
    hints.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
