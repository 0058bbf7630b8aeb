//! Outlined shapes on a canvas of 100 by 100. Colours are `0xRRGGBB`.

use tiny_skia::{FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, Transform};

pub const INK: u32 = 0x2B211C;
/// `sprites.wgsl` keeps this colour bright at night.
pub const LIGHT: u32 = 0xFFD84A;

type Point = [f32; 2];

pub struct Pen {
    pixmap: Pixmap,
    scale: Transform,
    /// The width of the outline of the shapes that follow.
    pub outline: f32,
}

impl Pen {
    pub fn new(pixels: u32) -> Self {
        let scale = pixels as f32 / 100.0;
        let pixmap = Pixmap::new(pixels, pixels).expect("a picture has pixels");
        Self { pixmap, scale: Transform::from_scale(scale, scale), outline: 1.4 }
    }

    pub fn finish(self) -> Vec<u8> {
        self.pixmap.take()
    }

    /// On the ground, under what stands at the foot of the picture.
    pub fn shadow(&mut self, width: f32) {
        self.fill(&oval([52.0, 100.0 * super::FOOT], [width, (0.28 * width).min(9.0)]), paint(0x102018, 70));
    }

    pub fn polygon(&mut self, colour: u32, points: &[Point]) {
        self.shape(colour, &through(points, true));
    }

    pub fn block(&mut self, colour: u32, [left, top]: Point, [right, bottom]: Point) {
        self.polygon(colour, &[[left, top], [right, top], [right, bottom], [left, bottom]]);
    }

    pub fn oval(&mut self, colour: u32, centre: Point, radii: Point) {
        self.shape(colour, &oval(centre, radii));
    }

    /// Discs, each `[x, y, radius]`, with one outline round all.
    pub fn cloud(&mut self, colour: u32, discs: &[[f32; 3]]) {
        let paths: Vec<_> = discs.iter().map(|&[x, y, radius]| oval([x, y], [radius; 2])).collect();
        paths.iter().for_each(|path| self.stroke(INK, 2.0 * self.outline, path));
        paths.iter().for_each(|path| self.fill(path, paint(colour, 255)));
    }

    /// A thick line with an outline.
    pub fn limb(&mut self, colour: u32, width: f32, points: &[Point]) {
        self.line(INK, width + 2.0 * self.outline, points);
        self.line(colour, width, points);
    }

    pub fn line(&mut self, colour: u32, width: f32, points: &[Point]) {
        self.stroke(colour, width, &through(points, false));
    }

    /// Light and shade: what `draw` makes has no outline.
    pub fn plain(&mut self, draw: impl FnOnce(&mut Self)) {
        let outline = std::mem::take(&mut self.outline);
        draw(self);
        self.outline = outline;
    }

    fn shape(&mut self, colour: u32, path: &Path) {
        self.stroke(INK, 2.0 * self.outline, path);
        self.fill(path, paint(colour, 255));
    }

    fn fill(&mut self, path: &Path, paint: Paint<'_>) {
        self.pixmap.fill_path(path, &paint, FillRule::Winding, self.scale, None);
    }

    fn stroke(&mut self, colour: u32, width: f32, path: &Path) {
        if width > 0.0 {
            let stroke =
                Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
            self.pixmap.stroke_path(path, &paint(colour, 255), &stroke, self.scale, None);
        }
    }
}

fn paint(colour: u32, alpha: u8) -> Paint<'static> {
    let ([_, red, green, blue], mut paint) = (colour.to_be_bytes(), Paint::default());
    paint.set_color_rgba8(red, green, blue, alpha);
    paint
}

fn oval([x, y]: Point, [across, down]: Point) -> Path {
    Rect::from_ltrb(x - across, y - down, x + across, y + down)
        .and_then(PathBuilder::from_oval)
        .expect("positive radii")
}

fn through(points: &[Point], closed: bool) -> Path {
    let mut path = PathBuilder::new();
    path.move_to(points[0][0], points[0][1]);
    points[1..].iter().for_each(|&[x, y]| path.line_to(x, y));
    if closed {
        path.close();
    }
    path.finish().expect("two points or more")
}
