//! First starts, later starts, and what is refused.

use std::{fs, path::Path};

use library::OpenError;
use tempfile::TempDir;

use crate::fixture::*;

async fn refusal(data: &Path, members: &[&Path]) -> String {
    let members: Vec<_> = members.iter().map(|path| path.to_path_buf()).collect();
    let error: Option<OpenError> = open(data, &members).await.err();
    error.expect("it should be refused").to_string()
}

#[tokio::test]
async fn a_copy_of_the_data_folder_is_a_library_of_its_own() {
    let library = Fixture::new().await;
    let sent = [revit("A.rfa", 900)];
    let id = library.create(&sent).await;
    library.catalog().close().await;

    let (old, new) = (library.path("data"), library.path("100% 数据 #2? a+b"));
    for file in files_in(&old) {
        let copy = new.join(file.strip_prefix(&old).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file, copy).unwrap();
    }
    let copy = open(&new, &[]).await.unwrap();
    upload(&copy, &[revit("B.rfa", 950)]).await.unwrap();
    assert_eq!(objects_on(&old.join("members/a")).len(), 2);
    assert_eq!(objects_on(&new.join("members/a")).len(), 4);

    fs::remove_dir_all(old).unwrap();
    assert_eq!(copy.original(id, None).await.unwrap().1, sent[0].bytes);
}

#[tokio::test]
async fn members_are_chosen_on_first_start_only() {
    let folder = TempDir::new().unwrap();
    let root = folder.path().canonicalize().unwrap();
    let urls = ["disk%201", "disk2"].map(|name| format!("file://{}/{name}", root.display()));
    let given = [urls[0].clone().into(), root.join("x/../disk2")];
    open(&root.join("data"), &given).await.unwrap();

    let later = open(&root.join("data"), &[root.join("disk3")]).await;
    let status = later.unwrap().store().status().await.unwrap();
    let members = status.groups[0].members.iter();
    assert!(members.map(|member| &member.url).eq(&urls));
    assert!(root.join("disk 1/member.json").exists());
    assert!(!root.join("disk3").exists() && !root.join("data/members").exists());
}

#[tokio::test]
async fn a_first_start_with_bad_members_says_why_and_can_be_run_again() {
    let folder = TempDir::new().unwrap();
    let [data, disk, file] = ["data", "disk", "file"].map(|name| folder.path().join(name));
    fs::write(&file, "").unwrap();
    let cases: [(&Path, &str); 6] = [
        ("ftp://key:secret@host".as_ref(), "does not name a folder"),
        ("file://disk/relative".as_ref(), "does not name a folder"),
        ("".as_ref(), "does not name a folder"),
        (&disk, "share a folder"),
        (&disk.join("inner"), "share a folder"),
        (&file, "cannot be used for storage"),
    ];
    for (second, words) in cases {
        let refusal = refusal(&data, &[&disk, second]).await;
        assert!(refusal.contains(words), "{refusal}");
        assert!(!refusal.contains("secret"));
    }
    let library = open(&data, &[disk]).await.unwrap();
    assert!(library.store().is_writable().await);
}

#[tokio::test]
async fn another_librarys_members_are_not_taken_over() {
    let library = Fixture::new().await;
    let refusal = refusal(&library.path("other"), &[&library.member("a")]).await;
    assert!(refusal.contains("another library's storage"), "{refusal}");
    assert!(library.store().is_writable().await);
}
