//! What an admin does to groups.

use model::storage::{GroupSettings, NewGroup};

use crate::{
    Change, Error, Store,
    admit::{Admission, parse_place},
    layout::{Group, Layout},
    location::Location,
};

const MOST_GROUPS: usize = 64;
const MOST_MEMBERS: usize = 8;
const LONGEST_NAME: usize = 64;

impl Store {
    /// The group takes writes at once.
    pub async fn add_group(&self, group: &NewGroup) -> Result<(), Error> {
        check_size(group.members.len())?;
        let places = group.members.iter().map(|url| parse_place(url));
        let places = places.collect::<Result<_, _>>()?;
        let settings = GroupSettings {
            quorum: group.quorum,
            capacity_bytes: group.capacity_bytes,
        };
        self.found_group(group.name.trim(), settings, places).await
    }

    pub async fn set_group(&self, name: &str, settings: GroupSettings) -> Result<(), Error> {
        let _turn = self.shared.changing.lock().await;
        let layout = self.refresh().await?;
        check_settings(settings, layout.group(name)?.staying().count())?;
        let change = Change::SetGroup(name.to_owned(), settings);
        self.change(&layout, &[change], "").await
    }

    /// Starts or stops moving the group's objects to the others. Meanwhile it takes no writes.
    pub async fn drain_group(&self, name: &str, is_on: bool) -> Result<(), Error> {
        let _turn = self.shared.changing.lock().await;
        let layout = self.refresh().await?;
        let group = layout.group(name)?;
        if group.is_draining() == is_on {
            return Ok(());
        }
        if is_on {
            heir(&layout, group)?;
        }
        let change = Change::DrainGroup(name.to_owned(), is_on);
        self.change(&layout, &[change], "").await
    }

    /// Removes a group that is empty. With `accept_loss`, a draining group may still have objects
    /// of which no good copy is in reach: they stay on record as lost.
    pub async fn remove_group(&self, name: &str, accept_loss: bool) -> Result<(), Error> {
        let _turn = self.shared.changing.lock().await;
        let layout = self.refresh().await?;
        let group = layout.group(name)?;
        let heir = heir(&layout, group)?.name.clone();
        self.probe(group.members.iter()).await;
        let gives_up = accept_loss && group.is_draining();
        if gives_up {
            for member in &group.members {
                self.check_nothing_to_save(member, &group.readable(), true)
                    .await?;
            }
        }
        let advice = match group.is_draining() {
            true => {
                "Wait for the drain to end. If what is left has no good copy in reach, bring its \
                 members back, or accept the loss."
            }
            false => "Drain the group first.",
        };
        let change = Change::RemoveGroup {
            name: name.to_owned(),
            heir,
            unless_lacked_by: gives_up.then(|| group.readable()),
        };
        self.change(&layout, &[change], advice).await
    }

    pub(crate) async fn found_group(
        &self,
        name: &str,
        settings: GroupSettings,
        places: Vec<Location>,
    ) -> Result<(), Error> {
        check_name(name)?;
        check_size(places.len())?;
        check_settings(settings, places.len())?;
        let _turn = self.shared.changing.lock().await;
        let layout = self.refresh().await?;
        let mut names = layout.groups.iter().map(|group| &group.name);
        if let Some(taken) = names.find(|it| it.to_lowercase() == name.to_lowercase()) {
            let refusal = format!("There is already a storage group called {taken}.");
            return Err(Error::Refused(refusal));
        }
        if layout.groups.len() >= MOST_GROUPS {
            let refusal = format!("There can be at most {MOST_GROUPS} storage groups.");
            return Err(Error::Refused(refusal));
        }
        let admission = Admission {
            layout: &layout,
            group: name,
            places,
            changes: vec![
                Change::AddGroup(name.to_owned()),
                Change::SetGroup(name.to_owned(), settings),
            ],
            replaced: None,
            advice: "",
        };
        self.admit(admission).await.map(drop)
    }
}

/// A group that stays when `group` goes.
fn heir<'a>(layout: &'a Layout, group: &Group) -> Result<&'a Group, Error> {
    let mut others = layout.groups.iter().filter(|it| it.name != group.name);
    let heir = others.find(|other| !other.is_draining());
    heir.map(|heir| &**heir).ok_or_else(|| {
        Error::Refused(format!(
            "No group but {} takes writes. Add another group first.",
            group.name
        ))
    })
}

/// A name is part of the group's URL.
fn check_name(name: &str) -> Result<(), Error> {
    let is_plain = |c: char| c.is_alphanumeric() || "-._".contains(c);
    if name.starts_with(char::is_alphanumeric)
        && name.chars().count() <= LONGEST_NAME
        && name.chars().all(is_plain)
    {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "A group's name is 1 to {LONGEST_NAME} letters, digits, dashes, dots or underscores, and \
         starts with a letter or a digit."
    )))
}

pub fn check_size(members: usize) -> Result<(), Error> {
    match members {
        1..=MOST_MEMBERS => Ok(()),
        _ => Err(Error::Invalid(format!(
            "A group has from 1 to {MOST_MEMBERS} members."
        ))),
    }
}

fn check_settings(settings: GroupSettings, members: usize) -> Result<(), Error> {
    if !(1..=members).contains(&(settings.quorum.unwrap_or(1) as usize)) {
        return Err(Error::Invalid(format!(
            "The quorum must be from 1 to {members}, the number of members that take writes."
        )));
    }
    if !(1..=i64::MAX as u64).contains(&settings.capacity_bytes.unwrap_or(1)) {
        return Err(Error::Invalid(
            "The capacity must be from 1 byte to 9 exabytes. Leave it out for no limit.".to_owned(),
        ));
    }
    Ok(())
}
