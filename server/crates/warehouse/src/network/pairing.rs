//! One server's admin makes an invitation, and the other's takes it up. Each server then knows the
//! other's public key. The invitation has a key of its own, whose secret half only its code holds.

use catalog::{PeerRow, now};
use chrono::{DateTime, TimeDelta, Utc};
use model::network::{
    self, INVITATION_HOURS, Invitation, MAX_PEERS, MAX_URL_CHARS, NewPeer, SiteCard,
};
use serde::{Deserialize, Serialize};

use super::{
    Peer,
    call::{Call, Contact, call_as},
    cards,
    greeting::{checked_json, greet, own_sites},
    keys::{PublicKey, SecretKey, Seed},
    wire,
};
use crate::{
    Error, Shared, Warehouse,
    outbound::{self, CALL_TIMEOUT},
};

const CODE_PREFIX: &str = "tlyi";

#[derive(Serialize, Deserialize)]
struct Code {
    url: String,
    inviter: PublicKey,
    invitation: Seed,
}

/// A slip in the address must not send a call elsewhere.
type Checksum = [u8; 4];

impl Warehouse {
    pub async fn invite(&self, own_url: &str) -> Result<Invitation, Error> {
        let (shared, key) = (self.shared.clone(), SecretKey::generate()?);
        let code = Code {
            url: check_url(own_url)?,
            inviter: shared.network.key.public(),
            invitation: key.seed,
        };
        let row = new_row(&key.id().to_string(), key.public(), None, &[])?;
        let invitation = Invitation {
            code: format!(
                "{CODE_PREFIX}{}",
                wire::to_text(&(&code, code.checksum()?))?
            ),
            expires_at: expiry(&row),
        };
        self.edit_peers(async move {
            make_room(&shared).await?;
            propose_own_url(&shared, code.url).await?;
            Ok(shared.storage.catalog.put_peer(&row).await?)
        })
        .await?;
        Ok(invitation)
    }

    pub async fn join(&self, new: NewPeer) -> Result<network::Peer, Error> {
        let (code, own_url) = (Code::parse(&new.code)?, check_url(&new.url)?);
        let (invitation, shared) = (SecretKey::from_seed(code.invitation)?, self.shared.clone());
        let (url, key) = (check_url(&code.url)?, code.inviter);
        let id = invitation.id().to_string();
        check_is_new(&shared, &url, key)?;
        make_room(&shared).await?;
        propose_own_url(&shared, own_url.clone()).await?;
        let join = Call::Join {
            url: own_url.clone(),
            inviter_url: url.clone(),
            key: shared.network.key.public(),
            sites: own_sites(&shared).await?,
        };
        let inviter = Contact { url, key };
        let joined = call_as(&shared, &invitation, &inviter, &join, CALL_TIMEOUT);
        let sites: Vec<_> = joined.await.map_err(Error::Invalid)?;
        let row = new_row(&id, key, Some(&inviter.url), &sites)?;
        self.edit_peers(async move {
            note_own_url(&shared, own_url).await?;
            Ok(shared.storage.catalog.put_peer(&row).await?)
        })
        .await?;
        // So that the next query covers both networks. If it fails, a later greeting says why.
        greet(&self.shared, key.id()).await.ok();
        let mut peers = self.network().await?.peers.into_iter();
        peers.find(|peer| peer.id == id).ok_or_else(|| no_peer(&id))
    }

    /// Or an invitation. Messages for its sites wait, in case it is paired again.
    /// Gives the peer's address. An invitation has none.
    pub async fn remove_peer(&self, id: &str) -> Result<Option<String>, Error> {
        let (id, shared) = (id.to_owned(), self.shared.clone());
        self.edit_peers(async move {
            let url = shared
                .settings()
                .peer(&id)
                .and_then(|it| it.row.url.clone());
            let was_there = shared.storage.catalog.delete_peer(&id).await?;
            was_there.then_some(url).ok_or_else(|| no_peer(&id))
        })
        .await
    }

    /// The inviter's side of [`Warehouse::join`].
    pub(super) async fn welcome(
        &self,
        invited: &Peer,
        url: &str,
        own_url: &str,
        key: PublicKey,
        sites: Vec<SiteCard>,
    ) -> Result<Vec<SiteCard>, Error> {
        let (url, shared) = (check_url(url)?, self.shared.clone());
        let row = new_row(&invited.row.id, key, Some(&url), &sites)?;
        let (own, own_url) = (own_sites(&shared).await?, check_url(own_url)?);
        self.edit_peers(async move {
            check_is_new(&shared, &url, key)?;
            let invited = shared.settings().peer(&row.id);
            let is_open = invited.is_some_and(|invited| !has_lapsed(&invited.row));
            if is_open && shared.storage.catalog.put_peer(&row).await? {
                return note_own_url(&shared, own_url).await.map(|()| own);
            }
            Err(Error::Invalid(format!(
                "A code works once, and for {INVITATION_HOURS} hours. Make a new one."
            )))
        })
        .await
    }

    /// Returns once the engines and the directory know the peers as the catalog has them after the edit.
    pub(super) async fn edit_peers<T: Send + 'static>(
        &self,
        edit: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Result<T, Error> {
        let shared = self.shared.clone();
        self.edit(async move {
            let outcome = edit.await;
            let peers = Peer::load_all(&shared.storage.catalog).await?;
            shared.change_sites(|settings| settings.peers = peers);
            cards::update(&shared, Vec::new()).await?;
            outcome
        })
        .await
    }
}

impl Code {
    fn checksum(&self) -> Result<Checksum, Error> {
        let hash = blake3::hash(&wire::to_bytes(self)?);
        Ok(std::array::from_fn(|place| hash.as_bytes()[place]))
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
        let (code, checksum): (Self, Checksum) =
            wire::from_text(rest).map_err(|why| invalid(&why))?;
        if code.checksum()? != checksum {
            return Err(invalid("has been altered. Copy it again"));
        }
        Ok(code)
    }
}

fn new_row(
    id: &str,
    key: PublicKey,
    url: Option<&str>,
    sites: &[SiteCard],
) -> Result<PeerRow, Error> {
    Ok(PeerRow {
        id: id.to_owned(),
        public_key: wire::to_stored(&key)?,
        url: url.map(String::from),
        sites: checked_json(sites)?,
        last_heard: url.map(|_| now()),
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

/// An address that no pairing has yet proved must not take the place of one that the network uses.
async fn propose_own_url(shared: &Shared, url: String) -> Result<(), Error> {
    match shared
        .settings()
        .peers
        .iter()
        .any(|it| it.row.url.is_some())
    {
        true => Ok(()),
        false => note_own_url(shared, url).await,
    }
}

async fn note_own_url(shared: &Shared, url: String) -> Result<(), Error> {
    let mut own_url = shared.network.own_url.lock().await;
    let secret = wire::to_stored(&shared.network.key.seed)?;
    shared.storage.catalog.put_identity(&secret, &url).await?;
    *own_url = Some(url);
    Ok(())
}

fn check_is_new(shared: &Shared, url: &str, key: PublicKey) -> Result<(), Error> {
    if key.id() == shared.network.key.id() {
        let own = "That code is this server's own, or that of a copy of its catalog.";
        return Err(Error::Invalid(own.into()));
    }
    let is_it = |peer: &Peer| peer.row.url.as_deref() == Some(url) || peer.key.id() == key.id();
    if shared.settings().peers.iter().any(|peer| is_it(peer)) {
        return Err(Error::Invalid(format!(
            "{url} is a peer already. To pair anew, remove it on both servers first."
        )));
    }
    Ok(())
}

/// Tallyard is served from the root, so a page's address stands for its server's.
pub fn check_url(text: &str) -> Result<String, Error> {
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
