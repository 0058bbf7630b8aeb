use glam::{Vec2, Vec3};
use shooter::play::Sight;

/// The distance of the screen, in halves of its height.
pub const FOCAL_LENGTH: f32 = 1.9;

#[derive(Clone, Copy, Default)]
pub struct Camera {
    pub eye: Vec3,
    pub right: Vec3,
    pub up: Vec3,
    pub ahead: Vec3,
}

impl Camera {
    pub fn looking(eye: Vec3, at: Vec3) -> Self {
        let ahead = (at - eye).normalize();
        let right = ahead.cross(Vec3::Y).normalize();
        Self { eye, right, up: right.cross(ahead), ahead }
    }

    /// Of a point ahead: from the middle of the screen, to the right and down, in halves of its height.
    pub fn project(&self, point: Vec3) -> Vec2 {
        let way = point - self.eye;
        Vec2::new(way.dot(self.right), -way.dot(self.up)) * FOCAL_LENGTH / way.dot(self.ahead)
    }
}

/// What trails behind the ship's controls, which switch at once.
pub struct Chase {
    heading: Vec3,
    /// Of the ship, in radians to the left.
    pub bank: f32,
    pub speed: f32,
}

impl Default for Chase {
    fn default() -> Self {
        Self { heading: Vec3::Z, bank: 0.0, speed: 0.0 }
    }
}

impl Chase {
    pub fn follow(&mut self, sight: &Sight, seconds: f32) {
        let share = 1.0 - (-6.0 * seconds).exp();
        self.heading = self.heading.lerp(sight.controls.heading, share).normalize_or(sight.controls.heading);
        self.bank += (0.55 * f32::from(sight.controls.turn) - self.bank) * share;
        self.speed += (sight.ship.velocity.length() - self.speed) * share;
    }

    pub fn camera(&self, ship: Vec3) -> Camera {
        let eye = ship - self.heading * (12.0 + self.speed / 20.0) + Vec3::Y * 4.4;
        Camera::looking(eye, ship + self.heading * 60.0)
    }
}
