//! The latest moves. Tags that went the same way together share a line, so that one pallet does
//! not fill the list.

use std::{cmp::Reverse, collections::VecDeque};

use chrono::TimeDelta;
use leptos::prelude::*;
use model::live::Move;

use super::live::Live;
use crate::{
    components::{CLOCK, TagLink, Time},
    text::{counted, titled},
};

const LINES: usize = 12;
const TOGETHER: TimeDelta = TimeDelta::seconds(5);

#[derive(Default)]
pub struct Moves {
    /// Newest first.
    lines: VecDeque<Line>,
    next_key: u64,
    /// How many moves the latest update had no room for.
    skipped: u64,
}

#[derive(Clone, PartialEq)]
struct Line {
    key: u64,
    /// The move of the outermost container among them.
    lead: Move,
    others: u64,
}

impl Moves {
    /// Keys start again, so that a snapshot like the last leaves the rows in place.
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    pub fn add(&mut self, oldest_first: Vec<Move>, skipped: u64) {
        self.skipped = skipped;
        for new in oldest_first {
            let is_with = |Line { lead, .. }: &&mut Line| {
                (&lead.from, &lead.to) == (&new.from, &new.to)
                    && (new.time - lead.time).abs() <= TOGETHER
            };
            if let Some(line) = self.lines.iter_mut().find(is_with) {
                line.others += 1;
                if new.kind as u8 > line.lead.kind as u8 {
                    line.lead = new;
                }
            } else {
                self.next_key += 1;
                self.lines.push_front(Line {
                    key: self.next_key,
                    lead: new,
                    others: 0,
                });
            }
        }
        let lines = self.lines.make_contiguous();
        lines.sort_by_key(|line| Reverse(line.lead.time));
        self.lines.truncate(LINES);
    }
}

#[component]
pub fn LatestMoves(live: Live) -> impl IntoView {
    let keys = move || Vec::from_iter(live.moves.read().lines.iter().map(|line| line.key));
    let row = move |key| {
        let line = Memo::new(move |_| {
            let moves = live.moves.read();
            moves.lines.iter().find(|line| line.key == key).cloned()
        });
        view! { <li>{move || line.get().map(describe)}</li> }
    };
    let skipped = move || match live.moves.read().skipped {
        0 => String::new(),
        skipped => t!(
            "{moves} too quick to list",
            moves = counted(skipped, "move")
        ),
    };
    view! {
        <section class="panel moves" aria-label=t!("Latest moves")>
            <div class="toolbar"><h2>{t!("Latest moves")}</h2><p class="hint end">{skipped}</p></div>
            <Show when=move || live.moves.read().lines.is_empty()>
                <p class="muted">{t!("Nothing has moved lately.")}</p>
            </Show>
            <ol class="feed" tabindex="0" aria-label=t!("Moves, newest first")>
                <For each=keys key=|key| *key children=row />
            </ol>
        </section>
    }
}

fn describe(Line { lead, others, .. }: Line) -> impl IntoView {
    let way = match (lead.from, lead.to) {
        (Some(from), Some(to)) => format!("{from} → {to}"),
        (None, Some(to)) => t!("Arrived in {to}", to),
        (Some(from), None) => t!("Left by {from}", from),
        (None, None) => t!("Left").into(),
    };
    let what = lead.product.unwrap_or(titled(lead.kind.as_str()));
    let together = (others > 0).then(|| format!(" {}", counted(others + 1, "tag")));
    view! {
        <span class="clip"><strong>{way}</strong><span class="count">{together}</span></span>
        <Time at=lead.time format=CLOCK />
        <span class="clip muted">{what}</span>
        <TagLink epc=lead.epc />
    }
}

#[cfg(test)]
mod tests {
    use chrono::DateTime;
    use model::item::ItemKind::{self, Case, Item};

    use super::*;

    fn arrival(kind: ItemKind, zone: &str, second: i64) -> Move {
        Move {
            epc: "E2".parse().unwrap(),
            kind,
            product: None,
            from: None,
            to: Some(zone.into()),
            time: DateTime::from_timestamp(second, 0).unwrap(),
        }
    }

    #[test]
    fn tags_that_move_together_share_a_line_under_their_container() {
        let mut moves = Moves::default();
        moves.add(vec![arrival(Item, "dock", 0), arrival(Item, "belt", 1)], 0);
        moves.add(vec![arrival(Case, "dock", 2), arrival(Item, "dock", 60)], 0);
        let lines = moves.lines.iter().map(|line| (line.lead.kind, line.others));
        assert_eq!(Vec::from_iter(lines), [(Item, 0), (Case, 1), (Item, 0)]);
    }
}
