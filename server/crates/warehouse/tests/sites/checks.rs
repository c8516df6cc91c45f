//! Sites and rules that cannot be saved, and what is said of them.

use model::site::Site;
use serde_json::{Value, json};
use warehouse::Error;

use crate::fixture::*;

#[track_caller]
fn check_site(edit: impl FnOnce(&mut Site), expected: &str) {
    let mut site = site(SITE);
    edit(&mut site);
    let refusal = site.check().unwrap_err();
    assert!(refusal.contains(expected), "{refusal}");
}

#[track_caller]
fn check_rule(mut json: Value, expected: &str) {
    json["id"] = json!("a-rule");
    let refusal = rule(json).check().unwrap_err();
    assert!(refusal.contains(expected), "{refusal}");
}

#[test]
fn a_sites_fault_is_named() {
    for id in ["", "..", "a/b", "a b", &"a".repeat(65)] {
        check_site(|site| site.id = id.into(), "A site's id is 1 to 64");
    }
    check_site(|s| s.zones[1].id = "dock".into(), "Two zones are called");
    check_site(|s| s.zones[0].id = "dock ".into(), "ends with a space");
    check_site(|s| s.zones[0].w = -1.0, "Zone dock has a negative");
    check_site(|s| s.zones[0].x = f64::NAN, "within 100000 metres");
    check_site(|s| s.antennas[0].zone = "x".into(), "not a zone");
    check_site(|s| s.antennas[0].reader = "cold".into(), "listed twice");
    check_site(|s| s.antennas[0].period_s = -1.0, "between scans");
    check_site(|s| s.zones = vec![s.zones[0].clone(); 4001], "4001 zones");
    assert_eq!(site("北京-1").check(), Ok(()));
}

#[test]
fn a_rules_fault_is_named() {
    let exposure = |above: Value, below: Value| json!({"kind": "exposure", "metric": "t", "for_s": 1, "above": above, "below": below});
    check_rule(exposure(json!(null), json!(null)), "needs a limit");
    check_rule(exposure(json!(2), json!(8)), "Swap the two limits");
    check_rule(json!({"kind": "dwell", "for_s": -1}), "from 0 seconds");
    check_rule(json!({"kind": "missing", "for_s": 0}), "at least 1 second");
    check_rule(json!({"kind": "skipped", "zone": ""}), "zone is empty");
    check_rule(json!({"kind": "parted", "webhook": "ftp://a"}), "http://");
}

#[tokio::test]
async fn what_is_refused_is_not_kept_and_the_rest_survives_a_restart() {
    let mut server = Fixture::new().await;
    let refused = server.put_site(site("a/b")).await;
    assert!(matches!(refused, Err(Error::Invalid(_))));
    let broken = rule(json!({"id": "a", "kind": "parted", "webhook": "http://["}));
    let refused = server.put_rule(broken).await;
    assert!(matches!(refused, Err(Error::Invalid(_))));
    server.put_site(site("北京-1")).await.unwrap();
    server.hear_at("北京-1", &[(0, "cold", 1)]).await;
    server.rule(keep_out_of_warm()).await;

    server.restart().await;
    assert_eq!(server.rules().rules, [rule(keep_out_of_warm())]);
    let sites = server.sites().await.unwrap().sites;
    let tags: Vec<_> = sites.iter().map(|s| (&*s.site.id, s.tags)).collect();
    assert_eq!(tags, [(SITE, 0), ("北京-1", 1)]);
}
