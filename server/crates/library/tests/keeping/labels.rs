//! Tagging and moving.

use model::{
    family::FamilyId,
    selection::{Action, SelectionOutcome},
    upload::UploadStatus::{Revised, Unchanged},
};

use crate::fixture::*;

pub fn tag(tags: &str) -> Action {
    Action::Tag {
        tags: vec![tags.into()],
    }
}

pub fn move_to(collection: &str) -> Action {
    Action::Move {
        collection: collection.into(),
    }
}

impl Fixture {
    pub async fn act(&self, ids: &[FamilyId], action: Action) -> SelectionOutcome {
        self.change(AUTHOR, ids, &action).await.unwrap()
    }
}

#[tokio::test]
async fn a_moved_family_keeps_its_files_and_tags_and_is_revised_in_its_new_place() {
    let library = Fixture::new().await;
    let files = |folder: &str, width_mm| {
        [
            revit(&format!("{folder}/Door.rfa"), width_mm),
            type_catalog(&format!("{folder}/Door.txt"), &[2000, 2100]),
        ]
    };
    let id = library.create(&files("Old", 900)).await;
    let before = library.family(id, None).await.unwrap();
    assert_eq!(library.act(&[id], tag("Approved, fire")).await.changed, 1);
    assert_eq!(library.act(&[id], tag("FIRE")).await.unchanged, 1);
    assert_eq!(library.act(&[id], move_to("New")).await.changed, 1);

    let after = library.family(id, None).await.unwrap();
    assert_eq!((after.revision, &*after.family.collection), (3, "New"));
    assert_eq!(
        (after.family.types, after.original, after.catalog),
        (before.family.types, before.original, before.catalog)
    );
    assert_eq!(
        library.original(id, None).await.unwrap().1,
        files("Old", 900)[0].bytes
    );

    library.check(&files("New", 900), Unchanged).await;
    assert_eq!(
        library.check(&files("new", 800), Revised).await.id,
        Some(id)
    );
    assert_eq!(library.current(id).await.tags, ["approved", "fire"]);
    assert_ne!(library.create(&files("Old", 900)).await, id);
}

#[tokio::test]
async fn those_that_cannot_move_are_named_and_the_rest_do() {
    let library = Fixture::new().await;
    let mut ids = Vec::new();
    for path in ["A/Door.rfa", "B/door.rfa", "A/Gate.rfa", "A/Hatch.rfa"] {
        ids.push(library.create(&[revit(path, 900)]).await);
    }
    library.act(&ids[2..3], Action::Retire).await;
    ids.push(FamilyId(999));
    let outcome = library.act(&ids, move_to("C")).await;
    assert_eq!(outcome.changed, 2);
    let mut refused = Vec::from_iter(outcome.refused.iter().map(|it| (it.id, &*it.reason)));
    refused.sort();
    assert_eq!(
        refused[..2],
        [
            (ids[1], "That collection already has a family called Door."),
            (ids[2], "Gate is retired. Restore it first.")
        ]
    );
    assert_eq!(refused[2].0, FamilyId(999));
}
