//! One server's admin makes an invitation, and the other's takes it up. Both then hold a key.

use catalog::{PeerRow, now};
use chrono::{DateTime, TimeDelta, Utc};
use model::network::{
    self, INVITATION_HOURS, Invitation, MAX_PEERS, MAX_URL_CHARS, NewPeer, SiteCard,
};
use serde::{Deserialize, Serialize};

use super::{
    Peer,
    call::{Call, call},
    greeting::{checked_json, own_sites},
    seal::{self, Key},
};
use crate::{Error, Shared, Warehouse, outbound};

const CODE_PREFIX: &str = "tlyi";

#[derive(Serialize, Deserialize)]
struct Code {
    pairing: String,
    url: String,
    key: Key,
    /// Of the rest. A slip in the address must not send a call elsewhere.
    checksum: [u8; 4],
}

impl Warehouse {
    pub async fn invite(&self, own_url: &str) -> Result<Invitation, Error> {
        let pairing = format!("{:016x}", u64::from_le_bytes(seal::random()?));
        let code = Code::new(pairing, check_url(own_url)?, Key::generate()?);
        let row = new_row(&code.pairing, &code.key, true, None, &[])?;
        let invitation = Invitation {
            code: format!("{CODE_PREFIX}{}", seal::to_text(&code)?),
            expires_at: expiry(&row),
        };
        let shared = self.shared.clone();
        self.edit_peers(async move {
            make_room(&shared).await?;
            Ok(shared.storage.catalog.put_peer(&row).await?)
        })
        .await?;
        Ok(invitation)
    }

    pub async fn join(&self, new: NewPeer) -> Result<network::Peer, Error> {
        let (code, own_url) = (Code::parse(&new.code)?, check_url(&new.url)?);
        let (id, url, shared) = (code.pairing, check_url(&code.url)?, self.shared.clone());
        if shared.settings().peer(&id).is_some() {
            let known = "That code is this server's own, or has been used here already.";
            return Err(Error::Invalid(known.into()));
        }
        check_is_new(&shared, &url)?;
        make_room(&shared).await?;
        let inviter = Peer {
            row: new_row(&id, &code.key, false, Some(&url), &[])?,
            key: code.key,
            sites: Vec::new(),
        };
        let salt = Key::generate()?;
        let key = inviter.key.salted(&salt);
        let join = Call::Join {
            url: own_url,
            salt,
            sites: own_sites(&shared).await?,
        };
        let sites: Vec<_> = call(&shared, &inviter, &join)
            .await
            .map_err(Error::Invalid)?;
        let row = new_row(&id, &key, false, Some(&url), &sites)?;
        self.edit_peers(async move { Ok(shared.storage.catalog.put_peer(&row).await?) })
            .await?;
        let mut peers = self.network().await?.peers.into_iter();
        peers.find(|peer| peer.id == id).ok_or_else(|| no_peer(&id))
    }

    /// Or an invitation. Messages for its sites wait, in case it is paired again.
    pub async fn remove_peer(&self, id: &str) -> Result<(), Error> {
        let (id, catalog) = (id.to_owned(), self.shared.storage.catalog.clone());
        self.edit_peers(async move {
            let was_there = catalog.delete_peer(&id).await?;
            was_there.then_some(()).ok_or_else(|| no_peer(&id))
        })
        .await
    }

    /// The inviter's side of [`Warehouse::join`].
    pub(super) async fn welcome(
        &self,
        invited: &Peer,
        url: &str,
        salt: &Key,
        sites: Vec<SiteCard>,
    ) -> Result<Vec<SiteCard>, Error> {
        let (url, shared) = (check_url(url)?, self.shared.clone());
        let (id, key) = (&invited.row.id, invited.key.salted(salt));
        let row = new_row(id, &key, true, Some(&url), &sites)?;
        let own = own_sites(&shared).await?;
        self.edit_peers(async move {
            check_is_new(&shared, &url)?;
            let invited = shared.settings().peer(&row.id);
            let is_open = invited.is_some_and(|invited| !has_lapsed(&invited.row));
            if is_open && shared.storage.catalog.put_peer(&row).await? {
                return Ok(own);
            }
            Err(Error::Invalid(format!(
                "A code works once, and for {INVITATION_HOURS} hours. Make a new one."
            )))
        })
        .await
    }

    /// Returns once the engines know the peers as the catalog has them after the edit.
    pub(super) async fn edit_peers<T: Send + 'static>(
        &self,
        edit: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Result<T, Error> {
        let shared = self.shared.clone();
        self.edit(async move {
            let outcome = edit.await;
            let peers = Peer::load_all(&shared.storage.catalog).await?;
            shared.change_sites(|settings| settings.peers = peers);
            outcome
        })
        .await
    }
}

impl Code {
    fn new(pairing: String, url: String, key: Key) -> Self {
        let hash = blake3::hash(format!("{pairing} {url} {}", key.reveal()).as_bytes());
        Self {
            pairing,
            url,
            key,
            checksum: std::array::from_fn(|place| hash.as_bytes()[place]),
        }
    }

    /// A mail program may have broken it over lines.
    fn parse(text: &str) -> Result<Self, Error> {
        let invalid = |why: &str| Error::Invalid(format!("That code {why}."));
        let text: String = text.split_whitespace().collect();
        let Some(rest) = text.strip_prefix(CODE_PREFIX) else {
            return Err(invalid(&format!(
                "is no invitation: one starts with {CODE_PREFIX}"
            )));
        };
        let read: Self = seal::from_text(rest).map_err(|why| invalid(&why))?;
        let code = Self::new(read.pairing, read.url, read.key);
        if code.checksum != read.checksum {
            return Err(invalid("has been altered. Copy it again"));
        }
        Ok(code)
    }
}

fn new_row(
    id: &str,
    key: &Key,
    is_inviter: bool,
    url: Option<&str>,
    sites: &[SiteCard],
) -> Result<PeerRow, Error> {
    Ok(PeerRow {
        id: id.to_owned(),
        secret: key.reveal(),
        is_inviter,
        url: url.map(String::from),
        sites: checked_json(sites)?,
        heard_at: url.map(|_| now()),
        error: None,
        added_at: now(),
    })
}

fn expiry(invitation: &PeerRow) -> DateTime<Utc> {
    invitation.added_at + TimeDelta::hours(INVITATION_HOURS)
}

pub fn has_lapsed(row: &PeerRow) -> bool {
    row.url.is_none() && expiry(row) < now()
}

async fn make_room(shared: &Shared) -> Result<(), Error> {
    let (catalog, peers) = (&shared.storage.catalog, shared.settings().peers.clone());
    let (lapsed, live): (Vec<_>, Vec<_>) = peers.iter().partition(|peer| has_lapsed(&peer.row));
    for invitation in lapsed {
        catalog.delete_peer(&invitation.row.id).await?;
    }
    if live.len() >= MAX_PEERS {
        return Err(Error::Invalid(format!(
            "A server has at most {MAX_PEERS} peers and open invitations. Remove one first."
        )));
    }
    Ok(())
}

fn check_is_new(shared: &Shared, url: &str) -> Result<(), Error> {
    let peers = &shared.settings().peers;
    if peers
        .iter()
        .any(|peer| peer.row.url.as_deref() == Some(url))
    {
        return Err(Error::Invalid(format!(
            "{url} is a peer already. To pair anew, remove it on both servers first."
        )));
    }
    Ok(())
}

/// Tallyard is served from the root, so a page's address stands for its server's.
fn check_url(text: &str) -> Result<String, Error> {
    if text.chars().count() > MAX_URL_CHARS {
        let long = format!("A server's address has at most {MAX_URL_CHARS} characters.");
        return Err(Error::Invalid(long));
    }
    let url = outbound::check_url("server's address", text).map_err(Error::Invalid)?;
    if !url.username().is_empty() || url.password().is_some() {
        let shown =
            "A server's address is shown to everyone, so it cannot hold a name or password.";
        return Err(Error::Invalid(shown.into()));
    }
    Ok(url.origin().ascii_serialization())
}

fn no_peer(id: &str) -> Error {
    Error::NotFound(format!("There is no peer with the id {id:.80}."))
}
