//! The recent tick times, for the chart.

use std::{collections::VecDeque, time::Duration};

pub const COLUMNS: usize = 120;
/// A column covers this much time on the wall, whatever the game's speed.
const COLUMN_SECONDS: f32 = 0.2;

#[derive(Default)]
pub struct Column {
    /// Of each system, in the order of [`History::systems`].
    seconds: Vec<f32>,
    ticks: u32,
    wall_seconds: f32,
    /// The backend that takes over here.
    pub change: Option<&'static str>,
}

impl Column {
    pub fn per_tick(&self, system: usize) -> f32 {
        self.seconds.get(system).map_or(0.0, |seconds| seconds / self.ticks.max(1) as f32)
    }

    pub fn tick_time(&self) -> f32 {
        (0..self.seconds.len()).map(|system| self.per_tick(system)).sum()
    }
}

pub struct History {
    pub systems: Vec<&'static str>,
    /// Never empty. The last is still being filled.
    pub columns: VecDeque<Column>,
}

impl History {
    pub fn new(backend: &'static str) -> Self {
        Self { systems: Vec::new(), columns: [Column { change: Some(backend), ..Column::default() }].into() }
    }

    pub fn record(&mut self, system: &'static str, time: Duration) {
        let place = self.systems.iter().position(|known| *known == system).unwrap_or_else(|| {
            self.systems.push(system);
            self.systems.len() - 1
        });
        let seconds = &mut self.open().seconds;
        seconds.resize(seconds.len().max(place + 1), 0.0);
        seconds[place] += time.as_secs_f32();
    }

    pub fn end_frame(&mut self, ticks: u32, wall_seconds: f32) {
        let column = self.open();
        column.ticks += ticks;
        column.wall_seconds += wall_seconds;
        if column.ticks > 0 && column.wall_seconds >= COLUMN_SECONDS {
            self.push(None);
        }
    }

    pub fn mark_change(&mut self, backend: &'static str) {
        match self.open().ticks {
            0 => self.open().change = Some(backend),
            _ => self.push(Some(backend)),
        }
    }

    /// A system's time per tick over the last second or so, on the backend now in use.
    pub fn recent(&self, system: usize) -> f32 {
        let since_change = self.columns.iter().rev().position(|column| column.change.is_some());
        let columns = self.columns.iter().rev().take(since_change.map_or(6, |age| (age + 1).min(6)));
        let (seconds, ticks) = columns.fold((0.0, 0), |(seconds, ticks), column| {
            (seconds + column.seconds.get(system).unwrap_or(&0.0), ticks + column.ticks)
        });
        seconds / ticks.max(1) as f32
    }

    fn open(&mut self) -> &mut Column {
        self.columns.back_mut().expect("never empty")
    }

    fn push(&mut self, change: Option<&'static str>) {
        self.columns.push_back(Column { change, ..Column::default() });
        self.columns.drain(..self.columns.len().saturating_sub(COLUMNS));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_column_and_no_average_mixes_two_backends() {
        let mut history = History::new("first");
        history.record("a", Duration::from_secs(6));
        history.record("b", Duration::from_secs(2));
        history.end_frame(2, 0.01);
        history.mark_change("second");
        history.record("b", Duration::from_secs(5));
        history.end_frame(1, 0.01);

        let columns: Vec<_> =
            history.columns.iter().map(|column| (column.change, column.tick_time())).collect();
        assert_eq!(columns, [(Some("first"), 4.0), (Some("second"), 5.0)]);
        assert_eq!([history.recent(0), history.recent(1)], [0.0, 5.0]);
    }
}
