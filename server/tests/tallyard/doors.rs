//! Small families to upload.

use model::family::Family;
use serde_json::{Value, json};

/// A door with one type, in the least JSON that an import needs.
pub fn json(name: &str, material: &str) -> Value {
    json!({"name": name, "category": "Doors", "revit_version": 2024, "types": [
        {"name": "900 x 2100", "parameters": [
            {"name": "Width", "kind": "length", "value": 900, "unit": "mm"},
            {"name": "Leaf Material", "kind": "material", "value": material},
        ]},
    ]})
}

/// The same door as a Revit file.
pub fn rfa(name: &str, material: &str) -> Vec<u8> {
    let mut door = json(name, material);
    door["types"][0]["parameters"][0]["value"] = "900".into();
    simulate::revit_file(&serde_json::from_value::<Family>(door).unwrap())
}

/// Gives a door two types.
pub const CATALOG: &[u8] = b",Width##LENGTH##MILLIMETERS\r\nNarrow,700\r\nWide,1100\r\n";
