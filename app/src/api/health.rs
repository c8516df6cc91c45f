//! The part of the client for findings, standards, aliases and shared parameters.

use http::Method;
use model::{
    alias::{Alias, Aliases},
    family::FamilyId,
    health::{FindingFilter, Findings},
    shared::{SharedFilter, SharedPage},
    standard::{Breaches, Standard, Standards},
};

use super::{Answer, Api, ROOT, json};
use crate::address::{segment, with_query};

impl Api {
    pub async fn findings(self, filter: FindingFilter) -> Answer<Findings> {
        self.get(with_query("/findings", &filter)).await
    }

    pub async fn standards(self) -> Answer<Standards> {
        self.get("/standards").await
    }

    pub async fn put_standard(self, standard: Standard) -> Answer<Standard> {
        self.call(Method::PUT, standard_path(&standard.id), json(standard))
            .await
    }

    pub async fn delete_standard(self, id: String) -> Answer<()> {
        self.delete(standard_path(&id)).await
    }

    pub async fn breaches(self, id: FamilyId) -> Answer<Breaches> {
        self.get(format!("/families/{id}/breaches")).await
    }

    pub async fn aliases(self) -> Answer<Aliases> {
        self.get("/aliases").await
    }

    pub async fn put_alias(self, alias: Alias) -> Answer<Alias> {
        self.call(Method::PUT, alias_path(&alias.name), json(alias))
            .await
    }

    pub async fn delete_alias(self, name: String) -> Answer<()> {
        self.delete(alias_path(&name)).await
    }

    pub async fn shared_parameters(self, filter: SharedFilter) -> Answer<SharedPage> {
        self.get(with_query("/shared-parameters", &filter)).await
    }

    pub async fn delete_shared_file(self, name: String) -> Answer<()> {
        self.delete(shared_file_path(&name)).await
    }
}

/// Where a browser gets the parameters that match, as a file for Revit.
pub fn shared_export_file(filter: &SharedFilter) -> String {
    with_query(&format!("{ROOT}/shared-parameters/export"), filter)
}

pub(super) fn shared_file_path(name: &str) -> String {
    format!("/shared-parameters/files/{}", segment(name))
}

fn standard_path(id: &str) -> String {
    format!("/standards/{}", segment(id))
}

fn alias_path(name: &str) -> String {
    format!("/aliases/{}", segment(name))
}
