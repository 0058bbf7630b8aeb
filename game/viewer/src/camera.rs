//! Which part of the world is shown. The screen is measured in points, from the view's top left.

use glam::Vec2;

pub const START_ZOOM: f32 = 0.9;
pub const MAX_ZOOM: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    centre: Vec2,
    /// Points per unit.
    zoom: f32,
    size: Vec2,
    side: f32,
}

impl Camera {
    pub fn new(centre: Vec2, zoom: f32, size: Vec2, side: u32) -> Self {
        let mut camera = Self { centre, zoom, size, side: side as f32 };
        camera.resize(size);
        camera
    }

    /// The whole world, in a square.
    pub fn overview(&self, points: f32) -> Self {
        Self::new(Vec2::ZERO, 0.0, Vec2::splat(points), self.side as u32)
    }

    pub fn zoom(&self) -> f32 {
        self.zoom
    }

    pub fn size(&self) -> Vec2 {
        self.size
    }

    pub fn to_world(&self, screen: Vec2) -> Vec2 {
        self.centre + (screen - self.size / 2.0) / self.zoom
    }

    pub fn to_screen(&self, world: Vec2) -> Vec2 {
        (world - self.centre) * self.zoom + self.size / 2.0
    }

    /// The top left and the bottom right, in the world.
    pub fn corners(&self) -> [Vec2; 2] {
        [Vec2::ZERO, self.size].map(|corner| self.to_world(corner))
    }

    pub fn resize(&mut self, size: Vec2) {
        self.size = size.max(Vec2::ONE);
        self.zoom_towards(self.size / 2.0, 1.0);
    }

    /// Along an axis that shows the whole world, it stays in the middle.
    pub fn look_at(&mut self, centre: Vec2) {
        let margin = (self.size / (2.0 * self.zoom)).min(Vec2::splat(self.side / 2.0));
        self.centre = centre.clamp(margin, self.side - margin);
    }

    /// Moves the world along with a pointer.
    pub fn drag(&mut self, points: Vec2) {
        self.look_at(self.centre - points / self.zoom);
    }

    /// What is under the cursor stays there.
    pub fn zoom_towards(&mut self, cursor: Vec2, factor: f32) {
        let widest = (self.size.min_element() / self.side).min(MAX_ZOOM);
        self.zoom = self.zoom.clamp(widest, MAX_ZOOM);
        let under_cursor = self.to_world(cursor);
        self.zoom = (self.zoom * factor).clamp(widest, MAX_ZOOM);
        self.look_at(self.centre + under_cursor - self.to_world(cursor));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_keeps_the_cursors_spot_and_the_world_in_view() {
        let mut camera = Camera::new(Vec2::splat(4000.0), 1.0, Vec2::new(800.0, 400.0), 8000);
        let cursor = Vec2::new(600.0, 100.0);
        camera.zoom_towards(cursor, 2.0);
        assert_eq!(camera.to_world(cursor), Vec2::new(4200.0, 3900.0));
        assert_eq!(camera.to_screen(Vec2::new(4200.0, 3900.0)), cursor);

        camera.drag(Vec2::new(1e9, -1e9));
        assert_eq!(camera.corners(), [Vec2::new(0.0, 7800.0), Vec2::new(400.0, 8000.0)]);
        camera.zoom_towards(cursor, 0.0);
        assert_eq!(camera.corners(), [Vec2::new(-4000.0, 0.0), Vec2::new(12_000.0, 8000.0)]);
        camera.resize(Vec2::ZERO);
        assert!(camera.corners()[0].is_finite());
    }
}
