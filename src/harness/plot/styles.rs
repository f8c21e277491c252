//! The name, colour, dashes and marker of each series.

use std::collections::BTreeMap;

/// Red, green and blue.
pub(super) type Colour = [u8; 3];

/// Okabe and Ito's palette, with Tol's indigo, wine and olive for its yellow and black. The light
/// colours are darkened, since in grey print they would vanish into the bands.
const COLOURS: [Colour; 9] = [
    [0x00, 0x72, 0xb2],
    [0xd5, 0x5e, 0x00],
    [0x00, 0x9e, 0x73],
    [0xc2, 0x62, 0x98],
    [0xb0, 0x7a, 0x00],
    [0x33, 0x22, 0x88],
    [0x35, 0x9c, 0xd6],
    [0x88, 0x22, 0x55],
    [0x66, 0x70, 0x1f],
];

/// Lengths in points, drawn and skipped in turn. Five patterns and eight markers give forty looks
/// that differ without colour.
const DASHES: [&[f64]; 5] =
    [&[], &[4.5, 1.5], &[4.5, 1.2, 1.0, 1.2], &[2.0, 1.2], &[6.0, 1.2, 1.0, 1.2, 1.0, 1.2]];
const OUTLINES: [Outline; 4] =
    [Outline::Circle, Outline::Square, Outline::Triangle, Outline::Diamond];
const REFERENCE_DASHES: [&[f64]; 3] = [&[0.9, 1.8], &[3.0, 1.8, 0.9, 1.8], &[3.0, 3.0]];

/// The look and the proper name of each policy, to be kept from plot to plot.
///
/// A policy's colour, dashes and marker follow from its place in the list, whichever others a plot
/// shows. Series that are not listed take the next places.
///
/// ```
/// use manyarms::harness::{Plot, Styles};
/// let styles = Styles::new(["imed", "klucb"]).rename("klucb", "KL-UCB");
/// let plot = Plot::new("Arms", "Regret").line("klucb", [(2.0, 9.0), (8.0, 41.0)]);
/// assert!(plot.styled(&styles).svg().contains("KL-UCB"));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use = "styles do nothing until a plot or a report is given them"]
pub struct Styles {
    order: Vec<String>,
    proper_names: BTreeMap<String, String>,
    colours: BTreeMap<String, Colour>,
}

impl Styles {
    /// Gives each name the look of its place in this list.
    pub fn new(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::default().including(names)
    }

    /// Shows `name` as `proper` in legends and LaTeX tables. It need not be in the list.
    pub fn rename(mut self, name: impl Into<String>, proper: impl Into<String>) -> Self {
        self.proper_names.insert(name.into(), proper.into());
        self
    }

    /// Draws `name` in a colour of your own: red, green and blue.
    pub fn colour(mut self, name: impl Into<String>, rgb: [u8; 3]) -> Self {
        self.colours.insert(name.into(), rgb);
        self
    }

    /// What `name` is shown as.
    pub fn proper_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.proper_names.get(name).map_or(name, String::as_str)
    }

    /// Gives the next places to those of the names that have none.
    pub(crate) fn including(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        for name in names {
            if !self.order.iter().any(|listed| listed == name.as_ref()) {
                self.order.push(name.as_ref().into());
            }
        }
        self
    }

    /// These styles, and those of `other` where these are silent.
    pub(super) fn or(self, other: &Self) -> Self {
        let Self { order, proper_names, colours } = self.including(&other.order);
        Self {
            order,
            proper_names: other.proper_names.clone().into_iter().chain(proper_names).collect(),
            colours: other.colours.clone().into_iter().chain(colours).collect(),
        }
    }

    pub(super) fn look(&self, name: &str) -> Look {
        let place = self.place(name);
        let marker = Marker {
            outline: OUTLINES[place % OUTLINES.len()],
            is_filled: (place / OUTLINES.len()).is_multiple_of(2),
        };
        let colour = self.colours.get(name).copied().unwrap_or(COLOURS[place % COLOURS.len()]);
        Look { colour, dashes: DASHES[place % DASHES.len()], marker }
    }

    /// The look of a reference curve, whose dashes follow from its place among `references`.
    pub(super) fn reference_look(&self, name: &str, references: &Self) -> Look {
        let dashes = REFERENCE_DASHES[references.place(name) % REFERENCE_DASHES.len()];
        let marker = Marker { outline: Outline::Circle, is_filled: true };
        Look { colour: self.colours.get(name).copied().unwrap_or([0; 3]), dashes, marker }
    }

    pub(super) fn place(&self, name: &str) -> usize {
        self.order.iter().position(|listed| listed == name).unwrap_or(self.order.len())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Look {
    pub colour: Colour,
    pub dashes: &'static [f64],
    pub marker: Marker,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Marker {
    pub outline: Outline,
    /// Otherwise it is white inside.
    pub is_filled: bool,
}

impl Marker {
    /// The width of the outline, in points.
    pub const PEN: f64 = 0.6;

    /// How far the marker reaches above its centre, in points, so that all look equally large.
    pub fn radius(self) -> f64 {
        match self.outline {
            Outline::Circle => 1.7,
            Outline::Square => 1.5,
            Outline::Triangle => 2.2,
            Outline::Diamond => 2.3,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outline {
    Circle,
    Square,
    Triangle,
    Diamond,
}
