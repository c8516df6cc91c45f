//! The disks, and the faults that befall them.
//!
//! Faults are fair: a copy is destroyed only while another member of its group, which is not on its
//! way out, has a good one on disk. So any loss is the product's doing.

use std::{collections::BTreeSet, fmt::Display, time::Duration};

use fastrand::Rng;
use model::storage::StorageStatus;
use store::Key;

use crate::{
    disk::Disk,
    tally::{Event, Tally},
};

pub struct World {
    pub rng: Rng,
    /// Each is mounted at `/NUMBER`. The first holds only the data folder, and never fails.
    pub drives: Vec<Drive>,
    pub odds: Odds,
    /// How many more calls and turns at the catalog the server lives for.
    pub steps_left: Option<u32>,
    pub tally: Tally,
    /// What was done and what went wrong, for the report of a failure.
    pub story: Vec<String>,
    pub now: Duration,
}

#[derive(Default)]
pub struct Drive {
    pub disk: Disk,
    /// What shows in the disk's place while it is unmounted.
    pub mount_point: Disk,
    /// With the time at which it ends.
    pub trouble: Option<(Trouble, Duration)>,
    pub group: Option<String>,
    pub is_leaving: bool,
    pub rotted: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    Unmounted,
    ReadOnly,
    Full,
    Hung,
    Dead,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Odds {
    /// That a call fails.
    pub error: f64,
    /// That a job is held up for long.
    pub delay: f64,
}

impl World {
    pub fn new(rng: Rng) -> Self {
        Self {
            rng,
            drives: vec![Drive::default()],
            odds: Odds::default(),
            steps_left: None,
            tally: Tally::default(),
            story: Vec::new(),
            now: Duration::ZERO,
        }
    }

    pub fn tell(&mut self, what: impl Display) {
        let seconds = self.now.as_secs_f64();
        self.story.push(format!("{seconds:11.6} {what}"));
    }

    /// Gives a member's place on it: the mount point itself, or a folder that is yet to be made.
    pub fn new_drive(&mut self) -> String {
        let folder = if self.rng.bool() { "/member" } else { "" };
        self.drives.push(Drive::default());
        format!("/{}{folder}", self.drives.len() - 1)
    }

    pub fn trouble(&self, drive: usize) -> Option<Trouble> {
        let trouble = self.drives[drive].trouble;
        trouble.and_then(|(trouble, end)| (self.now < end).then_some(trouble))
    }

    /// Counts a step, and tells whether the server lives to take it.
    pub fn step(&mut self) -> bool {
        self.steps_left = self.steps_left.map(|left| left.saturating_sub(1));
        !self.has_crashed()
    }

    pub fn has_crashed(&self) -> bool {
        self.steps_left == Some(0)
    }

    pub fn lose_power(&mut self) {
        self.tell("power cut");
        self.tally.count(Event::PowerCut);
        for drive in &mut self.drives[1..] {
            drive.disk.lose_power(&mut self.rng, &mut self.tally);
        }
    }

    /// Ends every fault but death.
    pub fn calm(&mut self) {
        self.tell("calm");
        (self.odds, self.steps_left) = (Odds::default(), None);
        for drive in &mut self.drives {
            (drive.trouble).take_if(|(trouble, _)| *trouble != Trouble::Dead);
        }
    }

    pub fn note_members(&mut self, status: &StorageStatus) {
        self.drives.iter_mut().for_each(|drive| drive.group = None);
        for group in &status.groups {
            for member in &group.members {
                let drive = &mut self.drives[locate(&member.url).0];
                drive.group = Some(group.name.clone());
                drive.is_leaving = member.draining;
            }
        }
    }

    /// Picks a living member's disk.
    pub fn any_member(&mut self) -> Option<usize> {
        let members = (0..self.drives.len()).filter(|&drive| self.is_member(drive));
        let members: Vec<_> = members.collect();
        self.rng.choice(members)
    }

    pub fn afflict(&mut self, drive: usize, trouble: Trouble, time: Duration) {
        self.tell(format_args!("disk {drive} is {trouble:?} for {time:?}"));
        self.drives[drive].trouble = Some((trouble, self.now.saturating_add(time)));
        self.tally.count(match trouble {
            Trouble::Unmounted => Event::Unmounted,
            Trouble::ReadOnly => Event::ReadOnly,
            Trouble::Full => Event::Full,
            Trouble::Hung => Event::Hung,
            Trouble::Dead => Event::Dead,
        });
    }

    pub fn rot(&mut self, drive: usize) {
        let share = self.rng.f64();
        for (path, key) in self.drives[drive].objects() {
            if self.rng.f64() < share && self.has_other_copy(drive, &key) {
                self.tell(format_args!("disk {drive}: {path:.40} rots"));
                self.tally.count(Event::Rot);
                self.drives[drive].disk.rot(&path, &mut self.rng);
                self.drives[drive].rotted.insert(path);
            }
        }
    }

    pub fn kill(&mut self, drive: usize) {
        let objects = self.drives[drive].objects();
        let mut keys = objects.iter().map(|(_, key)| key);
        if self.mirrors(drive).next().is_some() && keys.all(|key| self.has_other_copy(drive, key)) {
            self.afflict(drive, Trouble::Dead, Duration::MAX);
        }
    }

    pub fn has_rot(&self, group: &str) -> bool {
        let mut members = self
            .drives
            .iter()
            .filter(|drive| drive.group.as_deref() == Some(group));
        members.any(|drive| !drive.rotted.is_empty())
    }

    fn has_other_copy(&self, drive: usize, key: &Key) -> bool {
        self.mirrors(drive).any(|mirror| mirror.holds(key))
    }

    fn mirrors(&self, of: usize) -> impl Iterator<Item = &Drive> {
        let others = (0..self.drives.len()).filter(move |&n| n != of && self.is_member(n));
        let others = others.map(|other| &self.drives[other]);
        others.filter(move |other| !other.is_leaving && other.group == self.drives[of].group)
    }

    fn is_member(&self, drive: usize) -> bool {
        self.drives[drive].group.is_some() && self.trouble(drive) != Some(Trouble::Dead)
    }
}

impl Drive {
    /// Whether it has a good copy that would survive a power cut. This hashes for itself, so that
    /// a fault in the store's checksums cannot hide.
    pub fn holds(&self, key: &Key) -> bool {
        let is_good = |bytes: &[u8]| key.as_str().contains(blake3::hash(bytes).to_hex().as_str());
        let mut paths = [key.to_string(), format!("member/{key}")].into_iter();
        paths.any(|path| self.disk.holds_safely(&path, is_good))
    }

    /// The path and the key of each.
    pub fn objects(&self) -> Vec<(String, Key)> {
        let object = |path: &str| Some((path.to_owned(), key_at(path)?));
        self.disk.paths().filter_map(object).collect()
    }
}

pub fn key_at(path: &str) -> Option<Key> {
    let key = path.trim_start_matches("member/");
    key.parse().ok().filter(|_| key.starts_with("v1/"))
}

/// The drive that a path or a URL is on, and the path from that drive's root.
pub fn locate(place: &str) -> (usize, &str) {
    let path = place.trim_start_matches("file://").trim_matches('/');
    let (drive, rest) = path.split_once('/').unwrap_or((path, ""));
    (drive.parse().unwrap_or(0), rest)
}
