//! The storage admin's part of the client.

use http::Method;
use model::{
    audit::{AuditFilter, AuditPage},
    lost::{LostFilter, LostObjects},
    storage::{GroupSettings, MemberUrl, NewGroup, ScrubSettings, StorageStatus},
    verdict::Verdict,
};

use super::{Answer, Api, json};
use crate::address::{segment, with_query};

/// A group, or one member of it.
#[derive(Clone)]
pub struct Target {
    pub group: String,
    pub member: Option<i64>,
}

/// What an admin can do to storage.
#[derive(Clone)]
pub enum Step {
    AddGroup(NewGroup),
    SetUp(Target, GroupSettings),
    AddMember(Target, MemberUrl),
    SetUrl(Target, MemberUrl),
    Replace(Target, MemberUrl, Loss),
    Drain(Target),
    CancelDrain(Target),
    Remove(Target, Loss),
    StartScrub,
    StopScrub,
    ScheduleScrubs(ScrubSettings),
}

#[derive(Clone, Copy, serde::Serialize)]
pub struct Loss {
    pub accept_loss: bool,
}

impl Api {
    pub async fn storage(self) -> Answer<StorageStatus> {
        self.get("/storage").await
    }

    pub async fn verdict(self) -> Answer<Verdict> {
        self.get("/storage/verdict").await
    }

    pub async fn lost_objects(self, filter: LostFilter) -> Answer<LostObjects> {
        self.get(with_query("/storage/lost", &filter)).await
    }

    pub async fn take_step(self, step: Step) -> Answer<StorageStatus> {
        let none = Vec::new();
        let (method, path, body) = match step {
            Step::AddGroup(group) => (Method::POST, "/groups".into(), json(group)),
            Step::SetUp(at, settings) => (Method::PUT, at.path("/settings"), json(settings)),
            Step::AddMember(at, url) => (Method::POST, at.path("/members"), json(url)),
            Step::SetUrl(at, url) => (Method::PUT, at.path("/url"), json(url)),
            Step::Replace(at, url, loss) => {
                let path = with_query(&at.path("/replacement"), &loss);
                (Method::POST, path, json(url))
            }
            Step::Drain(at) => (Method::POST, at.path("/drain"), none),
            Step::CancelDrain(at) => (Method::DELETE, at.path("/drain"), none),
            Step::Remove(at, loss) => (Method::DELETE, with_query(&at.path(""), &loss), none),
            Step::StartScrub => (Method::POST, "/scrub".into(), none),
            Step::StopScrub => (Method::DELETE, "/scrub".into(), none),
            Step::ScheduleScrubs(when) => (Method::PUT, "/scrub/settings".into(), json(when)),
        };
        self.call(method, format!("/storage{path}"), body).await
    }

    pub async fn audit(self, filter: AuditFilter) -> Answer<AuditPage> {
        self.get(with_query("/audit", &filter)).await
    }
}

impl Target {
    fn path(&self, rest: &str) -> String {
        let member = self.member.map(|id| format!("/members/{id}"));
        let (group, member) = (segment(&self.group), member.unwrap_or_default());
        format!("/groups/{group}{member}{rest}")
    }
}
