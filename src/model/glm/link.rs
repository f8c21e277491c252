use crate::math::root::newton;
use crate::math::vector::*;
use crate::{MAX_MAGNITUDE, Result, check};
use statrs::function::erf::erfc;
use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::ops::RangeInclusive;

/// The function `μ` that turns a score `z = x'θ` into a mean reward.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Link {
    /// `z`: the linear model.
    Identity,
    /// `1 / (1 + e^−z)`, for rewards in `[0, 1]`.
    Logistic,
    /// `Φ(z)`, for rewards in `[0, 1]`. The fit is by quasi-likelihood, so it differs from that of
    /// a probit regression package.
    Probit,
    /// `e^z`, for counts.
    Poisson,
}

impl Link {
    /// `μ(z)`.
    #[inline]
    pub fn mean(self, score: f64) -> f64 {
        self.mean_and_slope(score).0
    }

    /// `μ'(z)`.
    #[inline]
    pub fn slope(self, score: f64) -> f64 {
        self.mean_and_slope(score).1
    }

    /// The range that rewards must lie in.
    #[inline]
    pub fn reward_range(self) -> RangeInclusive<f64> {
        match self {
            Self::Identity => -MAX_MAGNITUDE..=MAX_MAGNITUDE,
            Self::Logistic | Self::Probit => 0.0..=1.0,
            Self::Poisson => 0.0..=MAX_MAGNITUDE,
        }
    }

    #[inline]
    pub(crate) fn check_reward(self, reward: f64) -> Result<f64> {
        check::within("reward", reward, self.reward_range())
    }

    /// The least and the largest slope, `(c_μ, k_μ)`, for scores of size at most `reach`.
    pub(crate) fn slope_range(self, reach: f64) -> (f64, f64) {
        (self.slope(-reach), self.slope(0.0).max(self.slope(reach)))
    }

    #[inline]
    pub(crate) fn mean_and_slope(self, z: f64) -> (f64, f64) {
        match self {
            Self::Identity => (z, 1.0),
            Self::Logistic => {
                let odds = (-z.abs()).exp();
                let likelier = 1.0 / (1.0 + odds);
                (if z < 0.0 { odds * likelier } else { likelier }, odds * likelier * likelier)
            }
            Self::Probit => (0.5 * erfc(-z * FRAC_1_SQRT_2), (-0.5 * z * z).exp() / TAU.sqrt()),
            Self::Poisson => (z.exp(), z.exp()),
        }
    }

    /// An antiderivative `M` of `μ`. A reward `r` has the loss `M(z) − r z`.
    pub(super) fn cumulant(self, z: f64) -> f64 {
        match self {
            Self::Identity => 0.5 * z * z,
            Self::Logistic => z.max(0.0) + (-z.abs()).exp().ln_1p(),
            Self::Probit => z * self.mean(z) + self.slope(z),
            Self::Poisson => z.exp(),
        }
    }

    /// `μ` and `μ'` in each lane.
    #[inline(always)]
    pub(super) fn means_and_slopes<S: Simd>(self, simd: S, z: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
        let one = f64x8::splat(simd, 1.0);
        match self {
            Self::Identity => (z, one),
            Self::Logistic => {
                let (numerator, denominator) = exp_ratio(simd, -z.abs());
                let scale = one / (numerator + denominator);
                let (other, likelier) = (numerator * scale, denominator * scale);
                (z.simd_lt(0.0).select(other, likelier), other * likelier)
            }
            Self::Probit => {
                let pairs = z.to_array().map(|z| Self::Probit.mean_and_slope(z));
                (load8(simd, &pairs.map(|pair| pair.0)), load8(simd, &pairs.map(|pair| pair.1)))
            }
            Self::Poisson => (exp(simd, z), exp(simd, z)),
        }
    }

    /// Turns scores into means. NaN stays NaN.
    pub(crate) fn apply(self, scores: &mut Padded) {
        if self != Self::Identity {
            vectorised!(simd => for lanes in scores.lanes_mut() {
                let z = load8(simd, lanes);
                z.simd_eq(z).select(self.means_and_slopes(simd, z).0, z).store_array(lanes);
            });
        }
    }

    /// One observation's implicit Newton step, from a score with this mean and variance: the slope
    /// and the residual `r − μ(z)` at the root of `z = score + variance · (r − μ(z))`.
    pub(super) fn implicit_step(self, score: f64, variance: f64, reward: f64) -> (f64, f64) {
        if self == Self::Identity {
            return (1.0, (reward - score) / (1.0 + variance));
        }
        let (mean, slope) = self.mean_and_slope(score);
        let residual = reward - mean;
        // An explicit step overshoots the root. Past ±800 every link is flat or infinite.
        let far = (score + variance * residual).clamp(score.min(-800.0), score.max(800.0));
        if !(far != score && variance > 0.0) {
            return (slope.min(MAX_MAGNITUDE), residual.max(-MAX_MAGNITUDE));
        }
        let start = score + variance * residual / (1.0 + variance * slope);
        let mut slope = slope;
        let tolerance = 1e-8 * (far - score).abs().min(1.0);
        let root = newton(score.min(far)..=score.max(far), start, tolerance, |z| {
            let mean;
            (mean, slope) = self.mean_and_slope(z);
            (z - score + variance * (mean - reward), 1.0 + variance * slope)
        });
        // The same as r − μ(z), but it cannot magnify the root's error by a large variance.
        (slope, (root - score) / variance)
    }
}
