//! One member of a group, and whether it is up. Each node judges that for itself.

mod pace;

use std::{sync::Arc, time::Instant};

use bytes::Bytes;
use model::storage::MemberFault;
use parking_lot::Mutex;
use tokio::sync::Notify;

pub use pace::Pace;

use crate::{
    Error, Host, Key, MemberId, Object, Space,
    fault::Fault,
    identity::Identity,
    location::Location,
    medium::{self, CHECK_TIMEOUT, Cache, Copies, Medium, STAGING, Wanted},
};

pub struct Member {
    pub id: MemberId,
    pub location: Location,
    pub identity: Identity,
    /// A member whose key has gone from the environment is down, and the rest carry on.
    medium: Result<Box<dyn Medium>, Fault>,
    health: Mutex<Health>,
    probing: tokio::sync::Mutex<()>,
    /// Told when a probe gets no answer.
    hung: Notify,
    pub pace: Pace,
    pub chores: Mutex<Chores>,
}

#[derive(Clone, Default)]
pub struct Health {
    /// Why it takes no writes.
    pub fault: Option<Fault>,
    /// A full or read-only member still serves what it has.
    pub is_unreadable: bool,
    pub space: Option<Space>,
}

/// What this node remembers of a member between rounds of its duties.
#[derive(Default)]
pub struct Chores {
    /// The version of the layout that the member's outline is known to tell.
    pub outlined: Option<i64>,
    /// Until when a fill would find nothing new, so long as the same members can be read.
    pub idle: Option<(Instant, Vec<MemberId>)>,
}

impl Member {
    pub fn new(host: &Arc<dyn Host>, location: Location, identity: Identity) -> Self {
        Self {
            id: MemberId(identity.member),
            medium: medium::connect(host, &location, identity.clone()),
            identity,
            location,
            health: Mutex::default(),
            probing: tokio::sync::Mutex::default(),
            hung: Notify::new(),
            pace: Pace::default(),
            chores: Mutex::default(),
        }
    }

    /// What is done through this does not count for the member's health.
    pub fn medium(&self) -> Result<&dyn Medium, Fault> {
        self.medium.as_deref().map_err(Fault::clone)
    }

    pub fn health(&self) -> Health {
        self.health.lock().clone()
    }

    pub fn is_up(&self) -> bool {
        self.health.lock().fault.is_none()
    }

    pub fn is_readable(&self) -> bool {
        !self.health.lock().is_unreadable
    }

    pub fn has_fault(&self, kind: MemberFault) -> bool {
        let health = self.health.lock();
        health.fault.as_ref().is_some_and(|it| it.kind() == kind)
    }

    /// `None` where there is no known limit.
    pub fn room_bytes(&self) -> Option<u64> {
        self.health.lock().space.map(Space::room_bytes)
    }

    /// Tries the member now, or waits for a try that is under way. One that was down must also
    /// show that it can be written to.
    pub async fn probe(&self) {
        let Ok(_turn) = self.probing.try_lock() else {
            return drop(self.probing.lock().await);
        };
        let inspected = async { self.medium()?.inspect().await }.await;
        let space = match self.judge_reading(inspected) {
            Ok(space) => space,
            Err(Fault::Timeout(_)) => return self.hung.notify_waiters(),
            Err(_) => return,
        };
        let was = self.health.lock().fault.clone();
        // A disk that hangs may still answer an inspection from the system's cache.
        let was_hung = matches!(was, Some(Fault::Timeout(_)));
        {
            let mut health = self.health.lock();
            health.space = space;
            health.is_unreadable &= was_hung;
        }
        let needed_bytes = match was {
            Some(Fault::Full { needed_bytes }) => needed_bytes.max(1),
            _ => 1,
        };
        if !was_hung && self.room_bytes().is_some_and(|room| room < needed_bytes) {
            self.judge(Err(Fault::Full { needed_bytes }));
        } else if was.is_some() {
            let tested = self.test().await;
            match tested {
                Err(Fault::Timeout(_)) => self.hung.notify_waiters(),
                _ => self.health.lock().is_unreadable = false,
            }
            if self.judge(tested) {
                self.health.lock().fault = None;
                tracing::info!(member = %self.location, "a storage member is back");
            }
        }
    }

    /// Writes a file, reads it back, and deletes it.
    pub async fn test(&self) -> Result<(), Fault> {
        let name = getrandom::u64().map_err(|error| Fault::Io(error.to_string()))?;
        let path = format!("{STAGING}/{name:016x}");
        let (medium, bytes) = (self.medium()?, Bytes::from(path.repeat(200)));
        medium.write(vec![(path.clone(), bytes.clone())]).await?;
        let found = medium.peek(&path).await;
        medium.remove(vec![path]).await?;
        let differs = || Fault::Io("it gave back other bytes than were written".to_owned());
        (found? == Some(bytes)).then_some(()).ok_or_else(differs)
    }

    /// Whether the objects are now on disk. A failure takes the member down.
    pub async fn put(&self, objects: &[Object]) -> bool {
        let upload = |object: &Object| (object.key.to_string(), object.bytes.clone());
        let uploads = objects.iter().map(upload).collect();
        let write = async { self.medium()?.write(uploads).await };
        self.is_up() && self.judge(self.unless_hung(write).await)
    }

    /// Whether the objects are now gone. A failure takes the member down.
    pub async fn delete(&self, keys: &[Key]) -> bool {
        let paths = keys.iter().map(Key::to_string).collect();
        let remove = async { self.medium()?.remove(paths).await };
        self.takes_deletions() && self.judge(self.unless_hung(remove).await)
    }

    pub fn takes_deletions(&self) -> bool {
        self.is_up() || self.has_fault(MemberFault::Full)
    }

    /// A fault of more than a copy takes the member down.
    pub async fn get(&self, wanted: Vec<Wanted>, cache: Cache) -> Result<Copies, Fault> {
        let read = async { self.medium()?.read(wanted, cache).await };
        self.judge_reading(self.unless_hung(read).await)
    }

    /// Takes the member down on a fault, and tells whether there was none.
    pub fn judge(&self, outcome: Result<(), Fault>) -> bool {
        let Err(fault) = outcome else { return true };
        let mut health = self.health.lock();
        health.is_unreadable |= matches!(
            fault.kind(),
            MemberFault::Unmounted | MemberFault::WrongIdentity | MemberFault::Hung
        );
        if health.fault.is_none() {
            tracing::error!(member = %self.location, cause = %fault, "a storage member is down");
        }
        health.fault = Some(fault);
        false
    }

    pub fn failed(&self, fault: &Fault) -> Error {
        Error::Member {
            url: self.location.to_string(),
            cause: fault.to_string(),
        }
    }

    /// A large transfer is allowed a long time, but not once a probe has had no answer.
    async fn unless_hung<T>(
        &self,
        work: impl Future<Output = Result<T, Fault>>,
    ) -> Result<T, Fault> {
        tokio::select! {
            biased;
            outcome = work => outcome,
            () = self.hung.notified() => Err(Fault::Timeout(CHECK_TIMEOUT)),
        }
    }

    fn judge_reading<T>(&self, outcome: Result<T, Fault>) -> Result<T, Fault> {
        outcome.inspect_err(|fault| {
            self.judge(Err(fault.clone()));
            self.health.lock().is_unreadable = true;
        })
    }
}
