//! Names the columns of an answer that DataFusion would refuse for having one name between them.

use std::collections::HashMap;

use datafusion::sql::sqlparser::ast::{self, Expr, Ident, SelectItem, SetExpr};

/// A cast or a subquery would take the name of what is inside it, so it is headed with its own
/// text. A repeated heading is numbered.
pub fn make_distinct(tree: &mut ast::Statement) {
    match tree {
        ast::Statement::Explain { statement, .. } => make_distinct(statement),
        ast::Statement::Query(query) => in_set(&mut query.body),
        _ => {}
    }
}

fn in_set(set: &mut SetExpr) {
    match set {
        SetExpr::Select(select) => in_projection(&mut select.projection),
        SetExpr::Query(query) => in_set(&mut query.body),
        SetExpr::SetOperation { left, right, .. } => {
            in_set(left);
            in_set(right);
        }
        _ => {}
    }
}

fn in_projection(items: &mut [SelectItem]) {
    let mut uses = HashMap::new();
    for item in items {
        let (expr, text, borrows_name) = match &*item {
            SelectItem::UnnamedExpr(expr) => {
                let borrows_name = matches!(expr, Expr::Subquery(_) | Expr::Cast { .. });
                (expr, expr.to_string(), borrows_name)
            }
            SelectItem::ExprWithAlias { expr, alias } => (expr, alias.value.clone(), false),
            _ => continue,
        };
        let count = uses.entry(text.clone()).or_insert(0);
        *count += 1;
        let heading = match *count {
            1 if borrows_name => text,
            1 => continue,
            count => format!("{text} ({count})"),
        };
        *item = SelectItem::ExprWithAlias {
            expr: expr.clone(),
            alias: Ident::with_quote('"', heading),
        };
    }
}
