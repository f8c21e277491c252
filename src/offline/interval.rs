//! The empirical-likelihood interval for a policy's value.
//!
//! Rewards are mapped to `[0, 1]`. With `W` the bound on the weights and `η` in `[0, 1]`, let
//! `b(w) = (1 − η)(W − w)/(W − 1) + ηw`. These are the lines through `(1, 1)` that are not negative
//! on `[0, W]`, so their mean over the rows should be 1. For `N` rows,
//!
//! ```text
//! D     = max over η of Σ ln b(w)
//! bound = max over s > 0 and η of s (exp((Σ ln(b(w) + w r / s) − D − c) / N) − 1)
//! ```
//!
//! is the least value of the target whose log-likelihood is within `c` of the best.

use super::weights::{EqualWeights, ROUNDING, WeightBins};
use crate::check::{self, Brief};
use crate::math::root::newton;
use crate::{Error, Result};
use statrs::function::erf::erf_inv;
use std::ops::RangeInclusive;

/// A `D` above this contradicts a mean weight of 1. An honest log passes it about once in 6,000.
const CONTRADICTION: f64 = 7.0;

/// A confidence interval for a policy's mean reward per round.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ConfidenceInterval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The [bound on the weights](super::Evaluation::with_weight_bound) that it rests on. This is
    /// infinite if none was stated, or if the log's weights are too small for the stated one to be
    /// true.
    pub weight_bound: f64,
}

impl ConfidenceInterval {
    /// Whether the interval holds this value.
    pub fn contains(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// `high − low`.
    pub fn width(&self) -> f64 {
        self.high - self.low
    }

    pub(super) fn of(
        log: &WeightBins,
        rewards: RangeInclusive<f64>,
        level: f64,
        mut weight_bound: f64,
    ) -> Result<Self> {
        let (least, largest) = (*rewards.start(), *rewards.end());
        check::all_finite("the range of the rewards", &[least, largest])?;
        let width = check::positive("the width of the range of the rewards", largest - least)?;
        check::within("the log's least reward", log.rewards.least, least..=largest)?;
        check::within("the log's largest reward", log.rewards.largest, least..=largest)?;
        let seen = log.weights().largest;
        if seen > weight_bound * (1.0 + ROUNDING) {
            let expected = format_args!("at most the stated bound, {}", Brief(weight_bound));
            return Err(Error::invalid("the log's largest weight", Brief(seen), expected));
        }
        weight_bound = weight_bound.max(seen);

        let mut groups: Vec<EqualWeights> = log.groups().collect();
        let rows = groups.iter().map(|group| EqualRows::unpaid(group.rows, group.weight));
        if (EmpiricalLikelihood { rows: rows.collect(), weight_bound }).best(0.0) > CONTRADICTION {
            let mean = log.mean_weight().mean;
            if mean < 1.0 {
                weight_bound = f64::INFINITY;
            } else if mean <= 1.0 + ROUNDING {
                groups.iter_mut().for_each(|group| group.weight /= mean);
            } else {
                return Err(Error::other(format_args!(
                    "the mean weight is {mean:.4}, too far above 1 for chance: the logged \
                     probabilities are too low, or the target's are too high"
                )));
            }
        }

        // The threshold is 0.55 z², a tenth above the z²/2 of large samples.
        let threshold = 1.1 * erf_inv(level).powi(2);
        let distance_from = |end: f64| {
            let rows = groups.iter().flat_map(|group| {
                let mean = (group.mean_reward - end).abs() / width;
                least_favourable(group, mean, group.reward_variance / width / width)
            });
            width * EmpiricalLikelihood { rows: rows.collect(), weight_bound }.lower_end(threshold)
        };
        let (low, high) = (least + distance_from(least), largest - distance_from(largest));
        Ok(Self { low, high, weight_bound })
    }
}

/// `count` equal rows, with a reward in `[0, 1]`.
#[derive(Clone, Copy)]
struct EqualRows {
    count: f64,
    weight: f64,
    reward: f64,
}

impl EqualRows {
    fn unpaid(count: f64, weight: f64) -> Self {
        Self { count, weight, reward: 0.0 }
    }
}

/// Of all rewards that have this mean and variance, those with the lowest bound: some are 0 and the
/// rest are equal. For clicks these are the group's own rewards.
fn least_favourable(group: &EqualWeights, mean: f64, variance: f64) -> [EqualRows; 2] {
    let reward = if mean > 0.0 { (mean + variance / mean).min(1.0) } else { 1.0 };
    let (weight, paid) = (group.weight, group.rows * (mean / reward).min(1.0));
    [EqualRows { count: paid, weight, reward }, EqualRows::unpaid(group.rows - paid, weight)]
}

struct EmpiricalLikelihood {
    rows: Vec<EqualRows>,
    weight_bound: f64,
}

impl EmpiricalLikelihood {
    /// The lower bound for the log with one more row, which earns nothing and has whichever of the
    /// two extreme weights lowers it more. Without that row, a log with few clicks covers too seldom.
    fn lower_end(mut self, threshold: f64) -> f64 {
        self.rows.retain(|row| row.count > 0.0);
        let bounds = [0.0, self.weight_bound].into_iter().filter(|w| w.is_finite()).map(|weight| {
            let rows = [&self.rows[..], &[EqualRows::unpaid(1.0, weight)]].concat();
            Self { rows, ..self }.bound(threshold)
        });
        bounds.fold(1.0, f64::min).max(0.0)
    }

    fn bound(&self, threshold: f64) -> f64 {
        let count: f64 = self.rows.iter().map(|row| row.count).sum();
        let needed = self.best(0.0) + threshold;
        golden_maximum(-16.0..=16.0, |ln_s| {
            let s = ln_s.exp();
            s * ((self.best(s.recip()) - needed) / count).exp_m1()
        })
    }

    /// The largest `Σ ln(b(w) + stake · w r)` over `η`, in which the sum is concave.
    fn best(&self, stake: f64) -> f64 {
        // Each row's term is `ln(1 + start + η slope)`.
        let lines = || {
            self.rows.iter().map(|row| {
                let start = (1.0 - row.weight) / (self.weight_bound - 1.0);
                (row.count, start + stake * row.weight * row.reward, row.weight - 1.0 - start)
            })
        };
        let eta = newton(1e-15..=1.0 - 1e-15, 0.5, 1e-13, |eta| {
            lines().fold((0.0, 0.0), |(fall, curvature), (count, start, slope)| {
                let rate = slope / (1.0 + start + eta * slope);
                (fall - count * rate, curvature + count * rate * rate)
            })
        });
        lines().map(|(count, start, slope)| count * (start + eta * slope).ln_1p()).sum()
    }
}

/// The maximum of a function with one peak, by golden-section search.
fn golden_maximum(range: RangeInclusive<f64>, function: impl Fn(f64) -> f64) -> f64 {
    const SHORTER_PART: f64 = 0.381_966_011_250_105;
    // The best point so far lies between `near` and `far`, and is closer to `near`.
    let (mut near, mut far) = range.into_inner();
    let mut best = near + SHORTER_PART * (far - near);
    let mut maximum = function(best);
    for _ in 0..24 {
        let trial = best + SHORTER_PART * (far - best);
        let value = function(trial);
        if value > maximum {
            (near, best, maximum) = (best, trial, value);
        } else {
            (near, far) = (trial, near);
        }
    }
    maximum
}
