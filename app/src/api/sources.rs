//! The part of the client for sources and sheets.

use http::Method;
use model::source::{NewSource, Sheets, Source, SourceStatus, Sources};

use super::{Answer, Api, json};
use crate::address::segment;

impl Api {
    pub async fn sources(self) -> Answer<Sources> {
        self.get("/sources").await
    }

    pub async fn put_source(self, name: String, url: String) -> Answer<Source> {
        let body = json(NewSource { url });
        self.call(Method::PUT, source_path(&name), body).await
    }

    pub async fn test_source(self, name: String) -> Answer<SourceStatus> {
        self.get(source_path(&name) + "/status").await
    }

    pub async fn delete_source(self, name: String) -> Answer<()> {
        self.delete(source_path(&name)).await
    }

    pub async fn sheets(self) -> Answer<Sheets> {
        self.get("/sheets").await
    }

    pub async fn delete_sheet(self, name: String) -> Answer<()> {
        self.delete(sheet_path(&name)).await
    }
}

fn source_path(name: &str) -> String {
    format!("/sources/{}", segment(name))
}

pub(super) fn sheet_path(name: &str) -> String {
    format!("/sheets/{}", segment(name))
}
