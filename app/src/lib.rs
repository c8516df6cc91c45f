//! Tallyard's pages.
