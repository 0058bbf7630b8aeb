//! Turns the time between frames into whole ticks, so that watching never changes the result.

use std::time::{Duration, Instant};

use polyecs_bench::Failure;

/// Both games have so many ticks in one.
const SECOND: f32 = 60.0;
/// Past this, a frame leaves out the rest of its ticks, so that the window stays responsive.
const TICK_BUDGET: Duration = Duration::from_millis(30);
/// After a longer frame, the game falls behind rather than hurry to catch up.
const LONGEST_FRAME: f32 = 0.25;

pub struct Pace {
    pub is_paused: bool,
    pub speed: f32,
    /// The part of a tick that has passed since the last.
    pub owed: f32,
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

    /// Plays the ticks of a frame that took so long, and says how many.
    pub fn play(
        &mut self,
        seconds: f32,
        mut tick: impl FnMut() -> Result<(), Failure>,
    ) -> Result<u32, Failure> {
        let (due, began, mut played) = (self.ticks_for(seconds), Instant::now(), 0);
        while played < due && began.elapsed() < TICK_BUDGET {
            tick()?;
            played += 1;
        }
        Ok(played)
    }

    fn ticks_for(&mut self, seconds: f32) -> u32 {
        if !self.is_paused {
            self.owed += seconds.min(LONGEST_FRAME) * self.speed * SECOND;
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
