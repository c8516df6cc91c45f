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

/// Puts work off until the user stops typing. It is dropped with the component that made it.
#[derive(Clone, Copy)]
pub struct TypingPause(StoredValue<Option<Alarm>>);

impl Default for TypingPause {
    fn default() -> Self {
        Self(StoredValue::new(None))
    }
}

impl TypingPause {
    const LENGTH: Duration = Duration::from_millis(200);

    /// Takes the place of any work that is waiting.
    pub fn then(self, work: impl FnOnce() + 'static) {
        let alarm = set_timeout_with_handle(work, Self::LENGTH).map(Alarm);
        self.0.set_value(alarm.ok());
    }

    pub fn cancel(self) {
        self.0.set_value(None);
    }
}

struct Alarm(TimeoutHandle);

impl Drop for Alarm {
    fn drop(&mut self) {
        self.0.clear();
    }
}
