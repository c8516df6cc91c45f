//! Uploads at the same time, on one node and on two.

use std::collections::BTreeSet;

use futures::{FutureExt, future::join_all};
use library::Library;
use model::upload::{
    UploadResult,
    UploadStatus::{self, Created, Revised, Unchanged},
};

use crate::fixture::*;

/// Sends each file as a request of its own, to the nodes in turn.
async fn race(nodes: &[Library], files: Vec<family::File>) -> Vec<UploadResult> {
    let requests = files.chunks(1).zip(nodes.iter().cycle());
    let answers = join_all(requests.map(|(file, node)| upload(node, file))).await;
    answers.into_iter().flat_map(Result::unwrap).collect()
}

fn count(results: &[UploadResult], status: UploadStatus) -> usize {
    results.iter().filter(|r| r.status == status).count()
}

async fn two_nodes(library: &Fixture) -> [Library; 2] {
    [library.library.clone(), library.second_node().await]
}

#[tokio::test(flavor = "multi_thread")]
async fn the_same_new_family_from_two_nodes_is_created_once() {
    let library = Fixture::new().await;
    let nodes = two_nodes(&library).await;
    for round in 0..10 {
        let file = revit(&format!("doors/{round}.rfa"), 900 + round);
        let results = race(&nodes, vec![file; 4]).await;
        assert_eq!(count(&results, Created), 1);
        assert_eq!(count(&results, Unchanged), 3);
        assert!(results.iter().all(|result| result.id == results[0].id));
    }
    assert_eq!(objects_on(&library.member("a")).len(), 20);
    assert_eq!(library.count("objects").await, 20);
}

#[tokio::test(flavor = "multi_thread")]
async fn racing_revisions_are_all_kept_in_one_order() {
    let library = Fixture::new().await;
    let nodes = two_nodes(&library).await;
    let mut results = Vec::new();
    for round in 0..6 {
        let files = (0..4).map(|n| revit("doors/A.rfa", 900 + round * 4 + n));
        results.extend(race(&nodes, files.collect()).await);
    }
    assert_eq!(
        (count(&results, Created), count(&results, Revised)),
        (1, 23)
    );

    let records = library.records().await;
    assert!(records.iter().map(|record| record.revision).eq(1..=24));
    assert!(records.is_sorted_by(|a, b| a.sequence < b.sequence));
    let mut widths = BTreeSet::new();
    for record in records {
        let stored = library.family(record.id, Some(record.revision)).await;
        widths.insert(width(&stored.unwrap().family).parse::<u32>().unwrap());
    }
    assert!(widths.into_iter().eq(900..924));
    let packs = library.packs(0, 100).await.unwrap();
    assert!(packs.iter().map(|p| p.commit).eq(1..=packs.len() as i64));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_same_bytes_from_two_nodes_are_stored_once() {
    let library = Fixture::new().await;
    let nodes = two_nodes(&library).await;
    for round in 0..10 {
        let files = ["A", "B"].map(|name| revit(&format!("{round}/{name}.rfa"), 900 + round));
        assert_eq!(count(&race(&nodes, files.into()).await, Created), 2);
    }
    assert_eq!(files_in(&library.member("b").join("v1/files")).len(), 10);
}

#[tokio::test]
async fn changes_that_wait_together_share_a_pack() {
    let library = Fixture::new().await;
    let doors: Vec<_> = (0..40).map(|n| door(&format!("D{n}"), 900)).collect();
    let files = doors.chunks(1).map(json_lines).collect();
    race(std::slice::from_ref(&library.library), files).await;
    assert_eq!(library.records().await.len(), 40);
    assert!(library.commit_number().await.unwrap() < 40);
}

#[tokio::test]
async fn a_request_dropped_at_any_point_is_whole_or_absent() {
    let library = Fixture::new().await;
    for wakings in 0..8 {
        let pair = |extension| format!("D{wakings}.{extension}");
        let files = [
            revit(&pair("rfa"), 900 + wakings),
            type_catalog(&pair("txt"), &[2000]),
        ];
        let entries = family::read_files(files.to_vec());
        let mut request = library.upload(AUTHOR, entries).boxed();
        let mut left = wakings;
        futures::future::poll_fn(|context| match request.poll_unpin(context) {
            std::task::Poll::Pending if left > 0 => {
                left -= 1;
                std::task::Poll::Pending
            }
            _ => std::task::Poll::Ready(()),
        })
        .await;
        drop(request);

        let id = library.send(&files).await[0].id.unwrap();
        assert_eq!(library.revisions(id).await.unwrap().revisions.len(), 1);
        assert_eq!(library.original(id, None).await.unwrap().1, files[0].bytes);
    }
    assert_eq!(library.count("objects WHERE state != 'live'").await, 0);
}
