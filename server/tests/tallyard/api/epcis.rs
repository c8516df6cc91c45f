use serde_json::{Value, json};

use super::{
    app::{Reply, column},
    depot::{self, DOOR, SALT, tag},
};

fn events(reply: &Reply) -> Value {
    reply.json(200)["epcisBody"]["queryResults"]["resultsBody"]["eventList"].take()
}

#[tokio::test]
async fn events_are_filtered_and_paged() {
    let (_app, admin) = depot::open().await;
    for (epc, seconds) in [(&*tag(1), 0..5), (&tag(2), 10..15), (SALT, 20..60)] {
        admin.hear(epc, DOOR, seconds).await;
    }
    let uris = [
        "urn:epc:id:sgtin:0614141.812345.1",
        "urn:epc:id:sgtin:0614141.812345.2",
        &format!("urn:epc:raw:96.x{SALT}"),
    ];
    for (query, expected) in [
        ("", &uris[..]),
        ("MATCH_epc=urn:epc:idpat:sgtin:0614141.*.*", &uris[..2]),
        (&format!("MATCH_epc={}%7C{SALT}", uris[1]), &uris[1..]),
        (
            "GE_eventTime=2025-03-01T09:00:10%2B01:00&LT_eventTime=2025-03-01T08:00:20Z",
            &uris[1..2],
        ),
        (
            "eventType=ObjectEvent&EQ_bizStep=urn:epcglobal:cbv:bizstep:arriving",
            &uris,
        ),
        ("eventType=AggregationEvent", &[]),
        ("EQ_bizStep=departing", &[]),
    ] {
        let found = events(&admin.get(&format!("/epcis/events?{query}")).await);
        assert_eq!(column(&found, "/epcList/0"), json!(expected), "{query}");
    }

    let first = admin
        .get("/epcis/events?perPage=2&EQ_bizStep=arriving")
        .await;
    let next = first
        .header("link")
        .strip_suffix(">; rel=\"next\"")
        .unwrap();
    let last = admin.visit(&next[1..]).await;
    assert_eq!(column(&events(&last), "/epcList/0"), json!(uris[2..]));
    assert!(!last.headers.contains_key("link"));
}

#[tokio::test]
async fn a_filter_that_is_unsupported_or_wrong_is_refused() {
    let (_app, admin) = depot::open().await;
    for (query, words) in [
        ("EQ_transformationID=1", "not a supported filter"),
        ("match_epc=ABCD", "MATCH_epc"),
        ("GE_eventTime=yesterday", "takes a time"),
        ("eventType=Arrival", "ObjectEvent"),
        ("MATCH_epc=", "takes 1 to"),
        ("nextPageToken=x", "not one that this server gave"),
    ] {
        admin
            .get(&format!("/epcis/events?{query}"))
            .await
            .assert_problem(400, words);
    }
}
