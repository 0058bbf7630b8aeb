//! The tools for trade, war and removal.

use game_window::egui::{Color32, Painter, Pos2, Shape, Stroke, Ui};
use glam::Vec2;
use polyecs_bench::Failure;
use village::{model::neighbours::Stance, rules::orders::Order};

use super::{Tool, Viewer};
use crate::inspect::Seat;

/// A click means a village within so many units of the world, or points of the screen.
const REACH: [f32; 2] = [500.0, 40.0];

const TOOLS: [(Tool, &str, &str); 6] = [
    (Tool::Decree(Some(Stance::Trade)), "Force trade", "Click two villages, and they will trade."),
    (Tool::Decree(Some(Stance::War)), "Force war", "Click two villages, and they will raid each other."),
    (
        Tool::Decree(Some(Stance::Apart)),
        "Cancel both",
        "Click two villages, and they will neither trade nor raid.",
    ),
    (Tool::Decree(None), "Leave to them", "Click two villages, and they will decide for themselves again."),
    (Tool::Remove, "Remove one", "Click a person or a building. A main building takes its village along."),
    (Tool::RemoveVillage, "Remove village", "Click a village."),
];

fn colour(stance: Option<Stance>) -> Color32 {
    match stance {
        Some(Stance::Trade) => Color32::from_rgb(255, 215, 70),
        Some(Stance::War) => Color32::from_rgb(235, 50, 40),
        _ => Color32::WHITE,
    }
}

impl Viewer {
    pub(super) fn neighbour_panel(&mut self, ui: &mut Ui) {
        for row in TOOLS.chunks(2) {
            ui.columns(2, |columns| {
                for (ui, &(tool, name, help)) in columns.iter_mut().zip(row) {
                    if ui.selectable_value(&mut self.tool, tool, name).on_hover_text(help).clicked() {
                        (self.first_village, self.status) = (None, Ok(help.to_owned()));
                    }
                }
            });
        }
    }

    fn village_at(&self, point: Vec2) -> Result<Seat, Failure> {
        let reach = REACH[0].max(REACH[1] / self.camera.zoom());
        let distance = |seat: &Seat| seat.centre.distance(point);
        let nearest = self.game.villages().into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest
            .filter(|seat| distance(seat) < reach)
            .ok_or_else(|| Failure::input("There is no village here."))
    }

    pub(super) fn decree(&mut self, stance: Option<Stance>, point: Vec2) -> Result<String, Failure> {
        let second = self.village_at(point)?;
        let Some(first) = self.first_village.take().filter(|first| first.id != second.id) else {
            self.first_village = Some(second);
            return Ok("Now click the other village.".to_owned());
        };
        if first.land != second.land {
            return Err(Failure::input("Water parts those two, so they cannot meet."));
        }
        self.game.order(Order::Decree([first.id, second.id], stance))?;
        let news = match stance {
            Some(Stance::Trade) => "will trade, when both have goods",
            Some(Stance::War) => "are at war",
            Some(Stance::Apart) => "will keep apart",
            None => "are left to themselves",
        };
        Ok(format!("Villages {} and {} {news}.", first.id.0, second.id.0))
    }

    pub(super) fn remove(&mut self, point: Vec2) -> Result<String, Failure> {
        let id = match self.tool {
            Tool::RemoveVillage => self.village_at(point)?.id,
            _ => self
                .game
                .pick(&self.camera, point)
                .ok_or_else(|| Failure::input("Nobody and no building is here."))?,
        };
        let name =
            self.game.inspect(id).map_or_else(|| format!("Village {}", id.0), |inspection| inspection.title);
        self.game.order(Order::Remove(id))?;
        Ok(format!("{name} is removed."))
    }

    /// Trade is a full line, war a dashed one, and keeping apart a dotted one.
    pub(super) fn draw_decrees(&self, painter: &Painter, point_of: impl Fn(Vec2) -> Pos2) {
        for (ends, stance) in self.game.decrees() {
            let (line, colour) = (ends.map(&point_of), colour(Some(stance)));
            match stance {
                Stance::Trade => _ = painter.line_segment(line, Stroke::new(3.0, colour)),
                Stance::War => painter.extend(Shape::dashed_line(&line, Stroke::new(3.0, colour), 16.0, 8.0)),
                Stance::Apart => painter.extend(Shape::dotted_line(&line, colour, 16.0, 2.0)),
            }
        }
        if let (Tool::Decree(stance), Some(first)) = (self.tool, &self.first_village) {
            painter.circle_stroke(point_of(first.centre), 36.0, Stroke::new(3.0, colour(stance)));
        }
    }
}
