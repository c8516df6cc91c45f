//! A store in a temporary folder, whose members are known by their folders' names.

use std::{fmt::Debug, fs, ops::Deref, path::PathBuf, sync::Arc, time::Duration};

use catalog::{Catalog, Commit};
use model::storage::{GroupStatus, MemberState, MemberStatus, NewGroup};
use store::{Checksum, Error, Key, MemberId, Object, Placement, Store};
use tempfile::TempDir;

use super::machine::Machine;

pub struct Fixture {
    store: Store,
    pub catalog: Catalog,
    pub machine: Arc<Machine>,
    root: PathBuf,
    _folder: TempDir,
}

impl Deref for Fixture {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}

impl Fixture {
    pub async fn new(members: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let catalog = crate::test_catalog(&root);
        let catalog = Catalog::open(&catalog).await.unwrap();
        let machine = Arc::new(Machine::default());
        let urls = members.iter().map(|it| root.join(it).display().to_string());
        let (urls, data) = (Vec::from_iter(urls), root.join("data"));
        let store = Store::open_on(machine.clone(), Arc::new(catalog.clone()), &data, &urls);
        Self {
            store: store.await.unwrap(),
            catalog,
            machine,
            root,
            _folder: folder,
        }
    }

    pub async fn second_node(&self) -> Store {
        let (catalog, data) = (Arc::new(self.catalog.clone()), self.path("data"));
        let store = Store::open_on(self.machine.clone(), catalog, &data, &[]);
        store.await.unwrap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn url(&self, name: &str) -> String {
        format!("file://{}", self.path(name).display())
    }

    pub async fn add(&self, member: &str) -> MemberId {
        self.add_member("main", &self.url(member)).await.unwrap()
    }

    pub async fn found(&self, name: &str, members: &[&str]) -> Result<(), Error> {
        let group = NewGroup {
            name: name.to_owned(),
            members: members.iter().map(|member| self.url(member)).collect(),
            quorum: None,
            capacity_bytes: None,
        };
        self.add_group(&group).await
    }

    pub async fn commit(&self, objects: &[Object], to: Placement) -> Result<i64, catalog::Error> {
        let mut files: Vec<_> = objects.iter().map(|object| object.key.clone()).collect();
        let commit = Commit {
            based_on: 0,
            name_keys: Vec::new(),
            pack: files.pop().unwrap(),
            records: 0,
            json_bytes: 0,
            files,
            placement: to,
            families: Vec::new(),
            revisions: Vec::new(),
        };
        self.catalog.commit(&commit).await
    }

    /// Writes and commits, and gives the group that took the write.
    pub async fn keep(&self, objects: &[Object]) -> String {
        let placement = self.put(&[objects]).await.unwrap();
        let group = placement.group.clone();
        self.commit(objects, placement).await.unwrap();
        group
    }

    pub async fn check_readable(&self, objects: &[Object]) {
        for Object { key, bytes } in objects {
            assert_eq!(self.get("main", key).await.unwrap(), bytes);
        }
    }

    pub async fn group(&self, name: &str) -> GroupStatus {
        let mut groups = self.status().await.unwrap().groups.into_iter();
        groups.find(|group| group.name == name).unwrap()
    }

    pub async fn member(&self, name: &str) -> MemberStatus {
        let groups = self.status().await.unwrap().groups.into_iter();
        let mut members = groups.flat_map(|group| group.members);
        members.find(|it| it.url == self.url(name)).unwrap()
    }

    pub async fn id(&self, name: &str) -> MemberId {
        MemberId(self.member(name).await.id)
    }

    /// A member's state, objects and missing objects.
    pub async fn health(&self, name: &str) -> (MemberState, u64, u64) {
        let member = self.member(name).await;
        (member.state, member.objects, member.missing)
    }

    /// How many of `objects` are whole in a member's folder.
    pub fn copies(&self, member: &str, objects: &[Object]) -> usize {
        let read = |key: &Key| fs::read(self.path(member).join(key.as_str()));
        let is_whole = |it: &&Object| read(&it.key).is_ok_and(|bytes| bytes == it.bytes);
        objects.iter().filter(is_whole).count()
    }

    pub fn damage(&self, member: &str, objects: &[Object]) {
        for object in objects {
            fs::write(self.path(member).join(object.key.as_str()), "rot").unwrap();
        }
    }

    /// Leaves an empty folder, as a mount point is.
    pub fn unmount(&self, member: &str) {
        let folder = self.path(member);
        fs::rename(&folder, folder.with_extension("away")).unwrap();
        fs::create_dir(folder).unwrap();
    }

    pub fn mount(&self, member: &str) {
        let folder = self.path(member);
        fs::remove_dir(&folder).expect("nothing is written to a mount point");
        fs::rename(folder.with_extension("away"), folder).unwrap();
    }
}

/// Objects of 100 bytes each.
pub fn objects(numbers: std::ops::Range<i64>) -> Vec<Object> {
    let object = |number| {
        let bytes = format!("{number:100}").into_bytes();
        Object {
            key: Key::new("v1/packs", number, Checksum::of(&bytes), ""),
            bytes: bytes.into(),
        }
    };
    numbers.map(object).collect()
}

#[track_caller]
pub fn check_refused<T: Debug>(outcome: Result<T, Error>, words: &str) {
    let refusal = outcome.unwrap_err().to_string();
    assert!(refusal.contains(words), "{refusal}");
}

pub async fn until(mut is_so: impl AsyncFnMut() -> bool) {
    let wait = async {
        while !is_so().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    let waited = tokio::time::timeout(Duration::from_secs(60), wait).await;
    waited.expect("it should have come about");
}
