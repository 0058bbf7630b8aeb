//! A window with egui on top of a renderer's picture.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
};

use eframe::{
    egui::{self, Key, ViewportCommand},
    wgpu,
};
use glam::Vec2;
use polyecs_bench::Failure;

use crate::gpu::{Gpu, no_adapter};

/// At the start, and of a screenshot.
pub const WINDOW: Vec2 = Vec2::new(1280.0, 720.0);

/// Returns when it is closed. Paint callbacks find the renderer among their resources.
pub fn open<R: Send + Sync + 'static>(
    title: &str,
    app: impl eframe::App,
    renderer: fn(&Gpu, wgpu::TextureFormat) -> R,
) -> Result<(), Failure> {
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size(WINDOW.to_array())
        .with_min_inner_size([640.0, 400.0]);
    let has_opened = Cell::new(false);
    let create = Box::new(|context: &eframe::CreationContext<'_>| {
        let state = context.wgpu_render_state.as_ref().ok_or("wgpu is not in use")?;
        let gpu = Gpu { device: state.device.clone(), queue: state.queue.clone() };
        state.renderer.write().callback_resources.insert(renderer(&gpu, state.target_format));
        context.egui_ctx.set_theme(egui::Theme::Dark);
        has_opened.set(true);
        Ok(Box::new(app) as Box<dyn eframe::App>)
    });

    let options = eframe::NativeOptions { viewport, ..Default::default() };
    // winit panics where one of the system's libraries is missing.
    match panic::catch_unwind(AssertUnwindSafe(|| eframe::run_native(title, options, create))) {
        Ok(Ok(())) => Ok(()),
        Ok(Err(eframe::Error::Wgpu(error))) => Err(no_adapter(error)),
        Ok(Err(error)) => Err(Failure::other(format!(
            "there is no display to open a window on ({})",
            without_source_path(&error)
        ))),
        Err(_) if !has_opened.get() => Err(Failure::other("the window cannot be opened (see above)")),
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

pub fn with_renderer<R: Send + Sync + 'static>(frame: &eframe::Frame, update: impl FnOnce(&mut R)) {
    if let Some(state) = frame.wgpu_render_state()
        && let Some(renderer) = state.renderer.write().callback_resources.get_mut()
    {
        update(renderer);
    }
}

/// F11 fills the screen, and it or Esc goes back.
pub fn read_fullscreen_keys(context: &egui::Context) {
    let pressed = |key| context.input(|input| input.key_pressed(key));
    let is_full = context.input(|input| input.viewport().fullscreen.unwrap_or(false));
    if pressed(Key::F11) || is_full && pressed(Key::Escape) {
        context.send_viewport_cmd(ViewportCommand::Fullscreen(!is_full));
    }
}

/// Whether one of them is down.
pub fn is_held(context: &egui::Context, keys: [Key; 2]) -> bool {
    context.input(|input| keys.iter().any(|key| input.key_down(*key)))
}
