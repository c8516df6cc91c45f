//! Solids, drawn as Revit draws a preview: shaded, with edges, from the front right and above.
//!
//! x runs to the right, y away from the viewer and z up. Any unit will do, since the picture is
//! scaled to fit.

mod raster;
mod vector;

use std::f32::consts::TAU;

use model::family::Picture;

use self::vector::Vector;

pub type Colour = [u8; 3];
pub type Point = [f32; 3];
/// The two ends of a block along one axis.
pub type Span = (f32, f32);

pub const X: Point = [1.0, 0.0, 0.0];
pub const Y: Point = [0.0, 1.0, 0.0];
pub const Z: Point = [0.0, 0.0, 1.0];

const SEGMENTS: usize = 32;

#[derive(Default)]
pub struct Scene {
    faces: Vec<Face>,
    solids: usize,
}

/// Flat and convex.
struct Face {
    corners: Vec<Vector>,
    colour: Colour,
    solid: usize,
}

impl Scene {
    pub fn block(&mut self, x: Span, y: Span, z: Span, colour: Colour) {
        let corners = [(x.0, y.0), (x.1, y.0), (x.1, y.1), (x.0, y.1)];
        let ring = |z| corners.iter().map(|&(x, y)| Vector([x, y, z])).collect();
        self.solid(&[ring(z.0), ring(z.1)], colour);
    }

    /// An upright frame of four bars, within `x` and `z`.
    pub fn frame(&mut self, x: Span, y: Span, z: Span, bar: f32, colour: Colour) {
        let between = (x.0 + bar, x.1 - bar);
        self.block((x.0, between.0), y, z, colour);
        self.block((between.1, x.1), y, z, colour);
        self.block(between, y, (z.0, z.0 + bar), colour);
        self.block(between, y, (z.1 - bar, z.1), colour);
    }

    /// A turned solid, whose `profile` gives distances along `axis` and the radius at each.
    pub fn lathe(&mut self, origin: Point, axis: Point, profile: &[(f32, f32)], colour: Colour) {
        let (origin, axis) = (Vector(origin), Vector(axis).unit());
        let rings = profile
            .iter()
            .map(|&(along, radius)| ring(origin + axis * along, axis, radius));
        self.solid(&rings.collect::<Vec<_>>(), colour);
    }

    /// A round bar through the points of `path`.
    pub fn rod(&mut self, path: &[Point], radius: f32, colour: Colour) {
        let rings = (0..path.len()).map(|index| {
            let (before, after) = (
                path[index.saturating_sub(1)],
                path[(index + 1).min(path.len() - 1)],
            );
            ring(
                Vector(path[index]),
                (Vector(after) - Vector(before)).unit(),
                radius,
            )
        });
        self.solid(&rings.collect::<Vec<_>>(), colour);
    }

    pub fn picture(&self) -> Option<Picture> {
        Picture::new(raster::png(&self.faces)?)
    }

    /// Skins a stack of rings, and closes both ends.
    fn solid(&mut self, rings: &[Vec<Vector>], colour: Colour) {
        self.solids += 1;
        let sides = rings.windows(2).flat_map(|pair| {
            (0..pair[0].len()).map(move |this| {
                let next = (this + 1) % pair[0].len();
                vec![pair[0][this], pair[0][next], pair[1][next], pair[1][this]]
            })
        });
        let ends = rings.first().into_iter().chain(rings.last()).cloned();
        let solid = self.solids;
        self.faces.extend(sides.chain(ends).map(|corners| Face {
            corners,
            colour,
            solid,
        }));
    }
}

fn ring(centre: Vector, axis: Vector, radius: f32) -> Vec<Vector> {
    // Any direction will do that no axis of ours is parallel to.
    let across = axis.cross(Vector([0.02, 1.0, 0.01])).unit();
    let up = axis.cross(across);
    let point = |segment| {
        let (sin, cos) = (segment as f32 * TAU / SEGMENTS as f32).sin_cos();
        centre + (across * cos + up * sin) * radius
    };
    (0..SEGMENTS).map(point).collect()
}

/// Divides a span into equal parts with gaps between them.
pub fn divide((from, to): Span, parts: u8, gap: f32) -> impl Iterator<Item = Span> {
    let pitch = (to - from + gap) / f32::from(parts);
    (0..parts).map(move |part| {
        let start = from + pitch * f32::from(part);
        (start, start + pitch - gap)
    })
}
