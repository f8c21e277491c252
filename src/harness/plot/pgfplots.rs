//! A page as pgfplots source.

use super::axis::Axis;
use super::layout::{AXIS_PEN, GRID_COLOUR, GRID_PEN, Page, Panel, SPACE, TICK_LENGTH};
use super::shape::{Drawing, GAP, Ink, Place, Tool, is_gap};
use super::styles::{Colour, Marker, Outline};
use super::tex;
use super::text::{Anchor, Font};
use super::thin::thinned;

/// The finest detail that is written, in points.
const GRAIN: f64 = 0.2;

/// The most corners in a figure, for the sake of TeX's fixed memory. A marker counts as several.
const MOST_CORNERS: usize = 12_000;
const CORNERS_OF_A_MARKER: usize = 4;

/// The most shapes in a panel that each get an `\addplot`, which takes much of that memory.
const MOST_SHAPES: usize = 100;

pub(super) fn write(page: &Page) -> String {
    let (shapes, grain) = affordable_shapes(page);
    let mut lines = vec![tex::preamble("pgfplots")];
    if grain > GRAIN {
        lines.push(format!(
            "% To fit TeX's memory, dense shapes lack detail finer than {grain} points."
        ));
    }
    let font = font(page.font);
    lines.push(format!("\\begin{{tikzpicture}}[font={font}, line join=round]"));
    let corner = on_page([page.size.width, page.size.height]);
    lines.push(format!("\\useasboundingbox (0bp,0bp) rectangle {corner};"));
    for (panel, shapes) in page.panels.iter().zip(shapes) {
        lines.push(axis(panel, &shapes));
    }
    for Drawing { ink, places } in &page.samples {
        let places: Vec<_> = places.iter().copied().map(on_page).collect();
        lines.push(format!(
            "\\draw[{0}] plot[{0}] coordinates {{{1}}};",
            options(ink),
            places.join(" ")
        ));
    }
    for text in &page.texts {
        let anchor = match text.anchor {
            Anchor::Start => "base west",
            Anchor::Middle => "base",
            Anchor::Upright => "base, rotate=90",
        };
        let (font, at, content) =
            (self::font(text.font), on_page(text.at), tex::text(&text.content));
        lines.push(format!(
            "\\node[anchor={anchor}, inner sep=0, font={font}] at {at} {{{content}}};"
        ));
    }
    lines.push("\\end{tikzpicture}%\n".into());
    lines.join("\n")
}

/// Each panel's shapes at the finest grain that TeX can hold, and that grain.
fn affordable_shapes(page: &Page) -> (Vec<Vec<Drawing>>, f64) {
    let corners = |shape: &Drawing| match shape.ink.tool {
        Tool::Stamp(_) => CORNERS_OF_A_MARKER * shape.places.len(),
        _ => shape.places.len(),
    };
    let mut grain = GRAIN;
    loop {
        let thin = |panel: &Panel| -> Vec<Drawing> {
            // The uppermost shapes, such as a mean over its runs, keep their detail if it costs little.
            let mut allowance = MOST_CORNERS / 4 / page.panels.len();
            let mut shapes: Vec<_> =
                panel.shapes.iter().map(|shape| thinned(shape, panel.size, GRAIN)).collect();
            for shape in shapes.iter_mut().rev() {
                match allowance.checked_sub(corners(shape)) {
                    Some(left) => allowance = left,
                    None if grain > GRAIN => *shape = thinned(shape, panel.size, grain),
                    None => {}
                }
            }
            if shapes.len() > MOST_SHAPES { joined_by_ink(shapes) } else { shapes }
        };
        let shapes: Vec<_> = page.panels.iter().map(thin).collect();
        let total: usize = shapes.iter().flatten().map(corners).sum();
        if total <= MOST_CORNERS || grain > page.size.width {
            return (shapes, grain);
        }
        grain *= 2.0;
    }
}

fn joined_by_ink(shapes: Vec<Drawing>) -> Vec<Drawing> {
    let mut joined: Vec<Drawing> = Vec::new();
    for shape in shapes {
        match joined.iter_mut().find(|earlier| earlier.ink == shape.ink) {
            Some(earlier) => earlier.places.extend([GAP].into_iter().chain(shape.places)),
            None => joined.push(shape),
        }
    }
    joined
}

fn axis(panel: &Panel, shapes: &[Drawing]) -> String {
    let (corner, width, height) = (on_page(panel.corner), panel.size.width, panel.size.height);
    let mut source = format!(
        "\\begin{{axis}}[\n  at={{{corner}}}, anchor=south west, scale only axis, \
         width={width:.2}bp, height={height:.2}bp,\n  \
         axis lines*=left, axis line style={{line width={AXIS_PEN}bp}}, clip=false, \
         unbounded coords=jump,\n  \
         grid=major, grid style={{color={}, line width={GRID_PEN}bp}}, scaled ticks=false,\n  \
         tick align=outside, major tick length={TICK_LENGTH}bp, \
         tick style={{black, line width={AXIS_PEN}bp}}, tick label style={{inner sep={SPACE}bp}},\n",
        colour(GRID_COLOUR)
    );
    for ((name, axis), ticks) in ["x", "y"].into_iter().zip(&panel.axes).zip(&panel.ticks) {
        if !suits_tex(axis) {
            let (low, high) = (axis.low, axis.high);
            source += &format!(
                "  % For TeX's arithmetic, {name} runs from 0 at {low:e} to 1 at {high:e}.\n"
            );
        }
        let mode = if axis.log && suits_tex(axis) { "log" } else { "normal" };
        let (low, high) = (coordinate(axis, 0.0), coordinate(axis, 1.0));
        let places: Vec<_> = ticks.iter().map(|tick| coordinate(axis, tick.place)).collect();
        let labels: Vec<_> = ticks.iter().map(|tick| tex::text(&tick.label)).collect();
        source += &format!(
            "  {name}mode={mode}, {name}min={low}, {name}max={high}, {name}minorticks=false,\n  \
             {name}tick={{{}}}, {name}ticklabels={{{{{}}}}},\n",
            places.join(","),
            labels.join("},{")
        );
    }
    source += "]\n";
    let [x, y] = &panel.axes;
    let pair = |at: &Place| match is_gap(at) {
        true => "(nan,nan)".into(),
        false => format!("({},{})", coordinate(x, at[0]), coordinate(y, at[1])),
    };
    for Drawing { ink, places } in shapes {
        let line = |places: &[Place]| places.iter().map(pair).collect::<Vec<_>>().join(" ");
        let lines: Vec<_> = places.chunks(6).map(line).collect();
        source +=
            &format!("\\addplot[{}] coordinates {{\n  {}}};\n", options(ink), lines.join("\n  "));
    }
    source + "\\end{axis}"
}

/// Whether TeX's few digits can draw the axis in the data's own units.
fn suits_tex(&Axis { log, low, high, .. }: &Axis) -> bool {
    let size = low.abs().max(high.abs());
    match log {
        true => low >= 1e-20 && high <= 1e20 && high >= 5.0 * low,
        false => (1e-4..=1e9).contains(&size) && high - low >= 0.1 * size,
    }
}

/// What pgfplots is given for a place on an axis, to five digits of the axis' length.
fn coordinate(axis: &Axis, place: f64) -> String {
    let (value, length) =
        if suits_tex(axis) { (axis.value(place), axis.high - axis.low) } else { (place, 1.0) };
    let scale = if axis.log && suits_tex(axis) { value } else { length };
    let rounded = format!("{value:.*}", (5.0 - scale.log10().floor()).max(0.0) as usize);
    // Adding 0 turns −0 into 0.
    rounded.parse().map_or(rounded, |value: f64| (value + 0.0).to_string())
}

fn options(&Ink { colour: rgb, opacity, tool }: &Ink) -> String {
    let colour = colour(rgb);
    match tool {
        Tool::Fill => format!("draw=none, fill={colour}, fill opacity={opacity}"),
        Tool::Pen { width, dashes } => {
            let mut options = format!("color={colour}, line width={width}bp");
            if opacity < 1.0 {
                options += &format!(", opacity={opacity}");
            }
            if !dashes.is_empty() {
                let pairs =
                    dashes.chunks(2).map(|pair| format!("on {}bp off {}bp", pair[0], pair[1]));
                options += &format!(", dash pattern={}", pairs.collect::<Vec<_>>().join(" "));
            }
            options
        }
        Tool::Stamp(marker) => {
            let mark = match marker.outline {
                Outline::Circle => "*",
                Outline::Square => "square*",
                Outline::Triangle => "triangle*",
                Outline::Diamond => "diamond*",
            };
            let fill = if marker.is_filled { &colour } else { "white" };
            format!(
                "only marks, color={colour}, line width={}bp, mark={mark}, mark size={}bp, \
                 mark options={{fill={fill}}}",
                Marker::PEN,
                marker.radius()
            )
        }
    }
}

fn colour([red, green, blue]: Colour) -> String {
    format!("{{rgb,255:red,{red};green,{green};blue,{blue}}}")
}

fn font(font: Font) -> String {
    format!("\\fontsize{{{}}}{{{}}}\\selectfont", font.0, font.leading())
}

fn on_page([x, y]: Place) -> String {
    format!("({x:.2}bp,{y:.2}bp)")
}
