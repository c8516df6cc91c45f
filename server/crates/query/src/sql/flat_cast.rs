//! `arrow_cast`, to the types whose values cannot be made large. Questions for the network need it.

use std::sync::Arc;

use datafusion::{
    arrow::datatypes::{DataType, FieldRef},
    common::{Result, plan_err},
    functions::core::arrow_cast,
    logical_expr::{
        ColumnarValue, Expr, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl,
        Signature,
        simplify::{ExprSimplifyResult, SimplifyContext},
    },
};

pub fn function() -> ScalarUDF {
    FlatCast(arrow_cast()).into()
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct FlatCast(Arc<ScalarUDF>);

fn check(to: &DataType) -> Result<()> {
    match to.is_primitive() || to.is_string() || *to == DataType::Boolean {
        true => Ok(()),
        false => plan_err!("arrow_cast() makes only numbers, times, booleans and text"),
    }
}

impl ScalarUDFImpl for FlatCast {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn signature(&self) -> &Signature {
        self.0.signature()
    }

    fn return_type(&self, types: &[DataType]) -> Result<DataType> {
        self.0.return_type(types)
    }

    fn return_field_from_args(&self, arguments: ReturnFieldArgs) -> Result<FieldRef> {
        let field = self.0.return_field_from_args(arguments)?;
        check(field.data_type()).map(|()| field)
    }

    fn simplify(&self, arguments: Vec<Expr>, info: &SimplifyContext) -> Result<ExprSimplifyResult> {
        let simplified = self.0.simplify(arguments, info)?;
        if let ExprSimplifyResult::Simplified(Expr::Cast(cast)) = &simplified {
            check(cast.field.data_type())?;
        }
        Ok(simplified)
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        self.0.invoke_with_args(call)
    }
}
