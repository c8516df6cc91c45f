//! Furniture and casework.

use model::kind::Kind;

use crate::{
    drawing::{Colour, Scene, Z, divide},
    library::{design::Design, materials::*},
};

pub fn chair(design: &mut Design) {
    let [width, depth] = design.sizes(
        ["Width", "Depth"],
        &[[420, 430], [450, 450], [480, 470], [520, 490]],
    );
    let seat = design.length("Seat Height", &[440, 450, 470]);
    let height = design.length("Height", &[820, 860, 920]);
    let wood = design.material("Frame Material", WOODS);
    let fabric = design.material("Upholstery", FABRICS);
    design.choose("Stackable", Kind::Boolean, &["Yes", "No"]);
    design.quantity("Weight", Kind::Mass, &[4.2, 5.5, 6.8]);
    let slats = design.pick(&[1, 2, 3]);

    let scene = &mut design.scene;
    legs(scene, [width, depth, seat - 40.0], 38.0, wood);
    scene.block(
        (-6.0, width + 6.0),
        (-10.0, depth - 40.0),
        (seat - 40.0, seat),
        fabric,
    );
    for x in [0.0, width - 38.0] {
        scene.block(
            (x, x + 38.0),
            (depth - 38.0, depth),
            (seat - 40.0, height),
            wood,
        );
    }
    for z in divide((seat + 140.0, height - 10.0), slats, 45.0) {
        scene.block(
            (38.0, width - 38.0),
            (depth - 32.0, depth - 8.0),
            z,
            if slats == 1 { fabric } else { wood },
        );
    }
}

pub fn stool(design: &mut Design) {
    let sizes = [[600, 340], [650, 340], [750, 360], [800, 380]];
    let [height, diameter] = design.sizes(["Seat Height", "Diameter"], &sizes);
    let frame = design.material(
        "Frame Material",
        &[WOODS[1], WOODS[2], ANTHRACITE, STAINLESS],
    );
    let fabric = design.material("Upholstery", FABRICS);

    let radius = diameter / 2.0;
    let seat = [
        (-60.0, radius - 8.0),
        (-45.0, radius),
        (-15.0, radius),
        (0.0, radius - 18.0),
    ];
    design.scene.lathe([0.0, 0.0, height], Z, &seat, fabric);
    let corners = [
        (-1.0, -1.0),
        (1.0, -1.0),
        (1.0, 1.0),
        (-1.0, 1.0),
        (-1.0, -1.0),
    ];
    let on_leg = |(x, y): (f32, f32), share: f32| {
        let spread = radius * (1.0 - 0.5 * share);
        [x * spread, y * spread, (height - 55.0) * share]
    };
    for pair in corners.windows(2) {
        design
            .scene
            .rod(&[on_leg(pair[0], 0.0), on_leg(pair[0], 1.0)], 16.0, frame);
        design
            .scene
            .rod(&[on_leg(pair[0], 0.35), on_leg(pair[1], 0.35)], 10.0, frame);
    }
}

pub fn sofa(design: &mut Design) {
    let [width, depth] = design.sizes(
        ["Width", "Depth"],
        &[[950, 850], [1500, 850], [1800, 900], [2200, 950]],
    );
    let height = design.length("Height", &[780, 820, 860]);
    let fabric = design.material("Upholstery", FABRICS);
    let wood = design.material("Frame Material", WOODS);
    design.choose("Warranty Years", Kind::Integer, &["2", "5", "10"]);

    let (scene, arm) = (&mut design.scene, 150.0);
    legs(scene, [width, depth, 130.0], 60.0, wood);
    scene.block((arm, width - arm), (0.0, depth), (130.0, 290.0), fabric);
    scene.block(
        (arm, width - arm),
        (depth - arm, depth),
        (290.0, height - 70.0),
        fabric,
    );
    for x in [0.0, width - arm] {
        scene.block((x, x + arm), (0.0, depth), (130.0, 600.0), fabric);
    }
    for x in divide((arm, width - arm), (width / 680.0) as u8, 10.0) {
        scene.block(x, (-20.0, depth - arm), (290.0, 440.0), fabric);
        scene.block(x, (depth - 2.0 * arm, depth - arm), (440.0, height), fabric);
    }
}

pub fn dining_table(design: &mut Design) {
    let sizes = [
        [1200, 800],
        [1400, 800],
        [1600, 900],
        [1800, 900],
        [2200, 1000],
    ];
    let [width, depth] = design.sizes(["Width", "Depth"], &sizes);
    let height = design.length("Height", &[730, 750]);
    let top = design.material("Top Material", WOODS);
    let frame = design.material("Frame Material", &[WOODS[1], WHITE, ANTHRACITE]);
    legs(
        &mut design.scene,
        [width, depth, height - 40.0],
        70.0,
        frame,
    );
    design.scene.block(
        (-50.0, width + 50.0),
        (-40.0, depth + 40.0),
        (height - 40.0, height),
        top,
    );
}

pub fn cafe_table(design: &mut Design) {
    let [diameter] = design.sizes(["Diameter"], &[[600], [700], [800], [900], [1100]]);
    let height = design.length("Height", &[720, 740]);
    let top = design.material("Top Material", &[WOODS, STONES].concat());
    let frame = design.material("Frame Material", METALS);
    let foot = diameter * 0.3;
    let pedestal = [
        (0.0, foot),
        (15.0, foot),
        (45.0, 90.0),
        (120.0, 36.0),
        (height - 30.0, 36.0),
    ];
    design.scene.lathe([0.0; 3], Z, &pedestal, frame);
    design.scene.lathe(
        [0.0, 0.0, height],
        Z,
        &[(-30.0, diameter / 2.0), (0.0, diameter / 2.0)],
        top,
    );
}

pub fn bookcase(design: &mut Design) {
    let sizes = [
        [800, 1100],
        [800, 1450],
        [900, 1800],
        [1200, 1800],
        [1200, 2100],
    ];
    let [width, height] = design.sizes(["Width", "Height"], &sizes);
    let depth = design.length("Depth", &[300, 350]);
    let wood = design.material("Finish", &[WOODS, &[WHITE]].concat());
    design
        .scene
        .frame((0.0, width), (0.0, depth), (0.0, height), 30.0, wood);
    design.scene.block(
        (30.0, width - 30.0),
        (depth - 15.0, depth),
        (30.0, height - 30.0),
        wood,
    );
    for (floor, _) in divide((30.0, height - 30.0), (height / 350.0) as u8, 25.0) {
        design.scene.block(
            (30.0, width - 30.0),
            (5.0, depth - 15.0),
            (floor - 24.0, floor + 1.0),
            wood,
        );
        for book in 0..design.pick(&[0_u8, 3, 5, 7]) {
            let (x, tall) = (
                40.0 + 62.0 * f32::from(book),
                design.pick(&[210.0, 240.0, 270.0]),
            );
            let (_, cover) = design.pick(FABRICS);
            design
                .scene
                .block((x, x + 58.0), (25.0, 220.0), (floor, floor + tall), cover);
        }
    }
}

pub fn base_cabinet(design: &mut Design) {
    let [width] = design.sizes(["Width"], &[[450], [500], [600], [800], [900], [1000]]);
    let (depth, height) = (
        design.length("Depth", &[560, 600]),
        design.length("Height", &[870, 900]),
    );
    let finish = design.material("Finish", PAINTS);
    let top = design.material("Top Material", &[&WOODS[..3], STONES].concat());
    let metal = design.material("Handle Material", &[STAINLESS, BRASS]);
    let drawers = design.pick(&[2, 3, 4]);
    design.set("Drawers", Kind::Integer, &drawers.to_string());

    let scene = &mut design.scene;
    scene.block((0.0, width), (60.0, depth), (0.0, 100.0), ANTHRACITE.1);
    scene.block((0.0, width), (0.0, depth), (100.0, height - 35.0), finish);
    scene.block(
        (-12.0, width + 12.0),
        (-35.0, depth),
        (height - 35.0, height),
        top,
    );
    for z in divide((106.0, height - 45.0), drawers, 10.0) {
        scene.block((5.0, width - 5.0), (-18.0, 0.0), z, finish);
        scene.rod(
            &[0.32, 0.68].map(|share| [width * share, -40.0, z.1 - 60.0]),
            10.0,
            metal,
        );
    }
}

/// Four square legs at the corners, with a rail around their top.
fn legs(scene: &mut Scene, [width, depth, height]: [f32; 3], side: f32, colour: Colour) {
    for x in [0.0, width - side] {
        for y in [0.0, depth - side] {
            scene.block((x, x + side), (y, y + side), (0.0, height), colour);
        }
    }
    scene.block(
        (6.0, width - 6.0),
        (6.0, depth - 6.0),
        (height * 0.88, height),
        colour,
    );
}
