//! Learning the groups and their objects from the members alone.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use bytes::Bytes;
use futures::future::try_join_all;

use crate::{
    Change, Entry, Error, Host, Key, MemberId, OpenError, Registry, Store,
    fault::Fault,
    identity::{self, Identity, OUTLINE_KEY, Outline},
    layout::Group,
    location::Location,
    medium::{Cache, Wanted},
    member::Member,
    open::prepare_data,
};

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    /// In order of key, each once.
    pub objects: Vec<Found>,
    /// Groups of which no member was given.
    pub absent_groups: Vec<String>,
    /// Groups of which only members that were still being filled were given.
    pub unfilled_groups: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub key: Key,
    pub size_bytes: u64,
    pub group: String,
    /// The members of `group` that have a file of that name. It may be damaged.
    pub held: Vec<MemberId>,
}

/// A file that a member has under some key.
type Sighting<'a> = (&'a Group, &'a Member, u64);

impl Store {
    /// Records the members at `urls`, as they describe themselves, in a registry that has no
    /// others. Only a damaged identity is written to them.
    pub async fn adopt(
        host: Arc<dyn Host>,
        registry: Arc<dyn Registry>,
        data: &Path,
        urls: &[String],
    ) -> Result<Self, OpenError> {
        let data = prepare_data(&*host, data).await?;
        let stranger = Self::new(host.clone(), registry.clone(), String::new(), data.clone());
        let found = stranger.identify(urls).await?;
        let Some((_, first)) = found.values().next() else {
            return Err(Error::Invalid("Give at least one member.".to_owned()).into());
        };
        let library = registry.library_id(&first.library).await;
        let store = Self::new(host, registry, library.map_err(Error::from)?, data);

        let layout = store.refresh().await?;
        let is_given = |member: &Arc<Member>| found.contains_key(&member.id);
        if store.shared.library != first.library || !layout.members().all(is_given) {
            let refusal = "The catalog already has other members. Recover into an empty folder.";
            return Err(Error::Refused(refusal.to_owned()).into());
        }
        let mut groups = Vec::from_iter(layout.groups.iter().map(|it| it.name.clone()));
        let mut changes = Vec::new();
        for (id, (place, Identity { group, .. })) in found {
            if !groups.contains(&group) {
                groups.push(group.clone());
                changes.push(Change::AddGroup(group.clone()));
            }
            let location = place.to_record(&store.shared.data);
            changes.push(match layout.member(id) {
                Some(_) => Change::Relocate(id, location),
                None => Change::AddMember {
                    group,
                    id,
                    location,
                },
            });
        }
        store.change(&layout, &changes, "").await?;
        store.check().await?;
        Ok(store)
    }

    /// Every object on any member. It fails if one cannot be listed.
    pub async fn inventory(&self) -> Result<Inventory, Error> {
        let layout = self.layout();
        let mut inventory = Inventory::default();
        let mut sightings = BTreeMap::<Key, Vec<Sighting>>::new();
        let mut latest = Outline::default();
        for group in &layout.groups {
            let surveys = Vec::from_iter(group.members.iter().map(|member| survey(member)));
            let surveys = try_join_all(surveys).await?;
            if surveys.iter().all(|(_, outline)| outline.filling) {
                inventory.unfilled_groups.push(group.name.clone());
            }
            for (member, (entries, outline)) in group.members.iter().zip(surveys) {
                for Entry { key, size_bytes } in entries {
                    let seen = sightings.entry(key).or_default();
                    seen.push((group, member, size_bytes));
                }
                latest = std::cmp::max_by_key(latest, outline, |outline| outline.layout);
            }
        }
        latest.groups.retain(|name| layout.group(name).is_err());
        inventory.absent_groups = latest.groups;
        for (key, seen) in sightings {
            inventory.objects.push(settle(key, seen).await);
        }
        Ok(inventory)
    }

    /// One member's copy, whatever state it is in.
    pub async fn get_unchecked(&self, member: MemberId, key: &Key) -> Result<Bytes, Error> {
        let layout = self.layout();
        let none = || Error::NotFound(format!("There is no storage member {}.", member.0));
        let member = layout.member(member).ok_or_else(none)?;
        let copy = async {
            member
                .medium()?
                .peek(key.as_str())
                .await?
                .ok_or(Fault::Missing)
        };
        copy.await.map_err(|fault| member.failed(&fault))
    }

    async fn identify(
        &self,
        urls: &[String],
    ) -> Result<BTreeMap<MemberId, (Location, Identity)>, Error> {
        let mut found = BTreeMap::<_, (Location, Identity)>::new();
        for url in urls {
            let place = self.resolve(Location::parse(url)?, false).await?;
            let member = self.new_member("", MemberId(0), place.clone());
            let read = async {
                let bytes = member.medium()?.peek(identity::KEY).await?;
                match bytes.map(|bytes| Identity::parse(&bytes)).transpose() {
                    Err(Fault::BadIdentity) => spare_identity(&member).await.map(Some),
                    found => found,
                }
            };
            let Some(identity) = read.await.map_err(|fault| member.failed(&fault))? else {
                return Err(Error::Invalid(format!(
                    "{place} is not a member: it has no {}. Check the path, and that its disk is \
                     mounted.",
                    identity::KEY
                )));
            };
            for (other, theirs) in found.values() {
                let clash = if theirs.library != identity.library {
                    "belong to different libraries"
                } else if theirs.member == identity.member {
                    "are the same member, or copies of it"
                } else {
                    continue;
                };
                let refusal = format!("{other} and {place} {clash}. Give only one of them.");
                return Err(Error::Invalid(refusal));
            }
            found.insert(MemberId(identity.member), (place, identity));
        }
        Ok(found)
    }
}

async fn spare_identity(member: &Member) -> Result<Identity, Fault> {
    let found = member.medium()?.peek(OUTLINE_KEY).await?;
    let outline = found.and_then(|bytes| serde_json::from_slice::<Outline>(&bytes).ok());
    let spare = outline.and_then(|outline| outline.identity);
    Identity::parse(&identity::to_json(&spare))
}

async fn survey(member: &Member) -> Result<(Vec<Entry>, Outline), Error> {
    let survey = async {
        let found = member.medium()?.peek(OUTLINE_KEY).await?;
        let outline = found.and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Ok((member.medium()?.list().await?, outline.unwrap_or_default()))
    };
    survey.await.map_err(|fault| member.failed(&fault))
}

/// Where copies differ in size, or a move has left some in two groups, a good one decides. The
/// newest group is asked first, as that is where objects are moved to.
async fn settle(key: Key, seen: Vec<Sighting<'_>>) -> Found {
    let (mut group, _, mut size_bytes) = seen[0];
    let agrees = |other: &Sighting| other.0.name == group.name && other.2 == size_bytes;
    if !seen.iter().all(agrees) {
        for &(their_group, member, their_size) in seen.iter().rev() {
            let copies = member.get(vec![Wanted::whole(&key, Some(their_size))], Cache::Use);
            if copies.await.is_ok_and(|it| it.iter().all(Result::is_ok)) {
                (group, size_bytes) = (their_group, their_size);
                break;
            }
        }
    }
    let held = seen.iter().filter(|other| other.0.name == group.name);
    Found {
        key,
        size_bytes,
        group: group.name.clone(),
        held: held.map(|(_, member, _)| member.id).collect(),
    }
}
