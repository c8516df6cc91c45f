//! What an admin does to the members of a group.

use futures::{StreamExt, TryStreamExt};

use crate::{
    Change, Error, MemberId, Store,
    admit::{Admission, check_apart, parse_place},
    copy::{BATCH_BYTES, PAGE, batches, wanted},
    fault::Fault,
    groups::check_size,
    layout::Group,
    medium::Cache,
    member::Member,
};

const WAIT_ADVICE: &str = "Wait until the other members are up and have their copies.";
const DAMAGED_ADVICE: &str = "This member has a damaged copy of an object that has no good one, \
    and parts of it may still be readable. Repair the objects that are listed as lost, or accept \
    the loss.";
const DEAD_ADVICE: &str = "Bring this member or another back, or accept the loss.";

impl Store {
    /// The member takes writes at once, and is filled in the background.
    pub async fn add_member(&self, group: &str, url: &str) -> Result<MemberId, Error> {
        let _turn = self.shared.changing.lock().await;
        let layout = self.refresh().await?;
        check_size(layout.group(group)?.members.len() + 1)?;
        let admission = Admission {
            layout: &layout,
            group,
            places: vec![parse_place(url)?],
            changes: Vec::new(),
            replaced: None,
            advice: "",
        };
        Ok(self.admit(admission).await?[0])
    }

    /// Starts or stops making sure that the others have all that this member has. Meanwhile it
    /// takes no writes.
    pub async fn drain_member(&self, group: &str, id: MemberId, is_on: bool) -> Result<(), Error> {
        let _turn = self.shared.changing.lock().await;
        let layout = self.refresh().await?;
        let group = layout.group(group)?;
        if group.drains(group.member(id)?) == is_on {
            return Ok(());
        }
        if is_on {
            check_enough_without(group, id)?;
            self.probe(group.members.iter()).await;
            if !group.staying().any(|it| it.id != id && it.is_readable()) {
                return Err(Error::Refused(format!(
                    "No other member of {} can be read, so the drain could not end. Bring one \
                     back or add one first.",
                    group.name
                )));
            }
        }
        let change = Change::DrainMember(id, is_on);
        self.change(&layout, &[change], "").await
    }

    /// Removes a member that is drained or dead. Its files are left as they are. `accept_loss`
    /// gives up the objects of which a dead member may have the only copy, and a drained
    /// one's damaged copies of lost objects.
    pub async fn remove_member(
        &self,
        group: &str,
        id: MemberId,
        accept_loss: bool,
    ) -> Result<(), Error> {
        let _turn = self.shared.changing.lock().await;
        let layout = self.refresh().await?;
        let group = layout.group(group)?;
        let member = group.member(id)?;
        check_enough_without(group, id)?;
        self.probe(group.members.iter()).await;
        if !member.is_readable() {
            let change = removal_of_dead(group, id, accept_loss);
            self.change(&layout, &[change], DEAD_ADVICE).await?;
            // That trusted the record. Rot on the rest should show while the old disk is at hand.
            return self.start_scrub().await;
        }
        let drain = self.registry.drain(id).await?;
        if !drain.is_some_and(|drain| drain.has_ended) {
            return Err(Error::Refused(format!(
                "{} may have the last good copy of an object. Drain it, and wait for the drain \
                 to end.",
                member.location
            )));
        }
        let keepers = group.keepers(id);
        self.check_nothing_to_save(member, &keepers, accept_loss)
            .await?;
        let change = Change::RemoveMember {
            id,
            keepers: Some(keepers),
            was_read: true,
        };
        self.change(&layout, &[change], WAIT_ADVICE).await
    }

    /// Removes a dead member and adds another in one step. `url` may be the dead one's own, if
    /// there is an empty disk there now.
    pub async fn replace_member(
        &self,
        group: &str,
        id: MemberId,
        url: &str,
        accept_loss: bool,
    ) -> Result<MemberId, Error> {
        let _turn = self.shared.changing.lock().await;
        let layout = self.refresh().await?;
        let group = layout.group(group)?;
        let (dead, place) = (group.member(id)?, parse_place(url)?);
        self.probe(group.members.iter()).await;
        if dead.is_readable() {
            return Err(Error::Refused(format!(
                "{} can still be read. Add the new member, then drain this one and remove it.",
                dead.location
            )));
        }
        let admission = Admission {
            layout: &layout,
            group: &group.name,
            places: vec![place],
            changes: vec![removal_of_dead(group, id, accept_loss)],
            replaced: Some(id),
            advice: DEAD_ADVICE,
        };
        Ok(self.admit(admission).await?[0])
    }

    /// Gives a member a new key, or a new address for the same files.
    pub async fn set_member_url(&self, group: &str, id: MemberId, url: &str) -> Result<(), Error> {
        let _turn = self.shared.changing.lock().await;
        let layout = self.refresh().await?;
        let old = layout.group(group)?.member(id)?;
        let place = self.resolve(parse_place(url)?, false).await?;
        check_apart(&place, &Vec::from_iter(layout.members().cloned()), Some(id))?;
        let new = self.new_member(group, id, place);
        let tested = async {
            new.medium()?.inspect().await?;
            new.test().await
        };
        let unusable = |fault| Error::unusable(&new.location, fault);
        tested.await.map_err(unusable)?;
        let change = Change::Relocate(id, new.location.to_record(&self.shared.data));
        self.change(&layout, &[change], "").await?;
        // At a new address there may be an old copy of the member.
        if new.location.to_string() != old.location.to_string() {
            self.start_scrub().await?;
        }
        self.check().await
    }

    /// A copy that once failed a read is on record as missing, but may be good, and the last.
    /// This reads `leaver`'s copy of each object that all of `keepers` lack.
    pub(crate) async fn check_nothing_to_save(
        &self,
        leaver: &Member,
        keepers: &[MemberId],
        accept_loss: bool,
    ) -> Result<(), Error> {
        if !leaver.is_readable() {
            return Ok(());
        }
        let members = &[keepers, &[leaver.id]].concat();
        let lacked = batches(None, BATCH_BYTES, |after| async move {
            self.registry.missing(members, after.as_ref(), PAGE).await
        });
        let mut lacked = lacked.boxed();
        while let Some(batch) = lacked.try_next().await? {
            let copies = leaver.get(wanted(&batch), Cache::Use).await;
            let copies = copies.map_err(|fault| leaver.failed(&fault))?;
            match copies.iter().flatten().count() {
                0 if accept_loss || !copies.contains(&Err(Fault::Damaged)) => {}
                0 => return Err(Error::Refused(DAMAGED_ADVICE.to_owned())),
                good => return Err(Error::last_copies(good as u64, WAIT_ADVICE)),
            }
        }
        Ok(())
    }
}

fn removal_of_dead(group: &Group, id: MemberId, accept_loss: bool) -> Change {
    let keepers = (!accept_loss).then(|| group.keepers(id));
    Change::RemoveMember {
        id,
        keepers,
        was_read: false,
    }
}

pub fn check_enough_without(group: &Group, leaver: MemberId) -> Result<(), Error> {
    let (name, left) = (&group.name, group.staying().filter(|it| it.id != leaver));
    match (left.count(), group.settings.quorum) {
        (0, _) => Err(Error::Refused(format!(
            "That is the last member of {name} that takes writes. Add another first, or drain \
             the whole group."
        ))),
        (left, Some(quorum)) if left < quorum as usize => Err(Error::Refused(format!(
            "The quorum of {name} is {quorum}, and that would leave it with fewer members. Add \
             another first, or lower the quorum."
        ))),
        _ => Ok(()),
    }
}
