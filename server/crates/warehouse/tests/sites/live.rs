//! The dashboards' feed.

use std::{collections::BTreeSet, time::Duration};

use futures::{StreamExt, stream::BoxStream};
use model::{
    alert::{Acknowledgement, Alert},
    live::{Snapshot, Update},
};
use serde::de::DeserializeOwned;
use warehouse::LiveEvent;

use crate::fixture::*;

struct Dashboard(BoxStream<'static, LiveEvent>);

impl Dashboard {
    async fn open(server: &Server) -> (Self, Snapshot) {
        let mut dashboard = Self(server.subscribe(SITE).unwrap());
        let first = dashboard.next().await;
        assert_eq!(first.name, "snapshot");
        (dashboard, serde_json::from_str(&first.json).unwrap())
    }

    async fn next(&mut self) -> LiveEvent {
        let next = tokio::time::timeout(Duration::from_secs(60), self.0.next());
        next.await.unwrap().unwrap()
    }

    /// Passes over other events.
    async fn until<T: DeserializeOwned>(&mut self, name: &str, is_it: impl Fn(&T) -> bool) -> T {
        for _ in 0..600 {
            let event = self.next().await;
            let data = (event.name == name).then(|| serde_json::from_str(&event.json).unwrap());
            if let Some(data) = data.filter(&is_it) {
                return data;
            }
        }
        panic!("no such {name} came");
    }
}

#[tokio::test]
async fn a_snapshot_is_followed_by_each_later_move_once() {
    let server = Fixture::new().await;
    server.list(&[(2, "case,Peas,,,")]).await;
    server.hear(&[(0, "cold", 1)]).await;
    let (mut dashboard, snapshot) = Dashboard::open(&server).await;
    assert_eq!(snapshot.state.moves[0].epc, epc(1));
    assert_eq!(snapshot.state.readers.unwrap().len(), ZONES.len());

    server.hear(&[(1, "cold", 2)]).await;
    let update = dashboard.until("update", |update: &Update| !update.moves.is_empty());
    let update = update.await;
    assert_eq!((update.moves.len(), &update.moves[0].epc), (1, &epc(2)));
    assert_eq!(update.moves[0].product.as_deref(), Some("Peas"));
    assert_eq!((update.zones[1].count, update.flow[0].arrived), (2, 2));

    let heartbeat: Update = dashboard.until("update", |_| true).await;
    assert_eq!((heartbeat.moves.len(), heartbeat.zones[1].count), (0, 2));
    server.stop().await;
    while dashboard.0.next().await.is_some() {}
}

#[tokio::test]
async fn alerts_and_edits_reach_the_dashboard() {
    let server = Fixture::new().await;
    server.rule(keep_out_of_warm()).await;
    let (mut dashboard, _) = Dashboard::open(&server).await;
    server.hear(&stay(0..20, "warm", [1])).await;
    let alert: Alert = dashboard.until("alert", |_| true).await;
    let counted = |update: &Update| update.zones[2].open_alerts == 1;
    assert_eq!(dashboard.until("update", counted).await.open_alerts, 1);

    let (ids, note) = (vec![alert.id], String::new());
    let acknowledgement = Acknowledgement { ids, note };
    server.acknowledge("me", &acknowledgement).await.unwrap();
    let acknowledged = |alert: &Alert| alert.acknowledged_at.is_some();
    dashboard.until("alert", acknowledged).await;

    let mut renamed = site(SITE);
    renamed.name = "North".into();
    server.put_site(renamed).await.unwrap();
    let edited = |snapshot: &Snapshot| snapshot.site.name == "North";
    assert_eq!(dashboard.until("snapshot", edited).await.alerts.len(), 1);
}

#[tokio::test]
async fn each_alert_of_a_whole_pallet_is_an_event() {
    let server = Fixture::new().await;
    server.rule(keep_out_of_warm()).await;
    let (mut dashboard, _) = Dashboard::open(&server).await;
    server.hear(&stay([0, 1, 2, 10], "warm", 0..200)).await;
    let mut told = BTreeSet::new();
    for _ in 0..200 {
        told.extend(dashboard.until("alert", |_: &Alert| true).await.epc);
    }
    assert_eq!(told, (0..200).map(epc).collect());
}

#[tokio::test]
async fn a_flood_of_alerts_comes_as_the_last_and_a_snapshot() {
    let server = Fixture::new().await;
    server.rule(keep_out_of_warm()).await;
    let (mut dashboard, _) = Dashboard::open(&server).await;
    server.hear(&stay([0, 1, 2, 10], "warm", 0..2_500)).await;
    let all = |snapshot: &Snapshot| snapshot.state.open_alerts == 2_500;
    let shown = dashboard.until("snapshot", all).await.alerts;
    assert_eq!(shown.len(), 100);

    let ids = shown.into_iter().map(|alert| alert.id).collect();
    let note = String::new();
    let acknowledgement = Acknowledgement { ids, note };
    server.acknowledge("me", &acknowledgement).await.unwrap();
    let (_, next) = Dashboard::open(&server).await;
    let unacknowledged = |alert: &&Alert| alert.acknowledged_at.is_none();
    assert_eq!(next.alerts.iter().filter(unacknowledged).count(), 100);
}

#[tokio::test]
async fn a_slow_subscriber_holds_up_nobody_and_gets_a_fresh_snapshot() {
    let server = Fixture::new().await;
    let (mut slow, _) = Dashboard::open(&server).await;
    let (mut quick, _) = Dashboard::open(&server).await;
    for tag in 0..35 {
        server.hear(&[(0, "warm", tag)]).await;
        let has_moved = |update: &Update| !update.moves.is_empty();
        quick.until("update", has_moved).await;
    }
    let next = slow.next().await;
    assert_eq!(next.name, "snapshot");
    let snapshot: Snapshot = serde_json::from_str(&next.json).unwrap();
    assert_eq!(snapshot.state.zones[2].count, 35);
}
