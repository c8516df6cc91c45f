//! Tracking in real time.

pub mod formats;
