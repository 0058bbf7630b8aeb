//! What the pilot sees over the battle.

use game_window::{
    chart,
    egui::{self, Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, Ui, vec2},
};
use glam::Vec3;
use shooter::rules::{
    enemies::{MOTHER_SHIP, WAVE_TICKS, WAVES, hull_after},
    flight::left_of,
    weapons::Level,
};

use super::Viewer;
use crate::round::Round;

pub const BLUE: Color32 = Color32::from_rgb(110, 200, 255);
pub const RED: Color32 = Color32::from_rgb(255, 105, 90);
const GREEN: Color32 = Color32::from_rgb(110, 230, 160);
const TEXT: Color32 = Color32::from_gray(235);
const FAINT: Color32 = Color32::from_gray(175);
const SHADE: Color32 = Color32::from_rgba_premultiplied(4, 7, 14, 190);

const MARGIN: f32 = 16.0;
const GAUGE: egui::Vec2 = vec2(250.0, 62.0);

fn name(level: Level) -> &'static str {
    match level {
        Level::SlowShots => "Slow shots",
        Level::FastShots => "Fast shots",
        Level::Beam => "Beam",
        Level::WideningBeam => "Widening beam",
    }
}

/// A title, a note beside it, and a bar that is full at 1.
fn gauge(painter: &Painter, corner: Pos2, [title, note]: [&str; 2], share: f32, colour: Color32) {
    let frame = Rect::from_min_size(corner, GAUGE);
    let inside = frame.shrink2(vec2(12.0, 7.0));
    painter.rect_filled(frame, 6.0, SHADE);
    painter.text(inside.left_top(), Align2::LEFT_TOP, title, FontId::proportional(17.0), TEXT);
    painter.text(inside.left_bottom(), Align2::LEFT_BOTTOM, note, FontId::proportional(12.5), FAINT);
    let bar = Rect::from_min_size(inside.left_top() + vec2(0.0, 24.0), vec2(inside.width(), 6.0));
    painter.rect_filled(bar, 3.0, Color32::from_white_alpha(28));
    painter.rect_filled(bar.with_max_x(bar.left() + share * bar.width()), 3.0, colour);
}

/// What is still needed for the next weapon, and how much of the way there is done.
pub fn progress(round: &Round) -> (String, f32) {
    let (battle, kills) = (&round.battle, round.sight.score.kills);
    let level = Level::earned(battle, kills);
    let Some(&next) = Level::ALL.get(level as usize + 1) else {
        return ("It widens while you fire".to_owned(), 1.0);
    };
    let (missing, step) = (next.price(battle) - kills, next.price(battle) - level.price(battle));
    let percent = (1e4 * f64::from(missing) / f64::from(battle.enemies)).ceil() / 100.0;
    (
        format!("Destroy {percent:.2}% more for: {}", name(next).to_lowercase()),
        1.0 - missing as f32 / step as f32,
    )
}

/// From above, with the ship's heading up. What is further off sits on the rim.
fn radar(painter: &Painter, middle: Pos2, radius: f32, round: &Round) {
    const RANGE: f32 = 450.0;
    const DOTS: usize = 400;

    let (sight, heading) = (&round.sight, round.sight.controls.heading);
    let dot = |point: Vec3| {
        let way = ((point - sight.ship.position).with_y(0.0) / RANGE).clamp_length_max(0.96);
        middle - vec2(way.dot(left_of(heading)), way.dot(heading)) * radius
    };
    painter.circle(middle, radius, SHADE, Stroke::new(1.0, BLUE.gamma_multiply(0.4)));
    painter.circle_stroke(middle, radius / 2.0, Stroke::new(1.0, BLUE.gamma_multiply(0.15)));
    // By id, so that the same ones show in every frame.
    let every = (sight.enemies.len() / DOTS).next_power_of_two() as u64;
    for enemy in
        sight.enemies.iter().filter(|enemy| enemy.id.wrapping_mul(0x9E37_79B9) >> 16 & (every - 1) == 0)
    {
        painter.rect_filled(Rect::from_center_size(dot(enemy.position), vec2(2.0, 2.0)), 0.0, RED);
    }
    painter.circle_stroke(dot(MOTHER_SHIP), 4.0, Stroke::new(2.0, GREEN));
    let arrow = [vec2(0.0, -6.0), vec2(4.0, 4.0), vec2(-4.0, 4.0)].map(|corner| middle + corner);
    painter.add(egui::Shape::convex_polygon(arrow.into(), TEXT, Stroke::NONE));
}

impl Viewer {
    pub(super) fn display(&self, ui: &Ui, area: Rect) {
        let (painter, inside, round) = (ui.painter(), area.shrink(MARGIN), &self.round);
        let (battle, score) = (&round.battle, &round.sight.score);
        let row = |number: f32| inside.left_top() + vec2(0.0, number * (GAUGE.y + 8.0));

        let (note, share) = progress(round);
        gauge(painter, row(0.0), [name(Level::earned(battle, score.kills)), &note], share, BLUE);
        let hull = hull_after(battle, score.rammings);
        let (note, share) = (format!("Hull {hull} of {}", battle.hull()), hull as f32 / battle.hull() as f32);
        gauge(painter, row(1.0), ["Mother ship", &note], share, if share > 0.3 { GREEN } else { RED });
        let (wave, left) = (score.tick.div_ceil(WAVE_TICKS).clamp(1, WAVES), score.enemies_left(battle));
        let texts = [format!("Wave {wave} of {WAVES}"), format!("Enemies left: {left}")];
        gauge(painter, row(2.0), [&texts[0], &texts[1]], left as f32 / battle.enemies as f32, RED);

        let corner = inside.right_top();
        let rate = format!("{:.0} frames a second", 1.0 / self.frame_time);
        painter.text(corner, Align2::RIGHT_TOP, rate, FontId::proportional(17.0), TEXT);
        let note = format!("on {}, {:.1} ms of CPU to draw", round.backend, 1e3 * self.drawing_time);
        painter.text(corner + vec2(0.0, 22.0), Align2::RIGHT_TOP, note, FontId::proportional(12.5), FAINT);
        radar(painter, inside.right_bottom() - vec2(75.0, 75.0), 75.0, round);

        if self.is_fighting() {
            let aim =
                self.scene.camera.project(round.sight.ship.position + round.sight.controls.heading * 200.0);
            let aim = area.center() + vec2(aim.x, aim.y) * area.height() / 2.0;
            for way in [vec2(1.0, 0.0), vec2(-1.0, 0.0), vec2(0.0, -1.0)] {
                painter.line_segment([aim + way * 9.0, aim + way * 20.0], Stroke::new(2.0, TEXT));
            }
        }
        if self.has_chart {
            egui::Window::new("Time per tick")
                .anchor(Align2::LEFT_BOTTOM, [MARGIN, -MARGIN])
                .collapsible(false)
                .fixed_size([GAUGE.x, 0.0])
                .show(ui.ctx(), |ui| chart::show(ui, &self.history));
        }
    }
}
