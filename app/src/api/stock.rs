//! The part of the client for links, stock and schedules.

use http::Method;
use model::{
    family::FamilyId,
    link::{LinkFilter, Linked, Links, NewLink, NewLinks, Suggestions, TagLink},
    receipt::Receipt,
    schedule::{Comparison, Schedules},
    stock::FamilyStock,
};

use super::{Answer, Api, json, problem};
use crate::address::{segment, with_query};

impl Api {
    pub async fn family_stock(self, id: FamilyId) -> Answer<FamilyStock> {
        self.get(format!("/families/{id}/stock")).await
    }

    pub async fn links(self, filter: LinkFilter) -> Answer<Links> {
        self.get(with_query("/links", &filter)).await
    }

    pub async fn link_suggestions(self) -> Answer<Suggestions> {
        self.get("/links/suggestions").await
    }

    pub async fn tag_link(self, epc: String) -> Answer<TagLink> {
        self.get(format!("/items/{}/link", segment(&epc))).await
    }

    /// It fails if any is refused, though the others are kept.
    pub async fn link(self, links: Vec<NewLink>) -> Answer<()> {
        let body = json(NewLinks { links });
        let Receipt { errors, .. } = self.call(Method::POST, "/links", body).await?;
        match errors.is_empty() {
            true => Ok(()),
            false => Err(problem(400, t!("Not linked"), errors.join("\n"))),
        }
    }

    pub async fn unlink(self, linked: Linked) -> Answer<()> {
        self.delete(with_query("/links", &linked)).await
    }

    pub async fn schedules(self) -> Answer<Schedules> {
        self.get("/schedules").await
    }

    pub async fn schedule(self, name: String) -> Answer<Comparison> {
        self.get(schedule_path(&name)).await
    }

    pub async fn delete_schedule(self, name: String) -> Answer<()> {
        self.delete(schedule_path(&name)).await
    }
}

pub(super) fn schedule_path(name: &str) -> String {
    format!("/schedules/{}", segment(name))
}
