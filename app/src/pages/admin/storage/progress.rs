//! How far a fill, a drain or a scrub has come.

use leptos::prelude::*;
use model::storage::Progress;

use crate::{
    components::Bar,
    text::{duration, size},
};

pub(super) fn progress(progress: Progress) -> AnyView {
    let (done, total) = (progress.done_bytes, progress.total_bytes);
    let left = progress.left_s.map(time_left).unwrap_or_default();
    gauge(
        done,
        total,
        t!(
            "{done} of {total}{left}",
            done = size(done),
            total = size(total),
            left
        ),
    )
}

pub(super) fn gauge(part: u64, whole: u64, words: String) -> AnyView {
    view! { <div class="gauge"><Bar part whole /><span>{words}</span></div> }.into_any()
}

/// An estimate of minutes does not know its seconds.
fn time_left(seconds: u64) -> String {
    let rounded = match seconds {
        ..120 => seconds.max(1),
        _ => seconds.next_multiple_of(60),
    };
    t!(", about {time} left", time = duration(rounded as i64))
}
