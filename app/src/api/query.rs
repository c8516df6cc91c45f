//! The calls of the query pages.

use http::Method;
use model::{
    saved::{QueryToSave, SavedQueries, SavedQuery},
    sql::{ExportFormat, ExportRequest, Schemas, SqlPlan, SqlRequest, TableListing, TableName},
};

use super::{Answer, Api, ROOT, json};
use crate::address::with_query;

impl Api {
    pub async fn plan(self, sql: String) -> Answer<SqlPlan> {
        self.call(Method::POST, "/sql/profile", json(SqlRequest { sql }))
            .await
    }

    pub async fn schemas(self) -> Answer<Schemas> {
        self.get("/sql/schemas").await
    }

    pub async fn columns(self, table: TableName) -> Answer<TableListing> {
        self.get(with_query("/sql/columns", &table)).await
    }

    pub async fn saved_queries(self) -> Answer<SavedQueries> {
        self.get("/queries").await
    }

    pub async fn saved_query(self, id: String) -> Answer<SavedQuery> {
        self.get(format!("/queries/{id}")).await
    }

    pub async fn save_query(
        self,
        (replacing, query): (Option<i64>, QueryToSave),
    ) -> Answer<SavedQuery> {
        let (method, path) = match replacing {
            Some(id) => (Method::PUT, format!("/queries/{id}")),
            None => (Method::POST, "/queries".to_owned()),
        };
        self.call(method, path, json(query)).await
    }

    pub async fn delete_query(self, id: i64) -> Answer<()> {
        self.delete(format!("/queries/{id}")).await
    }
}

/// Where a browser gets a query's whole answer.
pub fn export_file(sql: String, format: ExportFormat) -> String {
    let request = ExportRequest { sql, format };
    with_query(&format!("{ROOT}/sql/export"), &request)
}

pub fn saved_export_file(id: &str, format: ExportFormat) -> String {
    format!("{ROOT}/queries/{id}/export?format={}", format.extension())
}
