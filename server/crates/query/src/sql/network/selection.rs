//! A chain of filters and projections over one of the network's tables, flattened into one step.

use datafusion::{
    common::{
        Column, DFSchema, Result,
        tree_node::{Transformed, TreeNode, TreeNodeRecursion},
    },
    datasource::source_as_provider,
    logical_expr::{Expr, LogicalPlan, utils::split_conjunction},
};
use warehouse::Table;

use super::{Asker, streamed::Streamed, text};

/// In one expression with its columns written out, which can double at each step of a chain.
const MAX_TERMS: usize = 20_000;

/// Its expressions name only the table's own columns.
pub struct Selection {
    pub asker: Asker,
    pub table: Table,
    /// One for each column of the chain's last step.
    pub columns: Vec<Expr>,
    pub filters: Vec<Expr>,
}

impl Selection {
    pub fn of(plan: &LogicalPlan) -> Option<Self> {
        match plan {
            LogicalPlan::TableScan(scan) => {
                let provider = source_as_provider(&scan.source).ok()?;
                let (asker, table) = provider.downcast_ref::<Streamed>()?.whole.clone()?;
                let names = scan.projected_schema.fields().iter().map(|it| it.name());
                Some(Self {
                    asker,
                    table,
                    columns: names.map(|it| Column::new_unqualified(it).into()).collect(),
                    filters: Vec::new(),
                })
            }
            LogicalPlan::SubqueryAlias(step) => Self::of(&step.input),
            LogicalPlan::Projection(step) => {
                let below = Self::of(&step.input)?;
                let columns = below.write_out_all(&step.expr, step.input.schema())?;
                Some(Self { columns, ..below })
            }
            LogicalPlan::Filter(step) => {
                let mut below = Self::of(&step.input)?;
                let filters = split_conjunction(&step.predicate);
                let filters = below.write_out_all(filters, step.input.schema())?;
                below.filters.extend(filters);
                Some(below)
            }
            _ => None,
        }
    }

    /// Puts an expression over the chain's last step, whose schema is `input`, in the table's terms.
    pub fn write_out(&self, expression: &Expr, input: &DFSchema) -> Option<Expr> {
        let mut terms = 0;
        let replace = |term| -> Result<_> {
            Ok(match term {
                Expr::Alias(alias) => Transformed::yes(*alias.expr),
                Expr::Column(column) if terms <= MAX_TERMS => {
                    let written = &self.columns[input.index_of_column(&column)?];
                    written.apply(|_| {
                        terms += 1;
                        Ok(TreeNodeRecursion::Continue)
                    })?;
                    Transformed::yes(written.clone())
                }
                other => Transformed::no(other),
            })
        };
        let written = expression.clone().transform_up(replace).ok()?.data;
        (terms <= MAX_TERMS).then_some(written)
    }

    pub fn write_out_all<'a>(
        &self,
        expressions: impl IntoIterator<Item = &'a Expr>,
        input: &DFSchema,
    ) -> Option<Vec<Expr>> {
        let all = expressions.into_iter();
        all.map(|it| self.write_out(it, input)).collect()
    }

    pub fn schema(&self) -> Option<DFSchema> {
        self.table.schema().try_into().ok()
    }

    pub fn text(&self, expression: &Expr) -> Option<String> {
        text::write(expression, &self.schema()?, &self.asker.sessions.template)
    }

    pub fn texts(&self, expressions: &[Expr]) -> Option<Vec<String>> {
        expressions.iter().map(|it| self.text(it)).collect()
    }
}
