//! Whether every copy of the library is in place, and the steps that keep it so.

mod alarm;
mod dialog;
mod group;
mod lost;
mod member;
mod place;
mod progress;
mod questions;
mod scrub;

use std::time::Duration;

pub use alarm::StorageAlarm;
use leptos::prelude::*;
use model::{people::Permission, storage::StorageStatus, verdict::Safety};

use self::{dialog::Asking, questions::Question};
use crate::{
    api::{Api, Operation, Step, operation, watch_every},
    components::{Heading, Loaded, Notice, Refusal, Tone, use_hydrated},
    session::Session,
};

const PERIOD: Duration = Duration::from_secs(1);

/// What the page's buttons act through. It outlives them, as they are drawn anew at each change.
#[derive(Clone, Copy)]
struct Controls {
    asking: RwSignal<Option<Question>>,
    /// For the steps that need no question.
    at_once: Operation<Step, StorageStatus>,
    hydrated: ReadSignal<bool>,
}

#[component]
pub fn Storage() -> impl IntoView {
    let controls = Controls {
        asking: RwSignal::new(None),
        at_once: operation(Api::take_step),
        hydrated: use_hydrated(),
    };
    let status = watch_every(PERIOD, || (), |api, ()| api.storage());
    let show = Callback::new(move |now: StorageStatus| status.set(Some(Ok(now.into()))));
    Effect::new(move || {
        if let Some(Ok(now)) = controls.at_once.value().get() {
            show.run(now);
        }
    });
    let may_add = Session::current().may(Permission::Administer);
    let add = may_add.then(|| controls.asks("primary end", t!("Add group"), Question::AddGroup));
    let dialog = move || {
        let question = controls.asking.get()?;
        Some(view! { <Asking question asking=controls.asking on_done=show /> })
    };
    view! {
        <div class="storage stack">
            <Heading title=t!("Storage")>{add}</Heading>
            <Loaded data=status let:status>{verdict(&status)}</Loaded>
            <Refusal operation=controls.at_once />
            <lost::Lost />
            <Loaded data=status secondary=true let:status>
                {status.groups.iter().map(|group| group::panel(group, controls)).collect_view()}
                {scrub::panel(&status.scrub, controls)}
            </Loaded>
            {dialog}
        </div>
    }
}

fn verdict(status: &StorageStatus) -> AnyView {
    let verdict = status.verdict();
    let tone = match verdict.safety {
        Safety::Safe => Tone::Good,
        Safety::Caution => Tone::Warning,
        Safety::Degraded | Safety::Critical => Tone::Bad,
    };
    view! { <div class="safety"><Notice tone>{verdict.summary}</Notice></div> }.into_any()
}

impl Controls {
    fn asks(self, class: &'static str, label: &'static str, question: Question) -> AnyView {
        self.button(class, label, move || {
            self.asking.set(Some(question.clone()))
        })
    }

    fn takes(self, label: &'static str, step: Step) -> AnyView {
        self.button("small", label, move || {
            _ = self.at_once.dispatch(step.clone())
        })
    }

    fn button(
        self,
        class: &'static str,
        label: &'static str,
        act: impl Fn() + Send + 'static,
    ) -> AnyView {
        let click = move |_| {
            self.at_once.value().set(None);
            act();
        };
        let disabled = move || !self.hydrated.get();
        view! { <button class=class disabled=disabled on:click=click>{label}</button> }.into_any()
    }
}

fn fact(name: &'static str, value: impl IntoAny) -> AnyView {
    view! { <div><dt>{name}</dt><dd>{value.into_any()}</dd></div> }.into_any()
}
