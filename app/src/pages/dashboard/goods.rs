//! Showing only some of the goods.

use leptos::prelude::*;
use model::{live::Snapshot, problem::Problem, saved::SavedSummary, stock::Goods};
use serde::{Deserialize, Serialize};

use super::{Shown, State};
use crate::{
    api::{Answer, Api},
    components::{Icon, Select, icon},
};

/// What a dashboard starts from.
#[derive(Clone, Serialize, Deserialize)]
pub struct Opening {
    pub snapshot: Snapshot,
    /// Those that the snapshot has.
    pub goods: Goods,
    /// Why it has all of them, though only some were asked for.
    pub refusal: Option<Problem>,
    pub queries: Vec<SavedSummary>,
}

impl Opening {
    pub async fn fetch(api: Api, (site, mut goods): (String, Goods)) -> Answer<Self> {
        let asked = api.clone().snapshot(site.clone(), goods.clone());
        let (asked, saved) = futures::join!(asked, api.clone().saved_queries());
        let (snapshot, refusal) = match asked {
            Err(problem) if problem.status < 500 && !goods.is_all() => {
                goods = Goods::default();
                (api.snapshot(site, Goods::default()).await?, Some(problem))
            }
            asked => (asked?, None),
        };
        Ok(Self {
            snapshot,
            goods,
            refusal,
            queries: saved?.queries,
        })
    }
}

pub fn chooser(state: State, queries: &[SavedSummary]) -> AnyView {
    let base = move || state.href(Shown::show_all_goods);
    let Shown {
        type_id,
        label,
        query,
        ..
    } = state.shown.get_untracked();
    if type_id.is_some() {
        let text = t!(
            "Only {name}",
            name = label.as_deref().unwrap_or(t!("one type"))
        );
        return view! {
            <a class="chip" href=base aria-label=t!("{text}. Show all goods", text) data-noscroll>
                <span class="clip">{text.clone()}</span>
                <Icon path=icon::CLOSE />
            </a>
        }
        .into_any();
    }
    let named = queries
        .iter()
        .map(|it| (it.id.to_string(), it.name.clone()));
    let options = [(String::new(), t!("All goods").into())]
        .into_iter()
        .chain(named)
        .collect();
    (!queries.is_empty() || query.is_some())
        .then(|| view! { <Select name="query" label=t!("Goods") options base /> })
        .into_any()
}
