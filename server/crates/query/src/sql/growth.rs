//! Refuses a call whose result could be far larger than its arguments, before it is made. One
//! `repeat()` could otherwise take all the memory that the server has.

use std::sync::Arc;

use datafusion::{
    arrow::{
        array::{ArrayRef, AsArray},
        compute::{cast, kernels::length::length},
        datatypes::{DataType, FieldRef, Float64Type},
    },
    common::Result,
    execution::{FunctionRegistry, SessionState},
    logical_expr::{
        ColumnarValue, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature,
    },
};

use super::{BATCH_ROWS, errors::over_limit, long_values::MAX_VALUE_BYTES};

/// In one batch. A constant counts for every row, since it is copied to each.
const MAX_BYTES: usize = MAX_VALUE_BYTES * BATCH_ROWS;

/// These make a list or a value of any length from a few values. As tables, `range` and
/// `generate_series` stream, and stay.
const REMOVED: [&str; 7] = [
    "arrow_try_cast",
    "range",
    "generate_series",
    "array_repeat",
    "array_resize",
    "array_replace_all",
    "array_replace_n",
];

const BOUNDED: [(&str, Growth); 8] = [
    ("repeat", Growth::Repeat),
    ("lpad", Growth::Pad),
    ("rpad", Growth::Pad),
    ("replace", Growth::Replace),
    ("regexp_replace", Growth::ReplacePattern),
    ("concat_ws", Growth::Join),
    ("array_to_string", Growth::JoinList),
    ("levenshtein", Growth::Compare),
];

pub fn bound(state: &mut SessionState) -> Result<()> {
    for name in REMOVED {
        state.deregister_udf(name)?;
    }
    for (name, growth) in BOUNDED {
        let inner = state.udf(name)?;
        state.register_udf(Arc::new(ScalarUDF::from(Bounded { inner, growth })))?;
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Growth {
    Repeat,
    Pad,
    Replace,
    ReplacePattern,
    Join,
    JoinList,
    /// In steps rather than bytes, none of which can be stopped.
    Compare,
}

impl Growth {
    /// The most bytes that one call could make, from each argument's length or number.
    fn most(self, sizes: &[f64]) -> f64 {
        match (self, sizes) {
            (Self::Repeat, [text, times]) => text * times,
            (Self::Pad, [_, width, ..]) => *width,
            (Self::Replace, [text, from, to]) => (text + 1.0) * (to / from.max(1.0)).max(1.0),
            (Self::ReplacePattern, [text, _, to, ..]) => (text + 1.0) * to.max(1.0),
            (Self::Join, [separator, texts @ ..]) => {
                texts.iter().map(|text| text + separator).sum()
            }
            (Self::JoinList, [list, added @ ..]) => list * (1.0 + added.iter().sum::<f64>()),
            (Self::Compare, [one, other]) => one * other,
            _ => 0.0,
        }
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Bounded {
    inner: Arc<ScalarUDF>,
    growth: Growth,
}

impl ScalarUDFImpl for Bounded {
    fn name(&self) -> &str {
        self.inner.name()
    }

    fn aliases(&self) -> &[String] {
        self.inner.aliases()
    }

    fn signature(&self) -> &Signature {
        self.inner.signature()
    }

    fn return_type(&self, types: &[DataType]) -> Result<DataType> {
        self.inner.return_type(types)
    }

    fn return_field_from_args(&self, arguments: ReturnFieldArgs) -> Result<FieldRef> {
        self.inner.return_field_from_args(arguments)
    }

    fn coerce_types(&self, types: &[DataType]) -> Result<Vec<DataType>> {
        self.inner.coerce_types(types)
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let constant = call
            .args
            .iter()
            .all(|argument| matches!(argument, ColumnarValue::Scalar(_)));
        let (rows, copies) = if constant {
            (1, BATCH_ROWS)
        } else {
            (call.number_rows, 1)
        };
        let columns = call
            .args
            .iter()
            .map(|argument| sizes(&argument.to_array(1)?))
            .collect::<Result<Vec<_>>>()?;
        // A constant argument has one size, which serves every row.
        let sizes_at = |row: usize| {
            columns
                .iter()
                .map(|sizes| sizes[row % sizes.len()])
                .collect::<Vec<_>>()
        };
        let most: f64 = (0..rows).map(|row| self.growth.most(&sizes_at(row))).sum();
        if most * copies as f64 > MAX_BYTES as f64 {
            let (name, limit) = (self.name(), MAX_VALUE_BYTES >> 10);
            return Err(over_limit(match self.growth {
                Growth::Compare => format!(
                    "{name}() passes the limit of {MAX_VALUE_BYTES} pairs of letters a row."
                ),
                _ => {
                    format!("{name}() could make more than the limit of {limit} KB of text a row.")
                }
            }));
        }
        self.inner.invoke_with_args(call)
    }
}

/// For each row, a number's value or a text's length.
fn sizes(argument: &ArrayRef) -> Result<Vec<f64>> {
    let sizes = if argument.data_type().is_numeric() {
        argument.clone()
    } else {
        length(&cast(argument, &DataType::Utf8)?)?
    };
    let sizes = cast(&sizes, &DataType::Float64)?;
    Ok(sizes
        .as_primitive::<Float64Type>()
        .iter()
        .map(|size| size.unwrap_or(0.0).max(0.0))
        .collect())
}
