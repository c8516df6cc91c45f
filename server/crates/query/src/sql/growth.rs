//! Bounds the functions whose result can be far larger than their arguments. The memory pool sees
//! only sorts, joins and groups, so one `repeat()` could otherwise take all the server has.

use std::sync::Arc;

use datafusion::{
    arrow::{
        array::{ArrayRef, AsArray},
        compute::{cast, kernels::length::length},
        datatypes::{DataType, FieldRef, Float64Type},
    },
    common::{Result, exec_err},
    execution::{FunctionRegistry, SessionState},
    logical_expr::{
        ColumnarValue, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature,
    },
};

use super::BATCH_ROWS;

/// On average over a full batch. A constant counts for every row, since it is copied to each.
const MAX_BYTES_A_ROW: usize = 32 << 10;

/// These make a list of any length from a few numbers. As tables, `range` and `generate_series`
/// stream, and stay.
const REMOVED: [&str; 4] = ["range", "generate_series", "array_repeat", "array_resize"];

const BOUNDED: [(&str, Growth); 6] = [
    ("repeat", Growth::Repeat),
    ("lpad", Growth::Pad),
    ("rpad", Growth::Pad),
    ("replace", Growth::Replace),
    ("regexp_replace", Growth::ReplacePattern),
    ("concat_ws", Growth::Join),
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
        if most * copies as f64 > (MAX_BYTES_A_ROW * BATCH_ROWS) as f64 {
            return exec_err!(
                "{}() could make more than the limit of {} KB of text a row",
                self.name(),
                MAX_BYTES_A_ROW >> 10
            );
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
