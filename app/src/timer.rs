//! Waiting, in a browser.

use std::time::Duration;

use futures::channel::oneshot;
use leptos::{prelude::*, task::spawn_local_scoped_with_cancellation};

pub async fn sleep(time: Duration) {
    let (wake, woken) = oneshot::channel();
    let _alarm = set_timeout_with_handle(move || _ = wake.send(()), time).map(Alarm);
    _ = woken.await;
}

/// Does `work` after each pause, unless the tab is hidden. It is for an effect, and ends when that
/// runs again or goes.
pub fn every(pause: Duration, work: impl AsyncFn() + 'static) {
    spawn_local_scoped_with_cancellation(async move {
        loop {
            sleep(pause).await;
            if !document().hidden() {
                work().await;
            }
        }
    });
}

struct Alarm(TimeoutHandle);

impl Drop for Alarm {
    fn drop(&mut self) {
        self.0.clear();
    }
}
