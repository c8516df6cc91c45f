//! A group of one disk and one bucket, on a real S3 server.

use std::{
    cell::{Cell, RefCell},
    fs,
    path::Path,
    time::Duration,
};

use futures::future::{join, join_all};
use model::storage::{
    MemberFault,
    MemberState::{Active, Down},
};
use reqwest::Method;
use tokio::{task::block_in_place, time::sleep};

use super::{
    keeping::succeed,
    relay::{Mode, Relay},
    running::{Server, expect_exit, tallyard},
};
use crate::{
    doors,
    servers::s3::{ACCESS_KEY, REGION, S3, SECRET_KEY},
};

const BUCKET: &str = "families";
const WRONG_KEY: &str = "not-the-secret-key";

fn url(endpoint: &str, secret: &str) -> String {
    format!(
        "s3://{BUCKET}/library?endpoint={endpoint}&region={REGION}\
         &access_key_id={ACCESS_KEY}&secret_access_key={secret}"
    )
}

fn with_a_bucket<'a>(folder: &'a Path, bucket: &str) -> Server<'a> {
    Server::start(
        folder,
        &[
            "serve", "--log", "debug", "--member", "disk", "--member", bucket,
        ],
    )
}

/// Neither in the log, nor on any page or route that tells of storage.
async fn check_unshown(server: &Server<'_>, secret: &str) {
    for path in ["/storage", "/audit"] {
        let answer = succeed(server.as_admin(Method::GET, path)).await;
        assert!(!String::from_utf8_lossy(&answer).contains(secret), "{path}");
    }
    assert!(!server.log().contains(secret));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bucket_that_stops_and_starts_in_mid_upload_ends_with_everything() {
    let (folder, mut s3) = (tempfile::tempdir().unwrap(), S3::start(&[BUCKET]));
    let bucket = url(&s3.endpoint(), SECRET_KEY);
    let server = with_a_bucket(folder.path(), &bucket);

    let (kept, is_over) = (RefCell::new(Vec::new()), Cell::new(false));
    let upload = async |uploader| {
        for number in (0..).take_while(|_| !is_over.get()) {
            let name = format!("Door {uploader}-{number}");
            let answered = server
                .keep(&format!("{name}.rfa"), doors::rfa(&name, "Oak"), 1)
                .await;
            kept.borrow_mut().push(answered);
            sleep(Duration::from_millis(uploader as u64 * 100)).await;
        }
    };
    let more_uploads = async || {
        let wanted = kept.borrow().len() + 10;
        while kept.borrow().len() < wanted {
            sleep(Duration::from_millis(10)).await;
        }
    };
    let outage = async {
        more_uploads().await;
        block_in_place(|| s3.stop());
        more_uploads().await;
        let status = server.members_become(&[Active, Down]).await;
        assert!(status.groups[0].members[1].missing > 0, "{status:#?}");
        let restart = tokio::task::spawn_blocking(move || {
            s3.restart();
            s3
        });
        let s3 = restart.await.unwrap();
        more_uploads().await;
        is_over.set(true);
        s3
    };
    let (_, _s3) = join(join_all([1, 2, 3].map(upload)), outage).await;

    let kept = kept.into_inner();
    let families = server.read_back(&kept).await;
    let status = server.members_become(&[Active, Active]).await;
    let scrub = server.scrub().await;
    assert_eq!((scrub.lost, scrub.skipped), (0, 0));
    assert!(scrub.checked >= 2 * kept.len() as u64, "{status:#?}");
    check_unshown(&server, SECRET_KEY).await;

    drop(server);
    fs::remove_dir_all(folder.path().join("disk")).unwrap();
    fs::remove_dir_all(folder.path().join("data")).unwrap();
    expect_exit(
        0,
        tallyard(folder.path()).args(["recover", "--data", "data", "--member", &bucket]),
    );
    let server = Server::start(folder.path(), &["serve"]);
    assert_eq!(server.read_back(&kept).await, families);
}

#[tokio::test]
async fn a_wrong_key_is_refused_and_the_right_one_fills_the_bucket() {
    let (folder, s3) = (tempfile::tempdir().unwrap(), S3::start(&[BUCKET]));
    let server = Server::start(
        folder.path(),
        &["serve", "--log", "debug", "--member", "disk"],
    );
    let kept = [server.keep("A.rfa", doors::rfa("A", "Oak"), 1).await];
    let families = server.read_back(&kept).await;

    let (status, refusal) = server.add_member(&url(&s3.endpoint(), WRONG_KEY)).await;
    assert_eq!(status, 400, "{refusal}");
    assert!(
        refusal.contains("key") && !refusal.contains(WRONG_KEY),
        "{refusal}"
    );
    server.members_become(&[Active]).await;

    let (status, answer) = server.add_member(&url(&s3.endpoint(), SECRET_KEY)).await;
    assert!(
        status.is_success() && !answer.contains(SECRET_KEY),
        "{answer}"
    );
    server.members_become(&[Active, Active]).await;
    fs::remove_dir_all(folder.path().join("disk/v1")).unwrap();
    assert_eq!(server.read_back(&kept).await, families);
    check_unshown(&server, WRONG_KEY).await;
    check_unshown(&server, SECRET_KEY).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bucket_that_hangs_or_disowns_its_key_is_down_with_the_cause_and_the_disk_carries_on() {
    let (folder, s3) = (tempfile::tempdir().unwrap(), S3::start(&[BUCKET]));
    let relay = Relay::to(&s3).await;
    let server = with_a_bucket(folder.path(), &url(&relay.endpoint, SECRET_KEY));
    let mut kept = Vec::new();
    for (name, mode, fault) in [
        ("A", Mode::Revoked, MemberFault::Denied),
        ("B", Mode::Hung, MemberFault::Hung),
    ] {
        relay.set(mode);
        kept.push(
            server
                .keep(&format!("{name}.rfa"), doors::rfa(name, "Oak"), 1)
                .await,
        );
        server.read_back(&kept).await;
        let status = server.members_become(&[Active, Down]).await;
        assert_eq!(
            status.groups[0].members[1].fault,
            Some(fault),
            "{status:#?}"
        );
        check_unshown(&server, SECRET_KEY).await;

        relay.set(Mode::Open);
        server.members_become(&[Active, Active]).await;
    }
    fs::remove_dir_all(folder.path().join("disk")).unwrap();
    server.read_back(&kept).await;
}
