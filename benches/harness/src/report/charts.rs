//! The report's charts, as SVG. plotters escapes their text.

use std::{error::Error, ops::Range};

use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use super::marks::Mark;
use crate::{
    profile::{self, Profile},
    ranking::Ranked,
    results::{Results, Row},
    table::{Tables, megabytes, name, time},
    verdict::UNVERIFIED,
};

const FONT: (&str, i32) = ("sans-serif", 16);
const WIDTH: u32 = 510;
const WARNING: RGBColor = RGBColor(179, 38, 30);

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// The caption is a part of the picture, so that it goes wherever that is copied.
fn svg(
    (width, height): (u32, u32),
    caption: Option<&str>,
    draw: impl FnOnce(&Canvas<'_>) -> Result<(), Box<dyn Error>>,
) -> Option<String> {
    let (mut text, top) = (String::new(), if caption.is_some() { 22 } else { 0 });
    let canvas = SVGBackend::with_string(&mut text, (width, top + height)).into_drawing_area();
    caption
        .iter()
        .try_for_each(|caption| canvas.draw_text(caption, &TextStyle::from(FONT).color(&WARNING), (0, 4)))
        .ok()?;
    draw(&canvas.margin(top, 0, 0, 0)).ok()?;
    canvas.present().ok()?;
    drop(canvas);
    Some(text)
}

fn font(side: HPos) -> TextStyle<'static> {
    TextStyle::from(FONT).pos(Pos::new(side, VPos::Center))
}

struct Bar {
    /// Left of the bar.
    label: String,
    value: f64,
    spread: Option<[f64; 2]>,
    /// Right of the bar.
    note: String,
    mark: Mark,
}

/// Horizontal bars from zero. `None` stands for a gap between groups.
fn bars(bars: &[Option<Bar>], pitch: i32, caption: Option<&str>) -> Option<String> {
    const LEFT: i32 = 160;
    const LENGTH: f64 = 220.0;
    let largest = bars.iter().flatten().map(|bar| bar.value).fold(0.0, f64::max);
    // A very wide interval runs off the chart, rather than squeeze the bars.
    let end = |bar: &Bar| bar.spread.map_or(bar.value, |[_, high]| high.min(2.0 * largest));
    let longest =
        Some(bars.iter().flatten().map(end).fold(0.0, f64::max)).filter(|longest| *longest > 0.0)?;
    let x = |value: f64| LEFT + (value.min(longest) / longest * LENGTH).round() as i32;

    svg((WIDTH, (bars.len() as i32 * pitch + 12) as u32), caption, |canvas| {
        for (line, bar) in (0..).zip(bars) {
            let Some(bar) = bar else { continue };
            let (y, half) = (6 + line * pitch + pitch / 2, pitch * 2 / 5);
            let corners = [(LEFT, y - half), (x(bar.value).max(LEFT + 1), y + half)];
            canvas.draw(&Rectangle::new(corners, bar.mark.colour.filled()))?;
            if let Some([low, high]) = bar.spread {
                let tick = |value| if value <= longest { 4 } else { 0 };
                let ends =
                    [low, high].map(|value| [(x(value), y - tick(value)), (x(value), y + tick(value))]);
                for line in ends.into_iter().chain([[(x(low), y), (x(high), y)]]) {
                    canvas.draw(&PathElement::new(line, BLACK))?;
                }
            }
            bar.mark.draw(canvas, (LEFT - 12, y))?;
            canvas.draw_text(&bar.label, &font(HPos::Right), (LEFT - 26, y))?;
            canvas.draw_text(&bar.note, &font(HPos::Left), (x(end(bar)) + 8, y))?;
        }
        Ok(())
    })
}

/// The charts of one run.
pub struct Charts<'a> {
    run: &'a Results,
    backends: Vec<&'a str>,
}

impl<'a> Charts<'a> {
    pub fn of(run: &'a Results) -> Self {
        let mut backends = Vec::new();
        for row in &run.results {
            if !backends.contains(&row.backend.as_str()) {
                backends.push(row.backend.as_str());
            }
        }
        Self { run, backends }
    }

    fn mark(&self, backend: &str) -> Mark {
        Mark::of(backend, &self.backends)
    }

    fn bar_per_backend(
        &self,
        tables: &Tables<'_>,
        measure: impl Fn(&Ranked<'_>) -> (f64, Option<[f64; 2]>, String),
    ) -> Option<String> {
        let bar = |ranked: &Ranked<'_>| {
            let ((value, spread, note), backend) = (measure(ranked), &ranked.row.backend);
            Some(Bar { label: name(backend), value, spread, note, mark: self.mark(backend) })
        };
        bars(&tables.ranking.iter().map(bar).collect::<Vec<_>>(), 28, tables.caption)
    }

    pub fn ratios(&self, tables: &Tables<'_>) -> Option<String> {
        self.bar_per_backend(tables, |Ranked { row, ratio, .. }| {
            let interval = ratio.interval.filter(|[low, high]| low < high);
            (ratio.value, interval, format!("{:.2} ({})", ratio.value, time(row.median_seconds)))
        })
    }

    pub fn memory(&self, tables: &Tables<'_>) -> Option<String> {
        self.bar_per_backend(tables, |Ranked { row, .. }| {
            (row.peak_bytes as f64, None, megabytes(row.peak_bytes))
        })
    }

    /// The costliest systems first. The table beside the chart has them all.
    pub fn systems(&self, tables: &Tables<'_>) -> Option<String> {
        const SHOWN: usize = 6;
        let (rows, profiles) = tables.profiles();
        let times = |part| profiles.iter().map(move |profile| profile.seconds(|other| other == part));
        let mut parts: Vec<_> =
            Profile::parts(&profiles).into_iter().map(|part| (part, times(part).sum::<f64>())).collect();
        parts.sort_by(|a, b| b.1.total_cmp(&a.1));

        let mut lines = Vec::new();
        for (part, _) in parts.into_iter().take(SHOWN) {
            lines.extend(rows.iter().zip(times(part)).enumerate().map(|(index, (row, value))| {
                let label = if index == 0 { profile::label(part.0) } else { String::new() };
                let note = format!("{} {}", row.backend, time(value));
                Some(Bar { label, value, spread: None, note, mark: self.mark(&row.backend) })
            }));
            lines.push(None);
        }
        bars(&lines, 18, tables.caption)
    }

    /// On logarithmic axes, where linear cost is a slope of one. It needs two sizes.
    pub fn scaling(&self) -> Option<String> {
        let sizes: Vec<_> = self.run.sizes().into_iter().filter(|size| self.run.is_ranked(*size)).collect();
        let rows = sizes.iter().flat_map(|size| self.run.rows(*size));
        let rows: Vec<_> = rows.filter(|row| row.entities > 0 && row.median_seconds >= 1e-9).collect();
        if rows.iter().all(|row| row.size == rows[0].size) {
            return None;
        }
        let point = |row: &Row| (row.entities as f64, row.median_seconds);
        let range = |axis: fn((f64, f64)) -> f64| {
            let values = || rows.iter().map(|row| axis(point(row)));
            let range = values().fold(f64::MAX, f64::min) / 1.5..values().fold(0.0, f64::max) * 1.5;
            range.clone().log_scale().with_key_points(round_numbers(&range))
        };

        svg((760, 400), sizes.iter().any(|size| !self.run.agree(*size)).then_some(UNVERIFIED), |canvas| {
            let mut chart = ChartBuilder::on(canvas)
                .margin(16)
                .margin_right(190)
                .x_label_area_size(46)
                .y_label_area_size(70)
                .build_cartesian_2d(range(|(x, _)| x), range(|(_, y)| y))?;
            chart
                .configure_mesh()
                .x_desc("entities")
                .x_label_formatter(&|entities| format!("{entities:.0}"))
                .y_label_formatter(&|seconds| time(*seconds))
                .label_style(FONT)
                .bold_line_style(RGBColor(225, 225, 225))
                .draw()?;
            for (y, backend) in (28..).step_by(24).zip(&self.backends) {
                let mark = self.mark(backend);
                canvas.draw(&PathElement::new([(590, y), (626, y)], mark.colour.stroke_width(2)))?;
                mark.draw(canvas, (608, y))?;
                canvas.draw_text(&name(backend), &font(HPos::Left), (634, y))?;
                let points = rows.iter().filter(|row| row.backend == *backend).map(|row| point(row));
                chart.draw_series(LineSeries::new(points, mark.colour.stroke_width(2)))?;
            }
            for row in &rows {
                let ((x, y), (left, top)) = (chart.backend_coord(&point(row)), canvas.get_base_pixel());
                self.mark(&row.backend).draw(canvas, (x - left, y - top))?;
            }
            Ok(())
        })
    }
}

/// The marks of a logarithmic axis. plotters's own run into each other.
fn round_numbers(range: &Range<f64>) -> Vec<f64> {
    let factors: &[f64] = if range.end / range.start < 1e3 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let all = (-10..20).flat_map(|power| factors.iter().map(move |factor| factor * 10_f64.powi(power)));
    all.filter(|number| range.contains(number)).collect()
}
