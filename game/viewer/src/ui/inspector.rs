//! The card of the selected person or building.

use std::collections::VecDeque;

use game_window::egui::{self, Rect, Ui};
use polyecs::{messages::AnyMessage, prelude::*};
use village::model::{identity::Id, time::SECOND};

use crate::{
    game::Game,
    inspect::{Inspection, narrate},
};

const LINES: usize = 6;

/// By stable id, which outlasts a change of backend.
pub struct Selection {
    pub id: Id,
    messages: Mailbox<AnyMessage>,
    /// The newest first.
    log: VecDeque<String>,
}

pub fn game_time(clock: u64) -> String {
    let seconds = clock / u64::from(SECOND);
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

fn messages_about(id: Id, game: &dyn Game) -> Mailbox<AnyMessage> {
    game.post().subscribe(AnyMessage::pattern().about(id))
}

impl Selection {
    pub fn new(id: Id, game: &dyn Game) -> Self {
        Self { id, messages: messages_about(id, game), log: VecDeque::new() }
    }

    /// Follows it into another world.
    pub fn subscribe(&mut self, game: &dyn Game) {
        self.messages = messages_about(self.id, game);
    }

    pub fn follow(&mut self, clock: u64) {
        for message in self.messages.read() {
            self.log.push_front(format!("{}  {}", game_time(clock), narrate(&message)));
        }
        self.log.truncate(LINES);
    }

    /// Says whether it is still wanted.
    pub fn show(&self, ui: &Ui, view: Rect, inspection: Option<&Inspection>) -> bool {
        let mut is_open = true;
        let title =
            inspection.map_or_else(|| format!("Number {}", self.id.0), |inspection| inspection.title.clone());
        let card = egui::Window::new(title)
            .id(egui::Id::unique("inspector"))
            .open(&mut is_open)
            .default_width(250.0)
            .collapsible(false)
            .resizable(false);
        card.default_pos(view.left_top() + egui::Vec2::splat(12.0)).constrain_to(view).show(ui.ctx(), |ui| {
            ui.set_width(250.0);
            match inspection {
                Some(inspection) => {
                    _ = egui::Grid::new("facts").num_columns(2).show(ui, |ui| {
                        for (name, value) in &inspection.facts {
                            ui.weak(*name);
                            ui.add(egui::Label::new(value).wrap());
                            ui.end_row();
                        }
                    })
                }
                None => _ = ui.label("No longer in the world."),
            }
            ui.separator();
            ui.weak(if self.log.is_empty() { "Its messages will appear here." } else { "Messages" });
            self.log.iter().for_each(|line| _ = ui.label(line));
        });
        is_open
    }
}
