//! The `tallyard` program: its command line, its HTTP server and its background duties.

// The pages' views are deeply nested types.
#![recursion_limit = "256"]

mod api;
pub mod cli;
pub mod cluster;
pub mod duties;
mod logs;
pub mod node;
pub mod web;
