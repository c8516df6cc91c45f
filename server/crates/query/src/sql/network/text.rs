//! Writes an expression as SQL for other servers, where that is sure to mean the same there.

use datafusion::{
    arrow::datatypes::DataType,
    common::{
        DFSchema, Result, ScalarValue,
        tree_node::{Transformed, TreeNode},
    },
    execution::SessionState,
    functions::core::expr_fn::arrow_cast,
    logical_expr::{Expr, lit, simplify::SimplifyContext},
    optimizer::simplify_expressions::ExprSimplifier,
    sql::unparser::expr_to_sql,
};

/// `None` unless the text reads back as the same expression. So a gap in DataFusion's writer costs
/// time, and never a wrong answer.
pub fn write(expression: &Expr, columns: &DFSchema, state: &SessionState) -> Option<String> {
    if expression.is_volatile() {
        return None;
    }
    let exact = expression.clone().transform_up(with_exact_type).ok()?.data;
    let text = expr_to_sql(&exact).ok()?.to_string();

    let context = SimplifyContext::builder().with_schema(columns.clone().into());
    let simplifier = ExprSimplifier::new(context.build());
    let plain = |it| simplifier.simplify(simplifier.coerce(it, columns)?);
    let read_back = state.create_logical_expr(&text, columns).ok()?;
    (plain(read_back).ok()? == plain(expression.clone()).ok()?).then_some(text)
}

/// SQL's own names for types leave out units, zones and widths.
fn with_exact_type(term: Expr) -> Result<Transformed<Expr>> {
    use DataType::{Boolean, Float64, Int64, Interval, Null, Utf8};

    let (value, kind) = match &term {
        Expr::Cast(cast) => (*cast.expr.clone(), cast.field.data_type().clone()),
        Expr::Literal(value, _) => match value.data_type() {
            Null => return Ok(Transformed::no(term)),
            kind if value.is_null() => (lit(ScalarValue::Null), kind),
            Boolean | Float64 | Int64 | Interval(_) | Utf8 => return Ok(Transformed::no(term)),
            kind if kind.is_temporal() => (lit(value.cast_to(&Int64)?), kind),
            kind => (lit(value.cast_to(&Utf8)?), kind),
        },
        _ => return Ok(Transformed::no(term)),
    };
    Ok(Transformed::yes(arrow_cast(value, lit(kind.to_string()))))
}
