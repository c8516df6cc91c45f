//! What unanswered writes and unfinished merges leave in storage.

use model::upload::UploadStatus::Revised;

use super::{both, check_recovers, recover};
use crate::{fixture::*, showing::copy_folder};

#[tokio::test]
async fn an_unanswered_upload_gives_way_to_the_one_that_was_answered() {
    let library = Fixture::varied().await;
    let lost = [json_lines(&[door("B", 1), door("B", 2), door("New", 1)])];
    library.dying(upload(&library, &lost)).await;
    library.check(&[json_lines(&[door("B", 3)])], Revised).await;
    library.create(&[json_lines(&[door("new", 3)])]).await;
    let (_, report) = check_recovers(&library, &both(&library)).await;
    assert_eq!(report.notes.len(), 3, "{report:#?}");
}

#[tokio::test]
async fn an_unanswered_revision_does_not_undo_a_later_retirement() {
    let library = Fixture::new().await;
    let id = library.create(&[revit("A.rfa", 900)]).await;
    library.dying(upload(&library, &[revit("A.rfa", 1)])).await;
    library.retire(AUTHOR, id).await.unwrap();
    check_recovers(&library, &both(&library)).await;
}

#[tokio::test]
async fn an_unanswered_upload_with_no_rival_comes_back_whole() {
    let library = Fixture::new().await;
    let lost = [revit("A.rfa", 1), revit("B.rfa", 2)];
    library.dying(upload(&library, &lost)).await;
    let answered = library.create(&[revit("A.rfa", 900)]).await;
    let shown = recover(&both(&library)).await.0.shown().await;
    assert_eq!(shown.indexed, [(2, 1, false), (answered.0, 1, false)]);
    assert_eq!(
        shown.revisions[0].original.as_deref(),
        Some(&*lost[1].bytes)
    );
}

#[tokio::test]
async fn a_second_server_that_lost_a_race_with_a_higher_number_does_not_win_it_later() {
    let library = Fixture::new().await;
    let id = library.create(&[revit("A.rfa", 900)]).await;
    let next = |n| format!("UPDATE counters SET value = {n} WHERE name = 'sequence'");
    library.sql(&next(20)).await;
    library.dying(upload(&library, &[revit("A.rfa", 1)])).await;
    library.dying(library.retire(AUTHOR, id)).await;
    library.sql(&next(10)).await;
    library.check(&[revit("A.rfa", 950)], Revised).await;
    library.sql(&next(30)).await;
    library.create(&[revit("B.rfa", 800)]).await;
    check_recovers(&library, &both(&library)).await;
}

#[tokio::test]
async fn every_stage_of_a_merge_recovers_alike() {
    let library = Fixture::varied().await;
    copy_folder(&library.member("b"), &library.path("before"));
    library.dying(library.run_merge()).await;
    check_recovers(&library, &both(&library)).await;

    library.create(&[revit("Later.rfa", 500)]).await;
    library.run_merge().await.unwrap();
    let (recovered, _) = check_recovers(&library, &both(&library)).await;
    let left = |folder| files_in(&recovered.member("a").join(folder)).len();
    assert_eq!((left("v1/bundles"), left("v1/packs")), (1, 0));

    library.run_clean_up().await;
    check_recovers(&library, &[library.path("before"), library.member("a")]).await;
}
