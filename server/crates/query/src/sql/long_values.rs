//! Bounds the text and lists that a query makes, which the memory pool does not see. Each value has
//! a limit, and the more of them a row can hold, the fewer rows there are in a batch.

use std::sync::{Arc, LazyLock};

use datafusion::{
    arrow::{
        array::{Array, ArrayRef, AsArray},
        compute::{cast, kernels::length::length},
        datatypes::{DataType, FieldRef, UInt64Type},
    },
    common::{
        Result, plan_err,
        tree_node::{Transformed, TreeNode, TreeNodeRecursion},
    },
    logical_expr::{
        ColumnarValue, Expr, LogicalPlan, Operator, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF,
        ScalarUDFImpl, Signature, Volatility,
    },
};

use super::{BATCH_ROWS, errors::over_limit};

pub const MAX_VALUE_BYTES: usize = 32 << 10;
/// If every value in it were as long as it may be.
const BATCH_BYTES: usize = 128 << 20;
/// A constant is copied to every row.
const LONG_CONSTANT_BYTES: usize = 1 << 10;

/// The functions whose result can be longer than their longest argument.
#[rustfmt::skip]
const GROWING: [&str; 24] = [
    "concat", "concat_ws", "lpad", "overlay", "regexp_match", "regexp_replace", "repeat", "replace",
    "rpad", "to_char", "translate", "array_append", "array_concat", "array_prepend", "array_replace",
    "array_to_string", "array_union", "arrays_zip", "make_array", "map", "string_to_array",
    "named_struct", "struct", "encode",
];

/// The aggregates that keep every value.
pub const GATHERING: [&str; 2] = ["array_agg", "string_agg"];

/// The plan with its long values checked, and the rows in its batches. `None` if it makes none.
pub fn bound(plan: &LogicalPlan) -> Result<Option<(LogicalPlan, usize)>> {
    let (mut long, mut widest) = (0, 1);
    plan.apply_with_subqueries(|step| {
        widest = widest.max(step.schema().fields().len());
        step.apply_expressions(|expression| {
            expression.apply(|term| {
                long += usize::from(can_be_long(term)?);
                Ok(TreeNodeRecursion::Continue)
            })
        })
    })?;
    if long == 0 {
        return Ok(None);
    }
    let check = |term: Expr| {
        Ok(match grows(&term) {
            true => Transformed::yes(function().call(vec![term])),
            false => Transformed::no(term),
        })
    };
    let plan = plan
        .clone()
        .transform_up_with_subqueries(|step| step.map_expressions(|it| it.transform_up(check)))?;
    let rows = BATCH_BYTES / MAX_VALUE_BYTES / widest.max(long);
    Ok(Some((plan.data, rows.clamp(1, BATCH_ROWS))))
}

pub fn function() -> Arc<ScalarUDF> {
    static CHECKED: LazyLock<Arc<ScalarUDF>> =
        LazyLock::new(|| Arc::new(Checked(Signature::any(1, Volatility::Immutable)).into()));
    CHECKED.clone()
}

fn grows(term: &Expr) -> bool {
    match term {
        Expr::BinaryExpr(term) => term.op == Operator::StringConcat,
        // The planner takes apart lists and rows of constants, as in `x = ANY([1, 2])`.
        Expr::ScalarFunction(call) if matches!(call.name(), "make_array" | "struct") => {
            call.args.iter().any(|it| it.as_literal().is_none())
        }
        Expr::ScalarFunction(call) => GROWING.contains(&call.name()),
        _ => false,
    }
}

fn can_be_long(term: &Expr) -> Result<bool> {
    Ok(match term {
        Expr::Literal(constant, _) => constant.size() > LONG_CONSTANT_BYTES,
        Expr::AggregateFunction(call) => GATHERING.contains(&call.func.name()),
        // Every row would get a value as long as its window.
        Expr::WindowFunction(call) if GATHERING.contains(&call.fun.name()) => {
            return plan_err!(
                "{}() works with GROUP BY, but not with OVER",
                call.fun.name()
            );
        }
        other => grows(other),
    })
}

pub fn check(values: &ArrayRef) -> Result<()> {
    if sizes(values)?.iter().any(|&size| size > MAX_VALUE_BYTES) {
        return Err(over_limit(format!(
            "The query makes a text or a list that is longer than the limit of {} KB.",
            MAX_VALUE_BYTES >> 10
        )));
    }
    Ok(())
}

/// Of each value, in bytes. A part of a list or a struct counts even if it is empty.
fn sizes(values: &ArrayRef) -> Result<Vec<usize>> {
    let spans = |offsets: &[i32], items: &ArrayRef| {
        let items = sizes(items)?;
        let span = |ends: &[i32]| &items[ends[0] as usize..ends[1] as usize];
        let size = |items: &[usize]| items.iter().sum::<usize>() + items.len();
        Ok(offsets.windows(2).map(span).map(size).collect())
    };
    match values.data_type() {
        DataType::List(_) => {
            let lists = values.as_list::<i32>();
            spans(lists.value_offsets(), lists.values())
        }
        DataType::Map(..) => {
            let entries: ArrayRef = Arc::new(values.as_map().entries().clone());
            spans(values.as_map().value_offsets(), &entries)
        }
        DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
            sizes(&cast(values, &DataType::List(item.clone()))?)
        }
        DataType::Struct(_) => {
            let mut totals = vec![1; values.len()];
            for field in values.as_struct().columns() {
                let pairs = totals.iter_mut().zip(sizes(field)?);
                pairs.for_each(|(total, size)| *total += size);
            }
            Ok(totals)
        }
        other => Ok(match length(values) {
            Ok(lengths) => {
                let lengths = cast(&lengths, &DataType::UInt64)?;
                let lengths = lengths.as_primitive::<UInt64Type>().iter();
                lengths.map(|size| size.unwrap_or(0) as usize).collect()
            }
            Err(_) => vec![other.primitive_width().unwrap_or(1); values.len()],
        }),
    }
}

/// Its one argument, under that argument's own name.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Checked(Signature);

impl ScalarUDFImpl for Checked {
    fn name(&self) -> &str {
        "within_limit"
    }

    fn schema_name(&self, arguments: &[Expr]) -> Result<String> {
        Ok(arguments[0].schema_name().to_string())
    }

    fn signature(&self) -> &Signature {
        &self.0
    }

    fn return_type(&self, types: &[DataType]) -> Result<DataType> {
        Ok(types[0].clone())
    }

    fn return_field_from_args(&self, arguments: ReturnFieldArgs) -> Result<FieldRef> {
        Ok(arguments.arg_fields[0].clone())
    }

    fn invoke_with_args(&self, mut call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let value = call.args.swap_remove(0);
        check(&value.to_array(1)?)?;
        Ok(value)
    }
}
