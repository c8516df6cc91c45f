//! The families of a segment that a question is about.

use std::hash::{DefaultHasher, Hasher};

use library::index::{Segment, Snapshot, State, View};

#[derive(Clone, Debug)]
pub struct Scope {
    view: View,
    /// By family row. `None` for all of them, so that a query need not pass over a whole library.
    selected: Option<Vec<bool>>,
    count: usize,
}

impl Scope {
    /// For each segment, its families in one state.
    pub fn all(snapshot: &Snapshot, state: State) -> Vec<Self> {
        let scope = |view: &View| {
            let states = view.states();
            let is_whole = state == State::Current && view.is_all_current();
            let selected: Option<Vec<_>> =
                (!is_whole).then(|| states.iter().map(|&other| other == state).collect());
            let count = |selected: &Vec<bool>| selected.iter().filter(|&&it| it).count();
            let count = selected.as_ref().map_or(states.len(), count);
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

    /// For each segment, all its revisions.
    pub fn whole(snapshot: &Snapshot) -> Vec<Self> {
        let scope = |view: &View| Self {
            view: view.clone(),
            selected: None,
            count: view.states().len(),
        };
        snapshot.views().iter().map(scope).collect()
    }

    pub fn segment(&self) -> &Segment {
        self.view.segment()
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Whether counts over the whole segment are this scope's too.
    pub fn is_whole(&self) -> bool {
        self.count == self.rows()
    }

    /// Tells it from the segment's other scopes.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        if !self.is_whole() {
            let left_out = (0..self.rows()).filter(|&row| !self.has(row));
            left_out.for_each(|row| hasher.write_usize(row));
        }
        hasher.finish()
    }

    pub fn family_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.rows()).filter(|&row| self.has(row))
    }

    pub fn has(&self, family_row: usize) -> bool {
        self.selected.as_ref().is_none_or(|it| it[family_row])
    }

    /// The family row of a type, if that family is in scope.
    pub fn family_of(&self, type_row: usize) -> Option<usize> {
        let row = self.segment().family_of_type()[type_row] as usize;
        self.has(row).then_some(row)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        let rows = self.rows();
        let selected = self.selected.get_or_insert_with(|| vec![true; rows]);
        for (row, selected) in selected.iter_mut().enumerate() {
            if *selected && !keep(row) {
                *selected = false;
                self.count -= 1;
            }
        }
    }

    fn rows(&self) -> usize {
        self.view.states().len()
    }
}
