//! Lines, bands and markers as both formats draw them, and cutting them to a plot's area.

use super::styles::{Colour, Marker};

/// A place across and up. In a plot's area both run from 0 to 1, and on the page they are points.
pub(super) type Place = [f64; 2];

/// What parts two stretches of a shape.
pub(super) const GAP: Place = [f64::NAN; 2];

pub(super) fn is_gap(place: &Place) -> bool {
    place[0].is_nan() || place[1].is_nan()
}

#[derive(Clone)]
pub(super) struct Drawing {
    pub ink: Ink,
    pub places: Vec<Place>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ink {
    pub colour: Colour,
    pub opacity: f64,
    pub tool: Tool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tool {
    /// Fills each stretch as a polygon.
    Fill,
    /// Joins the places of each stretch. Lengths are in points.
    Pen { width: f64, dashes: &'static [f64] },
    /// Puts a marker at each place.
    Stamp(Marker),
}

impl Drawing {
    /// What lies in the plot's area of a shape through these places, which may be far outside it.
    pub fn clipped(ink: Ink, places: &[Place]) -> Self {
        let mut kept = Vec::new();
        for stretch in places.split(is_gap) {
            match ink.tool {
                // A polygon with a corner at each crossing can be pressed into the area.
                Tool::Fill => kept.extend(with_crossings(stretch).into_iter().map(pressed_in)),
                Tool::Pen { .. } => {
                    let or_gap = |at| if is_inside(&at) { pressed_in(at) } else { GAP };
                    kept.extend(with_crossings(stretch).into_iter().map(or_gap));
                }
                Tool::Stamp(_) => kept.extend(stretch.iter().copied().filter(is_inside)),
            }
            kept.push(GAP);
        }
        let stretches: Vec<_> = kept.split(is_gap).filter(|places| !places.is_empty()).collect();
        Self { ink, places: stretches.join(&GAP) }
    }

    pub fn stretches(&self) -> impl Iterator<Item = &[Place]> {
        self.places.split(is_gap).filter(|places| !places.is_empty())
    }
}

/// Whether a coordinate is on its axis, give or take round-off.
pub(super) fn is_within(coordinate: f64) -> bool {
    (-1e-6..=1.0 + 1e-6).contains(&coordinate)
}

pub(super) fn is_inside(place: &Place) -> bool {
    place.iter().copied().all(is_within)
}

fn pressed_in(place: Place) -> Place {
    place.map(|coordinate| coordinate.clamp(0.0, 1.0))
}

/// The path with a corner wherever it crosses the line of one of the area's edges.
fn with_crossings(path: &[Place]) -> Vec<Place> {
    let mut corners: Vec<Place> = path.first().copied().into_iter().collect();
    for &[from, to] in path.array_windows() {
        if !is_inside(&from) || !is_inside(&to) {
            let mut shares = [(0, 0.0), (0, 1.0), (1, 0.0), (1, 1.0)]
                .map(|(axis, edge)| (edge - from[axis]) / (to[axis] - from[axis]));
            shares.sort_by(f64::total_cmp);
            let between = shares.into_iter().filter(|&share| 0.0 < share && share < 1.0);
            corners
                .extend(between.map(|share| [0, 1].map(|i| from[i] + share * (to[i] - from[i]))));
        }
        corners.push(to);
    }
    corners
}
