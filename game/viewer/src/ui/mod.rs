//! The window.

mod chart;
mod inspector;
mod panels;
mod world_view;

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    path::PathBuf,
    time::{Duration, Instant},
};

use eframe::egui::{self, Key, ViewportCommand};
use polyecs_bench::Failure;
use village::model::{scenario::Scenario, space::Origin};

use self::{inspector::Selection, world_view::Tool};
use crate::{
    camera::{Camera, START_ZOOM},
    cli::WINDOW,
    game::{self, Beginning, Game},
    gpu::{self, Gpu, Renderer},
    history::History,
    pace::Pace,
    sprites::Sprites,
};

/// Past this, a frame leaves out the rest of its ticks, so that the window stays responsive.
const TICK_BUDGET: Duration = Duration::from_millis(30);

struct Viewer {
    game: Box<dyn Game>,
    camera: Camera,
    pace: Pace,
    history: History,
    sprites: Sprites,
    tool: Tool,
    selection: Option<Selection>,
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
    scenario: Scenario,
}

pub fn run(
    game: Box<dyn Game>,
    camera: Camera,
    scenario: Scenario,
    file: Option<&PathBuf>,
) -> Result<(), Failure> {
    let viewer = Viewer {
        camera,
        pace: Pace::default(),
        history: History::new(game.backend()),
        sprites: Sprites::default(),
        tool: Tool::Inspect,
        selection: None,
        has_nights: true,
        draft: Draft {
            origin: game.origin(),
            seed: game.origin().seed.to_string(),
            backend: game.backend(),
            scenario,
        },
        file: file.map_or("village.save".to_owned(), |file| file.display().to_string()),
        status: Ok(
            "Drag or WASD to pan, scroll to zoom, click to inspect. Space pauses, F11 fills the screen."
                .to_owned(),
        ),
        game,
    };
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size(WINDOW.to_array())
        .with_min_inner_size([640.0, 400.0]);
    let has_opened = Cell::new(false);
    let create = Box::new(|context: &eframe::CreationContext<'_>| {
        let state = context.wgpu_render_state.as_ref().ok_or("wgpu is not in use")?;
        let gpu = Gpu { device: state.device.clone(), queue: state.queue.clone() };
        state.renderer.write().callback_resources.insert(Renderer::new(&gpu, state.target_format));
        context.egui_ctx.set_theme(egui::Theme::Dark);
        has_opened.set(true);
        Ok(Box::new(viewer) as Box<dyn eframe::App>)
    });

    let options = eframe::NativeOptions { viewport, ..Default::default() };
    // winit panics where one of the system's libraries is missing.
    match panic::catch_unwind(AssertUnwindSafe(|| eframe::run_native("The village", options, create))) {
        Ok(Ok(())) => Ok(()),
        Ok(Err(eframe::Error::Wgpu(error))) => Err(gpu::unavailable("there is no graphics adapter", error)),
        Ok(Err(error)) => {
            Err(gpu::unavailable("there is no display to open a window on", without_source_path(&error)))
        }
        Err(_) if !has_opened.get() => Err(gpu::unavailable("the window cannot be opened", "see above")),
        Err(payload) => panic::resume_unwind(payload),
    }
}

/// winit starts its messages with the place in its own source.
fn without_source_path(error: &eframe::Error) -> String {
    let message = error.to_string();
    message
        .rsplit_once(".rs:")
        .and_then(|(_, rest)| rest.split_once(": "))
        .map_or(&*message, |(_, cause)| cause)
        .to_owned()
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
        let held =
            |keys: [Key; 2]| f32::from(context.input(|input| keys.iter().any(|key| input.key_down(*key))));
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
        let is_full = context.input(|input| input.viewport().fullscreen.unwrap_or(false));
        if pressed(Key::F11) || is_full && pressed(Key::Escape) {
            context.send_viewport_cmd(ViewportCommand::Fullscreen(!is_full));
        }
        if pressed(Key::Escape) {
            (self.selection, self.tool) = (None, Tool::Inspect);
        }
    }

    fn advance(&mut self, seconds: f32) -> Result<(), Failure> {
        let (due, began, mut played) = (self.pace.ticks_for(seconds), Instant::now(), 0);
        while played < due && began.elapsed() < TICK_BUDGET {
            self.game.tick(&mut |system, time| self.history.record(system, time))?;
            self.selection.iter_mut().for_each(|selection| selection.follow(self.game.clock()));
            played += 1;
        }
        self.history.end_frame(played, seconds);
        Ok(())
    }

    /// If it fails, the running game is as it was.
    fn begin(&mut self, backend: &str, beginning: Beginning<'_>) -> Result<(), Failure> {
        self.game = game::start(backend, beginning)?;
        self.camera = Camera::new(self.game.home(), START_ZOOM, self.camera.size(), self.game.origin().side);
        (self.history, self.selection) = (History::new(self.game.backend()), None);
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
