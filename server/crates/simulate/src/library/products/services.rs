//! Lighting, plumbing, heating and ventilation. Fittings are drawn in multiples of their radius.

use std::f32::consts::{FRAC_PI_2, TAU};

use model::kind::Kind;

use crate::{
    drawing::{Colour, Point, Scene, X, Z, divide},
    library::{design::Design, materials::*},
};

const LAMPLIGHT: Colour = [255, 240, 190];

pub fn pendant_light(design: &mut Design) {
    let [diameter] = design.sizes(["Diameter"], &[[250], [300], [400], [500], [600]]);
    let shade = design.material("Finish", &[PAINTS, &[BRASS, COPPER]].concat());
    lamp(design);
    let dome = [
        (0.0, 1.0),
        (0.25, 0.96),
        (0.5, 0.84),
        (0.7, 0.64),
        (0.84, 0.38),
        (0.9, 0.14),
        (1.1, 0.14),
    ];
    let cone = [(0.0, 1.0), (0.75, 0.2), (1.1, 0.16)];
    let drum = [(0.0, 0.9), (0.75, 0.9), (0.75, 0.12), (1.1, 0.12)];
    let profile = design.pick(&[&dome[..], &cone, &drum]);
    let drop = 1.6 + 200.0 / diameter;
    let bulb = [
        (-0.52, 0.05),
        (-0.47, 0.17),
        (-0.35, 0.27),
        (-0.2, 0.3),
        (0.05, 0.2),
    ];
    design.scene.lathe([0.0; 3], Z, &bulb, LAMPLIGHT);
    design.scene.lathe([0.0; 3], Z, profile, shade);
    design
        .scene
        .rod(&[[0.0, 0.0, 1.0], [0.0, 0.0, drop]], 0.025, ANTHRACITE.1);
    design
        .scene
        .lathe([0.0, 0.0, drop], Z, &[(0.0, 0.26), (0.1, 0.26)], shade);
}

pub fn table_lamp(design: &mut Design) {
    let [diameter, height] = design.sizes(
        ["Diameter", "Height"],
        &[[240, 400], [280, 450], [320, 520], [380, 600]],
    );
    let base = design.material("Finish", &[&PAINTS[1..], &[BRASS]].concat());
    lamp(design);
    let vase = [
        (0.0, 0.11),
        (0.08, 0.16),
        (0.18, 0.18),
        (0.3, 0.14),
        (0.42, 0.06),
        (0.62, 0.03),
    ];
    design.scene.lathe(
        [0.0; 3],
        Z,
        &vase.map(|(z, radius)| (z * height, radius * height)),
        base,
    );
    let shade = [(0.58 * height, diameter * 0.5), (height, diameter * 0.34)];
    design.scene.lathe([0.0; 3], Z, &shade, LAMPLIGHT);
}

fn lamp(design: &mut Design) {
    let watts = design.pick(&[6.0, 9.0, 12.0, 18.0, 24.0, 36.0]);
    design.quantity("Wattage", Kind::Wattage, &[watts]);
    design.quantity(
        "Luminous Flux",
        Kind::LuminousFlux,
        &[watts * 90.0, watts * 110.0],
    );
    design.quantity(
        "Initial Color Temperature",
        Kind::ColorTemperature,
        &[2700.0, 3000.0, 4000.0],
    );
    design.quantity("Voltage", Kind::ElectricalPotential, &[120.0, 230.0, 230.0]);
    design.choose("Dimmable", Kind::Boolean, &["Yes", "Yes", "No"]);
}

pub fn wash_basin(design: &mut Design) {
    let [diameter] = design.sizes(["Diameter"], &[[360], [400], [440], [480]]);
    let bowl = design.material(
        "Finish",
        &[("Ceramic - White", [246, 248, 250]), STONES[0], PAINTS[2]],
    );
    let tap = design.material("Tap Material", METALS);
    design.quantity("Flow", Kind::Flow, &[0.08, 0.1, 0.13]);
    design.choose("WFU", Kind::FixtureUnits, &["1", "2"]);

    let radius = diameter / 2.0;
    let outside = [(0.0, 0.45), (0.12, 0.7), (0.35, 0.9), (0.66, 1.0)];
    let inside = [(0.66, 0.92), (0.38, 0.82), (0.2, 0.6), (0.12, 0.1)];
    let profile: Vec<_> = outside
        .iter()
        .chain(&inside)
        .map(|(z, r)| (z * radius, r * radius))
        .collect();
    design.scene.lathe([0.0; 3], Z, &profile, bowl);
    let bend = (0..=10_u8).map(|step| {
        let (sin, cos) = (f32::from(step) * TAU / 20.0).sin_cos();
        [-radius - 30.0 + 75.0 * (1.0 - cos), 0.0, 250.0 + 75.0 * sin]
    });
    let spout: Vec<_> = [[-radius - 30.0, 0.0, 0.0]]
        .into_iter()
        .chain(bend)
        .collect();
    design.scene.rod(&spout, 13.0, tap);
    design
        .scene
        .lathe(spout[0], Z, &[(0.0, 26.0), (70.0, 24.0)], tap);
}

pub fn elbow(design: &mut Design) {
    let colour = fitting(design);
    design.quantity("Angle", Kind::Angle, &[90.0]);
    let bend = (0..=12_u8).map(|step| {
        let (sin, cos) = (f32::from(step) * FRAC_PI_2 / 12.0).sin_cos();
        [2.6 * (1.0 - cos), 0.0, 2.6 * sin]
    });
    design.scene.rod(&bend.collect::<Vec<_>>(), 1.0, colour);
    socket(&mut design.scene, [0.0, 0.0, 0.1], [0.0, 0.0, -1.0], colour);
    socket(&mut design.scene, [2.5, 0.0, 2.6], X, colour);
}

pub fn tee(design: &mut Design) {
    let colour = fitting(design);
    for axis in [X, [-1.0, 0.0, 0.0], Z] {
        let end = axis.map(|part| part * 1.7);
        design.scene.rod(&[[0.0; 3], end], 1.0, colour);
        socket(&mut design.scene, end, axis, colour);
    }
}

pub fn gate_valve(design: &mut Design) {
    let colour = fitting(design);
    let (_, wheel) = design.pick(&[PAINTS[3], PAINTS[4]]);
    let scene = &mut design.scene;
    scene.lathe(
        [0.0; 3],
        X,
        &[(-1.5, 1.0), (-0.7, 1.4), (0.0, 1.5), (0.7, 1.4), (1.5, 1.0)],
        colour,
    );
    socket(scene, [1.4, 0.0, 0.0], X, colour);
    socket(scene, [-1.4, 0.0, 0.0], [-1.0, 0.0, 0.0], colour);
    let bonnet = [
        (0.0, 0.9),
        (2.0, 0.8),
        (2.0, 1.1),
        (2.4, 1.1),
        (2.4, 0.6),
        (3.2, 0.4),
        (3.2, 0.18),
        (4.5, 0.18),
    ];
    scene.lathe([0.0; 3], Z, &bonnet, colour);
    scene.lathe(
        [0.0, 0.0, 4.2],
        Z,
        &[
            (0.0, 1.9),
            (0.26, 1.9),
            (0.26, 1.55),
            (0.0, 1.55),
            (0.0, 1.9),
        ],
        wheel,
    );
    for [x, y] in [[1.7, 0.0], [0.0, 1.7]] {
        scene.rod(&[[-x, -y, 4.33], [x, y, 4.33]], 0.13, wheel);
    }
}

fn fitting(design: &mut Design) -> Colour {
    design.sizes(
        ["Nominal Diameter"],
        &[15, 20, 25, 32, 40, 50, 65, 80, 100].map(|size| [size]),
    );
    design.quantity("Pressure Rating", Kind::Pressure, &[1000.0, 1600.0, 2500.0]);
    design.choose("Connection", Kind::Text, &["Press", "Solder", "Threaded"]);
    design.material("Material", &[COPPER, BRASS, STAINLESS])
}

fn socket(scene: &mut Scene, at: Point, axis: Point, colour: Colour) {
    scene.lathe(
        at,
        axis,
        &[
            (0.0, 1.0),
            (0.15, 1.22),
            (1.2, 1.22),
            (1.2, 1.0),
            (0.2, 1.0),
        ],
        colour,
    );
}

pub fn radiator(design: &mut Design) {
    let sizes = [
        [600, 450],
        [600, 600],
        [800, 600],
        [1000, 600],
        [1200, 600],
        [1200, 750],
    ];
    let [width, height] = design.sizes(["Width", "Height"], &sizes);
    let paint = design.material("Finish", &[WHITE, WHITE, ANTHRACITE]);
    design.quantity(
        "Maximum Temperature",
        Kind::Temperature,
        &[90.0, 95.0, 110.0],
    );
    design.quantity("Pressure Rating", Kind::Pressure, &[600.0, 1000.0]);
    for x in divide((0.0, width), (width / 80.0) as u8, 28.0) {
        design.scene.block(x, (-45.0, 45.0), (0.0, height), paint);
    }
    for z in [55.0, height - 55.0] {
        design
            .scene
            .rod(&[[-30.0, 0.0, z], [width + 40.0, 0.0, z]], 24.0, paint);
    }
    design.scene.lathe(
        [width + 40.0, 0.0, height - 55.0],
        X,
        &[(0.0, 34.0), (80.0, 30.0)],
        STAINLESS.1,
    );
}

pub fn diffuser(design: &mut Design) {
    let [width, _] = design.sizes(
        ["Width", "Height"],
        &[[300, 300], [450, 450], [525, 525], [600, 600]],
    );
    let paint = design.material("Finish", &[WHITE, STAINLESS]);
    design.quantity("Max Flow", Kind::AirFlow, &[60.0, 95.0, 140.0, 210.0]);
    design.length("Neck Diameter", &[160, 200, 250]);
    // It is drawn on its side, to show its face.
    design.scene.block(
        (20.0, width - 20.0),
        (20.0, width * 0.3),
        (20.0, width - 20.0),
        STONES[2].1,
    );
    for (inset, _) in divide((0.0, width / 2.0), 4, 0.0) {
        let span = (inset, width - inset);
        design
            .scene
            .frame(span, (0.0, 12.0), span, width * 0.085, paint);
    }
}
