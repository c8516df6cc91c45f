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

/// A door in `collection`. Each type is a name, and its parameters as text by name.
pub fn with(collection: &str, name: &str, types: &[(&str, Value)]) -> Value {
    let parameter =
        |(name, value): (String, Value)| json!({"name": name, "kind": "text", "value": value});
    let each = |(name, values): &(&str, Value)| {
        let values = values.as_object().unwrap().clone().into_iter();
        json!({"name": name, "parameters": Vec::from_iter(values.map(parameter))})
    };
    json!({"name": name, "collection": collection, "category": "Doors", "types": Vec::from_iter(types.iter().map(each))})
}

/// The same door as a Revit file.
pub fn rfa(name: &str, material: &str) -> Vec<u8> {
    let mut door = json(name, material);
    door["types"][0]["parameters"][0]["value"] = "900".into();
    simulate::revit_file(&serde_json::from_value::<Family>(door).unwrap())
}

/// Gives a door two types.
pub const CATALOG: &[u8] = b",Width##LENGTH##MILLIMETERS\r\nNarrow,700\r\nWide,1100\r\n";
