//! Turns the time between frames into whole ticks, so that watching never changes the result.

use village::model::time::SECOND;

/// After a longer frame, the game falls behind rather than hurry to catch up.
const LONGEST_FRAME: f32 = 0.25;

pub struct Pace {
    pub is_paused: bool,
    pub speed: f32,
    /// The part of a tick that has passed since the last.
    owed: f32,
    steps: u32,
}

impl Default for Pace {
    fn default() -> Self {
        Self { is_paused: false, speed: 1.0, owed: 0.0, steps: 0 }
    }
}

impl Pace {
    /// Pauses, after one more tick.
    pub fn step(&mut self) {
        self.is_paused = true;
        self.steps += 1;
    }

    pub fn ticks_for(&mut self, seconds: f32) -> u32 {
        if !self.is_paused {
            self.owed += seconds.min(LONGEST_FRAME) * self.speed * SECOND as f32;
        }
        let ticks = self.owed as u32;
        self.owed -= ticks as f32;
        ticks + std::mem::take(&mut self.steps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_is_sixty_ticks_at_any_frame_rate() {
        for frames in [8, 32, 256] {
            let mut pace = Pace { speed: 2.0, ..Pace::default() };
            assert_eq!((0..frames).map(|_| pace.ticks_for(1.0 / frames as f32)).sum::<u32>(), 120);
            assert_eq!(pace.ticks_for(100.0), 30);
            pace.step();
            assert_eq!([pace.ticks_for(1.0), pace.ticks_for(1.0)], [1, 0]);
        }
    }
}
