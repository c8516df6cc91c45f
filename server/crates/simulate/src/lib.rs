//! Seeded libraries and warehouses for the demo, tests and benchmarks. The same seed gives the same
//! bytes.

mod accuracy;
mod drawing;
mod experiment;
mod language;
mod library;
mod revit;
mod warehouse;

pub use crate::{
    accuracy::{Accuracy, Errors, accuracy},
    experiment::{Experiment, Outcome, Recording},
    library::library,
    revit::{compound_file, revit_file},
    warehouse::{Chain, Plan, ROUND_OF_INCIDENTS_S, Second, Tag, Trade, Warehouse, csv},
};

#[derive(Clone, Debug, PartialEq)]
pub struct GeneratedFile {
    /// Relative, with `/` between folders.
    pub path: String,
    pub bytes: Vec<u8>,
}
