//! Plots side by side, and their files.

use super::layout::Page;
use super::{Plot, Styles, pgfplots, svg};
use crate::files::Staged;
use crate::harness::report::unknown;
use crate::{Error, Result, check};
use std::collections::BTreeSet;
use std::path::Path;

/// Plots as the panels (a), (b), … of one figure, with one legend.
///
/// A name has one look in all panels. Where their [`Styles`] differ, the earlier panel's hold.
///
/// ```
/// use manyarms::harness::{Figure, Plot};
/// let plot = Plot::new("Arms", "Regret").line("IMED", [(2.0, 9.0), (8.0, 41.0), (32.0, 170.0)]);
/// let figure = Figure::new([plot.clone(), plot.log_x().log_y()])?.size(6.75, 2.2)?;
/// assert_eq!(figure.pgfplots().matches(r"\begin{axis}").count(), 2);
/// # Ok::<(), manyarms::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a figure does nothing until it is saved"]
pub struct Figure {
    pub(super) panels: Vec<Plot>,
    pub(super) columns: usize,
    /// Of the ticks and the legend, in points.
    pub(super) font_size: u32,
    size: Option<Size>,
}

/// In points, of which an inch has 72.
#[derive(Clone, Copy, Debug)]
pub(super) struct Size {
    pub width: f64,
    pub height: f64,
}

impl Size {
    pub fn inches(width: f64, height: f64) -> Result<Self> {
        let width = 72.0 * check::within("the width in inches", width, 1.0..=50.0)?;
        let height = 72.0 * check::within("the height in inches", height, 1.0..=50.0)?;
        Ok(Self { width, height })
    }
}

impl From<Plot> for Figure {
    fn from(plot: Plot) -> Self {
        Self { size: plot.size, panels: vec![plot], columns: 1, font_size: 8 }
    }
}

impl Figure {
    /// Puts up to three panels in a row, four in a square, and more in rows of three. Fails unless
    /// there are from 1 to 26.
    pub fn new(panels: impl IntoIterator<Item = Plot>) -> Result<Self> {
        let panels: Vec<Plot> = panels.into_iter().collect();
        let count = check::count("the number of panels", panels.len(), 1..=26)?;
        let columns = if count == 4 { 2 } else { count.min(3) };
        Ok(Self { panels, columns, font_size: 8, size: None })
    }

    /// Sets the number of panels in a row. Fails unless it is from 1 to the number of panels.
    pub fn columns(self, columns: usize) -> Result<Self> {
        Ok(Self { columns: check::count("columns", columns, 1..=self.panels.len())?, ..self })
    }

    /// Sets the printed size in inches, with the legend and all text. Fails unless both are from 1
    /// to 50.
    ///
    /// The type keeps its size. A figure whose text would leave a panel under half an inch grows
    /// instead. With no size, SVG suits a screen, and pgfplots source is 3.25 inches wide for one
    /// column of panels and 6.75 for more.
    pub fn size(self, width: f64, height: f64) -> Result<Self> {
        Ok(Self { size: Some(Size::inches(width, height)?), ..self })
    }

    /// Sets the type of the ticks and the legend, which is 8 points by default. Titles and labels are
    /// a point larger, and the small print a point smaller. Fails unless it is from 6 to 24.
    pub fn font_size(self, points: u32) -> Result<Self> {
        Ok(Self { font_size: check::count("the font size", points, 6..=24)?, ..self })
    }

    /// Gives every panel these styles.
    pub fn styled(self, styles: &Styles) -> Self {
        Self { panels: self.panels.into_iter().map(|plot| plot.styled(styles)).collect(), ..self }
    }

    /// [Picks out](Plot::highlight) a series in every panel. Fails unless some panel has it.
    pub fn highlight(mut self, name: &str) -> Result<Self> {
        check_name(name, &self.panels)?;
        self.panels.iter_mut().for_each(|plot| plot.picked.push(name.into()));
        Ok(self)
    }

    /// The figure as an SVG document.
    pub fn svg(&self) -> String {
        let screen = match self.panels.len() {
            1 => Size { width: 480.0, height: 300.0 },
            _ => self.size_in_print(),
        };
        svg::write(&Page::new(self, self.size.unwrap_or(screen)), self.size.is_some())
    }

    /// The figure as a `tikzpicture` to `\input` in a document that has `\usepackage{pgfplots}`. Its
    /// text is set in the document's font.
    ///
    /// Points that make no visible difference are left out. So that TeX's memory suffices, a figure
    /// that is still left with over 12,000 is drawn more coarsely, and a comment in the source says so.
    pub fn pgfplots(&self) -> String {
        pgfplots::write(&Page::new(self, self.size.unwrap_or(self.size_in_print())))
    }

    /// Writes [pgfplots source](Self::pgfplots) if the file's name ends in `.tex`, and otherwise SVG.
    ///
    /// The file is written whole or not at all, and its folder is made if need be. Fails if it cannot
    /// be, or if the name is that of another format, such as `.pdf` or `.png`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("tex" | "tikz" | "pgf") => write_text(path, &self.pgfplots()),
            Some("pdf" | "png" | "eps" | "jpg" | "jpeg") => {
                Err(Error::file(path, None, "a plot can be saved only as .svg or .tex"))
            }
            _ => write_text(path, &self.svg()),
        }
    }

    /// A column of a two-column page or its whole width, as the machine-learning conferences have them.
    fn size_in_print(&self) -> Size {
        let rows = self.panels.len().div_ceil(self.columns) as f64;
        let width = if self.columns == 1 { 3.25 } else { 6.75 };
        Size { width: 72.0 * width, height: 72.0 * (0.6 + 2.0 * rows) }
    }
}

/// Checks that a series of the plots has this name.
pub(super) fn check_name(name: &str, plots: &[Plot]) -> Result<()> {
    let series = plots.iter().flat_map(|plot| &plot.series);
    let names: BTreeSet<&str> = series.map(|series| series.name.as_str()).collect();
    if names.contains(name) { Ok(()) } else { Err(unknown("series", name, names.into_iter())) }
}

/// Writes a file whole or not at all, making its folder if need be.
pub(in crate::harness) fn write_text(path: &Path, text: &str) -> Result<()> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder).map_err(|cause| Error::io(folder, cause))?;
    }
    Staged::write(path, |out| out.write_all(text.as_bytes()))?.commit()
}
