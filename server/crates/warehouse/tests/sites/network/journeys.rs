//! A tag's whole history from any server, as servers come and go.

use std::ops::Range;

use futures::TryStreamExt;
use warehouse::{Scan, Table};

use super::{
    listener::{Listener, pair},
    server, shipping,
};
use crate::fixture::*;

const TAGS: Range<u32> = 0..12;

struct Member {
    site: String,
    server: Fixture,
    listener: Listener,
}

/// Each new one pairs with the last.
async fn grow(line: &mut Vec<Member>, count: usize) {
    for _ in 0..count {
        let (id, server) = (format!("s{}", line.len()), server().await);
        server.put_site(site(&id)).await.unwrap();
        let listener = Listener::of(&server).await;
        if let Some(last) = line.last() {
            pair((&last.server, &last.listener), (&server, &listener)).await;
        }
        line.push(Member {
            site: id,
            server,
            listener,
        });
    }
    until_agreed(line).await;
}

async fn until_agreed(line: &[Member]) {
    for member in line {
        let knows_all = async || member.server.count("server_cards").await == line.len() as i64;
        eventually("each knows of all", knows_all).await;
    }
}

async fn hear(member: &Member, seconds: Range<i64>) {
    let reads = stay(seconds, "dock", TAGS);
    member.server.hear_at(&member.site, &reads).await;
}

async fn until_journeys(asker: &Member, sites: &[&str], warnings: &[&str]) {
    for tag in TAGS {
        let is_whole = async || {
            asker.server.item(&epc(tag)).await.is_ok_and(|detail| {
                let way = detail.stays.iter().map(|stay| stay.site.as_str());
                way.eq(sites.iter().copied()) && detail.warnings == warnings
            })
        };
        eventually(&format!("{} gives {sites:?}", asker.site), is_whole).await;
    }
}

/// How many tags each server counts as its own in `network.items`.
async fn until_counted(line: &[Member], expected: &[usize]) {
    let scan = Scan {
        is_for_network: true,
        ..Scan::default()
    };
    for (member, &expected) in line.iter().zip(expected) {
        let is_right = async || {
            let rows = member.server.scan(Table::Items, scan.clone());
            let batches: Vec<_> = rows.try_collect().await.unwrap();
            batches.iter().map(|it| it.num_rows()).sum::<usize>() == expected
        };
        eventually(&format!("{} counts {expected}", member.site), is_right).await;
    }
}

#[tokio::test]
async fn lists_are_handed_to_servers_that_join_and_from_those_that_leave() {
    let mut line = Vec::new();
    grow(&mut line, 2).await;
    hear(&line[0], 0..10).await;
    hear(&line[1], 100..110).await;
    grow(&mut line, 4).await;
    for member in &line {
        until_journeys(member, &["s0", "s1"], &[]).await;
    }
    let detail = line[5].server.item(&epc(0)).await.unwrap();
    assert_eq!(detail.item.site.as_deref(), Some("s1"));
    assert_eq!(detail.stays[0].left_at, Some(detail.stays[1].entered_at));
    let far = detail.far_sites.iter().find(|site| site.id == "s0");
    assert_eq!(far.unwrap().url, line[0].listener.url);

    // The first server's stays leave with it, and the others' lists are whole again.
    let first = line.remove(0);
    let peer = first.server.network().await.unwrap().peers.remove(0);
    line[0].server.remove_peer(&peer.id).await.unwrap();
    first.listener.serve(None);
    until_agreed(&line).await;
    // With two of the five away, every list still has a holder.
    for member in &line {
        until_journeys(member, &["s1"], &[]).await;
    }
    line[2].listener.serve(None);
    line[3].listener.serve(None);
    until_journeys(&line[4], &["s1"], &[]).await;
}

#[tokio::test]
async fn a_journey_names_the_site_that_it_lacks() {
    let mut line = Vec::new();
    grow(&mut line, 3).await;
    hear(&line[0], 0..10).await;
    hear(&line[1], 100..110).await;
    until_journeys(&line[2], &["s0", "s1"], &[]).await;
    line[0].listener.serve(None);
    let warning =
        "The tag has been at a server that did not answer, so these sites are missing: s0.";
    until_journeys(&line[2], &["s1"], &[warning]).await;
}

#[tokio::test]
async fn only_the_server_that_heard_a_tag_last_counts_it() {
    let mut line = Vec::new();
    grow(&mut line, 4).await;
    hear(&line[0], 0..10).await;
    until_counted(&line, &[TAGS.len(), 0, 0, 0]).await;

    // The first is away when they reach the last, and is restarted before it hears of that.
    line[0].listener.serve(None);
    hear(&line[3], 100..110).await;
    line[0].server.restart().await;
    line[0].listener.serve(Some(&line[0].server));
    until_counted(&line, &[0, 0, 0, TAGS.len()]).await;

    // They come back, and then an old recording of them turns up elsewhere.
    hear(&line[0], 200..210).await;
    hear(&line[1], 150..160).await;
    until_counted(&line, &[TAGS.len(), 0, 0, 0]).await;
}

#[tokio::test]
async fn a_tag_that_is_handed_over_unheard_is_counted_at_its_new_site() {
    let mut line = Vec::new();
    grow(&mut line, 4).await;
    let (supplier, customer) = (&line[0].server, &line[1].server);
    supplier.put_site(shipping("s0", "s1")).await.unwrap();
    for server in [supplier, customer] {
        server.list(&[(0, "case,,,,")]).await;
    }
    let is_linked = async || !customer.network().await.unwrap().links.is_empty();
    eventually("the customer knows its supplier", is_linked).await;
    let mut reads = stay(0..320, "cold", [99]);
    for (seconds, zone) in [(0..10, "dock"), (10..100, "warm"), (100..105, "gate")] {
        reads.extend(stay(seconds, zone, TAGS));
    }
    reads.sort();
    supplier.hear_at("s0", &reads).await;
    customer.hear_at("s1", &stay(300..320, "dock", 0..7)).await;
    until_counted(&line, &[1, TAGS.len(), 0, 0]).await;
}

#[tokio::test]
async fn a_code_that_is_never_used_leaves_a_servers_address_as_it_was() {
    let mut line = Vec::new();
    grow(&mut line, 3).await;
    line[2].server.invite("http://localhost:1").await.unwrap();
    let proved = format!("own_key WHERE url = '{}'", line[2].listener.url);
    assert_eq!(line[2].server.count(&proved).await, 1);
}
