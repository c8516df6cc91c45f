//! The functions that convert between units.

use std::sync::Arc;

use datafusion::{
    arrow::{
        array::AsArray,
        datatypes::{DataType, Float64Type},
    },
    logical_expr::{ColumnarValue, ScalarUDF, Volatility, create_udf},
};
use model::units::{self, Unit};

/// `mm()` and its kin, which convert into SI, and `to_mm()` and its kin, which convert out of it.
pub fn functions() -> impl Iterator<Item = ScalarUDF> {
    units::sql_units().flat_map(|(name, unit)| {
        [
            conversion(name, unit, Unit::to_si),
            conversion(&format!("to_{name}"), unit, Unit::from_si),
        ]
    })
}

fn conversion(name: &str, unit: &'static Unit, convert: fn(&Unit, f64) -> f64) -> ScalarUDF {
    let body = move |arguments: &[ColumnarValue]| {
        let numbers = arguments[0].to_array(1)?;
        let converted = numbers
            .as_primitive::<Float64Type>()
            .unary::<_, Float64Type>(|number| convert(unit, number));
        Ok(ColumnarValue::Array(Arc::new(converted)))
    };
    create_udf(
        name,
        vec![DataType::Float64],
        DataType::Float64,
        Volatility::Immutable,
        Arc::new(body),
    )
}
