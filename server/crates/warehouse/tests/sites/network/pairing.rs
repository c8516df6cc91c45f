//! Who becomes a peer, and which calls count as one's.

use model::network::{NewPeer, PeerState};
use warehouse::Error;

use super::{
    listener::{Listener, pair, take},
    server, two_servers,
};
use crate::fixture::*;

#[track_caller]
fn check_refused<T>(outcome: Result<T, Error>, words: &str) {
    let error = outcome.err().expect(words).to_string();
    assert!(error.contains(words), "{error}");
}

#[tokio::test]
async fn a_code_works_once_and_only_whole() {
    let (inviter, joiner, late) = (server().await, server().await, server().await);
    let (at_inviter, at_joiner) = (Listener::of(&inviter).await, Listener::of(&joiner).await);
    let page = format!("{}/admin/peers", at_inviter.url);
    let code = inviter.invite(&page).await.unwrap().code;
    let with = |code: &str| NewPeer {
        code: code.to_owned(),
        url: at_joiner.url.clone(),
    };
    let other = if &code[40..41] == "A" { "B" } else { "A" };
    for (wrong, words) in [
        ("tly_a_token".to_owned(), "is no invitation"),
        (code[..code.len() - 4].to_owned(), "cut short"),
        (code.replacen("1.", "2.", 1), "version 2"),
        ([&code[..40], other, &code[41..]].concat(), "That code"),
    ] {
        check_refused(joiner.join(with(&wrong)).await, words);
    }
    check_refused(inviter.join(with(&code)).await, "this server's own");

    let wrapped = format!(" {}\r\n{} ", &code[..60], &code[60..]);
    let peer = joiner.join(with(&wrapped)).await.unwrap();
    assert_eq!(
        (peer.url, peer.state),
        (Some(at_inviter.url.clone()), PeerState::Up)
    );
    check_refused(late.join(with(&code)).await, "Pair with a new code");
    let again = inviter.invite(&at_inviter.url).await.unwrap().code;
    check_refused(joiner.join(with(&again)).await, "is a peer already");
    assert_eq!(
        [joiner.count("peers").await, late.count("peers").await],
        [1, 0]
    );
}

#[tokio::test]
async fn a_code_lapses() {
    let (mut inviter, joiner) = (server().await, server().await);
    let at_inviter = Listener::of(&inviter).await;
    let code = inviter.invite(&at_inviter.url).await.unwrap().code;
    inviter
        .sql("UPDATE peers SET added_ms = added_ms - 25 * 3600000")
        .await;
    inviter.restart().await;
    at_inviter.serve(Some(&inviter));
    let url = Listener::of(&joiner).await.url;
    check_refused(joiner.join(NewPeer { code, url }).await, "for 24 hours");
    assert_eq!(inviter.network().await.unwrap().peers, []);
}

/// An invitation calls nobody.
#[tokio::test]
async fn an_address_is_a_plain_url() {
    let server = server().await;
    for (url, words) in [
        ("depot.example", "starts with http"),
        ("depot.example:3000", "starts with http"),
        ("https://admin:secret@depot.example", "name or password"),
    ] {
        check_refused(server.invite(url).await, words);
    }
}

#[tokio::test]
async fn a_call_counts_once_whole_and_in_its_own_direction() {
    let [(north, at_north), (south, _at_south)] = two_servers().await;
    at_north.serve(None);
    south.put_site(site("annex")).await.unwrap();
    let of_annex = || {
        let mut calls = at_north.missed_calls();
        calls.retain(|(_, body)| body.windows(5).any(|part| part == b"annex"));
        calls
    };
    eventually("it calls twice", async || of_annex().len() >= 2).await;
    let [(first, _), (seal, body), ..] = &of_annex()[..] else {
        unreachable!();
    };
    let peer = south.network().await.unwrap().peers.remove(0);
    assert!(
        peer.error
            .unwrap()
            .contains("not the server that has the key")
    );

    let mut altered = body.to_vec();
    altered[4] ^= 1;
    check_refused(
        take(&north, first, altered.into()).await,
        "not the one that was sealed",
    );
    check_refused(take(&south, seal, body.clone()).await, "of no peer");
    check_refused(
        take(&north, &seal.replacen('1', "2", 1), body.clone()).await,
        "version 2",
    );
    for place in 2..seal.len() {
        let other = if &seal[place..=place] == "A" {
            "B"
        } else {
            "A"
        };
        let forged = [&seal[..place], other, &seal[place + 1..]].concat();
        check_refused(take(&north, &forged, body.clone()).await, "seal");
    }
    let sites = async || north.network().await.unwrap().sites.len();
    assert_eq!(sites().await, 2);

    take(&north, seal, body.clone()).await.unwrap();
    assert_eq!(sites().await, 3);
    check_refused(take(&north, seal, body.clone()).await, "used before");
}

#[tokio::test]
async fn a_peer_that_is_removed_is_refused_until_it_is_paired_again() {
    let [(north, at_north), (south, at_south)] = two_servers().await;
    let peer = async || south.network().await.unwrap().peers.remove(0);
    let id = peer().await.id;
    north.remove_peer(&id).await.unwrap();
    assert_eq!(north.network().await.unwrap().sites.len(), 1);
    super::arrive(&south).await;
    eventually("it is refused", async || {
        super::link(&south).await.error.is_some()
    })
    .await;

    south.remove_peer(&id).await.unwrap();
    super::ship(&north).await;
    pair((&south, &at_south), (&north, &at_north)).await;
    super::until_handed_over(&north).await;
}
