//! Warns when a quantity is compared with a number that was given no unit.

use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{
    BinaryOperator, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, Query, Select,
    SelectItem, Statement, Value, Visit, Visitor, visit_expressions,
};
use library::index::IndexError;
use model::{
    kind::Kind,
    units::{self, Unit, UnitSystem},
};

use super::tables::ParameterColumn;
use crate::{
    scope::Scope,
    usage::{Usage, quote},
};

/// `"Width" > 900` asks for more than 900 metres, which is seldom meant.
pub fn warnings(
    tree: &Statement,
    parameters: &[ParameterColumn],
    scopes: &[Scope],
) -> Result<Vec<String>, IndexError> {
    let mut seen = Seen::default();
    let _ = tree.visit(&mut seen);

    let mut warnings = Vec::new();
    for (column, number) in seen
        .bare
        .iter()
        .filter(|(column, _)| !seen.aliases.contains(column))
    {
        let kind = match parameters
            .iter()
            .find(|parameter| parameter.name == *column)
        {
            Some(parameter) => Some(parameter.kind.clone()),
            None if column.eq_ignore_ascii_case("number") => kind_of_number(tree, scopes)?,
            None => None,
        };
        let Some(kind) = kind else { continue };
        let si = match kind {
            Kind::Length => "metres",
            Kind::Area => "square metres",
            Kind::Volume => "cubic metres",
            Kind::Angle => "radians",
            _ => continue,
        };
        let shown = [UnitSystem::Metric, UnitSystem::Imperial]
            .map(|system| units::display_unit(&kind, system).map(Unit::symbol));
        let functions = units::sql_units()
            .filter(|(_, unit)| unit.kind() == kind && shown.contains(&Some(unit.symbol())));
        let calls: Vec<_> = functions
            .take(2)
            .map(|(name, _)| format!("{name}({number})"))
            .collect();
        warnings.push(format!(
            "{} is in {si}, and is compared with the bare number {number}. Did you mean {}?",
            quote(column),
            calls.join(" or ")
        ));
    }
    Ok(warnings)
}

/// The kind in `parameters.number`, where the query keeps to one by `name = …` or `kind = …`.
fn kind_of_number(tree: &Statement, scopes: &[Scope]) -> Result<Option<Kind>, IndexError> {
    let mut tests = Vec::new();
    let _ = visit_expressions(tree, |expression| {
        if let Expr::BinaryOp {
            left,
            op: BinaryOperator::Eq,
            right,
        } = expression
            && let (Some(column), Expr::Value(value)) = (column(left), &**right)
            && let Value::SingleQuotedString(text) = &value.value
        {
            tests.push((column.to_ascii_lowercase(), text.clone()));
        }
        ControlFlow::<()>::Continue(())
    });
    let mut kinds = Vec::new();
    for (column, text) in tests {
        match column.as_str() {
            "kind" => kinds.push(Kind::named(&text)),
            "name" => kinds.extend(Usage::of(scopes, &text)?.map(|usage| usage.commonest_kind())),
            _ => {}
        }
    }
    kinds.retain(Kind::is_numeric);
    kinds.dedup();
    Ok(kinds.pop().filter(|_| kinds.is_empty()))
}

#[derive(Default)]
struct Seen {
    /// Each column that is compared with a bare number, and the first such number.
    bare: Vec<(String, String)>,
    /// Names given to computed columns, which may be in any unit.
    aliases: Vec<String>,
    depth: usize,
}

impl Visitor for Seen {
    type Break = ();

    fn pre_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
        self.depth += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
        self.depth -= 1;
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        // A select's own WHERE still means the stored column, so only inner selects rename.
        for item in select.projection.iter().filter(|_| self.depth > 1) {
            if let SelectItem::ExprWithAlias { alias, .. } = item {
                self.aliases.push(alias.value.clone());
            }
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expression: &Expr) -> ControlFlow<()> {
        use BinaryOperator::{Eq, Gt, GtEq, Lt, LtEq, NotEq};
        let operands: Vec<&Expr> = match expression {
            Expr::BinaryOp {
                left,
                op: Eq | NotEq | Lt | LtEq | Gt | GtEq,
                right,
            } => vec![left, right],
            Expr::Between {
                expr, low, high, ..
            } => vec![expr, low, high],
            Expr::InList { expr, list, .. } => [&**expr].into_iter().chain(list).collect(),
            _ => Vec::new(),
        };
        let name = operands.iter().find_map(|operand| column(operand));
        if let Some((name, number)) =
            name.zip(operands.iter().find_map(|operand| bare_number(operand)))
            && self.bare.iter().all(|(known, _)| known != name)
        {
            self.bare.push((name.to_owned(), number));
        }
        ControlFlow::Continue(())
    }
}

/// The column whose unit the expression has.
fn column(expression: &Expr) -> Option<&str> {
    match expression {
        Expr::Identifier(name) => Some(&name.value),
        Expr::CompoundIdentifier(parts) => parts.last().map(|name| name.value.as_str()),
        Expr::Nested(inner) => column(inner),
        Expr::Function(call)
            if ["min", "max", "avg", "sum", "median", "abs"]
                .contains(&&*call.name.to_string().to_lowercase()) =>
        {
            let FunctionArguments::List(list) = &call.args else {
                return None;
            };
            let [FunctionArg::Unnamed(FunctionArgExpr::Expr(argument))] = list.args.as_slice()
            else {
                return None;
            };
            column(argument)
        }
        _ => None,
    }
}

/// Zero is the same in every unit, and so is not bare.
fn bare_number(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Value(value) => match &value.value {
            Value::Number(text, _) | Value::SingleQuotedString(text) => text
                .parse::<f64>()
                .is_ok_and(|number| number != 0.0)
                .then(|| text.clone()),
            _ => None,
        },
        Expr::UnaryOp { op, expr } => bare_number(expr).map(|number| format!("{op}{number}")),
        Expr::Nested(inner) => bare_number(inner),
        _ => None,
    }
}
