//! Tick time as columns, each stacked from its systems' times.

use eframe::egui::{Align2, Color32, FontId, Grid, Rect, RichText, Sense, Stroke, Ui, pos2, vec2};

use crate::history::{COLUMNS, History};

/// For the costliest systems. The others share the last.
const COLOURS: [Color32; 7] = [
    Color32::from_rgb(86, 180, 233),
    Color32::from_rgb(230, 159, 0),
    Color32::from_rgb(0, 178, 130),
    Color32::from_rgb(204, 121, 167),
    Color32::from_rgb(240, 228, 66),
    Color32::from_rgb(213, 94, 0),
    Color32::from_gray(130),
];

fn time(seconds: f32) -> String {
    if seconds < 1e-3 { format!("{:.1} µs", seconds * 1e6) } else { format!("{:.2} ms", seconds * 1e3) }
}

pub fn show(ui: &mut Ui, history: &History) {
    // Ranked over the whole chart, so that the colours seldom change places.
    let total = |system: &usize| history.columns.iter().map(|column| column.per_tick(*system)).sum::<f32>();
    let mut systems: Vec<_> = (0..history.systems.len()).map(|system| (system, total(&system))).collect();
    systems.sort_by(|a, b| b.1.total_cmp(&a.1));
    let systems: Vec<_> = systems.into_iter().map(|(system, _)| system).collect();
    let (named, others) = systems.split_at(systems.len().min(COLOURS.len() - 1));
    let bands: Vec<&[usize]> = named.chunks(1).chain([others]).collect();

    plot(ui, history, &bands);
    let recent = |band: &[usize]| band.iter().map(|system| history.recent(*system)).sum::<f32>();
    Grid::new("systems").num_columns(2).min_col_width(120.0).spacing([8.0, 0.0]).show(ui, |ui| {
        ui.strong("tick");
        ui.label(RichText::new(time(recent(&systems))).monospace().strong());
        ui.end_row();
        for (place, (band, colour)) in
            bands.iter().zip(COLOURS).enumerate().filter(|(_, (band, _))| !band.is_empty())
        {
            let name = named.get(place).map_or("all others", |system| history.systems[*system]);
            let each = band
                .iter()
                .map(|system| format!("{}: {}", history.systems[*system], time(history.recent(*system))));
            ui.colored_label(colour, name).on_hover_text(each.collect::<Vec<_>>().join("\n"));
            ui.monospace(time(recent(band)));
            ui.end_row();
        }
    });
}

fn plot(ui: &mut Ui, history: &History, bands: &[&[usize]]) {
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 150.0), Sense::hover());
    let (area, font) = (response.rect, FontId::proportional(11.0));
    painter.rect_filled(area, 3.0, ui.visuals().extreme_bg_color);

    // A rare slow column is cut off, or it would flatten the others.
    let mut times: Vec<_> = history.columns.iter().map(|column| column.tick_time()).collect();
    times.sort_by(f32::total_cmp);
    let top = (1.5 * times[(times.len() - 1) * 9 / 10]).max(1e-6);

    let width = area.width() / COLUMNS as f32;
    let left = |place: usize| area.left() + place as f32 * width;
    for (place, column) in history.columns.iter().enumerate() {
        let mut bottom = area.bottom();
        for (band, colour) in bands.iter().zip(COLOURS) {
            let height =
                area.height() * band.iter().map(|system| column.per_tick(*system)).sum::<f32>() / top;
            painter.rect_filled(
                Rect::from_x_y_ranges(left(place)..=left(place + 1), bottom - height..=bottom),
                0.0,
                colour,
            );
            bottom -= height;
        }
    }

    let changes =
        history.columns.iter().enumerate().filter_map(|(place, column)| Some((left(place), column.change?)));
    for (number, (x, backend)) in changes.enumerate() {
        painter.vline(x, area.y_range(), Stroke::new(1.0, Color32::WHITE));
        let (align, gap) =
            if x > area.right() - 50.0 { (Align2::RIGHT_TOP, -3.0) } else { (Align2::LEFT_TOP, 3.0) };
        painter.text(
            pos2(x + gap, area.top() + 14.0 + 12.0 * (number % 2) as f32),
            align,
            backend,
            font.clone(),
            Color32::WHITE,
        );
    }
    painter.text(area.right_top() + vec2(-3.0, 1.0), Align2::RIGHT_TOP, time(top), font, Color32::GRAY);
}
