//! The engine over a real library, in a temporary folder.

mod browse;
mod fixture;
mod history;
mod parameters;
mod sql;
mod sql_errors;
mod sql_limits;
mod tracking;
