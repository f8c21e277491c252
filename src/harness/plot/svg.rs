//! A page as SVG, written by kuva.

use super::layout::{AXIS_PEN, GRID_COLOUR, GRID_PEN, Page, Panel, SPACE, TICK_LENGTH};
use super::shape::{Drawing, Ink, Place, Tool};
use super::styles::{Colour, Marker, Outline};
use super::text::{Anchor, Font};
use kuva::backend::svg::SvgBackend;
use kuva::render::color::Color;
use kuva::render::render::{PathData, Primitive, Scene, TextAnchor};

/// Pixels to the point in a figure that has no printed size.
const SCREEN_ZOOM: f64 = 1.8;

pub(super) fn write(page: &Page, is_for_print: bool) -> String {
    let (width, height) = (page.size.width, page.size.height);
    let mut canvas = Canvas(Scene::new(width, height));
    for panel in &page.panels {
        canvas.panel(panel, page.font);
    }
    for sample in &page.samples {
        canvas.shape("sample", sample, |place| place);
    }
    for text in &page.texts {
        let anchor =
            if text.anchor == Anchor::Start { TextAnchor::Start } else { TextAnchor::Middle };
        let turn = (text.anchor == Anchor::Upright).then_some(-90.0);
        canvas.text(&text.content, text.font, text.at, anchor, turn);
    }

    // kuva's own opening tag has neither units nor a view box.
    let svg = SvgBackend::new().render_scene(&canvas.0);
    let body = svg.split_once('>').map_or("", |(_, body)| body);
    let [outer_width, outer_height] = [width, height].map(|length| match is_for_print {
        true => format!("{}in", (length / 72.0 * 1e4).round() / 1e4),
        false => format!("{:.0}", length * SCREEN_ZOOM),
    });
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{outer_width}\" height=\"{outer_height}\" \
         viewBox=\"0 0 {width:.2} {height:.2}\" font-family=\"Helvetica, Arial, sans-serif\" \
         stroke-linejoin=\"round\"><!-- manyarms {} -->{body}",
        env!("CARGO_PKG_VERSION")
    )
}

/// A scene that takes places from its lower left corner.
struct Canvas(Scene);

impl Canvas {
    fn panel(&mut self, panel: &Panel, font: Font) {
        let ([left, foot], [right, top]) = (panel.corner, panel.on_page([1.0; 2]));
        for tick in &panel.ticks[0] {
            let ([x, _], end) = (panel.on_page([tick.place, 0.0]), foot - TICK_LENGTH);
            self.line([x, foot], [x, top], GRID_COLOUR, GRID_PEN);
            self.line([x, foot], [x, end], [0; 3], AXIS_PEN);
            let at = [x, end - SPACE - 0.75 * font.em()];
            self.text(&tick.label, font, at, TextAnchor::Middle, None);
        }
        for tick in &panel.ticks[1] {
            let ([_, y], end) = (panel.on_page([0.0, tick.place]), left - TICK_LENGTH);
            self.line([left, y], [right, y], GRID_COLOUR, GRID_PEN);
            self.line([left, y], [end, y], [0; 3], AXIS_PEN);
            self.text(
                &tick.label,
                font,
                [end - SPACE, y - 0.35 * font.em()],
                TextAnchor::End,
                None,
            );
        }
        let axes = Drawing {
            ink: Ink {
                colour: [0; 3],
                opacity: 1.0,
                tool: Tool::Pen { width: AXIS_PEN, dashes: &[] },
            },
            places: vec![[0.0, 1.0], [0.0, 0.0], [1.0, 0.0]],
        };
        self.shape("axes", &axes, |place| panel.on_page(place));
        for shape in &panel.shapes {
            let class = match shape.ink.tool {
                Tool::Fill => "band",
                Tool::Pen { .. } => "line",
                Tool::Stamp(_) => "markers",
            };
            self.shape(class, shape, |place| panel.on_page(place));
        }
    }

    /// Adds a shape as a group, whose class lets a style sheet or an editor find it.
    fn shape(&mut self, class: &str, shape: &Drawing, on_page: impl Fn(Place) -> Place) {
        let Ink { colour, opacity, tool } = shape.ink;
        let extra_attrs = Some(match tool {
            Tool::Pen { .. } if opacity < 1.0 => format!("class=\"{class}\" opacity=\"{opacity}\""),
            _ => format!("class=\"{class}\""),
        });
        self.0.add(Primitive::GroupStart { transform: None, title: None, extra_attrs });
        for stretch in shape.stretches() {
            let places = stretch.iter().map(|&place| self.flipped(on_page(place)));
            let mut path = PathData {
                d: String::new(),
                fill: None,
                stroke: paint(colour),
                stroke_width: 0.0,
                opacity: None,
                stroke_dasharray: None,
            };
            match tool {
                Tool::Fill => {
                    path.d = joined(places) + " Z";
                    (path.fill, path.opacity) = (Some(paint(colour)), Some(opacity));
                }
                Tool::Pen { width, dashes } => {
                    let lengths: Vec<_> = dashes.iter().map(f64::to_string).collect();
                    (path.d, path.stroke_width) = (joined(places), width);
                    path.stroke_dasharray = (!dashes.is_empty()).then(|| lengths.join(" "));
                }
                Tool::Stamp(marker) => {
                    path.d = places.map(|centre| outline(marker, centre)).collect();
                    path.fill = Some(paint(if marker.is_filled { colour } else { [255; 3] }));
                    path.stroke_width = Marker::PEN;
                }
            }
            self.0.add(Primitive::Path(Box::new(path)));
        }
        self.0.add(Primitive::GroupEnd);
    }

    fn line(&mut self, from: Place, to: Place, colour: Colour, stroke_width: f64) {
        let ([x1, y1], [x2, y2], stroke) = (self.flipped(from), self.flipped(to), paint(colour));
        self.0.add(Primitive::Line {
            x1,
            y1,
            x2,
            y2,
            stroke,
            stroke_width,
            stroke_dasharray: None,
        });
    }

    fn text(&mut self, text: &str, font: Font, at: Place, anchor: TextAnchor, rotate: Option<f64>) {
        // kuva escapes XML's markup, but would read `$…$` as mathematics.
        let ([x, y], content, size) = (self.flipped(at), text.replace('$', "\\$"), font.0);
        self.0.add(Primitive::Text {
            x,
            y,
            content,
            size,
            anchor,
            rotate,
            bold: false,
            color: None,
        });
    }

    fn flipped(&self, [x, y]: Place) -> Place {
        [x, self.0.height - y]
    }
}

fn paint([red, green, blue]: Colour) -> Color {
    Color::Rgb(red, green, blue)
}

/// A path through the places.
fn joined(places: impl Iterator<Item = Place>) -> String {
    let corners: Vec<_> = places.map(|[x, y]| format!("{x:.2} {y:.2}")).collect();
    format!("M {}", corners.join(" L "))
}

/// A marker's path, in the proportions that TikZ gives it.
fn outline(marker: Marker, [x, y]: Place) -> String {
    let r = marker.radius();
    let corners: &[Place] = match marker.outline {
        Outline::Circle => {
            let arc = |end: f64| format!("A {r} {r} 0 0 0 {end:.2} {y:.2}");
            return format!("M {:.2} {y:.2} {} {} Z", x - r, arc(x + r), arc(x - r));
        }
        Outline::Square => &[[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]],
        Outline::Triangle => &[[0.0, -1.0], [0.866, 0.5], [-0.866, 0.5]],
        Outline::Diamond => &[[0.0, -1.0], [0.75, 0.0], [0.0, 1.0], [-0.75, 0.0]],
    };
    joined(corners.iter().map(|corner| [x + r * corner[0], y + r * corner[1]])) + " Z"
}
