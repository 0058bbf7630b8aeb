//! The window: a title, a fight, and its end.

pub(crate) mod display;
mod menu;

use std::time::{Duration, Instant};

use game_window::{
    eframe,
    egui::{self, Key},
    egui_wgpu::{Callback, CallbackResources, CallbackTrait},
    history::History,
    pace::Pace,
    wgpu, window,
};
use glam::Vec2;
use polyecs_bench::{
    __private::{CpuMeter, Rates},
    Failure,
};
use shooter::rules::{Battle, flight::Input, pilot::Pilot, score::Outcome};

use crate::{
    gpu::Renderer,
    round::Round,
    scene::{Scene, Viewpoint},
};

enum Phase {
    /// The scripted pilot flies in the background.
    Title,
    Fight {
        frame_seconds: Vec<f64>,
        cpu: CpuMeter,
    },
    End(Outcome, Option<Rates>),
    Failed(Failure),
}

struct Viewer {
    phase: Phase,
    round: Round,
    /// Of the next fight.
    backend: &'static str,
    pilot: Pilot,
    pace: Pace,
    history: History,
    has_chart: bool,
    is_rewinding: bool,
    scene: Scene,
    last_frame: Instant,
    /// Running means, in seconds: of a whole frame, and of the CPU's drawing in it.
    frame_time: f32,
    drawing_time: f32,
}

pub fn run(backend: &'static str, battle: Battle, pilot: Pilot) -> Result<(), Failure> {
    let viewer = Viewer {
        phase: Phase::Title,
        round: Round::start(backend, battle, Pilot::Scripted)?,
        backend,
        pilot,
        pace: Pace::default(),
        history: History::new(backend),
        has_chart: false,
        is_rewinding: false,
        scene: Scene::default(),
        last_frame: Instant::now(),
        frame_time: 1.0 / 60.0,
        drawing_time: 0.0,
    };
    window::open("The shooter", viewer, Renderer::new)
}

struct Picture;

impl CallbackTrait for Picture {
    fn paint(
        &self,
        _: egui::PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        all: &CallbackResources,
    ) {
        all.get::<Renderer>().into_iter().for_each(|renderer| renderer.draw(pass));
    }
}

impl eframe::App for Viewer {
    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        let now = Instant::now();
        let time = now - std::mem::replace(&mut self.last_frame, now);
        self.read_keys(ui.ctx());
        if let Err(failure) = self.advance(time) {
            (self.phase, self.pace.is_paused) = (Phase::Failed(failure), true);
        }

        let (area, began) = (ui.max_rect(), Instant::now());
        let is_title = matches!(self.phase, Phase::Title);
        let viewpoint = if is_title { Viewpoint::BesideTheMotherShip } else { Viewpoint::BehindTheShip };
        let pixels = Vec2::new(area.width(), area.height()) * ui.pixels_per_point();
        self.round.look(if self.pace.is_paused { 0.0 } else { time.as_secs_f32() });
        self.scene.compose(&self.round, self.pace.owed, viewpoint);
        window::with_renderer(frame, |renderer: &mut Renderer| {
            renderer.prepare(&self.scene, pixels.round().as_uvec2());
        });
        ui.painter().add(Callback::new_paint_callback(area, Picture));
        self.drawing_time += (began.elapsed().as_secs_f32() - self.drawing_time) * 0.1;
        self.frame_time += (time.as_secs_f32() - self.frame_time) * 0.1;

        if !is_title {
            self.display(ui, area);
        }
        self.menu(ui.ctx());
        ui.ctx().request_repaint();
    }
}

impl Viewer {
    fn is_fighting(&self) -> bool {
        matches!(self.phase, Phase::Fight { .. })
    }

    fn read_keys(&mut self, context: &egui::Context) {
        let pressed = |key| context.input(|input| input.key_pressed(key));
        window::read_fullscreen_keys(context);
        self.has_chart ^= pressed(Key::T);
        self.pace.is_paused ^= self.is_fighting() && (pressed(Key::P) || pressed(Key::Escape));
        self.is_rewinding =
            self.pilot == Pilot::Player && self.is_fighting() && window::is_held(context, [Key::R; 2]);
        // A demo has no title.
        let is_demo_due = self.pilot == Pilot::Scripted && matches!(self.phase, Phase::Title);
        if is_demo_due || pressed(Key::Enter) && (self.pace.is_paused || !self.is_fighting()) {
            self.start_fight();
        }

        if self.pilot == Pilot::Player && !self.pace.is_paused && !matches!(self.phase, Phase::Title) {
            let is_fighting = self.is_fighting();
            let held = |keys| is_fighting && window::is_held(context, keys);
            // A click can begin and end between two frames.
            let fires =
                context.input(|input| input.pointer.primary_down() || input.pointer.primary_pressed());
            let inputs = [
                Input::Thrust(held([Key::W, Key::ArrowUp])),
                Input::Turn(
                    i8::from(held([Key::A, Key::ArrowLeft])) - i8::from(held([Key::D, Key::ArrowRight])),
                ),
                Input::Boost(held([Key::Space; 2])),
                Input::Fire(is_fighting && fires),
            ];
            inputs.into_iter().for_each(|input| self.round.game.send(input));
        }
    }

    fn start_fight(&mut self) {
        self.phase = match Round::start(self.backend, self.round.battle, self.pilot) {
            Ok(round) => {
                (self.round, self.pace, self.history) = (round, Pace::default(), History::new(self.backend));
                Phase::Fight { frame_seconds: Vec::new(), cpu: CpuMeter::start() }
            }
            Err(failure) => Phase::Failed(failure),
        };
    }

    /// The last frame took `time`.
    fn advance(&mut self, time: Duration) -> Result<(), Failure> {
        let is_first_frame = self.round.sight.score.tick == 0;
        match (&mut self.phase, self.round.sight.score.outcome) {
            (Phase::Title, Some(_)) => {
                self.round = Round::start(self.backend, self.round.battle, Pilot::Scripted)?
            }
            (Phase::Fight { frame_seconds, cpu }, Some((outcome, _))) => {
                let cpu = std::mem::replace(cpu, CpuMeter::start()).stop();
                (self.phase, self.pace.is_paused) =
                    (Phase::End(outcome, Rates::of(frame_seconds, cpu)), false);
            }
            (Phase::Fight { frame_seconds, cpu }, None) if !is_first_frame => {
                frame_seconds.push(time.as_secs_f64());
                cpu.sample(self.last_frame);
            }
            _ => {}
        }

        let tick = || match self.is_rewinding {
            true => self.round.game.rewind(),
            false => self.round.game.advance(&mut |system, time| self.history.record(system, time)),
        };
        let played = self.pace.play(time.as_secs_f32(), tick)?;
        self.history.end_frame(played, time.as_secs_f32());
        Ok(())
    }
}
