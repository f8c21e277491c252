//! One plot as shapes between two axes.

use super::axis::{Axis, can_show, range};
use super::shape::{Drawing, GAP, Ink, Place, Tool, is_gap, is_inside, is_within};
use super::styles::{Colour, Look, Styles};
use super::{Kind, Plot, Point, Series};

/// The colour of a series that is not picked out.
const MUTED: Colour = [0x99; 3];

/// The opacity of a band among few others.
const SHADE: f64 = 0.18;

/// The most markers along a line.
const MARKERS: usize = 5;

pub(super) struct Chart<'p> {
    pub plot: &'p Plot,
    pub x: Axis,
    pub y: Axis,
    /// From the lowest to the uppermost.
    pub shapes: Vec<Drawing>,
    /// One for each series.
    pub keys: Vec<LegendKey<'p>>,
    pub note: String,
    /// The opacity of a band.
    shade: f64,
}

/// What the legend is to know of a series.
#[derive(Clone, Copy)]
pub(super) struct LegendKey<'p> {
    pub name: &'p str,
    pub kind: Kind,
    pub line: Option<Ink>,
    pub marker: Option<Ink>,
    pub is_muted: bool,
    pub sight: Sight,
    /// The height at which a line leaves off.
    pub end: f64,
}

/// How much there is to see of a series, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sight {
    Hidden,
    Above,
    Shown,
}

/// What is drawn over what, from the lowest up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Layer {
    Bands,
    Traces,
    Muted,
    Lines,
}

impl<'p> Chart<'p> {
    /// `styles` lists every series of the figure, and `references` its reference curves.
    pub fn new(plot: &'p Plot, styles: &Styles, references: &Styles) -> Self {
        let points = plot.series.iter().flat_map(|series| &series.points);
        let drawn = points.filter(|point| plot.has_place(point) || plot.has_band(point));
        let x = plot.x.axis(drawn.map(|point| point.x));
        let y = plot.y.axis(heights(plot, &x).into_iter());
        // Many bands are each lighter, so that lines show where they all overlap.
        let has_band = |series: &&Series| series.points.iter().any(|at| at.band.0 < at.band.1);
        let shade = (0.55 / plot.series.iter().filter(has_band).count() as f64).clamp(0.08, SHADE);
        let (shapes, keys) = (Vec::new(), Vec::new());
        let mut chart = Self { plot, x, y, shapes, keys, note: note(plot), shade };

        // Markers along a line could be taken for data in a plot that has markers for data.
        let marks_lines = plot.series.iter().all(|series| series.kind != Kind::Points);
        let mut layers = Vec::new();
        for series in &plot.series {
            let look = match series.kind {
                Kind::Reference => styles.reference_look(&series.name, references),
                _ => styles.look(&series.name),
            };
            // Steps of the golden ratio keep the markers of any few lines apart.
            let phase = (0.5 + 0.618 * styles.place(&series.name) as f64).fract();
            layers.extend(chart.draw(series, look, marks_lines.then_some(phase)));
        }
        layers.sort_by_key(|&(layer, _)| layer);
        let shapes = layers.into_iter().map(|(_, shape)| shape);
        Self { shapes: shapes.filter(|shape| !shape.places.is_empty()).collect(), ..chart }
    }

    /// The shapes of a series, whose key it adds. With a `phase`, a line has markers along it.
    fn draw(
        &mut self,
        series: &'p Series,
        look: Look,
        phase: Option<f64>,
    ) -> [(Layer, Drawing); 4] {
        let Series { name, kind, points } = series;
        let is_picked = self.plot.picked.contains(name);
        let is_muted = !self.plot.picked.is_empty() && !is_picked && *kind != Kind::Reference;
        let colour = if is_muted { MUTED } else { look.colour };
        let ink = |opacity, tool| Ink { colour, opacity, tool };
        let pen = |width| ink(1.0, Tool::Pen { width, dashes: look.dashes });
        let hairline = |opacity| ink(opacity, Tool::Pen { width: 0.4, dashes: &[] });
        let (layer, line) = match kind {
            Kind::Trace => (Layer::Traces, hairline(0.4)),
            _ if is_muted => (Layer::Muted, pen(0.7)),
            _ => (Layer::Lines, pen(if is_picked { 1.6 } else { 1.0 })),
        };
        let stamp = ink(1.0, Tool::Stamp(look.marker));

        let place = |at: &Point| match self.plot.has_place(at) {
            true => [self.x.place(at.x), self.y.place(at.y)],
            false => GAP,
        };
        let places: Vec<Place> = points.iter().map(place).collect();
        let is_lone = |stretch: &&[Place]| *kind == Kind::Points || stretch.len() == 1;
        let (lone, joined): (Vec<_>, Vec<_>) = places.split(is_gap).partition(is_lone);
        let (mut marked, path) = (lone.concat(), Drawing::clipped(line, &joined.join(&GAP)));
        let phase = phase.filter(|_| *kind == Kind::Line);
        marked.extend(phase.into_iter().flat_map(|phase| spaced(&places, phase)));
        let markers = Drawing::clipped(stamp, &marked);

        let mut placed = places.iter().filter(|at| !is_gap(at)).peekable();
        let sight = match path.places.is_empty() && markers.places.is_empty() {
            false => Sight::Shown,
            true if placed.peek().is_some() && placed.all(|at| at[1] > 1.0) => Sight::Above,
            true => Sight::Hidden,
        };
        let last = places.iter().rfind(|at| at[0] <= 1.0 + 1e-6 && *kind != Kind::Points);
        self.keys.push(LegendKey {
            name,
            kind: *kind,
            line: (*kind != Kind::Points).then_some(line),
            marker: (*kind == Kind::Points || phase.is_some()).then_some(stamp),
            is_muted,
            sight,
            end: last.map_or(f64::NEG_INFINITY, |at| at[1]),
        });

        let (bands, bars) = self.bands(points);
        let fill = ink(if is_picked { SHADE } else { self.shade }, Tool::Fill);
        [
            (Layer::Bands, Drawing::clipped(fill, &bands)),
            (Layer::Bands, Drawing::clipped(hairline(1.0), &bars)),
            (layer, path),
            (layer, markers),
        ]
    }

    /// The outline of each unbroken stretch of a band, and a bar for each lone point of it.
    fn bands(&self, points: &[Point]) -> (Vec<Place>, Vec<Place>) {
        let (mut bands, mut bars) = (Vec::new(), Vec::new());
        let stretches = points.split(|point| !self.plot.has_band(point));
        for points in stretches.filter(|points| points.iter().any(|at| at.band.0 < at.band.1)) {
            // A foot that a log axis has no place for lies on its edge.
            let height = |end: f64| if self.y.log && end <= 0.0 { 0.0 } else { self.y.place(end) };
            let tops = points.iter().map(|at| [self.x.place(at.x), height(at.band.1)]);
            let feet = points.iter().map(|at| [self.x.place(at.x), height(at.band.0)]);
            let outlines = if points.len() == 1 { &mut bars } else { &mut bands };
            outlines.extend(tops.chain(feet.rev()).chain([GAP]));
        }
        (bands, bars)
    }
}

/// A few of the places in sight, evenly spread from left to right and shifted by `phase` of a step.
fn spaced(places: &[Place], phase: f64) -> Vec<Place> {
    let nearest = |step: usize| {
        let distance = |at: &Place| (at[0] - (step as f64 + phase) / MARKERS as f64).abs();
        places.iter().copied().filter(is_inside).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    };
    let mut chosen: Vec<Place> = (0..MARKERS).filter_map(nearest).collect();
    chosen.dedup();
    chosen
}

/// The heights that the vertical axis must hold over this horizontal one.
fn heights(plot: &Plot, x: &Axis) -> Vec<f64> {
    let is_over_axis = |at: &&Point| is_within(x.place(at.x));
    // A horizontal axis that lies between two points is given the heights of all.
    let is_bare =
        !plot.series.iter().any(|series| series.points.iter().any(|at| is_over_axis(&at)));
    let counts = |at: &&Point| is_bare || is_over_axis(at);
    let (references, data): (Vec<_>, Vec<_>) =
        plot.series.iter().partition(|series| series.kind == Kind::Reference);
    let data: Vec<_> = data.into_iter().flat_map(|series| &series.points).filter(counts).collect();
    let mut heights: Vec<_> = data.iter().filter(|at| plot.has_place(at)).map(|at| at.y).collect();

    // A reference may double a linear axis, and no more.
    let (low, high) = range(heights.iter().copied(), false);
    let is_free = plot.y.log || heights.is_empty();
    let ceiling = if is_free { f64::INFINITY } else { high + (high - low.min(0.0)) };
    for series in references {
        let values =
            series.points.iter().filter(|at| counts(at) && plot.has_place(at)).map(|at| at.y);
        if values.clone().any(|value| value <= ceiling) {
            heights.extend(values.map(|value| value.min(ceiling)));
        }
    }

    for at in data.into_iter().filter(|at| plot.has_band(at)) {
        // A band may lengthen a log axis by a decade, and one that barely dips below 0 earns no
        // negative tick. Either then runs to the axis.
        let (foot, top) = at.band;
        let foot = match plot.y.log {
            true => foot.max(0.1 * if at.y > 0.0 { at.y } else { top }),
            false if foot > -0.01 * high => foot.max(0.0),
            false => foot,
        };
        heights.extend([foot, top]);
    }
    heights
}

/// The small print, which owns up to points of the data that are not drawn.
fn note(plot: &Plot) -> String {
    let data = plot.series.iter().filter(|series| series.kind != Kind::Reference);
    let hidden: Vec<_> =
        data.flat_map(|series| &series.points).filter(|at| !plot.has_place(at)).collect();
    let is_too_low = |at: &&Point| plot.x.log && at.x <= 0.0 || plot.y.log && at.y <= 0.0;
    let reason = if hidden.iter().all(is_too_low) { "at or below 0" } else { "off the scale" };
    let plural = if hidden.len() == 1 { "" } else { "s" };
    let separator = if plot.note.is_empty() { "" } else { "; " };
    match hidden.len() {
        0 => plot.note.clone(),
        count => format!("{}{separator}{count} point{plural} {reason} not shown", plot.note),
    }
}

impl Plot {
    fn has_place(&self, point: &Point) -> bool {
        can_show(point.x, self.x.log) && can_show(point.y, self.y.log)
    }

    /// Whether some of the point's band can be drawn, even if the point itself cannot.
    fn has_band(&self, &Point { x, band: (foot, top), .. }: &Point) -> bool {
        can_show(x, self.x.log) && foot <= top && (!self.y.log || top > 0.0)
    }
}
