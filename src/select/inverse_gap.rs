//! Drawing an arm with a probability that falls as the reciprocal of its gap to the best.

use crate::math::tie_floor;
use crate::math::vector::largest;
use rand::{Rng, RngExt};

/// Turns `K` scores into probabilities. An arm whose score is `gap` below the best has the probability
/// `1 / (K + min(gap, 1) · steepness(best))`, and those that tie for the best share the rest.
#[inline]
pub(crate) fn weigh_by_inverse_gap(scores: &mut [f64], steepness: impl FnOnce(f64) -> f64) {
    let (arms, best) = (scores.len() as f64, largest(scores));
    let (floor, steepness) = (tie_floor(best), steepness(best));
    let probability = |score: f64| (arms + steepness * (best - score).min(1.0)).recip();
    let (mut rest, mut ties) = (1.0, 0.0);
    for &score in &*scores {
        if score >= floor { ties += 1.0 } else { rest -= probability(score) }
    }
    for score in scores {
        *score = if *score >= floor { rest / ties } else { probability(*score) };
    }
}

/// A position drawn with these probabilities.
#[inline]
pub(crate) fn draw_position(probabilities: &[f64], rng: &mut dyn Rng) -> usize {
    let mut left: f64 = rng.random();
    let drawn = probabilities.iter().position(|probability| {
        left -= probability;
        left < 0.0
    });
    // Round-off may leave the sum just short of the draw.
    drawn.or_else(|| probabilities.iter().rposition(|&probability| probability > 0.0)).unwrap_or(0)
}
