//! The panel for whenever nobody is flying.

use game_window::egui::{self, Align2, Button, Color32, Frame, Grid, RichText, Ui};
use polyecs_bench::__private::Rates;
use shooter::{play, rules::score::Outcome};

use super::{
    Phase, Viewer,
    display::{BLUE, RED},
};

const WIDTH: f32 = 330.0;

const CONTROLS: [[&str; 2]; 7] = [
    ["Fly forward", "W"],
    ["Turn", "A and D"],
    ["Boost", "Space"],
    ["Fire", "Left mouse button"],
    ["Rewind", "Hold R"],
    ["Pause", "P"],
    ["Time per system", "T"],
];

fn table<'a>(ui: &mut Ui, rows: impl IntoIterator<Item = [&'a str; 2]>) {
    Grid::new("rows").min_col_width(0.48 * WIDTH).show(ui, |ui| {
        for [name, value] in rows {
            ui.label(name);
            ui.strong(value);
            ui.end_row();
        }
    });
}

fn measures(ui: &mut Ui, rates: &Rates) {
    let names = [
        "Frames a second: first ten",
        "Lowest after those",
        "Highest",
        "Mean",
        "Use of one core: mean",
        "Peak",
    ];
    table(ui, names.into_iter().zip(&rates.cells()).map(|(name, value)| [name, value]));
}

impl Viewer {
    pub(super) fn menu(&mut self, context: &egui::Context) {
        let (heading, colour, story) = match &self.phase {
            Phase::Fight { .. } if !self.pace.is_paused => return,
            Phase::Fight { .. } => ("Paused", BLUE, "Press P to go on.".to_owned()),
            Phase::Title => {
                let story = "Destroy every enemy before they ram the mother ship to pieces. Kills earn better weapons.";
                ("The shooter", BLUE, story.to_owned())
            }
            Phase::End(Outcome::Won, _) => ("You have won", BLUE, "The last enemy is gone.".to_owned()),
            Phase::End(Outcome::Lost, _) => {
                ("You have lost", RED, "The mother ship is destroyed.".to_owned())
            }
            Phase::Failed(failure) => ("The game has stopped", RED, failure.to_string()),
        };
        let is_title = matches!(self.phase, Phase::Title);
        let (anchor, offset) =
            if is_title { (Align2::LEFT_CENTER, 48.0) } else { (Align2::CENTER_CENTER, 0.0) };
        let frame = Frame::new().fill(Color32::from_rgba_premultiplied(5, 8, 17, 228)).corner_radius(10.0);

        egui::Area::new(egui::Id::unique("menu")).anchor(anchor, [offset, 0.0]).show(context, |ui| {
            frame.inner_margin(20.0).show(ui, |ui| {
                ui.set_width(WIDTH);
                ui.visuals_mut().widgets.noninteractive.fg_stroke.color = Color32::from_gray(185);
                ui.label(RichText::new(heading).size(30.0).color(colour));
                ui.label(story);
                ui.separator();
                match &self.phase {
                    Phase::End(_, Some(rates)) => measures(ui, rates),
                    _ => table(ui, CONTROLS),
                }
                ui.separator();
                ui.horizontal_wrapped(|ui| {
                    ui.label("Play on");
                    play::backends()
                        .into_iter()
                        .for_each(|name| _ = ui.selectable_value(&mut self.backend, name, name));
                });
                ui.add_space(6.0);
                let text =
                    RichText::new(if is_title { "Start (Enter)" } else { "Start again (Enter)" }).size(16.0);
                if ui.add_sized([WIDTH, 34.0], Button::new(text)).clicked() {
                    self.start_fight();
                }
            });
        });
    }
}
