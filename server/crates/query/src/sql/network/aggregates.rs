//! Splits an aggregate into what each server works out, and how a hub merges two such results.

use datafusion::{
    arrow::datatypes::{DataType, Field},
    common::DFSchema,
    logical_expr::{Expr, ExprSchemable, cast, expr::AggregateFunction},
};

use super::selection::Selection;

/// One column of a question's answer.
pub struct Partial {
    /// As SQL over the table.
    pub text: String,
    /// The function that merges it. Without one, it is a plain value.
    pub merge: Option<&'static str>,
    pub kind: DataType,
    pub is_nullable: bool,
}

impl Partial {
    pub fn plain(text: String, field: &Field) -> Self {
        Self {
            text,
            merge: None,
            kind: field.data_type().clone(),
            is_nullable: field.is_nullable(),
        }
    }
}

/// Adds the aggregate's partials, and gives its value in terms of them. `column` names a partial by
/// its place.
pub fn split(
    selection: &Selection,
    (aggregate, result): (&Expr, &Field),
    input: &DFSchema,
    partials: &mut Vec<Partial>,
    column: impl Fn(usize) -> Expr,
) -> Option<Expr> {
    let Expr::AggregateFunction(AggregateFunction { func, params }) =
        selection.write_out(aggregate, input)?
    else {
        return None;
    };
    let ([argument], false, []) = (&params.args[..], params.distinct, &params.order_by[..]) else {
        return None;
    };
    let filter = match &params.filter {
        Some(filter) => format!(" FILTER (WHERE {})", selection.text(filter)?),
        None => String::new(),
    };
    let mut add = |function, argument: &Expr, merge, kind: &DataType| {
        partials.push(Partial {
            text: format!("{function}({}){filter}", selection.text(argument)?),
            merge: Some(merge),
            kind: kind.clone(),
            is_nullable: result.is_nullable(),
        });
        Some(column(partials.len() - 1))
    };
    match (func.name(), result.data_type()) {
        // Each level would widen it again.
        (_, kind) if kind.is_decimal() => None,
        ("count", kind) => add("count", argument, "sum", kind),
        ("avg", kind) => {
            let summed = match kind {
                DataType::Duration(_) => DataType::Int64,
                _ => DataType::Float64,
            };
            let number = argument
                .clone()
                .cast_to(&summed, &selection.schema()?)
                .ok()?;
            let sum = add("sum", &number, "sum", &summed)?;
            let count = add("count", argument, "sum", &summed)?;
            // With no rows the sum is NULL, so nothing is divided by zero.
            Some(cast(sum / count, kind.clone()))
        }
        (name, kind) => {
            let its_own_merge = ["sum", "min", "max", "bool_and", "bool_or"];
            let name = its_own_merge.into_iter().find(|&it| it == name)?;
            add(name, argument, name, kind)
        }
    }
}
