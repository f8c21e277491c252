//! Where everything goes on the page. Lengths are in points, from the lower left corner.

use super::axis::{Axis, Tick};
use super::chart::Chart;
use super::figure::{Figure, Size};
use super::legend::Legend;
use super::shape::{Drawing, Place};
use super::styles::Colour;
use super::text::{Anchor, Font, Text};
use super::{Kind, Styles};

pub(super) const GRID_COLOUR: Colour = [0xe0; 3];
pub(super) const GRID_PEN: f64 = 0.3;
pub(super) const AXIS_PEN: f64 = 0.5;
pub(super) const TICK_LENGTH: f64 = 2.5;
/// The space between a tick and its label, and between other neighbours.
pub(super) const SPACE: f64 = 2.0;

/// The least width and height of a plot's area.
const LEAST_AREA: f64 = 36.0;
/// The width from which a single plot has its legend beside it.
const WIDE: f64 = 5.0 * 72.0;

/// A figure, laid out.
pub(super) struct Page {
    pub size: Size,
    /// Of the ticks' labels.
    pub font: Font,
    pub panels: Vec<Panel>,
    /// The legend's samples.
    pub samples: Vec<Drawing>,
    /// All but the ticks' labels.
    pub texts: Vec<Text>,
}

/// A plot's area, and what is in it.
pub(super) struct Panel {
    pub corner: Place,
    pub size: Size,
    /// The horizontal axis and the vertical one.
    pub axes: [Axis; 2],
    pub ticks: [Vec<Tick>; 2],
    pub shapes: Vec<Drawing>,
}

impl Panel {
    /// Where a place of the area is on the page.
    pub fn on_page(&self, [x, y]: Place) -> Place {
        [self.corner[0] + x * self.size.width, self.corner[1] + y * self.size.height]
    }
}

impl Page {
    /// The panels fill what the legend and the small print below them leave of `size`.
    pub fn new(figure: &Figure, size: Size) -> Self {
        let (charts, styles) = charts(figure);
        let (font, small) = (Font(figure.font_size), Font(figure.font_size - 1));
        let beside = Legend::column(&charts, &styles, font, 0.35 * size.width);
        let is_beside =
            charts.len() == 1 && size.width >= WIDE && beside.height() < 0.8 * size.height;
        let (legend, aside, below) = if is_beside {
            let width = beside.width() + 2.0 * SPACE;
            (beside, width, 0.0)
        } else {
            let rows = Legend::rows(&charts, &styles, font, size.width - 2.0 * SPACE);
            let height = rows.height() + SPACE;
            (rows, 0.0, height)
        };
        let notes = small.wrap(&small_print(&charts), size.width - aside - 2.0 * SPACE);
        let notes_top = notes.len() as f64 * small.leading() + SPACE;
        let foot = notes_top + below;

        let room = Size { width: size.width - aside, height: size.height - foot };
        let mut page = Self::of_panels(charts, figure.columns, font, room, foot);
        let middle = page.size.width / 2.0;
        let corner = match is_beside {
            true => [page.size.width + SPACE, page.panels[0].on_page([1.0; 2])[1]],
            false => [middle - legend.width() / 2.0, foot - SPACE],
        };
        let (samples, names) = legend.draw(corner);
        page.texts.extend(names);
        page.texts.extend(small.set(notes, [middle, notes_top - SPACE / 2.0], Anchor::Middle));
        page.size.width += aside;
        Self { samples, ..page }
    }

    /// A grid of panels whose areas are equally large, with its lower edge at the height `foot`.
    fn of_panels(charts: Vec<Chart>, columns: usize, font: Font, room: Size, foot: f64) -> Self {
        let (large, rows) = (Font(font.0 + 1), charts.len().div_ceil(columns));
        let between_rows = if rows > 1 { 2.0 * SPACE } else { 0.0 };
        let (width, height) = (room.width / columns as f64, room.height / rows as f64);
        let wrap_all = |text: &dyn Fn(usize, &Chart) -> String, length: f64| {
            let wrap = |(index, chart)| large.wrap(&text(index, chart), length.max(LEAST_AREA));
            let blocks: Vec<_> = charts.iter().enumerate().map(wrap).collect();
            let depth = blocks.iter().map(Vec::len).max().unwrap_or(0) as f64 * large.leading();
            (blocks, depth)
        };

        // The text above and below fixes the areas' height, and that the ticks and text beside them.
        let title = |index, chart: &Chart| match charts.len() {
            1 => chart.plot.title.clone(),
            _ => format!("{} {}", letter(index), chart.plot.title).trim_end().into(),
        };
        let (titles, title_depth) = wrap_all(&title, width - 2.0 * SPACE);
        let (x_labels, x_depth) = wrap_all(&|_, chart| chart.plot.x.label.clone(), 0.75 * width);
        let above = title_depth + 0.6 * font.em() + SPACE;
        let under_axis = TICK_LENGTH + SPACE + font.leading();
        let under = under_axis + x_depth + SPACE + between_rows;
        let area_height = (height - above - under).max(LEAST_AREA);

        let y_room = area_height + 2.0 * above.min(under);
        let (y_labels, y_depth) = wrap_all(&|_, chart| chart.plot.y.label.clone(), y_room);
        let y_ticks = |chart: &Chart| chart.y.ticks(|_| 1.5 * font.em() / area_height);
        let widest =
            |ticks: Vec<Tick>| ticks.iter().map(|tick| font.width(&tick.label)).fold(0.0, f64::max);
        let y_width = charts.iter().map(|chart| widest(y_ticks(chart))).fold(0.0, f64::max);
        let x_width = charts.iter().map(|chart| widest(chart.x.ticks(|_| 0.0))).fold(0.0, f64::max);
        let left = y_depth + y_width + TICK_LENGTH + 3.0 * SPACE;
        let right = x_width / 2.0 + SPACE;
        let area = Size { width: (width - left - right).max(LEAST_AREA), height: area_height };

        let cell = Size { width: left + area.width + right, height: under + area.height + above };
        let size =
            Size { width: cell.width * columns as f64, height: foot + cell.height * rows as f64 };
        let mut page = Self { size, font, panels: vec![], samples: vec![], texts: vec![] };
        let labels = titles.into_iter().zip(x_labels).zip(y_labels);
        for (index, (chart, ((title, x_label), y_label))) in
            charts.into_iter().zip(labels).enumerate()
        {
            let start = (index % columns) as f64 * cell.width;
            let top = size.height - (index / columns) as f64 * cell.height;
            let corner = [start + left, top - above - area.height];
            let middle = [corner[0] + area.width / 2.0, corner[1] + area.height / 2.0];

            // A title is centred over the area as far as its cell allows.
            let title_width = title.iter().map(|line| large.width(line)).fold(0.0, f64::max);
            let over = middle[0].min(start + cell.width - SPACE - title_width / 2.0);
            page.texts.extend(large.set(title, [over, top - SPACE], Anchor::Middle));
            let beneath = [middle[0], corner[1] - under_axis];
            page.texts.extend(large.set(x_label, beneath, Anchor::Middle));
            let y_ticks = y_ticks(&chart);
            let ticks_width = y_ticks.iter().map(|at| font.width(&at.label)).fold(0.0, f64::max);
            let indent = y_width - ticks_width + y_depth - y_label.len() as f64 * large.leading();
            let beside = [start + SPACE + indent, middle[1]];
            page.texts.extend(large.set(y_label, beside, Anchor::Upright));

            let x_ticks = chart.x.ticks(|label| (font.width(label) + font.em()) / area.width);
            let (axes, ticks) = ([chart.x, chart.y], [x_ticks, y_ticks]);
            page.panels.push(Panel { corner, size: area, axes, ticks, shapes: chart.shapes });
        }
        page
    }
}

/// The figure's plots, drawn in the styles that they share.
fn charts(figure: &Figure) -> (Vec<Chart<'_>>, Styles) {
    let names = |of_references: bool| {
        let series = figure.panels.iter().flat_map(|plot| &plot.series);
        let chosen = series.filter(move |series| (series.kind == Kind::Reference) == of_references);
        chosen.map(|series| &series.name)
    };
    let given =
        figure.panels.iter().fold(Styles::default(), |styles, plot| styles.or(&plot.styles));
    let (styles, references) = (given.including(names(false)), Styles::new(names(true)));
    (figure.panels.iter().map(|plot| Chart::new(plot, &styles, &references)).collect(), styles)
}

/// The panels' notes: once if they are all the same, and otherwise each after its letter.
fn small_print(charts: &[Chart]) -> String {
    if charts.iter().all(|chart| chart.note == charts[0].note) {
        return charts[0].note.clone();
    }
    let notes = charts.iter().enumerate().filter(|(_, chart)| !chart.note.is_empty());
    let lettered = notes.map(|(index, chart)| format!("{} {}", letter(index), chart.note));
    lettered.collect::<Vec<_>>().join("; ")
}

fn letter(panel: usize) -> String {
    format!("({})", char::from(b'a' + panel as u8))
}
