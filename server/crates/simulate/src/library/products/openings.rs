//! Doors and windows.

use model::kind::Kind;

use crate::{
    drawing::{Colour, Scene, Span, Y, divide},
    library::{design::Design, materials::*},
};

const SINGLE: &[[u16; 2]] = &[
    [700, 2000],
    [750, 2000],
    [800, 2100],
    [850, 2100],
    [900, 2100],
    [1000, 2100],
    [1000, 2400],
];
const DOUBLE: &[[u16; 2]] = &[
    [1200, 2100],
    [1400, 2100],
    [1500, 2100],
    [1600, 2100],
    [1800, 2400],
];
const LEAF: Span = (0.0, 45.0);
const STILE: f32 = 120.0;

pub fn flush_door(design: &mut Design) {
    let door = Door::new(design, SINGLE);
    design
        .scene
        .block((0.0, door.width), LEAF, (0.0, door.height), door.leaf);
    design.scene.block(
        (20.0, door.width - 20.0),
        (-4.0, 0.0),
        (20.0, 220.0),
        door.metal,
    );
    if design.pick(&[true, false]) {
        let glass = design.material("Glazing", GLASSES);
        design.scene.block(
            (170.0, 330.0),
            (-4.0, 0.0),
            (900.0, door.height - 220.0),
            glass,
        );
    }
    door.handle(&mut design.scene, door.width - 70.0, -1.0);
}

pub fn panel_door(design: &mut Design) {
    let door = Door::new(design, SINGLE);
    let (columns, rows) = design.pick(&[(1, 2), (2, 2), (2, 3), (1, 4)]);
    design.set("Panels", Kind::Integer, &(columns * rows).to_string());
    design
        .scene
        .block((0.0, door.width), LEAF, (0.0, door.height), door.leaf);
    for x in divide((STILE, door.width - STILE), columns, STILE * 0.8) {
        for z in divide((STILE * 1.6, door.height - STILE), rows, STILE) {
            design.scene.block(
                x,
                (-14.0, 0.0),
                z,
                door.leaf.map(|channel| channel - channel / 10),
            );
        }
    }
    door.handle(&mut design.scene, door.width - 60.0, -1.0);
}

pub fn glazed_door(design: &mut Design) {
    let door = Door::new(design, SINGLE);
    door.glazed_leaves(design, 1);
    door.handle(&mut design.scene, door.width - 60.0, -1.0);
}

pub fn double_door(design: &mut Design) {
    let door = Door::new(design, DOUBLE);
    door.glazed_leaves(design, 2);
    for side in [-1.0, 1.0] {
        door.handle(&mut design.scene, door.width / 2.0 + 60.0 * side, side);
    }
}

struct Door {
    width: f32,
    height: f32,
    leaf: Colour,
    metal: Colour,
}

impl Door {
    /// Sets what every door has, and draws its frame.
    fn new(design: &mut Design, sizes: &[[u16; 2]]) -> Self {
        let [width, height] = design.sizes(["Width", "Height"], sizes);
        design.length("Thickness", &[40, 44, 54]);
        let wood = design.in_turn(WOODS);
        let leaf = design.material("Leaf Material", wood);
        let frame = design.material("Frame Material", &[wood[0], wood[0], WHITE, ANTHRACITE]);
        let metal = design.material("Handle Material", METALS);
        design.choose(
            "Fire Rating",
            Kind::Text,
            &["None", "30 min", "30 min", "60 min", "90 min"],
        );
        design.choose(
            "Acoustic Rating",
            Kind::Text,
            &["Rw 29 dB", "Rw 32 dB", "Rw 37 dB"],
        );
        design.choose("Self-closing", Kind::Boolean, &["Yes", "No"]);

        let (trim, depth) = (80.0, (-20.0, 110.0));
        design
            .scene
            .block((-trim, 0.0), depth, (0.0, height), frame);
        design
            .scene
            .block((width, width + trim), depth, (0.0, height), frame);
        design
            .scene
            .block((-trim, width + trim), depth, (height, height + trim), frame);
        Self {
            width,
            height,
            leaf,
            metal,
        }
    }

    fn glazed_leaves(&self, design: &mut Design, leaves: u8) {
        let glass = design.material("Glazing", GLASSES);
        let (sill, panes) = design.pick(&[
            (260.0, (1, 1)),
            (260.0, (2, 4)),
            (950.0, (2, 2)),
            (260.0, (1, 3)),
        ]);
        for x in divide((0.0, self.width), leaves, 6.0) {
            design.scene.block(x, LEAF, (0.0, self.height), self.leaf);
            glaze(
                &mut design.scene,
                (x.0 + STILE, x.1 - STILE),
                0.0,
                (sill, self.height - STILE),
                panes,
                glass,
            );
        }
    }

    fn handle(&self, scene: &mut Scene, x: f32, towards: f32) {
        scene.lathe(
            [x, -70.0, 1000.0],
            Y,
            &[(0.0, 14.0), (55.0, 14.0), (55.0, 40.0), (70.0, 40.0)],
            self.metal,
        );
        scene.rod(
            &[[x, -70.0, 1000.0], [x + 150.0 * towards, -70.0, 1000.0]],
            16.0,
            self.metal,
        );
    }
}

pub fn casement_window(design: &mut Design) {
    let sizes = [
        [900, 900],
        [1000, 1200],
        [1200, 1050],
        [1200, 1200],
        [1500, 1200],
        [1800, 1350],
    ];
    let ([width, height], frame, glass) = window(design, &sizes);
    let (leaves, rows) = (
        if width > 1300.0 { 3 } else { 2 },
        design.pick(&[1, 1, 2, 3]),
    );
    design.set("Leaves", Kind::Integer, &leaves.to_string());
    for x in divide((55.0, width - 55.0), leaves, 8.0) {
        design
            .scene
            .block(x, (15.0, 70.0), (55.0, height - 55.0), frame);
        glaze(
            &mut design.scene,
            (x.0 + 50.0, x.1 - 50.0),
            15.0,
            (105.0, height - 105.0),
            (1, rows),
            glass,
        );
    }
}

pub fn sash_window(design: &mut Design) {
    let sizes = [
        [600, 1050],
        [750, 1200],
        [900, 1350],
        [900, 1500],
        [1050, 1650],
    ];
    let ([width, height], frame, glass) = window(design, &sizes);
    let panes = design.pick(&[(1, 1), (2, 1), (3, 2)]);
    for (z, y) in divide((55.0, height - 55.0), 2, 0.0).zip([45.0, 10.0]) {
        design
            .scene
            .block((55.0, width - 55.0), (y, y + 35.0), z, frame);
        glaze(
            &mut design.scene,
            (100.0, width - 100.0),
            y,
            (z.0 + 45.0, z.1 - 45.0),
            panes,
            glass,
        );
    }
}

/// Sets what every window has and draws its frame. Returns its size and the colours of frame and
/// glass.
fn window(design: &mut Design, sizes: &[[u16; 2]]) -> ([f32; 2], Colour, Colour) {
    let [width, height] = design.sizes(["Width", "Height"], sizes);
    design.length("Default Sill Height", &[800, 900, 1000]);
    let frame = design.material(
        "Frame Material",
        &[WOODS[0], WOODS[1], WHITE, WHITE, ANTHRACITE],
    );
    let glass = design.material("Glazing", GLASSES);
    design.quantity(
        "Heat Transfer Coefficient (U)",
        Kind::HeatTransfer,
        &[0.8, 1.1, 1.3, 1.6],
    );
    design.choose(
        "Solar Heat Gain Coefficient",
        Kind::Number,
        &["0.27", "0.35", "0.48", "0.62"],
    );
    design.choose("Warranty Years", Kind::Integer, &["5", "10", "20"]);
    design
        .scene
        .frame((0.0, width), (0.0, 110.0), (0.0, height), 55.0, frame);
    design
        .scene
        .block((-50.0, width + 50.0), (-70.0, 110.0), (-40.0, 0.0), frame);
    ([width, height], frame, glass)
}

/// Lays columns and rows of panes on the face of a leaf, which shows between them as glazing bars.
fn glaze(scene: &mut Scene, x: Span, face: f32, z: Span, (columns, rows): (u8, u8), glass: Colour) {
    for x in divide(x, columns, 30.0) {
        for z in divide(z, rows, 30.0) {
            scene.block(x, (face - 2.0, face), z, glass);
        }
    }
}
