//! The three kinds of ship, from flat faces. In each, x is to the left, y up and z ahead.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, vec2, vec3};

/// Linear red, green and blue, and how much it shines by itself.
type Paint = [f32; 4];

const WHITE: Paint = [0.72, 0.76, 0.82, 0.0];
const STEEL: Paint = [0.26, 0.30, 0.37, 0.0];
const SOOT: Paint = [0.05, 0.06, 0.08, 0.0];
const ORANGE: Paint = [0.95, 0.25, 0.03, 0.1];
const GLASS: Paint = [0.02, 0.22, 0.42, 0.5];
const BLUE_LIGHT: Paint = [0.25, 0.7, 1.0, 4.0];
const WARM_LIGHT: Paint = [1.0, 0.7, 0.3, 2.5];
const RED_LIGHT: Paint = [1.0, 0.05, 0.02, 1.6];
const GUNMETAL: Paint = [0.13, 0.11, 0.2, 0.0];

/// Of the player's ship. The other is its mirror image.
pub const NOZZLE: Vec3 = vec3(0.8, 0.0, -2.0);
pub const NOSE: f32 = 3.3;

/// As `hulls.wgsl` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    position: [f32; 3],
    normal: [f32; 3],
    paint: Paint,
}

#[derive(Default)]
struct Model(Vec<Vertex>);

impl Model {
    /// It has two sides.
    fn face(&mut self, corners: &[Vec3], paint: Paint) {
        for edge in corners[1..].windows(2) {
            let triangle = [corners[0], edge[0], edge[1]];
            if let Some(normal) = (edge[0] - corners[0]).cross(edge[1] - corners[0]).try_normalize() {
                self.0.extend(triangle.map(|at| Vertex {
                    position: at.into(),
                    normal: normal.into(),
                    paint,
                }));
            }
        }
    }

    /// A body round a line along z. Each cross-section has its z, its radius, and the paint from there to the next.
    fn tube(&mut self, axis: Vec2, sides: u8, flatness: f32, sections: &[(f32, f32, Paint)]) {
        let corner = |(z, radius, _): (f32, f32, Paint), side: u8| {
            let way = Vec2::from_angle(TAU * f32::from(side) / f32::from(sides));
            (axis + way * radius * vec2(1.0, flatness)).extend(z)
        };
        for pair in sections.windows(2) {
            for side in 0..sides {
                let corners = [(0, side), (0, side + 1), (1, side + 1), (1, side)];
                self.face(&corners.map(|(section, side)| corner(pair[section], side)), pair[0].2);
            }
        }
    }

    /// A plate that is thickest in its middle.
    fn wing(&mut self, outline: [Vec3; 4], thickness: f32, paint: Paint) {
        let middle = outline.iter().sum::<Vec3>() / 4.0;
        let bulge = (outline[2] - outline[0]).cross(outline[3] - outline[1]).normalize() * thickness;
        for ridge in [middle + bulge, middle - bulge] {
            (0..4).for_each(|edge| self.face(&[ridge, outline[edge], outline[(edge + 1) % 4]], paint));
        }
    }
}

pub fn player() -> Vec<Vertex> {
    let mut model = Model::default();
    let body = [
        (NOSE, 0.0, ORANGE),
        (2.5, 0.26, WHITE),
        (0.9, 0.55, WHITE),
        (-0.6, 0.72, ORANGE),
        (-0.9, 0.68, WHITE),
        (-1.6, 0.5, STEEL),
        (-1.8, 0.0, STEEL),
    ];
    model.tube(Vec2::ZERO, 6, 0.7, &body);
    let canopy = [(1.7, 0.0, GLASS), (0.8, 0.3, GLASS), (0.1, 0.32, STEEL), (-0.9, 0.0, STEEL)];
    model.tube(vec2(0.0, 0.32), 6, 1.0, &canopy);

    for side in [-1.0, 1.0] {
        let at = |x: f32, y: f32, z: f32| vec3(side * x, y, z);
        let engine = [
            (0.2, 0.0, SOOT),
            (0.3, 0.24, STEEL),
            (-0.3, 0.37, WHITE),
            (-1.4, 0.39, SOOT),
            (NOZZLE.z, 0.3, BLUE_LIGHT),
            (NOZZLE.z + 0.1, 0.0, BLUE_LIGHT),
        ];
        model.tube(vec2(side * NOZZLE.x, NOZZLE.y), 8, 1.0, &engine);
        let (front, back) = (at(2.5, -0.18, -0.7), at(2.5, -0.18, -1.7));
        model.wing([at(0.5, 0.0, 1.0), front, back, at(0.5, 0.0, -1.3)], 0.12, WHITE);
        model.wing([front, at(3.1, -0.25, -1.3), at(3.1, -0.25, -1.9), back], 0.06, ORANGE);
        let fin = [at(0.85, 0.3, -0.4), at(1.3, 1.25, -1.6), at(1.3, 1.25, -2.1), at(0.85, 0.3, -1.6)];
        model.wing(fin, 0.05, STEEL);
        let gun = [(0.9, 0.0, WARM_LIGHT), (0.6, 0.05, STEEL), (-0.6, 0.11, STEEL), (-1.9, 0.07, STEEL)];
        model.tube(vec2(side * 2.5, -0.18), 5, 1.0, &gun);
    }
    model.0
}

/// About 2 across. It has few faces, as there may be a million.
pub fn enemy() -> Vec<Vertex> {
    let mut model = Model::default();
    model.tube(Vec2::ZERO, 4, 0.8, &[(0.8, 0.0, RED_LIGHT), (0.0, 0.3, STEEL), (-0.9, 0.0, STEEL)]);
    for (x, y) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)] {
        let blade = [vec3(0.0, 0.33 * y, -0.4), vec3(1.15 * x, 0.55 * y, 0.5), vec3(0.4 * x, 0.0, 0.0)];
        model.face(&blade, GUNMETAL);
    }
    model.0
}

/// Its ring has the radius 1.
pub fn mother_ship() -> Vec<Vertex> {
    let mut model = Model::default();
    let body = [
        (1.25, 0.0, GLASS),
        (1.15, 0.14, WHITE),
        (0.85, 0.3, WARM_LIGHT),
        (0.83, 0.305, WHITE),
        (0.55, 0.36, ORANGE),
        (0.45, 0.36, SOOT),
        (0.4, 0.26, STEEL),
        (-0.4, 0.26, SOOT),
        (-0.45, 0.4, WHITE),
        (-0.75, 0.42, WARM_LIGHT),
        (-0.77, 0.42, WHITE),
        (-1.1, 0.36, STEEL),
        (-1.3, 0.22, BLUE_LIGHT),
        (-1.25, 0.0, BLUE_LIGHT),
    ];
    model.tube(Vec2::ZERO, 12, 1.0, &body);
    let ring = [
        (0.16, 0.86, STEEL),
        (0.16, 0.9, BLUE_LIGHT),
        (0.16, 0.915, WHITE),
        (0.12, 1.0, WHITE),
        (0.015, 1.0, WARM_LIGHT),
        (-0.015, 1.0, WHITE),
        (-0.12, 1.0, WHITE),
        (-0.16, 0.915, BLUE_LIGHT),
        (-0.16, 0.9, STEEL),
        (-0.16, 0.86, STEEL),
        (0.16, 0.86, STEEL),
    ];
    model.tube(Vec2::ZERO, 36, 1.0, &ring);

    for spoke in 0..6_u8 {
        let way = Vec2::from_angle(TAU * f32::from(spoke) / 6.0);
        let outline = [(0.2, 0.3), (0.9, 0.07), (0.9, -0.07), (0.2, -0.3)];
        model.wing(outline.map(|(radius, z)| (way * radius).extend(z)), 0.05, STEEL);
        let engine = [
            (-0.55, 0.0, ORANGE),
            (-0.7, 0.1, WHITE),
            (-1.15, 0.11, SOOT),
            (-1.25, 0.08, BLUE_LIGHT),
            (-1.23, 0.0, BLUE_LIGHT),
        ];
        model.tube(way * 0.47, 8, 1.0, &engine);
    }
    model.0
}
