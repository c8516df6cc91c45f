//! The library at one commit: its segments, and what has since become of each of their rows.

use std::sync::Arc;

use super::segment::Segment;

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    views: Vec<View>,
}

/// A segment as one snapshot sees it.
#[derive(Clone, Debug)]
pub struct View {
    segment: Arc<Segment>,
    /// Shared between snapshots until one of them changes it.
    states: Arc<Vec<State>>,
    current_count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Current,
    /// The latest revision of a retired family.
    Retired,
    /// There is a later revision.
    Replaced,
}

impl View {
    pub fn segment(&self) -> &Segment {
        &self.segment
    }

    /// The state of each family row.
    pub fn states(&self) -> &[State] {
        &self.states
    }

    pub fn is_all_current(&self) -> bool {
        self.current_count == self.states.len()
    }
}

impl Snapshot {
    /// Oldest first.
    pub fn views(&self) -> &[View] {
        &self.views
    }

    /// The last commit that it shows.
    pub fn commit(&self) -> i64 {
        self.views
            .last()
            .map_or(0, |view| view.segment.commits().last)
    }

    pub(super) fn segments(&self) -> impl Iterator<Item = Arc<Segment>> {
        self.views.iter().map(|view| view.segment.clone())
    }

    /// Adds the next segment, and applies its revisions and marks to every row before them.
    pub(super) fn push(&mut self, segment: Arc<Segment>) {
        let families = segment.families();
        let mut states = vec![State::Current; families.id.len()];
        for (row, &id) in families.id.values().iter().enumerate() {
            if families.revision.value(row) > 1 {
                match segment.rows_of(id).take_while(|&other| other < row).last() {
                    Some(earlier) => states[earlier] = State::Replaced,
                    None => self.set_latest(id, State::Replaced),
                }
            }
        }
        self.views.push(View {
            segment: segment.clone(),
            current_count: states.iter().filter(|&&it| it == State::Current).count(),
            states: Arc::new(states),
        });
        for (id, retired) in segment.marks() {
            self.set_latest(
                id,
                if retired {
                    State::Retired
                } else {
                    State::Current
                },
            );
        }
    }

    /// Sets the state of a family's last row so far. A merge may have left out the revision that
    /// is meant; whatever row this then finds is replaced by a later segment all the same.
    fn set_latest(&mut self, id: i64, state: State) {
        for view in self.views.iter_mut().rev() {
            if let Some(row) = view.segment.rows_of(id).last() {
                let was = std::mem::replace(&mut Arc::make_mut(&mut view.states)[row], state);
                view.current_count += usize::from(state == State::Current);
                view.current_count -= usize::from(was == State::Current);
                return;
            }
        }
    }
}

impl FromIterator<Arc<Segment>> for Snapshot {
    fn from_iter<I: IntoIterator<Item = Arc<Segment>>>(segments: I) -> Self {
        let mut snapshot = Self::default();
        segments
            .into_iter()
            .for_each(|segment| snapshot.push(segment));
        snapshot
    }
}
