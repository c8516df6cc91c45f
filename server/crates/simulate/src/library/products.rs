//! What the library holds, and who makes it. Every firm is fictional.

mod furniture;
mod openings;
mod services;
mod structure;

use super::design::Design;

pub struct Product {
    pub name: &'static str,
    pub trade: Trade,
    pub host: Option<&'static str>,
    pub cost: u32,
    pub design: fn(&mut Design),
}

pub struct Trade {
    pub category: &'static str,
    pub collection: &'static str,
    pub omniclass: Option<&'static str>,
    pub makers: &'static [&'static str],
}

const DOORS: Trade = Trade {
    category: "Doors",
    collection: "Architecture/Doors",
    omniclass: Some("23.30.10.00"),
    makers: &["Example Joinery", "Specimen Doors", "Notional Timber"],
};
const WINDOWS: Trade = Trade {
    category: "Windows",
    collection: "Architecture/Windows",
    omniclass: Some("23.30.20.00"),
    makers: &["Example Joinery", "Placeholder Glazing"],
};
const FURNITURE: Trade = Trade {
    category: "Furniture",
    collection: "Interiors/Furniture",
    omniclass: Some("23.40.20.00"),
    makers: &["Mockup Furniture", "Figment Studio", "Notional Timber"],
};
const CASEWORK: Trade = Trade {
    category: "Casework",
    collection: "Interiors/Casework",
    omniclass: Some("23.40.35.00"),
    ..FURNITURE
};
const LIGHTING: Trade = Trade {
    category: "Lighting Fixtures",
    collection: "Services/Lighting",
    omniclass: None,
    makers: &["Imaginary Lighting", "Figment Studio"],
};
const PLUMBING: Trade = Trade {
    category: "Plumbing Fixtures",
    collection: "Services/Plumbing",
    omniclass: None,
    makers: &["Pretend Pipeworks", "Sample Sanitary"],
};
const FITTINGS: Trade = Trade {
    category: "Pipe Fittings",
    makers: &["Pretend Pipeworks"],
    ..PLUMBING
};
const VALVES: Trade = Trade {
    category: "Pipe Accessories",
    ..FITTINGS
};
const HEATING: Trade = Trade {
    category: "Mechanical Equipment",
    collection: "Services/HVAC",
    omniclass: None,
    makers: &["Hypothetical Air"],
};
const AIR: Trade = Trade {
    category: "Air Terminals",
    ..HEATING
};
const FRAMING: Trade = Trade {
    category: "Structural Framing",
    collection: "Structure",
    omniclass: None,
    makers: &["Fictive Structures"],
};
const COLUMNS: Trade = Trade {
    category: "Columns",
    ..FRAMING
};

const WALL: Option<&str> = Some("Wall");
const CEILING: Option<&str> = Some("Ceiling");

const fn product(
    name: &'static str,
    trade: Trade,
    host: Option<&'static str>,
    cost: u32,
    design: fn(&mut Design),
) -> Product {
    Product {
        name,
        trade,
        host,
        cost,
        design,
    }
}

/// The commonest stand twice. A door's wood goes by its place, so the first is of pine and the
/// second of oak.
#[rustfmt::skip]
pub const PRODUCTS: [Product; 26] = [
    product("Panel Door", DOORS, WALL, 420, openings::panel_door),
    product("Glazed Door", DOORS, WALL, 560, openings::glazed_door),
    product("Dining Chair", FURNITURE, None, 180, furniture::chair),
    product("Casement Window", WINDOWS, WALL, 480, openings::casement_window),
    product("Pendant Light", LIGHTING, CEILING, 150, services::pendant_light),
    product("Dining Table", FURNITURE, None, 780, furniture::dining_table),
    product("Elbow", FITTINGS, None, 14, services::elbow),
    product("Double Door", DOORS, WALL, 1100, openings::double_door),
    product("Sofa", FURNITURE, None, 1350, furniture::sofa),
    product("Wash Basin", PLUMBING, None, 240, services::wash_basin),
    product("Flush Door", DOORS, WALL, 260, openings::flush_door),
    product("Steel Beam", FRAMING, None, 310, structure::beam),
    product("Base Cabinet", CASEWORK, None, 340, furniture::base_cabinet),
    product("Sash Window", WINDOWS, WALL, 690, openings::sash_window),
    product("Gate Valve", VALVES, None, 95, services::gate_valve),
    product("Bar Stool", FURNITURE, None, 130, furniture::stool),
    product("Table Lamp", LIGHTING, None, 110, services::table_lamp),
    product("Radiator", HEATING, WALL, 220, services::radiator),
    product("Panel Door", DOORS, WALL, 420, openings::panel_door),
    product("Bookcase", FURNITURE, None, 390, furniture::bookcase),
    product("Tee", FITTINGS, None, 19, services::tee),
    product("Cafe Table", FURNITURE, None, 290, furniture::cafe_table),
    product("Ceiling Diffuser", AIR, CEILING, 85, services::diffuser),
    product("Casement Window", WINDOWS, WALL, 480, openings::casement_window),
    product("Round Column", COLUMNS, None, 900, structure::column),
    product("Pendant Light", LIGHTING, CEILING, 150, services::pendant_light),
];
