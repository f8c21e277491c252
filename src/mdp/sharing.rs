//! Sharing data across the steps of an episode, unless the data say that the steps differ.
//!
//! Each pair of a state and an action has two optimistic values at a step: one from the step's own
//! model, and one from a model of all the steps. The plan mixes them by the chance that the step differs
//! from the others there. Only a difference in value counts, since no other can change the plan.

use super::bonus::{self, Prospect, prospects};
use super::step_model::Forecast;
use crate::math::vector::largest;

/// The prior odds that a step differs grow by `1/H` in this many episodes for each step and feature.
const PATIENCE: f64 = 200.0;

/// If a step differs, the variance of the difference in a pair's mean, over the squared range of outcomes.
const DIFFERENCE: f64 = 0.1;

/// Bayes factors are capped at the exponential of this, so that eight of them have a finite product.
const MOST_EVIDENCE: f64 = 30.0;

/// The mixing of the two models, in one plan.
pub(super) struct Sharing {
    episode: f64,
    /// They grow without limit, so every action is at last tried at every step, whatever it did at others.
    prior_odds: f64,
    dimension: f64,
}

/// Space for two numbers for each pair.
#[derive(Clone, Debug, Default)]
pub(super) struct SharingBuffers {
    shared_values: Vec<f64>,
    bayes_factors: Vec<f64>,
}

impl Sharing {
    /// For this episode, of so many steps, with a model of so many features for each.
    pub fn new(episode: f64, steps: usize, dimension: usize) -> Self {
        let (steps, dimension) = (steps as f64, dimension as f64);
        let prior_odds = (0.5 + episode / (PATIENCE * steps * dimension)) / steps;
        Self { episode, prior_odds, dimension }
    }

    /// Moves a step's `action_values`, which come from its `own` forecast, towards the `shared` one's.
    pub fn mix(
        &self,
        [own, shared]: [&Forecast; 2],
        next_values: &[f64],
        action_values: &mut [f64],
        SharingBuffers { shared_values, bayes_factors }: &mut SharingBuffers,
    ) {
        let (pairs, best_next) = (action_values.len(), largest(next_values));
        shared_values.resize(pairs, 0.0);
        bonus::adaptive(shared, self.episode, best_next, shared_values);

        let worst_next = next_values.iter().copied().fold(best_next, f64::min);
        let range = best_next - worst_next + f64::from(own.are_rewards_estimated);
        let estimates =
            |forecast| prospects(forecast, pairs, best_next).zip(forecast.squared_widths);
        bayes_factors.clear();
        bayes_factors.extend(
            estimates(own)
                .zip(estimates(shared))
                .map(|(own, shared)| bayes_factor(own, shared, range)),
        );

        // A step that differs is taken to do so in about half of its pairs. Pairs that share features
        // repeat each other's evidence, so it counts once for each feature.
        let of_chunk =
            |chunk: &[f64]| chunk.iter().map(|factor| 0.5 + 0.5 * factor).product::<f64>().ln();
        let evidence = bayes_factors.chunks(8).map(of_chunk).sum::<f64>();
        let whole_step = (evidence * self.dimension / pairs as f64).exp();
        for ((value, shared), pair_alone) in
            action_values.iter_mut().zip(shared_values).zip(bayes_factors)
        {
            let odds = self.prior_odds * (whole_step + *pair_alone);
            *value += (*shared - *value) / (1.0 + odds);
        }
    }
}

/// How much likelier a pair's data are if this step's mean differs from the other steps' than if it does
/// not. Each prospect comes with its `w`, and outcomes differ by at most `range`.
#[inline(always)]
fn bayes_factor(
    (own, own_width): (Prospect, &f64),
    (shared, shared_width): (Prospect, &f64),
    range: f64,
) -> f64 {
    // This much of the shared model's data on the pair came from other steps.
    let from_others = 1.0 - shared_width / own_width;
    if !(from_others > 1e-6 && range > 1e-9) {
        return 1.0;
    }
    let (gap, width) = ((own.mean - shared.mean) / from_others, own_width / from_others);
    // The terms in the range stand for rare outcomes, which the estimated variance may have missed.
    let noise =
        (shared.variance + 0.05 * gap.abs() * range) * width + 0.005 * (range * width).powi(2);
    let noise_share = noise / (noise + DIFFERENCE * range * range);
    noise_share.sqrt() * (0.5 * gap * gap / noise * (1.0 - noise_share)).min(MOST_EVIDENCE).exp()
}
