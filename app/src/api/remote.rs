//! API calls as reactive values.

use std::{sync::Arc, time::Duration};

use leptos::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use super::{Answer, Api};
use crate::timer;

const WATCH_PERIOD: Duration = Duration::from_secs(3);

/// An answer that is fetched again when its source changes. It is shared, since each read clones.
pub type Remote<T> = Resource<Answer<Arc<T>>>;

/// A call that the user sets off, with its latest answer.
pub type Operation<Input, Output> = Action<Input, Answer<Output>>;

/// Never call this inside a `Loaded`: server and browser number their resources in the order that
/// they make them, and there the two orders differ.
pub fn load<Source, T, Call>(
    source: impl Fn() -> Source + Send + Sync + 'static,
    call: impl Fn(Api, Source) -> Call + Send + Sync + 'static,
) -> Remote<T>
where
    Source: Clone + PartialEq + Send + Sync + 'static,
    T: Serialize + DeserializeOwned + Send + Sync + 'static,
    Call: Future<Output = Answer<T>> + Send + 'static,
{
    let api = Api::current();
    Resource::new(source, move |source| {
        let answer = call(api.clone(), source);
        async { answer.await.map(Arc::new) }
    })
}

/// Like [`load`], and asks again now and then. The view is left alone unless the answer differs.
pub fn watch<Source, T, Call>(
    source: impl Fn() -> Source + Copy + Send + Sync + 'static,
    call: impl Fn(Api, Source) -> Call + Copy + Send + Sync + 'static,
) -> Remote<T>
where
    Source: Clone + PartialEq + Send + Sync + 'static,
    T: Serialize + DeserializeOwned + PartialEq + Send + Sync + 'static,
    Call: Future<Output = Answer<T>> + Send + 'static,
{
    watch_every(WATCH_PERIOD, source, call)
}

pub fn watch_every<Source, T, Call>(
    period: Duration,
    source: impl Fn() -> Source + Copy + Send + Sync + 'static,
    call: impl Fn(Api, Source) -> Call + Copy + Send + Sync + 'static,
) -> Remote<T>
where
    Source: Clone + PartialEq + Send + Sync + 'static,
    T: Serialize + DeserializeOwned + PartialEq + Send + Sync + 'static,
    Call: Future<Output = Answer<T>> + Send + 'static,
{
    let (api, remote) = (Api::current(), load(source, call));
    Effect::new(move || {
        let (api, source, shown) = (api.clone(), source(), remote.get());
        // Asking again would not cure a refusal.
        if matches!(&shown, Some(Err(problem)) if problem.status < 500) {
            return;
        }
        timer::every(period, async move || {
            let answer = Some(call(api.clone(), source.clone()).await.map(Arc::new));
            if answer != shown {
                remote.set(answer);
            }
        });
    });
    remote
}

pub fn operation<Input, Output, Call>(
    call: impl Fn(Api, Input) -> Call + Send + Sync + 'static,
) -> Operation<Input, Output>
where
    Input: Clone + Send + Sync + 'static,
    Output: Send + Sync + 'static,
    Call: Future<Output = Answer<Output>> + Send + 'static,
{
    let api = Api::current();
    Action::new(move |input: &Input| call(api.clone(), input.clone()))
}

/// The answer to the call that `ask` makes, if it makes one. Only a browser calls, and one call
/// runs at a time, so fast typing skips those in between.
pub fn fetched<T, E, Call>(ask: impl Fn(Api) -> Option<Call> + 'static) -> Signal<Option<Arc<T>>>
where
    T: Send + Sync + 'static,
    Call: Future<Output = Result<T, E>> + 'static,
{
    let api = Api::current();
    let answer = LocalResource::new(move || {
        let call = ask(api.clone());
        async { call?.await.ok().map(Arc::new) }
    });
    let (latest, set_latest) = signal(None);
    Effect::new(move || set_latest.set(answer.get().flatten()));
    latest.into()
}
