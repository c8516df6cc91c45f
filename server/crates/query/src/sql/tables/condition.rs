//! A filter on one column, which can therefore be tried once on each distinct value.

use std::sync::Arc;

use datafusion::{
    arrow::{
        array::{Array, ArrayRef, AsArray, RecordBatch, UInt32Array},
        compute::take,
        datatypes::{Field, Schema, SchemaRef},
    },
    catalog::Session,
    common::{DFSchema, Result},
    logical_expr::{BinaryExpr, Expr, Like, Operator},
    physical_expr::PhysicalExpr,
};
use regex::{Regex, RegexBuilder};
use tokio::task::consume_budget;

use super::{
    lists::{keep, mask},
    source::Source,
    trigrams::Phrase,
};

/// Past this, a list of phrases costs more than it saves.
const MAX_PHRASES: usize = 32;

pub struct Condition {
    pub source: Source,
    /// If there are any, a text that passes contains one of them.
    pub phrases: Vec<Phrase>,
    test: Test,
    batch_rows: usize,
}

enum Test {
    Expression(Arc<dyn PhysicalExpr>, SchemaRef),
    /// `ILIKE`, which DataFusion would compile again for each batch.
    Pattern(Regex),
}

impl Condition {
    pub fn new(state: &dyn Session, filter: &Expr, field: &Field, source: Source) -> Result<Self> {
        let test = match caseless_pattern(filter) {
            Some(pattern) => Test::Pattern(pattern),
            None => {
                let schema = Arc::new(Schema::new(vec![field.clone()]));
                let columns = DFSchema::try_from(schema.clone())?;
                Test::Expression(
                    state.create_physical_expr(filter.clone(), &columns)?,
                    schema,
                )
            }
        };
        let phrases = phrases(filter).filter(|phrases| phrases.len() <= MAX_PHRASES);
        Ok(Self {
            source,
            phrases: phrases.unwrap_or_default(),
            test,
            batch_rows: state.config().batch_size(),
        })
    }

    /// Those of `codes`, which rise, whose value passes.
    pub async fn passing(&self, values: &ArrayRef, codes: &[u32]) -> Result<Vec<u32>> {
        let mut passing = Vec::new();
        for codes in codes.chunks(self.batch_rows) {
            consume_budget().await;
            match &self.test {
                Test::Pattern(pattern) => {
                    let texts = values.as_string::<i32>();
                    let matches = |row| texts.is_valid(row) && pattern.is_match(texts.value(row));
                    passing.extend(codes.iter().filter(|&&code| matches(code as usize)));
                }
                Test::Expression(test, schema) => {
                    let batch = RecordBatch::try_new(schema.clone(), vec![pick(values, codes)?])?;
                    let verdicts = test.evaluate(&batch)?.into_array(codes.len())?;
                    let verdicts = verdicts.as_boolean();
                    let passed = verdicts.values().set_indices();
                    passing.extend(
                        passed
                            .filter(|&at| verdicts.is_valid(at))
                            .map(|at| codes[at]),
                    );
                }
            }
        }
        Ok(passing)
    }

    /// The places in `codes` whose value passes. No other value is tried, so none can make it fail.
    pub async fn places(&self, values: &ArrayRef, codes: &[u32]) -> Result<Vec<u32>> {
        let is_used = mask(values.len(), codes);
        let mut used = (0..values.len() as u32).collect();
        keep(&mut used, |code| is_used[code as usize]);
        let passes = mask(values.len(), &self.passing(values, &used).await?);
        let mut places = (0..codes.len() as u32).collect();
        keep(&mut places, |place| passes[codes[place as usize] as usize]);
        Ok(places)
    }
}

fn pick(values: &ArrayRef, rising: &[u32]) -> Result<ArrayRef> {
    let (first, last) = (rising[0] as usize, rising[rising.len() - 1] as usize);
    if last - first + 1 == rising.len() {
        return Ok(values.slice(first, rising.len()));
    }
    Ok(take(values, &UInt32Array::from(rising.to_vec()), None)?)
}

/// For `column ILIKE 'pattern'`, where the pattern escapes nothing.
fn caseless_pattern(filter: &Expr) -> Option<Regex> {
    let Expr::Like(like) = filter else {
        return None;
    };
    let pattern = plain_pattern(like).filter(|_| like.case_insensitive)?;
    like.expr.try_as_col()?;
    let (start, pattern) = pattern
        .strip_prefix('%')
        .map_or(("^", pattern), |it| ("", it));
    let (end, pattern) = pattern
        .strip_suffix('%')
        .map_or(("$", pattern), |it| ("", it));
    let body = regex::escape(pattern).replace('%', ".*").replace('_', ".");
    let mut builder = RegexBuilder::new(&format!("{start}{body}{end}"));
    let builder = builder.case_insensitive(true).dot_matches_new_line(true);
    builder.build().ok()
}

fn plain_pattern(like: &Like) -> Option<&str> {
    let is_plain = |pattern: &&str| like.escape_char.is_none() && !pattern.contains('\\');
    text(&like.pattern)
        .filter(is_plain)
        .filter(|_| !like.negated)
}

fn phrases(filter: &Expr) -> Option<Vec<Phrase>> {
    let whole = |constant| Phrase::new([text(constant)?]);
    match filter {
        Expr::Like(like) if is_within_column(&like.expr) => {
            Some(vec![Phrase::new(plain_pattern(like)?.split(['%', '_']))?])
        }
        Expr::InList(list) if !list.negated && is_within_column(&list.expr) => {
            list.list.iter().map(whole).collect()
        }
        Expr::BinaryExpr(BinaryExpr { left, op, right }) => match op {
            Operator::Eq if is_within_column(left) => Some(vec![whole(right)?]),
            Operator::Or => Some(phrases(left)?.into_iter().chain(phrases(right)?).collect()),
            _ => None,
        },
        Expr::ScalarFunction(call) if call.name() == "contains" => {
            is_within_column(&call.args[0]).then_some(vec![whole(&call.args[1])?])
        }
        _ => None,
    }
}

/// Whether it is a stretch of a text column's value, in some letter case.
fn is_within_column(expression: &Expr) -> bool {
    match expression {
        Expr::Column(_) => true,
        Expr::ScalarFunction(call) => {
            matches!(call.name(), "lower" | "upper" | "btrim") && is_within_column(&call.args[0])
        }
        _ => false,
    }
}

fn text(expression: &Expr) -> Option<&str> {
    expression.as_literal()?.try_as_str()?
}
