//! Heartbeats, and the fence.

use std::time::Duration;

use catalog::{Catalog, Condition, NodeRun};

use crate::commits::fresh;

const HOUR: Duration = Duration::from_secs(3600);

fn node(id: &str, run: &str) -> NodeRun {
    NodeRun {
        id: id.into(),
        run: run.into(),
        address: format!("{id}:3000"),
        version: "1".into(),
    }
}

async fn holders(catalog: &Catalog) -> Vec<String> {
    let leases = catalog.roster().await.unwrap().leases;
    leases.into_iter().map(|lease| lease.holder).collect()
}

#[tokio::test]
async fn a_heartbeat_renews_a_node_and_the_leases_that_it_has_not_released() {
    let (catalog, _folder) = fresh().await;
    catalog
        .add_node(&node("a", "first"), Duration::ZERO)
        .await
        .unwrap();
    catalog
        .lease("scrub", "first", Duration::ZERO)
        .await
        .unwrap();
    let given_up = catalog.lease("merge", "first", HOUR).await.unwrap();
    catalog.release(given_up.unwrap()).await.unwrap();
    let roster = catalog.roster().await.unwrap();
    assert!(!roster.nodes[0].is_alive && roster.leases.is_empty());

    assert!(
        catalog
            .beat("first", Condition::default(), HOUR)
            .await
            .unwrap()
    );
    assert!(catalog.roster().await.unwrap().nodes[0].is_alive);
    assert_eq!(holders(&catalog).await, ["first"]);
}

#[tokio::test]
async fn a_restart_ends_the_last_run_but_not_a_drain() {
    let (catalog, _folder) = fresh().await;
    catalog.add_node(&node("a", "first"), HOUR).await.unwrap();
    let lease = catalog.lease("scrub", "first", HOUR).await.unwrap();
    catalog.set_node_draining("a", true).await.unwrap();

    catalog.add_node(&node("a", "second"), HOUR).await.unwrap();
    assert!(
        !catalog
            .beat("first", Condition::default(), HOUR)
            .await
            .unwrap()
    );
    assert!(catalog.under(&lease.unwrap()).begin().await.is_err());
    let roster = catalog.roster().await.unwrap();
    assert!(roster.nodes[0].is_draining && roster.leases.is_empty());
}

#[tokio::test]
async fn nothing_is_written_under_a_lease_that_has_changed_hands() {
    let (catalog, _folder) = fresh().await;
    let lease = catalog.lease("warehouses", "a", Duration::ZERO).await;
    let fenced = catalog.under(&lease.unwrap().unwrap());
    // Its term has ended, but nobody has taken over.
    fenced.put_rule("early", "{}").await.unwrap();

    catalog.lease("warehouses", "b", HOUR).await.unwrap();
    let refusal = fenced.put_rule("late", "{}").await.unwrap_err();
    assert!(
        refusal.to_string().contains("has changed hands"),
        "{refusal}"
    );
    assert_eq!(catalog.rules().await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_takeover_waits_for_a_write_that_has_passed_the_fence() {
    let (catalog, _folder) = fresh().await;
    let lease = catalog.lease("warehouses", "a", Duration::ZERO).await;
    let mut write = catalog
        .under(&lease.unwrap().unwrap())
        .begin()
        .await
        .unwrap();
    let insert = sqlx::query("INSERT INTO rules (id, definition) VALUES ('thaw', '{}')");
    insert.execute(&mut *write).await.unwrap();

    let take_over = async {
        catalog
            .lease("warehouses", "b", HOUR)
            .await
            .unwrap()
            .unwrap();
        catalog.rules().await.unwrap()
    };
    let commit = async {
        tokio::time::sleep(Duration::from_millis(300)).await;
        write.commit().await.unwrap();
    };
    assert_eq!(tokio::join!(take_over, commit).0, ["{}"]);
}
