//! Testing a place before it becomes a member.

use std::sync::Arc;

use crate::{
    Change, Error, MemberId, Store,
    fault::Fault,
    identity::{self, Identity, OUTLINE_KEY, Outline},
    layout::Layout,
    location::Location,
    medium,
    member::Member,
};

/// New members, and the changes that are made with them.
pub struct Admission<'a> {
    pub layout: &'a Layout,
    pub group: &'a str,
    pub places: Vec<Location>,
    /// Made before the members are added.
    pub changes: Vec<Change>,
    /// A member that `changes` remove, whose place may be taken.
    pub replaced: Option<MemberId>,
    /// Goes with a refusal of `changes`.
    pub advice: &'a str,
}

#[derive(Default)]
struct Claims {
    all: Vec<Arc<Member>>,
    /// Only these are undone. A former member keeps an identity, so that it can be recovered from.
    on_bare_places: Vec<Arc<Member>>,
}

impl Store {
    /// Adds all the members or none. Identities are written before anything is recorded, so a
    /// step that fails, or is cut short, can be taken again.
    pub(crate) async fn admit(&self, mut admission: Admission<'_>) -> Result<Vec<MemberId>, Error> {
        let mut claims = Claims::default();
        let outcome = self.claim_and_record(&mut admission, &mut claims).await;
        // After a failure of the registry the members may have been recorded all the same.
        if matches!(outcome, Err(Error::Invalid(_) | Error::Refused(_))) {
            for member in &claims.on_bare_places {
                let notes = [OUTLINE_KEY, identity::KEY].map(str::to_owned).into();
                async { member.medium()?.remove(notes).await }.await.ok();
            }
        }
        outcome?;
        let ids: Vec<_> = claims.all.iter().map(|member| member.id).collect();
        let layout = self.layout();
        let added = Vec::from_iter(layout.members().filter(|it| ids.contains(&it.id)).cloned());
        self.probe(added.iter()).await;
        Ok(ids)
    }

    /// A folder's path is made canonical, and the folder too if `create` says so.
    pub(crate) async fn resolve(&self, place: Location, create: bool) -> Result<Location, Error> {
        let Location::Folder(folder) = &place else {
            return Ok(place);
        };
        let folder = medium::prepare(&*self.host, folder, create).await;
        Ok(Location::Folder(
            folder.map_err(|fault| Error::unusable(&place, fault))?,
        ))
    }

    async fn claim_and_record(
        &self,
        admission: &mut Admission<'_>,
        claims: &mut Claims,
    ) -> Result<(), Error> {
        let (layout, group) = (admission.layout, admission.group);
        let mut groups = Vec::from_iter(layout.groups.iter().map(|it| it.name.clone()));
        groups.extend(layout.group(group).is_err().then(|| group.to_owned()));
        let filling = !self.registry.objects(group, None, 1).await?.is_empty();

        for place in std::mem::take(&mut admission.places) {
            let others = Vec::from_iter(layout.members().chain(&claims.all).cloned());
            // Before a folder is made inside another member, and again once links are followed.
            check_apart(&place, &others, admission.replaced)?;
            let place = self.resolve(place, true).await?;
            check_apart(&place, &others, admission.replaced)?;

            let id = self.registry.new_member_id().await?;
            let location = place.to_record(&self.shared.data);
            let member = Arc::new(self.new_member(group, id, place));
            if self.check_vacant(&member, &others).await? {
                claims.on_bare_places.push(member.clone());
            }
            claims.all.push(member.clone());
            let outline = identity::to_json(&Outline {
                layout: layout.version + 1,
                groups: groups.clone(),
                filling,
                identity: Some(member.identity.clone()),
            });
            let tested = async {
                member.medium()?.claim().await?;
                member.test().await?;
                let upload = (OUTLINE_KEY.to_owned(), outline);
                member.medium()?.write(vec![upload]).await
            };
            let unusable = |fault| Error::unusable(&member.location, fault);
            tested.await.map_err(unusable)?;
            admission.changes.push(Change::AddMember {
                group: group.to_owned(),
                id,
                location,
            });
        }
        self.change(layout, &admission.changes, admission.advice)
            .await
    }

    /// Names can differ for one place, through a bind mount or a second address. What is stored
    /// there cannot. Tells whether the place has no identity at all.
    async fn check_vacant(&self, member: &Member, others: &[Arc<Member>]) -> Result<bool, Error> {
        let place = &member.location;
        let unusable = |fault: Fault| Error::unusable(place, fault);
        let medium = member.medium().map_err(unusable)?;
        let old = medium.peek(identity::KEY).await.map_err(unusable)?;
        if let Some(bytes) = &old {
            let found = Identity::parse(bytes).map_err(unusable)?;
            if found.library != self.shared.library {
                return Err(Error::Refused(format!(
                    "{place} holds another library's storage. Give an empty place, or rebuild \
                     that library from it with `tallyard recover`."
                )));
            }
            if let Some(other) = others.iter().find(|other| other.id.0 == found.member) {
                return Err(Error::Refused(format!(
                    "{place} is the member {} under another name, or a copy of it. Give an empty \
                     place.",
                    other.location
                )));
            }
        }
        if medium.is_inside_member().await {
            return Err(Error::Refused(format!(
                "{place} is inside another member. Give it a folder of its own."
            )));
        }
        for other in others {
            let folders = other.location.folders();
            for depth in 0..folders.len() {
                let path = format!("{}/{}", folders[depth..].join("/"), identity::KEY);
                if let Ok(Some(bytes)) = medium.peek(&path).await
                    && Identity::parse(&bytes).is_ok()
                {
                    return Err(overlap(place, other));
                }
            }
        }
        Ok(old.is_none())
    }
}

/// A place given while the server runs has no working folder that its admin would know.
pub fn parse_place(url: &str) -> Result<Location, Error> {
    match Location::parse(url)? {
        Location::Folder(folder) if folder.is_relative() => Err(Error::Invalid(
            "Give the folder's whole path on the server, such as /mnt/disk1/tallyard, or a URL \
             that starts with file:///, s3://, gs:// or az://."
                .to_owned(),
        )),
        place => Ok(place),
    }
}

pub fn check_apart(
    place: &Location,
    others: &[Arc<Member>],
    but: Option<MemberId>,
) -> Result<(), Error> {
    let mut others = others.iter().filter(|other| Some(other.id) != but);
    match others.find(|other| other.location.overlaps(place)) {
        Some(other) if other.location == *place && !other.is_readable() => {
            Err(Error::Refused(format!(
                "{place} is already a member, which is down. If it has a new disk, replace it."
            )))
        }
        Some(other) => Err(overlap(place, other)),
        None => Ok(()),
    }
}

fn overlap(place: &Location, other: &Member) -> Error {
    Error::Refused(format!(
        "The members {} and {place} would share a folder. Give each a folder of its own.",
        other.location
    ))
}
