//! Bounds a statement as the planner will see it. A short text can double at every level: a `WITH`
//! is copied to each use, and `BETWEEN` and its kin copy their operands.

use std::{
    collections::{HashMap, HashSet},
    mem,
    ops::ControlFlow,
};

use datafusion::sql::sqlparser::ast::{
    Expr, Query, Select, Statement, TableFactor, Visit, Visitor,
};

/// Of operators in a chain, such as `a OR b OR c`.
const MAX_CHAIN: usize = 500;
const MAX_TERMS: usize = 100_000;
/// Of `SELECT`s and tables together.
const MAX_PARTS: usize = 500;
const MAX_COLUMNS: usize = 1_000;
/// Each doubles the groupings.
const MAX_CUBE: usize = 10;

/// Names the limit that it passes, if any.
pub fn check(tree: &Statement) -> Result<(), String> {
    with_views(tree, HashMap::new()).map(drop)
}

/// A view is copied to each use, as a `WITH` is. Their names are in lower case.
pub fn with_views(tree: &Statement, views: HashMap<String, Size>) -> Result<Size, String> {
    let mut weigher = Weigher {
        named: views,
        ..Weigher::default()
    };
    match tree.visit(&mut weigher) {
        ControlFlow::Continue(()) => Ok(weigher.total),
        ControlFlow::Break(refusal) => Err(refusal),
    }
}

#[derive(Clone, Copy, Default)]
pub struct Size {
    terms: usize,
    parts: usize,
}

#[derive(Default)]
struct Weigher {
    total: Size,
    /// For each expression being walked, how many copies there will be of what is in it.
    copies: Vec<usize>,
    /// The conditions of a `CASE` that are still to be walked. Each may be copied to every later branch.
    conditions: HashSet<*const Expr>,
    /// How many structs are being walked, and the columns that this `SELECT` has put in any.
    structs: usize,
    packed: usize,
    /// The fields of a struct that held each earlier `SELECT`'s struct in place of every column.
    fields: usize,
    /// For each query being walked, the total before it.
    before: Vec<Size>,
    /// The name of each `WITH` that is still to be walked, by the address of its query.
    waiting: HashMap<*const Query, String>,
    /// The largest `WITH` of each name.
    named: HashMap<String, Size>,
}

type Flow = ControlFlow<String>;

impl Weigher {
    fn add(&mut self, terms: usize, parts: usize) -> Flow {
        let copies = self.copies.last().copied().unwrap_or(1);
        self.total.terms += terms * copies;
        self.total.parts += parts;
        let limit = match self.total {
            Size { terms, .. } if terms > MAX_TERMS => format!("{MAX_TERMS} terms"),
            Size { parts, .. } if parts > MAX_PARTS => format!("{MAX_PARTS} tables and SELECTs"),
            _ => return Flow::Continue(()),
        };
        Flow::Break(format!(
            "Written out in full, the query passes the limit of {limit}. Split it, or repeat less."
        ))
    }
}

impl Visitor for Weigher {
    type Break = String;

    fn pre_visit_query(&mut self, query: &Query) -> Flow {
        self.before.push(self.total);
        for with in query.with.iter().flat_map(|with| &with.cte_tables) {
            let name = with.alias.name.value.to_lowercase();
            self.waiting.insert(&raw const *with.query, name);
        }
        Flow::Continue(())
    }

    fn post_visit_query(&mut self, query: &Query) -> Flow {
        let before = self.before.pop().unwrap_or_default();
        if let Some(name) = self.waiting.remove(&&raw const *query) {
            let size = self.named.entry(name).or_default();
            size.terms = size.terms.max(self.total.terms - before.terms);
            size.parts = size.parts.max(self.total.parts - before.parts);
            // It counts where it is used.
            self.total = before;
        }
        Flow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> Flow {
        if select.projection.len() > MAX_COLUMNS {
            let refusal = format!("A SELECT has more than the limit of {MAX_COLUMNS} columns.");
            return Flow::Break(refusal);
        }
        self.fields = self.fields.max(1) * mem::take(&mut self.packed).max(1);
        if self.fields > MAX_TERMS {
            let refusal = format!("Structs within structs pass the limit of {MAX_TERMS} fields.");
            return Flow::Break(refusal);
        }
        self.add(0, 1)
    }

    fn pre_visit_table_factor(&mut self, table: &TableFactor) -> Flow {
        let TableFactor::Table { name, .. } = table else {
            return Flow::Continue(());
        };
        let name = name.0.last().and_then(|name| name.as_ident());
        let name = name.filter(|_| !self.named.is_empty());
        let size = name.and_then(|name| self.named.get(&name.value.to_lowercase()));
        let size = size.copied().unwrap_or_default();
        self.add(size.terms, size.parts + 1)
    }

    fn pre_visit_expr(&mut self, expression: &Expr) -> Flow {
        if self.copies.len() == MAX_CHAIN {
            return Flow::Break(format!(
                "An expression chains more than the limit of {MAX_CHAIN} operators. Use IN (…) for a long list."
            ));
        }
        let copies = match expression {
            Expr::Cube(sets) if sets.len() > MAX_CUBE => {
                let refusal = format!("A CUBE has more than the limit of {MAX_CUBE} columns.");
                return Flow::Break(refusal);
            }
            Expr::Between { .. } => 2,
            Expr::InList { list, .. } if list.len() <= 3 => list.len().max(1),
            Expr::Case { conditions, .. } => {
                let conditions = conditions.iter().map(|when| &raw const when.condition);
                self.conditions.extend(conditions);
                1
            }
            Expr::Identifier(_) | Expr::CompoundIdentifier(_) if self.structs > 0 => {
                self.packed += 1;
                1
            }
            _ if calls(expression, &["coalesce", "nvl", "ifnull"]) => 2,
            _ => 1,
        };
        let is_condition = self.conditions.remove(&std::ptr::from_ref(expression));
        let copies = if is_condition { copies * 3 } else { copies };
        self.structs += usize::from(is_struct(expression));
        self.add(1, 0)?;
        self.copies.push(self.copies.last().unwrap_or(&1) * copies);
        Flow::Continue(())
    }

    fn post_visit_expr(&mut self, expression: &Expr) -> Flow {
        self.copies.pop();
        self.structs -= usize::from(is_struct(expression));
        Flow::Continue(())
    }
}

fn is_struct(expression: &Expr) -> bool {
    matches!(
        expression,
        Expr::Struct { .. } | Expr::Tuple(_) | Expr::Dictionary(_)
    ) || calls(expression, &["struct", "row", "named_struct", "arrays_zip"])
}

fn calls(expression: &Expr, functions: &[&str]) -> bool {
    let Expr::Function(call) = expression else {
        return false;
    };
    let name = call.name.0.last().and_then(|name| name.as_ident());
    name.is_some_and(|name| {
        functions
            .iter()
            .any(|it| name.value.eq_ignore_ascii_case(it))
    })
}
