//! Seeded libraries for the demo, tests and benchmarks.
