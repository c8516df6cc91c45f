//! The catalog, on SQLite and on PostgreSQL.

mod backup;
mod commits;
mod groups;
mod nodes;

#[path = "../../../../tests/tallyard"]
mod shared {
    pub mod servers;
}

use shared::servers::postgres::{self, test_catalog};

#[test]
fn every_test_passes_on_postgresql_too() {
    postgres::repeat_tests("::");
}
