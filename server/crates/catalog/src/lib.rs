//! Tallyard's own database.
