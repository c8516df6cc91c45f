//! Which objects make up a log, or the item list. A write that was never committed leaves a rival
//! to the object that then took its number.

use catalog::{NUMBER_GAP, Stored};
use store::Key;

use crate::label;

pub struct Lineage {
    /// One for each number, in order.
    pub line: Vec<Stored>,
    /// The rivals that surely never counted, as the next object names another.
    pub refuted: Vec<Stored>,
}

impl Lineage {
    /// Where no object names one of two rivals, the later counts: it was written because the
    /// catalog did not have the earlier.
    pub fn of(mut objects: Vec<Stored>) -> Self {
        objects.sort_by_key(|stored| (stored.key().number(), label::written_us(stored.key())));
        let (mut line, mut refuted) = (Vec::<Stored>::new(), Vec::new());
        for rivals in objects
            .chunk_by(|a, b| a.key().number() == b.key().number())
            .rev()
        {
            let wanted = line.last().and_then(|next| label::note(next.key()));
            let is_wanted = |rival: &Stored| wanted == Some(&label::name_of(rival.key()));
            let (named, others): (Vec<_>, Vec<_>) = rivals.iter().cloned().partition(is_wanted);
            if named.is_empty() {
                line.extend(others.into_iter().next_back());
            } else {
                line.extend(named);
                refuted.extend(others);
            }
        }
        line.reverse();
        Self { line, refuted }
    }
}

/// Whether nothing is known to be missing before `next`. What comes before it is `previous`, or
/// else a checkpoint at `start`, or nothing.
pub fn follows(next: &Key, previous: Option<&Key>, start: Option<i64>) -> bool {
    let named = label::note(next);
    let before = previous.map(Key::number).or(start);
    match (named, previous, before.map(|number| next.number() - number)) {
        (Some(named), Some(previous), _) => named == label::name_of(previous),
        (Some(_), None, step) => step == Some(1),
        // The first object after a checkpoint names none, nor does the first after a recovery.
        (None, _, Some(step)) => start.is_none() || step == 1 || step >= NUMBER_GAP,
        (None, _, None) => true,
    }
}
