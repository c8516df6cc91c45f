//! Events from a simulated site, against what really happened there.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use warehouse::epcis::{PAGE_TOKEN, Query};

use crate::{fixture::*, restarts::*};

/// Every page's.
async fn events(server: &Server, per_page: usize) -> Vec<Value> {
    let (mut fields, mut events) = (
        vec![("perPage".to_owned(), per_page.to_string())],
        Vec::new(),
    );
    loop {
        let page = server
            .epcis_events(Query::parse(&fields).unwrap())
            .await
            .unwrap();
        let list = &page.document["epcisBody"]["queryResults"]["resultsBody"]["eventList"];
        events.extend(list.as_array().unwrap().clone());
        let Some(token) = page.next_token else {
            return events;
        };
        fields.splice(1.., [(PAGE_TOKEN.to_owned(), token)]);
    }
}

#[tokio::test]
async fn each_tag_has_a_story_that_holds_together_whatever_the_paging_and_restarts() {
    let mut server = Fixture::empty(Default::default()).await;
    set_up(&server).await;
    let bodies = bodies();
    for half in bodies.chunks(bodies.len().div_ceil(2)) {
        server.restart().await;
        for body in half {
            send(&server, body).await;
        }
    }
    let all = events(&server, 10_000).await;
    assert_eq!(events(&server, 17).await, all);
    let ids = BTreeSet::from_iter(all.iter().map(|event| event["eventID"].as_str()));
    assert_eq!(ids.len(), all.len());
    server.restart().await;
    assert_eq!(events(&server, 10_000).await, all);

    let mut stories = BTreeMap::<_, String>::new();
    for event in &all {
        let tag = event["epcList"][0]
            .as_str()
            .or(event["childEPCs"][0].as_str());
        *stories.entry(tag.unwrap()).or_default() += &event["bizStep"].as_str().unwrap()[..1];
    }
    for (tag, story) in &stories {
        let only =
            |letters: &str| String::from_iter(story.chars().filter(|&it| letters.contains(it)));
        assert!(
            story.starts_with('a') && ["a", "ad"].contains(&&*only("ad")),
            "{tag}: {story}"
        );
        assert!("pu".repeat(4).starts_with(&only("pu")), "{tag}: {story}");
    }
    let count = |part: &str| {
        stories
            .values()
            .filter(|story| story.contains(part))
            .count()
    };
    assert!(
        count("p") > stories.len() / 2 && count("d") > 10 && count("u") > 0,
        "{stories:?}"
    );
}
