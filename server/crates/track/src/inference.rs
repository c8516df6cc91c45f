//! Where each tag is and what it is in, as probabilities.
//!
//! `radio` learns what each antenna hears from each zone, and `scans` records when it listened.
//! From these, a [`belief::Belief`] follows one thing from zone to zone. Each `container` has one,
//! fed by its own tag and its members'. Each tag's `containment` has one for every container that
//! it might be in, which follows the two as a pair; how well that explains the tag's reads is the
//! container's weight.

pub mod belief;
pub mod container;
pub mod containment;
pub mod radio;
pub mod scans;
pub mod trail;
