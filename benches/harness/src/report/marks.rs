//! Each backend's colour and mark. The mark alone tells it from the others.

use std::f64::consts::TAU;

use plotters::prelude::*;
use polyecs::BACKENDS;

use crate::design;

/// Seven of Okabe and Ito's colours and Paul Tol's wine and indigo, which stay apart for colour-blind readers.
const PALETTE: [RGBColor; 9] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
    RGBColor(240, 228, 66),
    RGBColor(136, 34, 85),
    RGBColor(51, 34, 136),
];
const GREYS: [RGBColor; 3] = [RGBColor(130, 130, 130), RGBColor(175, 175, 175), RGBColor(90, 90, 90)];
const OUTLINE: RGBColor = RGBColor(34, 34, 34);

/// A regular figure: its number of corners, how far it is turned, its radius, and that between two corners of a star.
type Shape = (u32, f64, f64, Option<f64>);

/// A circle, a square, a triangle, a diamond, a triangle on its tip, a star, two crosses, and a star of three points.
const SHAPES: [Shape; 9] = [
    (20, 0.0, 6.0, None),
    (4, 0.5, 7.0, None),
    (3, 0.0, 8.0, None),
    (4, 0.0, 7.0, None),
    (3, 0.5, 8.0, None),
    (5, 0.0, 8.0, Some(3.5)),
    (4, 0.0, 8.0, Some(2.5)),
    (4, 0.5, 8.5, Some(2.5)),
    (3, 0.0, 9.0, Some(2.5)),
];

#[derive(Clone, Copy)]
pub struct Mark {
    pub colour: RGBColor,
    shape: Shape,
    is_hollow: bool,
}

impl Mark {
    /// A library has the same mark in every report. Others get hollow grey ones, in their order among `all`.
    pub fn of(backend: &str, all: &[&str]) -> Self {
        if let Some(place) = BACKENDS.iter().position(|known| known.name == backend) {
            return Self {
                colour: PALETTE[place % PALETTE.len()],
                shape: SHAPES[place % SHAPES.len()],
                is_hollow: false,
            };
        }
        let others = all.iter().filter(|other| design::lookup(other).is_none());
        let place = others.take_while(|other| **other != backend).count();
        Self { colour: GREYS[place % GREYS.len()], shape: SHAPES[place % SHAPES.len()], is_hollow: true }
    }

    pub fn draw<DB: DrawingBackend>(
        self,
        canvas: &DrawingArea<DB, plotters::coord::Shift>,
        (x, y): (i32, i32),
    ) -> Result<(), DrawingAreaErrorKind<DB::ErrorType>> {
        let (corners, turn, outer, inner) = self.shape;
        let point = |corner: f64, radius: f64| {
            let (sin, cos) = (TAU * (corner + turn) / f64::from(corners)).sin_cos();
            (x + (radius * sin).round() as i32, y - (radius * cos).round() as i32)
        };
        let mut points = Vec::new();
        for corner in (0..=corners).map(f64::from) {
            points.push(point(corner, outer));
            points.extend(inner.map(|inner| point(corner + 0.5, inner)));
        }
        let fill = if self.is_hollow { WHITE } else { self.colour };
        if corners > 8 {
            canvas.draw(&Circle::new((x, y), outer as i32, fill.filled()))?;
            return canvas.draw(&Circle::new((x, y), outer as i32, OUTLINE));
        }
        canvas.draw(&Polygon::new(points.clone(), fill.filled()))?;
        canvas.draw(&PathElement::new(points, OUTLINE))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_backends_share_a_mark_or_a_colour() {
        let all: Vec<_> = BACKENDS.iter().map(|known| known.name).chain(["objects", "own"]).collect();
        let marks: Vec<_> = all.iter().map(|backend| Mark::of(backend, &all)).collect();
        for (place, mark) in marks.iter().enumerate() {
            for other in &marks[..place] {
                assert!(
                    mark.colour != other.colour
                        && (mark.shape, mark.is_hollow) != (other.shape, other.is_hollow)
                );
            }
        }
    }
}
