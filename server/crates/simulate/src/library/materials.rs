//! Materials, with the colours that they are drawn in.

use crate::drawing::Colour;

pub type Material = (&'static str, Colour);

pub const WOODS: &[Material] = &[
    ("Wood - Pine", [238, 203, 143]),
    ("Wood - Oak", [205, 158, 101]),
    ("Wood - Walnut", [133, 92, 66]),
    ("Wood - Cherry", [184, 108, 72]),
    ("Wood - Ash", [228, 211, 182]),
];

pub const WHITE: Material = ("Paint - White", [243, 243, 240]);
pub const ANTHRACITE: Material = ("Paint - Anthracite", [88, 94, 103]);
pub const PAINTS: &[Material] = &[
    WHITE,
    ANTHRACITE,
    ("Paint - Sage", [154, 178, 152]),
    ("Paint - Slate Blue", [96, 130, 168]),
    ("Paint - Terracotta", [206, 112, 82]),
];

pub const FABRICS: &[Material] = &[
    ("Fabric - Teal", [66, 146, 152]),
    ("Fabric - Mustard", [226, 176, 70]),
    ("Fabric - Grey", [160, 165, 173]),
    ("Fabric - Navy", [72, 94, 142]),
    ("Leather - Tan", [188, 120, 72]),
];

pub const STAINLESS: Material = ("Stainless Steel", [200, 206, 213]);
pub const BRASS: Material = ("Brass", [218, 178, 92]);
pub const COPPER: Material = ("Copper", [212, 132, 92]);
pub const METALS: &[Material] = &[STAINLESS, BRASS, ANTHRACITE];

pub const GLASSES: &[Material] = &[
    ("Glass - Clear", [196, 228, 244]),
    ("Glass - Low-E", [180, 220, 228]),
];
pub const STONES: &[Material] = &[
    ("Concrete", [198, 197, 192]),
    ("Limestone", [230, 220, 198]),
    ("Granite", [122, 124, 130]),
];
