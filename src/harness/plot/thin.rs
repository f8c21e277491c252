//! Leaving out the points of a shape that the eye would not miss.

use super::figure::Size;
use super::shape::{Drawing, GAP, Place, Tool, is_gap};
use std::collections::HashSet;

/// The most corners that one straight piece replaces, which keeps the time linear.
const LONGEST_PIECE: usize = 64;

/// A shape in an area of this size, with no detail finer than `grain` points.
pub(super) fn thinned(shape: &Drawing, area: Size, grain: f64) -> Drawing {
    let in_grains = |at: &Place| [at[0] * area.width / grain, at[1] * area.height / grain];
    let places = if let Tool::Stamp(_) = shape.ink.tool {
        let mut taken = HashSet::new();
        let is_first = |at: &&Place| taken.insert(in_grains(at).map(|grains| grains as i64));
        shape.stretches().flatten().filter(is_first).copied().collect()
    } else {
        let extremes = extremes(&shape.places, |at| in_grains(at)[0] as i64);
        let stretches = extremes.split(is_gap).filter(|stretch| !stretch.is_empty());
        stretches.map(|stretch| straightened(stretch, in_grains)).collect::<Vec<_>>().join(&GAP)
    };
    Drawing { ink: shape.ink, places }
}

/// Of each visit to a column: the first, lowest, highest and last places, and the last gap.
fn extremes(places: &[Place], column: impl Fn(&Place) -> i64) -> Vec<Place> {
    let indices: Vec<usize> = (0..places.len()).filter(|&i| !is_gap(&places[i])).collect();
    let mut kept = Vec::new();
    for visit in indices.chunk_by(|&a, &b| column(&places[a]) == column(&places[b])) {
        let by_height = |a: &&usize, b: &&usize| places[**a][1].total_cmp(&places[**b][1]);
        let (lowest, highest) = (visit.iter().min_by(by_height), visit.iter().max_by(by_height));
        let (first, last) = (visit[0], visit[visit.len() - 1]);
        let before = first.checked_sub(1).filter(|&i| is_gap(&places[i]));
        let gap = (first..last).rfind(|&i| is_gap(&places[i]));
        // The places on both sides of a gap stay, so that it grows no wider.
        let around = gap.into_iter().flat_map(|gap| gap - 1..=gap + 1);
        let ends = [first, last].into_iter().chain(lowest.copied()).chain(highest.copied());
        let mut chosen: Vec<usize> = ends.chain(before).chain(around).collect();
        chosen.sort_unstable();
        chosen.dedup();
        kept.extend(chosen.into_iter().map(|i| places[i]));
    }
    kept
}

/// A path without the corners that lie within a quarter of a grain of a straight piece.
fn straightened(path: &[Place], in_grains: impl Fn(&Place) -> Place) -> Vec<Place> {
    let scaled: Vec<Place> = path.iter().map(in_grains).collect();
    let (mut kept, mut start) = (vec![path[0]], 0);
    for end in 2..path.len() {
        let is_near = |&at: &Place| distance(at, scaled[start], scaled[end]) <= 0.25;
        if end - start > LONGEST_PIECE || !scaled[start + 1..end].iter().all(is_near) {
            start = end - 1;
            kept.push(path[start]);
        }
    }
    kept.extend(path[1..].last());
    kept
}

/// From a place to the nearest point between `from` and `to`.
fn distance(at: Place, from: Place, to: Place) -> f64 {
    let ([x, y], [dx, dy]) =
        ([at[0] - from[0], at[1] - from[1]], [to[0] - from[0], to[1] - from[1]]);
    let share = ((x * dx + y * dy) / (dx * dx + dy * dy).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    (x - share * dx).hypot(y - share * dy)
}
