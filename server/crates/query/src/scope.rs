//! The families of a segment that a question is about.

use std::hash::{DefaultHasher, Hasher};

use library::index::{Segment, Snapshot, State, View};

#[derive(Clone, Debug)]
pub struct Scope {
    view: View,
    /// By family row.
    selected: Vec<bool>,
    count: usize,
}

impl Scope {
    /// For each segment, its families in one state.
    pub fn all(snapshot: &Snapshot, state: State) -> Vec<Self> {
        let scope = |view: &View| {
            let selected: Vec<_> = view.states().iter().map(|&other| other == state).collect();
            let count = selected.iter().filter(|&&selected| selected).count();
            Self {
                view: view.clone(),
                selected,
                count,
            }
        };
        snapshot
            .views()
            .iter()
            .map(scope)
            .filter(|scope| scope.count > 0)
            .collect()
    }

    pub fn segment(&self) -> &Segment {
        self.view.segment()
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Whether counts over the whole segment are this scope's too.
    pub fn is_whole(&self) -> bool {
        self.count == self.selected.len()
    }

    /// Tells it from the segment's other scopes.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        if !self.is_whole() {
            let left_out = (0..self.selected.len()).filter(|&row| !self.selected[row]);
            left_out.for_each(|row| hasher.write_usize(row));
        }
        hasher.finish()
    }

    pub fn family_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.selected.len()).filter(|&row| self.selected[row])
    }

    pub fn has(&self, family_row: usize) -> bool {
        self.selected[family_row]
    }

    /// The family row of a type, if that family is in scope.
    pub fn family_of(&self, type_row: usize) -> Option<usize> {
        let row = self.segment().family_of_type()[type_row] as usize;
        self.selected[row].then_some(row)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        for (row, selected) in self.selected.iter_mut().enumerate() {
            if *selected && !keep(row) {
                *selected = false;
                self.count -= 1;
            }
        }
    }
}
