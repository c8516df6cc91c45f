//! Beams and columns.

use model::kind::Kind;

use crate::{
    drawing::Z,
    library::{design::Design, materials::*},
};

pub fn beam(design: &mut Design) {
    let sizes = [
        [200, 100],
        [240, 120],
        [270, 135],
        [300, 150],
        [360, 170],
        [400, 180],
        [450, 190],
    ];
    let [height, width] = design.sizes(["Height", "Width"], &sizes);
    let flange = design.length("Flange Thickness", &[14, 16, 19]);
    let web = design.length("Web Thickness", &[9, 11, 13]);
    let grades = [
        ("Steel - S275", [168, 92, 76]),
        ("Steel - S355", [140, 152, 168]),
    ];
    let steel = design.material("Structural Material", &grades);
    design.choose("Fire Rating", Kind::Text, &["None", "60 min", "120 min"]);

    let length = (0.0, height * 2.6);
    design.scene.block(
        (-web / 2.0, web / 2.0),
        length,
        (flange, height - flange),
        steel,
    );
    for z in [0.0, height - flange] {
        design
            .scene
            .block((-width / 2.0, width / 2.0), length, (z, z + flange), steel);
    }
}

pub fn column(design: &mut Design) {
    let [diameter] = design.sizes(["Diameter"], &[[300], [350], [400], [450], [600]]);
    let height = design.length("Height", &[2700, 3000]);
    let stone = design.material("Material", STONES);

    let (radius, slab) = (diameter / 2.0, (-diameter * 0.8, diameter * 0.8));
    let base = [
        (120.0, radius * 1.45),
        (200.0, radius * 1.45),
        (280.0, radius),
    ];
    let capital = [
        (300.0, radius * 0.85),
        (160.0, radius * 1.35),
        (100.0, radius * 1.35),
    ];
    let profile = [
        base,
        capital.map(|(below, radius)| (height - below, radius)),
    ]
    .concat();
    design.scene.lathe([0.0; 3], Z, &profile, stone);
    design.scene.block(slab, slab, (0.0, 120.0), stone);
    design
        .scene
        .block(slab, slab, (height - 100.0, height), stone);
}
