//! The engine over a real library, in a temporary folder.

mod browse;
mod composer;
mod export;
mod fixture;
mod history;
mod parameters;
mod plain_scan;
mod saved;
mod sheets;
mod source_databases;
mod source_files;
mod sql;
mod sql_errors;
mod sql_limits;
mod tracking;

#[path = "../../../../tests/tallyard"]
mod shared {
    pub mod servers;
}
