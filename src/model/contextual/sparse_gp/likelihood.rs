//! How rewards follow from scores, and how well a prior has foretold them.

use super::process::{ScoreForecast, ScoreStep};
use crate::model::Link;

/// The record of one prior's forecasts, over all arms.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum PriorRecord {
    /// A click has the chance `Φ(score)`.
    Clicks { log_likelihood: f64 },
    /// A reward is `level + noise · (score + a standard normal)`.
    Real(NormalRecord),
}

/// The sums from which the level and the noise of largest likelihood follow.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct NormalRecord {
    count: f64,
    level: f64,
    /// The precision of the level, in units of the noise.
    weight: f64,
    /// The sum of the squared errors of the forecasts at that level, each over its variance.
    squares: f64,
    /// The sum of the logarithms of those variances.
    log_variances: f64,
}

impl NormalRecord {
    /// The number of rewards.
    pub fn count(&self) -> f64 {
        self.count
    }

    fn noise(&self) -> f64 {
        (self.squares / self.count.max(1.0)).sqrt()
    }
}

impl PriorRecord {
    /// The number of lists of weights that a process needs.
    pub fn lists(&self) -> usize {
        if matches!(self, Self::Clicks { .. }) { 1 } else { 2 }
    }

    /// The log-likelihood of the rewards so far, but for a constant that all priors share.
    pub fn evidence(&self) -> f64 {
        match *self {
            Self::Clicks { log_likelihood } => log_likelihood,
            Self::Real(sums) if sums.squares > 0.0 => {
                -0.5 * sums.log_variances - sums.count * sums.noise().ln()
            }
            Self::Real(_) => 0.0,
        }
    }

    /// The mean score, given a process's means. For real rewards it is in their units.
    #[inline]
    pub fn mean(&self, [mean, of_ones]: [f64; 2]) -> f64 {
        match self {
            Self::Clicks { .. } => mean,
            Self::Real(sums) => mean + sums.level * (1.0 - of_ones),
        }
    }

    /// What a process's deviations are multiplied by, to be in the units of [`mean`](Self::mean).
    #[inline]
    pub fn unit(&self) -> f64 {
        match self {
            Self::Clicks { .. } => 1.0,
            Self::Real(sums) => sums.noise(),
        }
    }

    /// Scores a forecast against the reward, and returns what the process should learn.
    pub fn learn(
        &mut self,
        ScoreForecast { means, variance }: ScoreForecast,
        reward: f64,
    ) -> ScoreStep {
        let (spread, expected) = (1.0 + variance, self.mean(means));
        match self {
            // The normal belief with the mean and the variance of the exact posterior.
            Self::Clicks { log_likelihood } => {
                let slope = (2.0 * reward - 1.0) / spread.sqrt();
                let margin = (slope * expected).max(-30.0);
                let (chance, density) = Link::Probit.mean_and_slope(margin);
                *log_likelihood += chance.ln();
                let ratio = density / chance;
                let (shift, curvature) = (slope * ratio, ratio * (ratio + margin) / spread);
                ScoreStep { shifts: [shift, 0.0], curvature, surprise: shift.abs() }
            }
            // The level is a weighted regression of one error on the other, updated as in Welford's method.
            Self::Real(sums) => {
                let (errors, error) = ([reward - means[0], 1.0 - means[1]], reward - expected);
                let weight = sums.weight + errors[1] * errors[1] / spread;
                sums.count += 1.0;
                sums.level += errors[1] * error / spread / weight;
                sums.squares += error * error / spread * (sums.weight / weight);
                sums.log_variances += spread.ln();
                sums.weight = weight;
                let noise = sums.noise();
                let surprise = if noise > 0.0 { error.abs() / (spread * noise) } else { 1.0 };
                ScoreStep {
                    shifts: errors.map(|x| x / spread),
                    curvature: spread.recip(),
                    surprise,
                }
            }
        }
    }

    /// What a reward that is still to come is expected to teach, which is nothing of the means.
    pub fn expect(&self, ScoreForecast { means, variance }: ScoreForecast) -> ScoreStep {
        let spread = 1.0 + variance;
        let information = match self {
            Self::Clicks { .. } => {
                let margin = (means[0].abs() / spread.sqrt()).min(30.0);
                let (chance, density) = Link::Probit.mean_and_slope(-margin);
                density / chance * density / (1.0 - chance)
            }
            Self::Real(_) => 1.0,
        };
        let curvature = information / spread;
        ScoreStep { shifts: [0.0; 2], curvature, surprise: curvature.sqrt() }
    }

    /// Checks a record from a saved file.
    #[cfg(feature = "serde")]
    pub fn check(&self) -> crate::Result<()> {
        use crate::check::{all_within, within};
        match *self {
            Self::Clicks { log_likelihood } => {
                within("the log-likelihood", log_likelihood, -1e50..=0.0).map(drop)
            }
            Self::Real(NormalRecord { count, level, weight, squares, log_variances }) => {
                within("the rewards' level", level, -1e100..=1e100)?;
                all_within(
                    "the sums of errors",
                    &[count, weight, squares, log_variances],
                    0.0..=1e200,
                )
            }
        }
    }
}
