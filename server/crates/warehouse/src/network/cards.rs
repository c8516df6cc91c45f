//! Keeps the directory: issues this server's card, and swaps cards with peers until all agree.

use std::sync::Arc;

use catalog::Catalog;
use model::network::MAX_PEERS;

use super::{
    call::{Call, call},
    directory::{Card, Cards, Directory, SignedCard, Versions},
    greeting::check_sites,
    keys::ServerId,
    pairing::check_url,
    wire,
};
use crate::{Error, Shared, now_ms};

/// In one go. What is left waits for the next greeting.
const MAX_SWAPS: usize = 8;

pub async fn load(catalog: &Catalog, own: ServerId) -> Result<Directory, Error> {
    let mut cards = Cards::new();
    for text in catalog.server_cards().await? {
        let signed: SignedCard = wire::from_stored(&text)?;
        cards.insert(signed.card.key.id(), signed.into());
    }
    Ok(Directory::new(own, &cards))
}

pub async fn swap(shared: &Shared, peer: ServerId) -> Result<(), String> {
    let (own, mut lacking) = (shared.network.key.id(), Vec::new());
    for _ in 0..MAX_SWAPS {
        let offer = Call::Swap(shared.directory().versions(), lacking);
        let (theirs, cards): (Versions, Vec<_>) = call(shared, peer, &offer).await?;
        let is_empty = cards.is_empty();
        let taken = async {
            take(shared, cards).await?;
            shared.directory().newer_than(own, &theirs)
        };
        lacking = taken.await.map_err(|error| error.to_string())?;
        if is_empty && lacking.is_empty() {
            break;
        }
    }
    Ok(())
}

pub async fn take_swap(
    shared: &Shared,
    theirs: &Versions,
    cards: Vec<SignedCard>,
) -> Result<(Versions, Vec<SignedCard>), Error> {
    take(shared, cards).await?;
    let (directory, own) = (shared.directory(), shared.network.key.id());
    Ok((directory.versions(), directory.newer_than(own, theirs)?))
}

/// If any is at fault, none is taken.
async fn take(shared: &Shared, cards: Vec<SignedCard>) -> Result<(), Error> {
    let checked = move || cards.iter().try_for_each(check).map(|()| cards);
    update(shared, shared.parsers.run(checked).await?).await
}

fn check(signed: &SignedCard) -> Result<(), Error> {
    let card = &signed.card;
    if !signed.is_genuine() || card.peers.len() > MAX_PEERS || check_url(&card.url)? != card.url {
        return Err(wire::malformed());
    }
    check_sites((card.sites.iter()).map(|(id, name)| (id, name, &[][..])))
}

/// Brings this server's card up to date, and takes those of the others' that are news.
pub async fn update(shared: &Shared, offered: Vec<SignedCard>) -> Result<(), Error> {
    let (network, catalog) = (&shared.network, &shared.storage.catalog);
    let url = network.own_url.lock().await;
    let Some(url) = url.as_ref() else {
        return Ok(());
    };
    let (before, own) = (shared.directory(), network.key.id());
    let (mut cards, mut is_news) = (before.cards.clone(), false);
    for signed in offered {
        let (key, issued) = (signed.card.key, signed.card.issued);
        let known = cards.get(&key.id()).map(|known| &known.card);
        if known.is_none_or(|known| known.key == key && known.issued < issued) {
            cards.insert(key.id(), signed.into());
            is_news = true;
        }
    }
    // After a restore, the network may know a later card of this server's than the catalog does.
    let last = cards.get(&own).map(|signed| &signed.card);
    let mut card = own_card(shared, url, last.map_or(0, |last| last.issued));
    if last != Some(&card) {
        card.issued = now_ms().max(card.issued + 1);
        cards.insert(own, Arc::new(card.sign(&network.key)?));
    } else if !is_news {
        return Ok(());
    }

    let after = Directory::new(own, &cards);
    let mut changed = Vec::new();
    for (&id, signed) in &after.cards {
        if before.card(id) != Some(&signed.card) {
            changed.push((id.number(), wire::to_stored(signed)?));
        }
    }
    let gone = (before.cards.keys()).filter(|&&id| after.card(id).is_none());
    let gone: Vec<_> = gone.map(|id| id.number()).collect();
    if !changed.is_empty() || !gone.is_empty() {
        catalog.change_server_cards(&changed, &gone).await?;
        shared.change_settings(|settings| settings.directory = after.into());
        network.edited.send_replace(());
    }
    Ok(())
}

fn own_card(shared: &Shared, url: &str, issued: i64) -> Card {
    let settings = shared.settings();
    let sites = settings.sites.values();
    let peers = settings.peers.iter().filter(|it| it.row.url.is_some());
    Card {
        key: shared.network.key.public(),
        issued,
        url: url.to_owned(),
        sites: sites.map(|it| (it.id.clone(), it.name.clone())).collect(),
        peers: peers.map(|peer| peer.key.id()).collect(),
        lists_since: shared.network.lists.since,
    }
}
