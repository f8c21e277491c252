//! Many rewards of one arm, summed up.

use crate::check::{self, Brief};
use crate::{Error, Result};
use std::ops::RangeInclusive;

/// The most rewards that a model counts. Up to here, a float holds every whole number.
const MOST_REWARDS: u64 = 9_000_000_000_000_000;

/// Totals may be impossible by this part of their size, which is put down to round-off in their sums.
const SLACK: f64 = 1e-9;

/// The number of an arm's rewards and their sum, for a [warm start](crate::live::WarmStart). The default
/// is no reward.
///
/// ```
/// let seen = manyarms::live::ArmTotals::new(4, 10.0).with_variance(1.25);
/// assert_eq!((seen.count(), seen.mean(), seen.variance()), (4, 2.5, Some(1.25)));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ArmTotals {
    count: u64,
    sum: f64,
    variance: Option<f64>,
}

impl ArmTotals {
    /// So many rewards with this sum.
    pub fn new(count: u64, sum: f64) -> Self {
        Self { count, sum, variance: None }
    }

    /// States the rewards' variance, dividing by their count, as SQL's `VAR_POP` does.
    ///
    /// A policy that learns the noise needs it. Without it, rewards in a bounded range are taken to lie
    /// at its two ends, as clicks do, and others to have the noise that the policy was told.
    #[must_use]
    pub fn with_variance(self, variance: f64) -> Self {
        Self { variance: Some(variance), ..self }
    }

    /// The number of rewards.
    pub fn count(self) -> u64 {
        self.count
    }

    /// Their sum.
    pub fn sum(self) -> f64 {
        self.sum
    }

    /// Their mean, or 0 if there are none.
    pub fn mean(self) -> f64 {
        self.sum / self.count.max(1) as f64
    }

    /// Their variance, if it was stated.
    pub fn variance(self) -> Option<f64> {
        self.variance
    }

    /// The sum of the rewards' squared deviations from their mean.
    pub(crate) fn scatter(self) -> f64 {
        self.count as f64 * self.variance.unwrap_or(0.0)
    }

    /// The fewest rounds that could give these admitted totals, if a round plays up to `size` different arms.
    pub(crate) fn fewest_rounds(totals: &[Self], size: usize) -> u64 {
        let counts = totals.iter().map(|arm| arm.count);
        counts.clone().fold(counts.sum::<u64>().div_ceil(size.max(1) as u64), u64::max)
    }

    /// The totals of the same rewards, once `low..=high` is mapped onto `[0, 1]`.
    pub(super) fn rescaled(self, low: f64, high: f64) -> Self {
        let (count, width) = (self.count as f64, high - low);
        let sum = ((self.sum - count * low) / width).clamp(0.0, count);
        Self { sum, variance: self.variance.map(|variance| variance / width / width), ..self }
    }

    fn admit(self, rewards: &TotalsCheck<impl Fn(f64) -> Option<f64>>) -> Result<Self> {
        let (count, (low, high)) = (self.count as f64, rewards.support.clone().into_inner());
        let (least, most) = (count * low, count * high);
        let sum = self.sum.clamp(least, most);
        if !((self.sum - sum).abs() <= SLACK * sum.abs()) {
            check::within("the sum", self.sum, least..=most)?;
        }
        let mean = Self { sum, ..self }.mean();
        let (below, above) = ((mean - low).max(0.0), (high - mean).max(0.0));
        // The variance is largest with all rewards at the ends, or with all but one at the nearer end.
        let widest = (below * above).min((count - 1.0).max(0.0) * below.min(above).powi(2));
        let variance = match self.variance {
            Some(stated) if (0.0..=widest + SLACK * (widest + mean * mean)).contains(&stated) => {
                stated
            }
            Some(stated) => check::within("the variance", stated, 0.0..=widest)?,
            None if widest == 0.0 || high < check::MAX_MAGNITUDE => widest,
            None => {
                (1.0 - count.recip()) * (rewards.noise)(mean).ok_or_else(|| no_variance(self))?
            }
        };
        Ok(Self { count: self.count, sum, variance: Some(variance.min(widest)) })
    }
}

fn no_variance(ArmTotals { count, sum, .. }: ArmTotals) -> Error {
    let name = format_args!("the variance of {count} rewards that total {}", Brief(sum));
    Error::invalid(name, "not given", "`with_variance`, since this policy learns the noise")
}

/// What a model asks of the totals that it is given.
pub(crate) struct TotalsCheck<F> {
    pub arms: usize,
    /// The number of rewards that it has already.
    pub rounds: u64,
    /// The range that a reward lies in.
    pub support: RangeInclusive<f64>,
    /// The variance of a reward with a given mean, unless the model has to learn it.
    pub noise: F,
}

impl<F: Fn(f64) -> Option<f64>> TotalsCheck<F> {
    /// The totals, each with a variance. Fails unless there is one for each arm, and all are possible.
    pub fn admit(&self, totals: &[ArmTotals]) -> Result<Vec<ArmTotals>> {
        check::length("the totals", totals.len(), self.arms)?;
        let rounds = totals.iter().map(|arm| arm.count).fold(self.rounds, u64::saturating_add);
        check::count("the number of rewards", rounds, 0..=MOST_REWARDS)?;
        let admit = |(arm, totals): (usize, &ArmTotals)| {
            totals
                .admit(self)
                .map_err(|error| error.within(format_args!("the totals of arm {arm}")))
        };
        totals.iter().enumerate().map(admit).collect()
    }
}
