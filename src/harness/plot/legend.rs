//! A figure's legend.

use super::chart::{Chart, LegendKey, Sight};
use super::shape::{Drawing, Place};
use super::text::{Anchor, Font, Text};
use super::{Kind, Styles};

/// The length of a sample of a line, and the spaces after it and after a name, in points.
const SAMPLE: f64 = 22.0;
const AFTER_SAMPLE: f64 = 4.0;
const AFTER_NAME: f64 = 8.0;

/// Entries in rows and columns.
pub(super) struct Legend<'p> {
    /// Each with the lines of its name.
    entries: Vec<(LegendKey<'p>, Vec<String>)>,
    columns: usize,
    font: Font,
}

impl<'p> Legend<'p> {
    /// One column that lists curves from the highest end to the lowest, and then markers.
    pub fn column(charts: &[Chart<'p>], styles: &Styles, font: Font, width: f64) -> Self {
        let mut legend = Self::new(charts, styles, font, width);
        legend.entries.sort_by(|(a, _), (b, _)| b.end.total_cmp(&a.end));
        legend
    }

    /// As few rows as the width allows, in the order of the styles and with references last.
    pub fn rows(charts: &[Chart<'p>], styles: &Styles, font: Font, width: f64) -> Self {
        let mut legend = Self::new(charts, styles, font, width);
        legend
            .entries
            .sort_by_key(|(key, _)| (key.kind == Kind::Reference, styles.place(key.name)));
        let count = legend.entries.len();
        for rows in 1..=count {
            legend.columns = count.div_ceil(rows);
            if legend.width() <= width {
                break;
            }
        }
        legend
    }

    /// One entry for each name, with the line and the marker of any series of that name.
    fn new(charts: &[Chart<'p>], styles: &Styles, font: Font, width: f64) -> Self {
        let mut all: Vec<&LegendKey> = charts.iter().flat_map(|chart| &chart.keys).collect();
        all.sort_by_key(|key| (key.is_muted, key.kind == Kind::Trace));
        let mut keys: Vec<LegendKey> = Vec::new();
        for key in all.into_iter().filter(|key| !styles.proper_name(key.name).is_empty()) {
            match keys.iter_mut().find(|first| first.name == key.name) {
                Some(first) => {
                    first.end = if first.line.is_some() { first.end } else { key.end };
                    first.line = first.line.or(key.line);
                    first.marker = first.marker.or(key.marker);
                    first.sight = first.sight.max(key.sight);
                }
                None => keys.push(*key),
            }
        }
        let entry = |key: LegendKey<'p>| {
            let whereabouts = match key.sight {
                Sight::Hidden => " (not shown)",
                Sight::Above => " (above the plot)",
                Sight::Shown => "",
            };
            let name = format!("{}{whereabouts}", styles.proper_name(key.name));
            (key, font.wrap(&name, width - SAMPLE - AFTER_SAMPLE))
        };
        Self { entries: keys.into_iter().map(entry).collect(), columns: 1, font }
    }

    pub fn width(&self) -> f64 {
        (self.column_widths().iter().sum::<f64>() - AFTER_NAME).max(0.0)
    }

    pub fn height(&self) -> f64 {
        self.entries.chunks(self.columns).map(|row| self.row_height(row)).sum()
    }

    /// The samples and the names, from this upper left corner.
    pub fn draw(&self, [left, mut top]: Place) -> (Vec<Drawing>, Vec<Text>) {
        let (mut shapes, mut texts, widths) = (Vec::new(), Vec::new(), self.column_widths());
        for row in self.entries.chunks(self.columns) {
            let (mut x, y) = (left, top - 0.6 * self.font.em());
            for ((key, lines), width) in row.iter().zip(&widths) {
                let (ends, middle) = (vec![[x, y], [x + SAMPLE, y]], vec![[x + SAMPLE / 2.0, y]]);
                shapes.extend(key.line.map(|ink| Drawing { ink, places: ends }));
                shapes.extend(key.marker.map(|ink| Drawing { ink, places: middle }));
                let start = [x + SAMPLE + AFTER_SAMPLE, top];
                texts.extend(self.font.set(lines.clone(), start, Anchor::Start));
                x += width;
            }
            top -= self.row_height(row);
        }
        (shapes, texts)
    }

    fn column_widths(&self) -> Vec<f64> {
        let width = |column: usize| {
            let entries = self.entries.iter().skip(column).step_by(self.columns);
            let names = entries.flat_map(|(_, lines)| lines).map(|line| self.font.width(line));
            Some(SAMPLE + AFTER_SAMPLE + names.reduce(f64::max)? + AFTER_NAME)
        };
        (0..self.columns).filter_map(width).collect()
    }

    fn row_height(&self, row: &[(LegendKey, Vec<String>)]) -> f64 {
        let lines = row.iter().map(|(_, lines)| lines.len()).max().unwrap_or(0);
        lines as f64 * self.font.leading() + 1.0
    }
}
