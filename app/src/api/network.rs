//! The part of the client for the network and its peers.

use http::Method;
use model::network::{Invitation, Network, NewInvitation, NewPeer, Peer};

use super::{Answer, Api, json};
use crate::address::segment;

impl Api {
    pub async fn network(self) -> Answer<Network> {
        self.get("/network").await
    }

    pub async fn invite_peer(self, new: NewInvitation) -> Answer<Invitation> {
        self.call(Method::POST, "/invitations", json(new)).await
    }

    pub async fn add_peer(self, new: NewPeer) -> Answer<Peer> {
        self.call(Method::POST, "/peers", json(new)).await
    }

    pub async fn remove_peer(self, id: String) -> Answer<()> {
        let path = format!("/peers/{}", segment(&id));
        self.call(Method::DELETE, path, Vec::new()).await
    }
}
