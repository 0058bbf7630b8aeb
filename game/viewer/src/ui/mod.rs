//! The window.

mod inspector;
mod neighbours;
mod panels;
mod world_view;

use std::{path::PathBuf, time::Instant};

use game_window::{
    eframe,
    egui::{self, Key},
    history::History,
    pace::Pace,
    window,
};
use polyecs_bench::Failure;
use village::model::space::Origin;

use self::{inspector::Selection, world_view::Tool};
use crate::{
    camera::{Camera, START_ZOOM},
    game::{self, Beginning, Game},
    gpu::{self, Renderer},
    inspect::Seat,
    sprites::Sprites,
};

struct Viewer {
    game: Box<dyn Game>,
    camera: Camera,
    pace: Pace,
    history: History,
    sprites: Sprites,
    tool: Tool,
    selection: Option<Selection>,
    /// Of the two that a decree needs.
    first_village: Option<Seat>,
    has_nights: bool,
    /// What the start panel would make.
    draft: Draft,
    file: String,
    /// The outcome of the last thing asked for.
    status: Result<String, Failure>,
}

struct Draft {
    origin: Origin,
    seed: String,
    backend: &'static str,
    scenario: Choice,
    scenario_file: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    BuiltIn,
    Neighbours,
    File,
}

pub fn run(
    game: Box<dyn Game>,
    camera: Camera,
    scenario_file: Option<&PathBuf>,
    file: Option<&PathBuf>,
) -> Result<(), Failure> {
    let viewer = Viewer {
        camera,
        pace: Pace::default(),
        history: History::new(game.backend()),
        sprites: Sprites::default(),
        tool: Tool::Inspect,
        selection: None,
        first_village: None,
        has_nights: true,
        draft: Draft {
            origin: game.origin(),
            seed: game.origin().seed.to_string(),
            backend: game.backend(),
            scenario: if scenario_file.is_some() { Choice::File } else { Choice::BuiltIn },
            scenario_file: scenario_file.map(|file| file.display().to_string()).unwrap_or_default(),
        },
        file: file.map_or("village.save".to_owned(), |file| file.display().to_string()),
        status: Ok(
            "Drag or WASD to pan, scroll to zoom, click to inspect. Space pauses, F11 fills the screen."
                .to_owned(),
        ),
        game,
    };
    window::open("The village", viewer, Renderer::new).map_err(gpu::unavailable)
}

impl eframe::App for Viewer {
    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        let seconds = ui.input(|input| input.stable_dt);
        if !ui.ctx().egui_wants_keyboard_input() {
            self.read_keys(ui.ctx(), seconds);
        }
        if let Err(failure) = self.advance(seconds) {
            (self.pace.is_paused, self.status) = (true, Err(failure));
        }

        egui::Panel::top("toolbar").show(ui, |ui| self.toolbar(ui));
        egui::Panel::bottom("status").show(ui, |ui| self.status_bar(ui));
        egui::Panel::left("side").resizable(false).exact_size(270.0).show(ui, |ui| self.side_panel(ui));
        egui::CentralPanel::no_frame().show(ui, |ui| self.world_view(ui, frame));
        if !self.pace.is_paused {
            ui.ctx().request_repaint();
        }
    }
}

impl Viewer {
    fn read_keys(&mut self, context: &egui::Context, seconds: f32) {
        const PAN_POINTS_PER_SECOND: f32 = 700.0;

        let pressed = |key| context.input(|input| input.key_pressed(key));
        let held = |keys| f32::from(window::is_held(context, keys));
        let direction = glam::Vec2::new(
            held([Key::A, Key::ArrowLeft]) - held([Key::D, Key::ArrowRight]),
            held([Key::W, Key::ArrowUp]) - held([Key::S, Key::ArrowDown]),
        );
        if direction != glam::Vec2::ZERO {
            self.camera.drag(direction * PAN_POINTS_PER_SECOND * seconds.min(0.1));
            context.request_repaint();
        }
        self.pace.is_paused ^= pressed(Key::Space);
        if pressed(Key::Period) {
            self.pace.step();
        }
        window::read_fullscreen_keys(context);
        if pressed(Key::Escape) {
            (self.selection, self.tool) = (None, Tool::Inspect);
        }
    }

    fn advance(&mut self, seconds: f32) -> Result<(), Failure> {
        let played = self.pace.play(seconds, || {
            self.game.tick(&mut |system, time| self.history.record(system, time))?;
            self.selection.iter_mut().for_each(|selection| selection.follow(self.game.clock()));
            Ok(())
        })?;
        self.history.end_frame(played, seconds);
        Ok(())
    }

    /// If it fails, the running game is as it was.
    fn begin(&mut self, backend: &str, beginning: Beginning<'_>) -> Result<(), Failure> {
        self.game = game::start(backend, beginning)?;
        self.camera = Camera::new(self.game.home(), START_ZOOM, self.camera.size(), self.game.origin().side);
        (self.history, self.selection, self.first_village) = (History::new(self.game.backend()), None, None);
        Ok(())
    }

    fn swap(&mut self, backend: &'static str) -> Result<String, Failure> {
        let began = Instant::now();
        let moved = self.game.moved_to(backend)?;
        let milliseconds = began.elapsed().as_millis();
        let checksum = self.game.checksum();
        if moved.checksum() != checksum {
            return Err(Failure::other(format!(
                "the world would not be the same on {backend}, so it stays here"
            )));
        }
        let from = std::mem::replace(&mut self.game, moved).backend();
        self.history.mark_change(backend);
        self.selection.iter_mut().for_each(|selection| selection.subscribe(&*self.game));
        Ok(format!(
            "Moved from {from} to {backend} in {milliseconds} ms. The checksum is {checksum} on both."
        ))
    }
}
