//! The toolbar, the side panel and the status bar.

use std::path::Path;

use game_window::{
    chart,
    egui::{self, CollapsingHeader, ComboBox, RichText, Ui},
};
use polyecs_bench::Failure;
use village::{
    app::cli::read_scenario,
    model::{
        scenario::{NEIGHBOURS, Scenario},
        sources::Source,
        space::{MAX_SIDE, Origin, TILE},
    },
};

use super::{Choice, Tool, Viewer, inspector::game_time};
use crate::game::{self, Beginning};

const SPEEDS: [f32; 5] = [0.25, 1.0, 4.0, 16.0, 64.0];

const TOOLS: [(Tool, &str); 7] = [
    (Tool::Inspect, "Inspect"),
    (Tool::Found, "Found village"),
    (Tool::Plant(Source::Tree), "Tree"),
    (Tool::Plant(Source::Rock), "Rock"),
    (Tool::Plant(Source::Deposit), "Deposit"),
    (Tool::Plant(Source::Deer), "Deer"),
    (Tool::Clear, "Clear"),
];

const SCENARIOS: [(Choice, &str); 3] =
    [(Choice::BuiltIn, "Built in"), (Choice::Neighbours, "Neighbours"), (Choice::File, "From a file")];

fn backend_menu(ui: &mut Ui, id: &str, chosen: &mut &'static str) {
    ComboBox::from_id_salt(id).selected_text(RichText::new(*chosen).strong()).height(400.0).show_ui(
        ui,
        |ui| {
            game::backends()
                .into_iter()
                .for_each(|backend| _ = ui.selectable_value(chosen, backend, backend));
        },
    );
}

impl Viewer {
    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        ui.add_space(3.0);
        ui.horizontal_wrapped(|ui| {
            ui.label("Running on");
            let mut backend = self.game.backend();
            backend_menu(ui, "swap", &mut backend);
            if backend != self.game.backend() {
                self.status = self.swap(backend);
            }

            ui.separator();
            ui.toggle_value(&mut self.pace.is_paused, "Pause").on_hover_text("Space");
            if ui.button("Step").on_hover_text("One tick (full stop)").clicked() {
                self.pace.step();
                ui.ctx().request_repaint();
            }
            for speed in SPEEDS {
                ui.selectable_value(&mut self.pace.speed, speed, format!("{speed}×"));
            }

            ui.separator();
            for (tool, name) in TOOLS {
                ui.selectable_value(&mut self.tool, tool, name);
            }
            ui.separator();
            ui.checkbox(&mut self.has_nights, "Day and night");
        });
        ui.add_space(1.0);
    }

    pub(super) fn status_bar(&self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            let clock = self.game.clock();
            ui.monospace(format!("{}  tick {clock}  {} entities", game_time(clock), self.game.entities()));
            ui.separator();
            match &self.status {
                Ok(news) => ui.label(news),
                Err(failure) => ui.colored_label(egui::Color32::LIGHT_RED, failure.to_string()),
            };
        });
    }

    pub(super) fn side_panel(&mut self, ui: &mut Ui) {
        egui::ScrollArea::vertical().show(ui, |ui| {
            ui.add_space(4.0);
            CollapsingHeader::new("Time per tick")
                .default_open(true)
                .show_unindented(ui, |ui| chart::show(ui, &self.history));
            ui.separator();
            CollapsingHeader::new("Neighbours")
                .default_open(true)
                .show_unindented(ui, |ui| self.neighbour_panel(ui));
            ui.separator();
            CollapsingHeader::new("New world")
                .default_open(true)
                .show_unindented(ui, |ui| self.start_panel(ui));
            ui.separator();
            CollapsingHeader::new("Save and load")
                .default_open(true)
                .show_unindented(ui, |ui| self.file_panel(ui));
        });
    }

    fn start_panel(&mut self, ui: &mut Ui) {
        let draft = &mut self.draft;
        egui::Grid::new("start").num_columns(2).show(ui, |ui| {
            ui.label("Size");
            ComboBox::from_id_salt("size").selected_text(draft.origin.side.to_string()).show_ui(ui, |ui| {
                for side in (0..).map(|doublings| TILE << doublings).take_while(|side| *side <= MAX_SIDE) {
                    ui.selectable_value(&mut draft.origin.side, side, side.to_string());
                }
            });
            ui.end_row();
            ui.label("Seed");
            ui.add(egui::TextEdit::singleline(&mut draft.seed).desired_width(160.0));
            ui.end_row();
            ui.label("Backend");
            backend_menu(ui, "backend", &mut draft.backend);
            ui.end_row();
            ui.label("Scenario");
            ComboBox::from_id_salt("scenario").selected_text(SCENARIOS[draft.scenario as usize].1).show_ui(
                ui,
                |ui| {
                    SCENARIOS.into_iter().for_each(|(choice, name)| {
                        _ = ui.selectable_value(&mut draft.scenario, choice, name)
                    });
                },
            );
            ui.end_row();
            if draft.scenario == Choice::File {
                ui.label("File");
                ui.add(
                    egui::TextEdit::singleline(&mut draft.scenario_file)
                        .hint_text("rules.toml")
                        .desired_width(160.0),
                );
                ui.end_row();
            }
        });
        if ui.button("Start").clicked() {
            self.status = self.start_anew();
        }
    }

    fn start_anew(&mut self) -> Result<String, Failure> {
        let wrong_seed = |_| Failure::input(format!("a seed is a whole number from 0 to {}", u64::MAX));
        let origin =
            Origin { seed: self.draft.seed.trim().parse().map_err(wrong_seed)?, ..self.draft.origin };
        let scenario = match self.draft.scenario {
            Choice::BuiltIn => Scenario::default(),
            Choice::Neighbours => Scenario::edited("neighbours.toml", NEIGHBOURS).map_err(Failure::other)?,
            Choice::File => read_scenario(Path::new(self.draft.scenario_file.trim()))?,
        };
        self.begin(self.draft.backend, Beginning::New(origin, &scenario))?;
        Ok(format!("A new world of side {}, from seed {}.", origin.side, origin.seed))
    }

    fn file_panel(&mut self, ui: &mut Ui) {
        ui.text_edit_singleline(&mut self.file);
        ui.horizontal(|ui| {
            let name = self.file.trim().to_owned();
            let file = Path::new(&name);
            if ui.button("Save").clicked() {
                let saved = polyecs_bench::files::check_writable(file).and_then(|()| self.game.save(file));
                self.status = saved.map(|()| format!("Saved {name}."));
            }
            if ui.button("Load").clicked() {
                self.status = self
                    .begin(self.game.backend(), Beginning::File(file))
                    .map(|()| format!("Loaded {name}."));
            }
        });
    }
}
