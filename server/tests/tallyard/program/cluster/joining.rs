//! Which nodes get in, and what each then sees of the others' work.

use std::{process::Command, thread};

use reqwest::Method;
use serde_json::json;

use super::{ADMIN_TOKEN, READS, Rack, Server, call, nodes, open_depot, reads_of, rows, until};
use crate::{doors, program::running::expect_exit, servers::Port};

#[track_caller]
fn check_refused(command: &mut Command, words: &str) {
    let said = expect_exit(1, command).err;
    assert!(said.contains(words), "{said}");
}

fn copy(from: &std::path::Path, to: &std::path::Path) {
    expect_exit(0, Command::new("cp").arg("-a").args([from, to]));
}

#[tokio::test]
async fn a_node_that_does_not_share_the_members_or_the_secret_is_refused() {
    let rack = Rack::new(&[]);
    let first = Server::start_as(&mut rack.bare_command(0), &rack.folders[0]);
    check_refused(
        &mut rack.bare_command(1),
        "members/a is not the one that the other nodes use",
    );

    std::fs::create_dir(rack.folders[2].join("data")).unwrap();
    // A copy has the members' identities, and all their objects.
    copy(
        &rack.folders[0].join("data/members"),
        &rack.folders[2].join("data"),
    );
    check_refused(
        &mut rack.bare_command(2),
        "they do not see what is written to it here",
    );

    let with_secret = |secret| {
        let mut command = rack.bare_command(1);
        command.env("TALLYARD_CLUSTER_SECRET", secret);
        command
    };
    check_refused(
        &mut with_secret("the-secret-of-another-cluster"),
        "has another",
    );
    check_refused(&mut with_secret(""), "give them all the same");
    let closed = Port::claim();
    let mut misnamed = rack.bare_command(1);
    misnamed.args(["--advertise", &format!("127.0.0.1:{}", closed.number)]);
    check_refused(&mut misnamed, "Other nodes could not reach this one");
    assert_eq!(nodes(&first.url).await.len(), 1);

    for path in ["/cluster/scan", "/worker.WorkerService/ExecuteTask"] {
        let request = first.request(Method::POST, path).bearer_auth(ADMIN_TOKEN);
        let request = request.header("tallyard-cluster-key", "0".repeat(64));
        assert_eq!(request.send().await.unwrap().status(), 401, "{path}");
    }
}

#[test]
fn a_copy_of_a_member_is_noticed_though_no_two_nodes_run_at_once() {
    let rack = Rack::new(&[]);
    let run = |place: usize| {
        let mut node = Server::start_as(&mut rack.bare_command(place), &rack.folders[place]);
        node.signal("TERM");
        node.wait();
    };
    run(0);
    let [original, other] = [0, 1].map(|place| rack.folders[place].join("data"));
    std::fs::create_dir(&other).unwrap();
    copy(&original.join("members"), &other);
    run(1);
    check_refused(&mut rack.bare_command(0), "is an older copy");
}

#[tokio::test]
async fn a_node_that_has_lost_its_members_leaves_the_duties_to_one_that_has_not() {
    let rack = Rack::new(&[]);
    let start =
        |place: usize| Server::start_as(&mut rack.bare_command(place), &rack.folders[place]);
    let mut sound = start(0);
    open_depot(&sound.url).await;
    sound.signal("TERM");
    sound.wait();
    let (unmounted, _sound) = (start(1), start(0));
    let holder = async || rack.holder(&unmounted.url).await;
    until("the sound node takes over", holder, |&place| place == 0).await;
    call(&unmounted.url, Method::POST, READS, reads_of(1)).await;
}

#[tokio::test]
async fn nodes_that_start_together_make_one_cluster_and_show_each_others_writes() {
    let rack = &Rack::new(&[]);
    let [first, second, third] = &thread::scope(|scope| {
        let starts = [0, 1, 2].map(|place| scope.spawn(move || rack.start(place)));
        starts.map(|start| start.join().unwrap())
    });
    let storage = call(&second.url, Method::GET, "/storage", "").await;
    assert_eq!(storage["groups"].as_array().unwrap().len(), 1);
    assert_eq!(nodes(&third.url).await.len(), 3);

    for (turn, writer) in [first, second, third].into_iter().enumerate() {
        let door = doors::json(&format!("Door {turn}"), "Oak");
        call(&writer.url, Method::POST, "/families", door).await;
        for reader in [first, second, third] {
            let found = rows(&reader.url, "SELECT count(*) FROM families").await;
            assert_eq!(found, json!([[turn + 1]]));
        }
    }

    let password = "a password for tests";
    let user = json!({"name": "chief", "password": password, "role": "admin"});
    call(&first.url, Method::POST, "/users", user).await;
    let sign_in = second.request(Method::POST, "/api/v1/session");
    let signed_in = sign_in
        .form(&[("name", "chief"), ("password", password)])
        .send()
        .await;
    let cookie = signed_in.unwrap().headers()["set-cookie"].clone();
    let cookie = cookie.to_str().unwrap().split(';').next().unwrap();
    let request = third
        .request(Method::POST, "/api/v1/tokens")
        .header("cookie", cookie);
    let token = request
        .json(&json!({"name": "script"}))
        .send()
        .await
        .unwrap();
    let token: serde_json::Value = token.json().await.unwrap();
    let statuses = async || {
        let asked = [first, second, third].map(|node| {
            let request = node.request(Method::GET, "/api/v1/sites");
            request
                .bearer_auth(token["secret"].as_str().unwrap())
                .send()
        });
        let answers = futures::future::join_all(asked).await.into_iter();
        Vec::from_iter(answers.map(|answer| answer.unwrap().status()))
    };
    assert_eq!(statuses().await, [200; 3]);
    let path = format!("/tokens/{}", token["token"]["id"].as_str().unwrap());
    call(&second.url, Method::DELETE, &path, "").await;
    assert_eq!(statuses().await, [401; 3]);

    // A write that is passed on is audited once, and a page is rendered from a passed-on answer.
    let follower = [first, second, third][(rack.holder(&first.url).await + 1) % 3];
    open_depot(&follower.url).await;
    let audit = call(&first.url, Method::GET, "/audit?area=sites", "").await;
    assert_eq!(audit["entries"].as_array().unwrap().len(), 1);
    let page = follower
        .request(Method::GET, "/warehouses")
        .header("cookie", cookie);
    let page = page.send().await.unwrap().text().await.unwrap();
    assert!(page.contains("/warehouses/depot"), "{page}");
}
