//! Types that cross the wire, and units. Compiles to wasm, so that pages and server share them.

pub mod browse;
pub mod family;
pub mod files;
pub mod kind;
pub mod parameters;
pub mod people;
pub mod problem;
pub mod revision;
pub mod sql;
pub mod storage;
pub mod units;
pub mod upload;
