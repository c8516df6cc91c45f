//! Members that are damaged, deleted and unmounted under a running server.

use std::{fs, path::Path};

use model::storage::{
    GroupState, MemberFault,
    MemberState::{Active, Down},
};
use reqwest::Method;
use walkdir::WalkDir;

use super::{
    keeping::{Kept, succeed},
    running::{Server, expect_exit, tallyard},
};
use crate::doors;

const ON_TWO_DISKS: [&str; 5] = ["serve", "--member", "first", "--member", "second"];
const EVERY_VALUE: &str =
    "SELECT family_id, family, type_id, name, value FROM parameters ORDER BY 1, 3, 4";

/// Revit files and JSON, some revised, one with a type catalog and one retired.
async fn stock(server: &Server<'_>) -> Vec<Kept> {
    let mut kept = Vec::new();
    for (revision, material, count) in [(1, "Oak", 8), (2, "Pine", 3)] {
        for name in (0..count).map(|number| format!("Door {number}")) {
            let json = doors::json(&format!("Plain {name}"), material).to_string();
            let revit = doors::rfa(&name, material);
            kept.push(server.keep("door.json", json.into(), revision).await);
            kept.push(server.keep(&format!("{name}.rfa"), revit, revision).await);
        }
    }
    kept.push(server.keep("Door 7.txt", doors::CATALOG.into(), 2).await);
    succeed(server.as_admin(Method::POST, &format!("/families/{}/retire", kept[0].id))).await;
    kept
}

/// Flips a bit, cuts short, empties and deletes by turns. Gives the number of objects.
fn damage_every_object(member: &Path) -> u64 {
    let entries = WalkDir::new(member.join("v1")).sort_by_file_name();
    let files = entries.into_iter().map(|entry| entry.unwrap().into_path());
    let files: Vec<_> = files.filter(|path| path.is_file()).collect();
    for (number, file) in files.iter().enumerate() {
        let mut bytes = fs::read(file).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        let damaged = match number % 4 {
            0 => fs::write(file, bytes),
            1 => fs::write(file, &bytes[..middle]),
            2 => fs::write(file, ""),
            _ => fs::remove_file(file),
        };
        damaged.unwrap();
    }
    files.len() as u64
}

#[tokio::test]
async fn everything_comes_back_from_a_member_that_was_filled_from_a_repaired_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let server = Server::start(folder.path(), &ON_TWO_DISKS);
    let kept = stock(&server).await;
    let (families, values) = (server.read_back(&kept).await, server.rows(EVERY_VALUE));
    server.members_become(&[Active, Active]).await;

    // Reads go to the first member, so only the scrub can come upon this.
    let damaged = damage_every_object(&path("second"));
    assert!(damaged > kept.len() as u64);
    let scrub = server.scrub().await;
    assert_eq!(
        (scrub.checked, scrub.repaired, scrub.lost),
        (2 * damaged, damaged, 0)
    );

    fs::remove_dir_all(path("first")).unwrap();
    let (status, answer) = server.add_member(path("third").to_str().unwrap()).await;
    assert!(status.is_success(), "{answer}");
    server.members_become(&[Down, Active, Active]).await;

    drop(server);
    fs::remove_dir_all(path("data")).unwrap();
    fs::remove_dir_all(path("second")).unwrap();
    expect_exit(
        0,
        tallyard(folder.path()).args(["recover", "--data", "data", "--member", "third"]),
    );

    let server = Server::start(folder.path(), &["serve"]);
    assert_eq!(server.read_back(&kept).await, families);
    assert_eq!(server.rows(EVERY_VALUE), values);
    let revised = server
        .keep("Door 0.rfa", doors::rfa("Door 0", "Ash"), 3)
        .await;
    assert_eq!(revised.id, kept[1].id);
    server.members_become(&[Active]).await;
}

#[tokio::test]
async fn an_unmounted_disk_is_down_and_catches_up_when_it_is_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let unmount = |name: &str| {
        fs::rename(path(name), path(name).with_extension("away")).unwrap();
        fs::create_dir(path(name)).unwrap();
    };
    let server = Server::start(folder.path(), &ON_TWO_DISKS);
    let mut kept = vec![server.keep("A.rfa", doors::rfa("A", "Oak"), 1).await];
    server.members_become(&[Active, Active]).await;

    unmount("first");
    kept.push(server.keep("B.rfa", doors::rfa("B", "Oak"), 1).await);
    let families = server.read_back(&kept).await;
    drop(server);
    let server = Server::start(folder.path(), &ON_TWO_DISKS);
    let group = &server.members_become(&[Down, Active]).await.groups[0];
    let first = &group.members[0];
    assert_eq!(group.state, GroupState::Degraded);
    assert_eq!(
        (first.fault, first.objects, first.missing),
        (Some(MemberFault::Unmounted), 2, 2)
    );

    fs::remove_dir(path("first")).expect("nothing is written to a mount point");
    fs::rename(path("first.away"), path("first")).unwrap();
    server.members_become(&[Active, Active]).await;
    unmount("second");
    assert_eq!(server.read_back(&kept).await, families);
}
