//! From faces to pixels, through a depth buffer.

use tiny_skia::{IntSize, Pixmap};

use super::{Colour, Face, Z, vector::Vector};

const PIXELS: usize = 128;
/// Samples along a pixel's side, which are averaged to smooth the edges.
const OVERSAMPLING: usize = 3;
const SAMPLES: usize = PIXELS * OVERSAMPLING;
const FILL: f32 = 0.88;

const TOWARDS_VIEWER: Vector = Vector([0.52, -0.78, 0.36]);
/// As the viewer sees it: from the left, above and in front.
const TOWARDS_LIGHT: Vector = Vector([-0.42, -0.68, 0.6]);
/// Faces of one solid meet in an edge where the cosine between them is less than this.
const CREASE: f32 = 0.75;
const PAPER: Colour = [255; 3];

/// A face in the viewer's terms: x and y in samples, and z towards the viewer.
struct Seen {
    corners: Vec<Vector>,
    normal: Vector,
    solid: usize,
    lit: Colour,
    edge: Colour,
}

pub fn png(faces: &[Face]) -> Option<Vec<u8>> {
    let faces = project(faces);
    let mut nearest = vec![(f32::MIN, None); SAMPLES * SAMPLES];
    for face in &faces {
        fill(face, &mut nearest);
    }

    let mut sums = vec![[0; 3]; PIXELS * PIXELS];
    for index in 0..nearest.len() {
        let colour = sample(&nearest, index);
        let (row, column) = (
            index / SAMPLES / OVERSAMPLING,
            index % SAMPLES / OVERSAMPLING,
        );
        let sum = &mut sums[row * PIXELS + column];
        *sum = [
            sum[0] + colour[0] as usize,
            sum[1] + colour[1] as usize,
            sum[2] + colour[2] as usize,
        ];
    }
    let mean = |sum: usize| (sum / (OVERSAMPLING * OVERSAMPLING)) as u8;
    let rgba = sums
        .into_iter()
        .flat_map(|[r, g, b]| [mean(r), mean(g), mean(b), u8::MAX]);
    let size = IntSize::from_wh(PIXELS as u32, PIXELS as u32)?;
    Pixmap::from_vec(rgba.collect(), size)?.encode_png().ok()
}

fn project(faces: &[Face]) -> Vec<Seen> {
    let near = TOWARDS_VIEWER.unit();
    let right = Vector(Z).cross(near).unit();
    let down = right.cross(near);
    let view = |point: Vector| Vector([point.dot(right), point.dot(down), point.dot(near)]);

    let [(left, width), (top, height)] = [right, down].map(|axis| {
        let along = faces
            .iter()
            .flat_map(|face| &face.corners)
            .map(|corner| corner.dot(axis));
        let (least, most) = along.fold((f32::MAX, f32::MIN), |(a, b), at| (a.min(at), b.max(at)));
        (least, most - least)
    });
    let centre = Vector([left + width / 2.0, top + height / 2.0, 0.0]);
    let scale = SAMPLES as f32 * FILL / width.max(height);
    let middle = Vector([0.5, 0.5, 0.0]) * SAMPLES as f32;

    let seen = faces.iter().map(|face| {
        let corners: Vec<_> = face
            .corners
            .iter()
            .map(|&at| (view(at) - centre) * scale + middle)
            .collect();
        let normal = (corners[2] - corners[0])
            .cross(corners[3] - corners[1])
            .unit();
        let normal = normal * normal.0[2].signum();
        let light = 0.71 + 0.38 * normal.dot(TOWARDS_LIGHT).max(-0.2);
        let shade = |light: f32| {
            face.colour
                .map(|channel| (f32::from(channel) * light) as u8)
        };
        Seen {
            corners,
            normal,
            solid: face.solid,
            lit: shade(light),
            edge: shade(0.42),
        }
    });
    // This also drops faces of no area, whose normal is not a number.
    seen.filter(|face| face.normal.0[2] > 1e-3).collect()
}

fn fill<'a>(face: &'a Seen, nearest: &mut [(f32, Option<&'a Seen>)]) {
    let Vector([x0, y0, z0]) = face.corners[0];
    let Vector([nx, ny, nz]) = face.normal;
    let heights = face.corners.iter().map(|corner| corner.0[1]);
    let (top, bottom) = (
        heights.clone().fold(y0, f32::min),
        heights.fold(y0, f32::max),
    );
    for row in top.ceil() as usize..bottom.ceil() as usize {
        let y = row as f32;
        let (mut left, mut right) = (f32::MAX, f32::MIN);
        for (from, to) in face.corners.iter().zip(face.corners.iter().cycle().skip(1)) {
            let ([xa, ya, _], [xb, yb, _]) = (from.0, to.0);
            if (ya <= y) != (yb <= y) {
                let x = xa + (y - ya) / (yb - ya) * (xb - xa);
                (left, right) = (left.min(x), right.max(x));
            }
        }
        for column in left.ceil() as usize..right.ceil() as usize {
            let z = z0 - (nx * (column as f32 - x0) + ny * (y - y0)) / nz;
            let sample = &mut nearest[row * SAMPLES + column];
            if z > sample.0 {
                *sample = (z, Some(face));
            }
        }
    }
}

/// A sample lies on an edge if the next one across or down shows another surface.
fn sample(nearest: &[(f32, Option<&Seen>)], index: usize) -> Colour {
    let edge = |next: usize| match (nearest[index].1, nearest[next % nearest.len()].1) {
        (Some(a), Some(b)) if a.solid == b.solid && a.normal.dot(b.normal) > CREASE => None,
        (Some(face), _) | (None, Some(face)) => Some(face.edge),
        (None, None) => None,
    };
    let surface = nearest[index].1.map_or(PAPER, |face| face.lit);
    edge(index + 1)
        .or_else(|| edge(index + SAMPLES))
        .unwrap_or(surface)
}
