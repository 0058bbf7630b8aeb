//! The report's charts, as SVG. plotters escapes their text.

use std::{error::Error, ops::Range};

use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use crate::{
    design,
    results::{Ranked, Results, Row},
    table::{megabytes, name, time},
};

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const PALETTE: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
    RGBColor(240, 228, 66),
    RGBColor(90, 90, 90),
];
const FONT: (&str, i32) = ("sans-serif", 16);
const WIDTH: u32 = 510;

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;

fn backends(run: &Results) -> Vec<&str> {
    let mut names: Vec<&str> = Vec::new();
    for row in &run.results {
        if !names.contains(&row.backend.as_str()) {
            names.push(&row.backend);
        }
    }
    names
}

/// Each storage design has one colour.
fn colour(backend: &str) -> RGBColor {
    PALETTE[design::place(backend).0 % PALETTE.len()]
}

fn svg(
    width: u32,
    height: u32,
    draw: impl FnOnce(&Canvas<'_>) -> Result<(), Box<dyn Error>>,
) -> Option<String> {
    let mut text = String::new();
    let canvas = SVGBackend::with_string(&mut text, (width, height)).into_drawing_area();
    draw(&canvas).ok()?;
    canvas.present().ok()?;
    drop(canvas);
    Some(text)
}

struct Bar {
    /// Left of the bar.
    label: String,
    value: f64,
    spread: Option<[f64; 2]>,
    /// Right of the bar.
    note: String,
    colour: RGBColor,
}

/// Horizontal bars from zero. `None` stands for a gap between groups.
fn bars(bars: &[Option<Bar>], pitch: i32) -> Option<String> {
    const LEFT: i32 = 140;
    const LENGTH: f64 = 240.0;
    let end = |bar: &Bar| bar.spread.map_or(bar.value, |[_, high]| high);
    let longest = bars.iter().flatten().map(end).fold(0.0, f64::max);
    if longest <= 0.0 {
        return None;
    }
    let x = |value: f64| LEFT + (value / longest * LENGTH).round() as i32;
    let font = |side| TextStyle::from(FONT).pos(Pos::new(side, VPos::Center));

    svg(WIDTH, (bars.len() as i32 * pitch + 12) as u32, |canvas| {
        for (line, bar) in (0..).zip(bars) {
            let Some(bar) = bar else { continue };
            let (y, half) = (6 + line * pitch + pitch / 2, pitch * 2 / 5);
            canvas.draw(&Rectangle::new(
                [(LEFT, y - half), (x(bar.value).max(LEFT + 1), y + half)],
                bar.colour.filled(),
            ))?;
            if let Some([low, high]) = bar.spread.map(|spread| spread.map(x)) {
                canvas.draw(&PathElement::new(
                    [(low, y - 4), (low, y + 4), (low, y), (high, y), (high, y - 4), (high, y + 4)],
                    BLACK,
                ))?;
            }
            canvas.draw_text(&bar.label, &font(HPos::Right), (LEFT - 8, y))?;
            canvas.draw_text(&bar.note, &font(HPos::Left), (x(end(bar)) + 8, y))?;
        }
        Ok(())
    })
}

/// The colours of the run's storage designs.
pub fn key(run: &Results) -> Option<String> {
    let mut backends = backends(run);
    backends.sort_by_key(|backend| design::place(backend));
    let designs: Vec<_> = backends.chunk_by(|a, b| design::of(a) == design::of(b)).collect();
    svg(760, 22 * designs.len() as u32 + 4, |canvas| {
        for (y, backends) in (0..).step_by(22).zip(&designs) {
            canvas.draw(&Rectangle::new([(0, y + 4), (24, y + 18)], colour(backends[0]).filled()))?;
            canvas.draw_text(
                &format!("{}: {}", design::label(backends[0]), backends.join(", ")),
                &FONT.into(),
                (32, y + 4),
            )?;
        }
        Ok(())
    })
}

fn bar_per_backend(
    ranking: &[Ranked<'_>],
    measure: impl Fn(&Row) -> (f64, Option<[f64; 2]>, String),
) -> Option<String> {
    let bar = |ranked: &Ranked<'_>| {
        let ((value, spread, note), backend) = (measure(ranked.row), &ranked.row.backend);
        Some(Bar { label: name(backend), value, spread, note, colour: colour(backend) })
    };
    bars(&ranking.iter().map(bar).collect::<Vec<_>>(), 28)
}

pub fn ranking(ranking: &[Ranked<'_>]) -> Option<String> {
    bar_per_backend(ranking, |row| {
        (row.median_seconds, Some([row.low_seconds, row.high_seconds]), time(row.median_seconds))
    })
}

pub fn memory(ranking: &[Ranked<'_>]) -> Option<String> {
    bar_per_backend(ranking, |row| (row.peak_bytes as f64, None, megabytes(row.peak_bytes)))
}

/// The costliest systems first. The table beside the chart has them all.
pub fn systems(rows: &[&Row]) -> Option<String> {
    const SHOWN: usize = 6;
    let seconds = |row: &Row, place: usize| row.systems.get(place).map_or(0.0, |system| system.seconds);
    let total = |place: usize| rows.iter().map(|row| seconds(row, place)).sum::<f64>();
    let names = &rows.first()?.systems;
    let mut places: Vec<_> = (0..names.len()).collect();
    places.sort_by(|a, b| total(*b).total_cmp(&total(*a)));

    let mut lines = Vec::new();
    for place in places.into_iter().take(SHOWN) {
        lines.extend(rows.iter().enumerate().map(|(index, row)| {
            let label = if index == 0 { names[place].name.clone() } else { String::new() };
            let value = seconds(row, place);
            Some(Bar {
                label,
                value,
                spread: None,
                note: format!("{} {}", row.backend, time(value)),
                colour: colour(&row.backend),
            })
        }));
        lines.push(None);
    }
    bars(&lines, 16)
}

/// The marks of a logarithmic axis. plotters's own run into each other.
fn round_numbers(range: &Range<f64>) -> Vec<f64> {
    let factors: &[f64] = if range.end / range.start < 1e3 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let all = (-10..20).flat_map(|power| factors.iter().map(move |factor| factor * 10_f64.powi(power)));
    all.filter(|number| range.contains(number)).collect()
}

/// On logarithmic axes, where linear cost is a slope of one. It needs two sizes.
pub fn scaling(run: &Results) -> Option<String> {
    let ranked: Vec<_> = run
        .sizes()
        .into_iter()
        .filter(|size| run.ranking(*size).is_some())
        .flat_map(|size| run.rows(size))
        .collect();
    let rows: Vec<_> =
        ranked.into_iter().filter(|row| row.entities > 0 && row.median_seconds >= 1e-9).collect();
    if rows.iter().all(|row| row.size == rows[0].size) {
        return None;
    }
    let point = |row: &Row| (row.entities as f64, row.median_seconds);
    let range = |axis: fn((f64, f64)) -> f64| {
        let values = || rows.iter().map(|row| axis(point(row)));
        let range = values().fold(f64::MAX, f64::min) / 1.5..values().fold(0.0, f64::max) * 1.5;
        range.clone().log_scale().with_key_points(round_numbers(&range))
    };

    svg(760, 400, |canvas| {
        let mut chart = ChartBuilder::on(canvas)
            .margin(16)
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
        for backend in backends(run) {
            // Within a design, each backend is paler than the one before.
            let style = colour(backend)
                .mix(1.0 / (1.0 + 0.7 * design::place(backend).1 as f64))
                .filled()
                .stroke_width(2);
            let points = rows.iter().filter(|row| row.backend == backend).map(|row| point(row));
            let line = chart.draw_series(LineSeries::new(points, style).point_size(3))?;
            line.label(name(backend)).legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperLeft)
            .label_font(FONT)
            .background_style(WHITE)
            .draw()?;
        Ok(())
    })
}
