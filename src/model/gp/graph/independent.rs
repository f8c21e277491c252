//! The part of a learnt prior that is independent from node to node.

use crate::math::vector::*;
use crate::model::{Arm, ArmMoments, LearntPrior};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

/// Gives each node's value a term of its own, of variance `τ²`, beside its smooth part.
///
/// To the smooth part, that term is more noise: a node's average `y` of `n` rewards has the variance
/// `τ² + σ²/n`. So the sparse factor keeps its pattern. If the smooth part is `N(μ, s²)`, then with
/// `k = σ² / (σ² + nτ²)` the node's value is `N(kμ + (1 − k) y, k² s² + k τ²)`.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct IndependentTerms {
    /// `τ² / σ²`.
    over_noise: f64,
    /// `τ²`, in the unit of the smooth part's variances.
    variance: f64,
    /// Each node's `k`.
    smooth_weights: Padded,
    /// Each node's `(1 − k) y`, with `y` less the prior mean.
    own_means: Padded,
    /// The law of each node's whole value, in the form of the smooth part's.
    pub means: Padded,
    pub variances: Padded,
}

impl IndependentTerms {
    /// The terms of a learnt prior, before any reward. `scale` is the smooth part's.
    pub fn new(nodes: usize, learnt: &LearntPrior, scale: f64) -> Self {
        let [mut smooth_weights, own_means, means, variances] = [nodes; 4].map(Padded::zeros);
        smooth_weights.fill(1.0);
        let [over_noise, variance] =
            [learnt.noise(), scale].map(|unit| learnt.independent_variance() / (unit * unit));
        Self { over_noise, variance, smooth_weights, own_means, means, variances }
    }

    /// `k` for a node with so many rewards.
    #[inline]
    pub fn smooth_weight(&self, count: f64) -> f64 {
        (1.0 + count * self.over_noise).recip()
    }

    /// Notes all that a node has given, with its mean less the prior mean.
    #[inline]
    pub fn record(&mut self, node: usize, seen: Arm) {
        let weight = self.smooth_weight(seen.count);
        self.smooth_weights[node] = weight;
        self.own_means[node] = seen.count * self.over_noise * weight * seen.mean;
    }

    /// Computes the law of every whole value from that of its smooth part.
    pub fn combine(&mut self, smooth: &ArmMoments) {
        let wholes = self.means.lanes_mut().iter_mut().zip(self.variances.lanes_mut());
        let smooth = smooth.means.lanes().iter().zip(smooth.variances.lanes());
        let own = self.smooth_weights.lanes().iter().zip(self.own_means.lanes());
        vectorised!(simd => for ((whole, smooth), own) in wholes.zip(smooth).zip(own) {
            let weight = load8(simd, own.0);
            weight.mul_add(load8(simd, smooth.0), load8(simd, own.1)).store_array(whole.0);
            (weight * weight.mul_add(load8(simd, smooth.1), self.variance)).store_array(whole.1);
        });
    }

    /// Turns a draw of the smooth parts into one of the whole values. `scale` is the smooth part's,
    /// times the factor on every deviation.
    pub fn add_to_draw(&self, draw: &mut [f64], scale: f64, rng: &mut dyn Rng) {
        let deviation = scale * self.variance.sqrt();
        for ((value, weight), mean) in
            draw.iter_mut().zip(&*self.smooth_weights).zip(&*self.own_means)
        {
            let normal: f64 = rng.sample(StandardNormal);
            *value = weight * *value + mean + deviation * weight.sqrt() * normal;
        }
    }
}
