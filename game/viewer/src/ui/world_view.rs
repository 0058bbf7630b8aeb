//! The picture of the world with its minimap, and what the pointer does there.

use game_window::{
    eframe,
    egui::{
        self, Color32, Painter, PointerButton, Pos2, Rect, Response, Sense, Shape, Stroke, StrokeKind, Ui,
    },
    egui_wgpu::{Callback, CallbackResources, CallbackTrait},
    wgpu, window,
};
use glam::Vec2;
use polyecs_bench::Failure;
use village::{
    model::{neighbours::Stance, sources::Source},
    rules::orders::Order,
};

use super::{Selection, Viewer};
use crate::{
    camera::Camera,
    gpu::{Layer, Renderer, Scene},
    inspect::Inspection,
};

/// The radius of the tool that clears, in points.
const BRUSH: f32 = 60.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Inspect,
    Found,
    Plant(Source),
    Clear,
    Decree(Option<Stance>),
    Remove,
    RemoveVillage,
}

impl CallbackTrait for Layer {
    fn paint(
        &self,
        _: egui::PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        resources: &CallbackResources,
    ) {
        resources.get::<Renderer>().into_iter().for_each(|renderer| renderer.draw(pass, *self));
    }
}

/// A camera, and where in the window its view is.
struct Placed(Camera, Rect);

impl Placed {
    fn within(&self, point: Pos2) -> Vec2 {
        Vec2::new(point.x - self.1.left(), point.y - self.1.top())
    }

    fn world_at(&self, point: Pos2) -> Vec2 {
        self.0.to_world(self.within(point))
    }

    fn point_of(&self, world: Vec2) -> Pos2 {
        self.1.min + self.0.to_screen(world).to_array().into()
    }
}

impl Viewer {
    pub(super) fn world_view(&mut self, ui: &mut Ui, frame: &eframe::Frame) {
        let (area, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        self.camera.resize(Vec2::new(area.width(), area.height()));

        let side = (0.28 * area.size().min_elem()).min(300.0).round();
        let corner = area.right_top() + egui::vec2(-side - 12.0, 12.0);
        let minimap =
            Placed(self.camera.overview(side), Rect::from_min_size(corner, egui::Vec2::splat(side)));
        if let Some(point) = ui
            .interact(minimap.1, ui.scope_id().with("minimap"), Sense::click_and_drag())
            .interact_pointer_pos()
        {
            self.camera.look_at(minimap.world_at(point));
        }

        let outcome =
            self.read_pointer(ui, &response).and_then(|()| self.game.gather(&self.camera, &mut self.sprites));
        if let Err(failure) = outcome {
            self.status = Err(failure);
        }
        window::with_renderer(frame, |renderer: &mut Renderer| {
            let (origin, clock, instances) = (self.game.origin(), self.game.clock(), &self.sprites.instances);
            renderer.prepare(&Scene {
                origin,
                camera: &self.camera,
                instances,
                clock,
                has_nights: self.has_nights,
            });
        });

        let (painter, view) = (ui.painter_at(area), Placed(self.camera, area));
        painter.add(Callback::new_paint_callback(area, Layer::World));
        self.draw_decrees(&painter, |world| view.point_of(world));
        if let (Tool::Clear, Some(pointer)) = (self.tool, response.hover_pos()) {
            painter.circle(pointer, BRUSH, Color32::from_black_alpha(30), Stroke::new(1.5, Color32::WHITE));
        }
        if let Some(selection) = &self.selection {
            let inspection = self.game.inspect(selection.id);
            inspection.iter().for_each(|inspection| mark(&painter, &view, inspection));
            if !selection.show(ui, area, inspection.as_ref()) {
                self.selection = None;
            }
        }

        painter.rect_filled(minimap.1.expand(3.0), 3.0, ui.visuals().panel_fill);
        painter.add(Callback::new_paint_callback(minimap.1, Layer::Minimap));
        let [first, last] = self.camera.corners().map(|corner| minimap.point_of(corner));
        let shown = Rect::from_min_max(first, last).expand(1.0).intersect(minimap.1);
        painter.rect_stroke(shown, 0.0, Stroke::new(3.5, Color32::from_black_alpha(150)), StrokeKind::Middle);
        painter.rect_stroke(shown, 0.0, Stroke::new(1.5, Color32::WHITE), StrokeKind::Middle);
    }

    fn read_pointer(&mut self, ui: &Ui, response: &Response) -> Result<(), Failure> {
        const ZOOM_PER_POINT_SCROLLED: f32 = 0.005;

        let view = Placed(self.camera, response.rect);
        self.camera.drag(Vec2::new(response.drag_delta().x, response.drag_delta().y));
        if let Some(pointer) = response.hover_pos() {
            let factor = ui.input(|input| {
                input.zoom_delta() * (input.smooth_scroll_delta().y * ZOOM_PER_POINT_SCROLLED).exp()
            });
            self.camera.zoom_towards(view.within(pointer), factor);
        }

        let click = response.interact_pointer_pos().filter(|_| response.clicked_by(PointerButton::Primary));
        let Some(point) = click.map(|click| view.world_at(click)) else { return Ok(()) };
        let (order, refusal) = match self.tool {
            Tool::Inspect => {
                self.selection =
                    self.game.pick(&self.camera, point).map(|id| Selection::new(id, &*self.game));
                return Ok(());
            }
            Tool::Decree(stance) => return self.decree(stance, point).map(|news| self.status = Ok(news)),
            Tool::Remove | Tool::RemoveVillage => {
                return self.remove(point).map(|news| self.status = Ok(news));
            }
            Tool::Found => (Order::Found(point), "A village cannot stand on water or on a peak."),
            Tool::Plant(source) => (Order::Plant(source, point), "That needs dry land."),
            Tool::Clear => (Order::Clear(point, BRUSH / self.camera.zoom()), ""),
        };
        self.status = if self.game.order(order)? { Ok(String::new()) } else { Err(Failure::input(refusal)) };
        Ok(())
    }
}

/// A ring at its feet, and its path.
fn mark(painter: &Painter, view: &Placed, inspection: &Inspection) {
    let points: Vec<_> = inspection.route.iter().map(|point| view.point_of(*point)).collect();
    let radius = 0.48 * inspection.picture.side(view.0.zoom()) * view.0.zoom();
    for stroke in [Stroke::new(4.5, Color32::from_black_alpha(110)), Stroke::new(2.0, Color32::WHITE)] {
        painter.add(Shape::line(points.clone(), stroke));
        painter.add(Shape::ellipse_stroke(points[0], egui::vec2(radius, 0.32 * radius), stroke));
        points[1..]
            .iter()
            .for_each(|waypoint| _ = painter.circle_filled(*waypoint, stroke.width + 2.0, stroke.color));
    }
}
