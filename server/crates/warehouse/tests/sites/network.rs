//! State that follows goods from `north` to `south`, on one server or between two on loopback.

mod journeys;
mod listener;
mod pairing;
mod tag_memory;

use std::time::Duration;

use catalog::Lane;
use model::{
    network::{PeerState, SiteLink},
    site::Site,
};
use serde_json::json;
use warehouse::Options;

use self::listener::{Listener, pair};
use crate::fixture::*;

const SOUTH: &str = "south";
const FROZEN: u32 = 1;
/// It stays in the north, whose time would otherwise stand still.
const STOCK: u32 = 9;

async fn server() -> Fixture {
    let options = Options {
        first_retry: Duration::from_millis(20),
        ..Options::default()
    };
    Fixture::empty(options).await
}

fn shipping(id: &str, to: &str) -> Site {
    let ships_to = vec![to.to_owned()];
    Site {
        ships_to,
        ..site(id)
    }
}

/// All but `cold` is warm from the start, and the frozen item may be warm for 400 seconds.
async fn set_up(server: &Server, site: Site) {
    let mut values = String::from("time,zone,metric,value\n");
    for zone in ["dock", "warm", "gate"] {
        values += &format!("{},{zone},temperature,20\n", time(0));
    }
    let id = server.put_site(site).await.unwrap().site.id;
    server.post_measurements(&id, values.into()).await.unwrap();
    server.list(&[(FROZEN, "item,Peas,frozen,,")]).await;
    let thaw = json!({"id": "thaw", "kind": "exposure", "class": "frozen", "metric": "temperature", "above": 0, "for_s": 400});
    server.rule(thaw).await;
}

async fn ship(north: &Server) {
    let mut reads = stay(0..320, "cold", [STOCK]);
    reads.extend(stay(0..100, "warm", [FROZEN]));
    reads.extend(stay(100..105, "gate", [FROZEN]));
    reads.sort();
    north.hear(&reads).await;
}

async fn arrive(south: &Server) {
    south
        .hear_at(SOUTH, &stay(300..320, "dock", [FROZEN]))
        .await;
}

async fn link(server: &Server) -> SiteLink {
    server.network().await.unwrap().links.remove(0)
}

async fn until_handed_over(north: &Server) {
    let answered = "lanes WHERE sender = 'north' AND sent_bytes > 0";
    eventually("the north answers", async || {
        north.count(answered).await == 1
    })
    .await;
}

/// Gives the site and the second of each alert on a server.
async fn thaw(north: &Server, south: &Server) -> [Vec<(String, i64)>; 2] {
    south
        .hear_at(SOUTH, &stay(320..500, "warm", [FROZEN]))
        .await;
    north.hear(&stay(320..500, "cold", [STOCK])).await;
    let raised =
        |alert: model::alert::Alert| (alert.site, alert.raised_at.timestamp() - START_MS / 1000);
    [north.all_alerts().await, south.all_alerts().await]
        .map(|all| all.into_iter().map(raised).collect())
}

#[tokio::test]
async fn an_exposure_goes_on_at_the_next_site_of_the_same_server() {
    let server = server().await;
    set_up(&server, shipping(SITE, SOUTH)).await;
    assert!(
        link(&server)
            .await
            .error
            .unwrap()
            .contains("a site with the id south")
    );
    set_up(&server, site(SOUTH)).await;
    ship(&server).await;
    let in_transit = async || server.network().await.unwrap().sites[0].card.in_transit;
    eventually("it is in transit", async || in_transit().await == 1).await;

    arrive(&server).await;
    until_handed_over(&server).await;
    let [alerts, _] = thaw(&server, &server).await;
    assert_eq!(alerts, [(SOUTH.to_owned(), 400)]);
    eventually("it has arrived", async || in_transit().await == 0).await;
    let network = server.network().await.unwrap();
    assert_eq!(network.links[0].sent_bytes, network.sent_bytes);
    assert!(
        (1..network.read_bytes).contains(&network.sent_bytes),
        "{network:?}"
    );
}

#[tokio::test]
async fn a_case_and_an_item_that_arrive_unheard_keep_their_kind_and_class() {
    const CASE: u32 = 5;
    let (server, goods) = (server().await, [FROZEN, 2, 3, 4, CASE]);
    set_up(&server, shipping(SITE, SOUTH)).await;
    set_up(&server, site(SOUTH)).await;
    server.list(&[(CASE, "case,,,,")]).await;
    let mut reads = stay(0..320, "cold", [STOCK]);
    for (seconds, zone) in [(0..10, "dock"), (10..100, "warm"), (100..105, "gate")] {
        reads.extend(stay(seconds, zone, goods));
    }
    reads.sort();
    server.hear(&reads).await;
    server
        .hear_at(SOUTH, &stay(300..320, "dock", [2, 3, 4]))
        .await;
    until_handed_over(&server).await;

    let heard = server.item(&epc(2)).await.unwrap().item;
    assert_eq!(heard.container, Some(epc(CASE)));
    let unheard = server.item(&epc(FROZEN)).await.unwrap();
    assert_eq!(unheard.item.site.as_deref(), Some(SOUTH));
    assert!(unheard.rules[0].elapsed_s > 300.0, "{unheard:?}");
}

async fn two_servers() -> [(Fixture, Listener); 2] {
    let (north, south) = (server().await, server().await);
    set_up(&north, shipping(SITE, SOUTH)).await;
    set_up(&south, site(SOUTH)).await;
    let (at_north, at_south) = (Listener::of(&north).await, Listener::of(&south).await);
    pair((&north, &at_north), (&south, &at_south)).await;
    [(north, at_north), (south, at_south)]
}

#[tokio::test]
async fn a_message_waits_through_a_restart_for_a_peer_that_is_away() {
    let [(north, at_north), (mut south, at_south)] = two_servers().await;
    ship(&north).await;
    at_north.serve(None);
    arrive(&south).await;
    eventually("the ask is held up", async || {
        link(&south).await.error.is_some()
    })
    .await;
    south.restart().await;
    at_south.serve(Some(&south));
    let peer = async || south.network().await.unwrap().peers.remove(0);
    eventually("the north is down", async || {
        peer().await.state == PeerState::Down
    })
    .await;
    assert_eq!(peer().await.backlog, 1);

    at_north.serve(Some(&north));
    until_handed_over(&north).await;
    assert_eq!(
        thaw(&north, &south).await,
        [vec![], vec![(SOUTH.to_owned(), 400)]]
    );
    eventually("the north is up", async || {
        peer().await.state == PeerState::Up
    })
    .await;
    eventually("nothing waits", async || peer().await.backlog == 0).await;
}

#[tokio::test]
async fn a_message_that_a_crash_kept_from_the_outbox_is_sent_at_the_next_start() {
    let [(north, _at_north), (mut south, at_south)] = two_servers().await;
    ship(&north).await;
    south
        .sql("CREATE TRIGGER crash BEFORE INSERT ON outbox BEGIN SELECT RAISE(FAIL, 'crash'); END")
        .await;
    let unanswered = south
        .try_hear(SOUTH, &stay(300..320, "dock", [FROZEN]))
        .await;
    assert!(unanswered.is_err());
    south.stop().await;
    south.sql("DROP TRIGGER crash").await;
    south.restart().await;
    at_south.serve(Some(&south));
    until_handed_over(&north).await;
    assert_eq!(
        thaw(&north, &south).await,
        [vec![], vec![(SOUTH.to_owned(), 400)]]
    );
}

#[tokio::test]
async fn a_message_is_given_up_once_its_goods_are_forgotten() {
    let [(north, at_north), (south, _at_south)] = two_servers().await;
    ship(&north).await;
    at_north.serve(None);
    arrive(&south).await;
    assert_eq!(south.count("outbox").await, 1);
    south
        .sql("UPDATE outbox SET queued_ms = queued_ms - 7 * 86400000")
        .await;
    eventually("it is dropped", async || south.count("outbox").await == 0).await;
}

#[tokio::test]
async fn a_full_lane_keeps_its_newest_messages() {
    let server = server().await;
    server.put_site(site(SITE)).await.unwrap();
    let catalog = server.library.catalog();
    let lane = Lane {
        sender: SITE.to_owned(),
        receiver: SOUTH.to_owned(),
    };
    let messages = [1, 2, 3].map(|byte| (SOUTH.to_owned(), vec![byte; 10]));
    // The second is a replay of the first.
    for position in [7, 7, 8] {
        catalog
            .queue_messages(SITE, position, &messages)
            .await
            .unwrap();
    }
    assert_eq!(server.count("outbox").await, 6);
    catalog.trim_lane(&lane, 0, 4).await.unwrap();
    let next = catalog.next_messages(&lane, 4, 39).await.unwrap();
    assert_eq!(
        Vec::from_iter(next.iter().map(|it| it.message[0])),
        [3, 1, 2]
    );
}

#[tokio::test]
async fn a_peer_cannot_speak_for_a_site_that_another_hosts() {
    let [(north, at_north), _south] = two_servers().await;
    let rival = server().await;
    set_up(&rival, site(SOUTH)).await;
    pair((&north, &at_north), (&rival, &Listener::of(&rival).await)).await;
    ship(&north).await;
    arrive(&rival).await;
    eventually("the ask is refused", async || {
        link(&rival).await.error.is_some()
    })
    .await;
    assert!(
        link(&rival)
            .await
            .error
            .unwrap()
            .contains("south is not known here as one of the caller's")
    );
    assert_eq!(north.network().await.unwrap().peers[1].clashes, [SOUTH]);
    assert_eq!(north.count("outbox").await + north.count("lanes").await, 0);
}
