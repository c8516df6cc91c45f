use std::{path::PathBuf, sync::Arc, time::Duration};

use library::{Library, Options, index::Index};
use model::{family::FamilyId, source::Source, sql::SqlAnswer};
use query::{Engine, Limits};
use serde_json::{Value, json};
use tempfile::TempDir;
use warehouse::Warehouse;

pub struct Fixture {
    pub library: Library,
    pub index: Index,
    pub warehouse: Warehouse,
    pub engine: Engine,
    folder: TempDir,
}

/// Unless a test sets a time limit of its own, a slow machine must not reach one.
fn unhurried(mut limits: Limits) -> Limits {
    if limits.timeout == Limits::default().timeout {
        limits.timeout = Duration::from_secs(600);
    }
    limits
}

impl Fixture {
    pub async fn empty(limits: Limits) -> Self {
        let folder = TempDir::new().unwrap();
        let options = Options {
            data: folder.path().to_owned(),
            database: None,
            members: Vec::new(),
        };
        let library = Library::open(options).await.unwrap();
        let index = Index::open(library.clone(), folder.path().join("segments"), 1 << 20)
            .await
            .unwrap();
        let (catalog, store) = (library.catalog().clone(), library.store().clone());
        let warehouse = Warehouse::open(catalog, store, warehouse::Options::default())
            .await
            .unwrap();
        let engine = Engine::new(
            library.catalog().clone(),
            index.clone(),
            Arc::new(warehouse.clone()),
            None,
            folder.path(),
            unhurried(limits),
        )
        .unwrap();
        Self {
            library,
            index,
            warehouse,
            engine,
            folder,
        }
    }

    /// Three doors, a chair and an empty family, in two segments.
    pub async fn joinery() -> Self {
        let fixture = Self::empty(Limits::default()).await;
        fixture.upload(&[
            json!({"name": "Panel Door", "collection": "doors", "category": "Doors", "revit_version": 2024, "types": [
                {"name": "Narrow", "parameters": [length("Width", 762), material("Leaf", "Wood - Pine"), text("Manufacturer", "Northwood"), text("Code", "A1")]},
                {"name": "Wide", "parameters": [length("Width", 914.4), material("Leaf", "Oak"), text("Manufacturer", "Northwood"), text("Code", "A2")]},
            ]}),
            json!({"name": "Innentür", "collection": "doors", "category": "Doors", "revit_version": 2021, "types": [
                {"name": "1000", "parameters": [length("Width", 1000), material("Rahmen", "Knotty pine"), text("Hersteller", "Türwerk")]},
            ]}),
        ]).await;
        fixture.index.snapshot().await.unwrap();
        fixture.upload(&[
            json!({"name": "防火门", "category": "Doors", "revit_version": 2024, "types": [
                {"name": "甲级", "parameters": [length("宽度", 1200), material("Leaf", "<By Category>"), text("Width", "varies")]},
            ]}),
            json!({"name": "Stool", "collection": "seating", "category": "Furniture", "types": [
                {"name": "Low", "parameters": [length("Width", 400), material("Seat", "Wood - Pine"), text("Note", "Fits behind a door, 橡木 on request")]},
            ]}),
            json!({"name": "Marker", "types": []}),
        ]).await;
        fixture
    }

    pub fn data(&self) -> PathBuf {
        self.folder.path().to_owned()
    }

    pub fn segments(&self) -> PathBuf {
        self.folder.path().join("segments")
    }

    /// As a restart would.
    pub async fn reopen(&mut self) {
        self.index = Index::open(self.library.clone(), self.segments(), 1 << 20)
            .await
            .unwrap();
        self.engine = Engine::new(
            self.library.catalog().clone(),
            self.index.clone(),
            Arc::new(self.warehouse.clone()),
            None,
            self.folder.path(),
            unhurried(Limits::default()),
        )
        .unwrap();
    }

    pub async fn upload(&self, families: &[Value]) -> Vec<FamilyId> {
        let lines: String = families
            .iter()
            .map(|family| format!("{family}\n"))
            .collect();
        let entries = family::read_json_lines("test.jsonl", lines.into());
        let results = self.library.upload("librarian", entries).await.unwrap();
        results
            .iter()
            .map(|result| result.id.unwrap_or_else(|| panic!("{result:?}")))
            .collect()
    }

    pub async fn sql(&self, text: &str) -> SqlAnswer {
        self.engine
            .sql(text.to_owned())
            .await
            .unwrap_or_else(|error| panic!("{text}: {error}"))
    }

    pub async fn refusal(&self, text: &str) -> String {
        let outcome = self.engine.sql(text.to_owned()).await;
        outcome.expect_err(text).to_string()
    }

    pub async fn add_source(&self, name: &str, url: &str) -> Result<Source, String> {
        let outcome = self.engine.sources().put(name, url, "admin").await;
        outcome.map_err(|error| error.to_string())
    }

    pub async fn rows(&self, text: &str) -> Value {
        json!(self.sql(text).await.rows)
    }
}

pub fn text(name: &str, value: &str) -> Value {
    json!({"name": name, "kind": "text", "value": value})
}

pub fn material(name: &str, value: &str) -> Value {
    json!({"name": name, "kind": "material", "value": value})
}

pub fn length(name: &str, millimetres: impl Into<Value>) -> Value {
    json!({"name": name, "kind": "length", "value": millimetres.into(), "unit": "mm"})
}
