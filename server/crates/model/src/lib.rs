//! Types that cross the wire, and units. Compiles to wasm, so that pages and server share them.

pub mod alert;
pub mod audit;
pub mod browse;
pub mod compose;
pub mod epc;
pub mod family;
pub mod files;
pub mod held;
pub mod item;
pub mod kind;
pub mod live;
pub mod lost;
pub mod parameters;
pub mod people;
pub mod problem;
pub mod receipt;
pub mod revision;
pub mod rule;
pub mod saved;
pub mod site;
pub mod source;
pub mod sql;
pub mod storage;
pub mod units;
pub mod upload;
pub mod verdict;
