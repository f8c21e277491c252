//! The generalised likelihood-ratio test for a change in the mean of an arm's rewards.

use crate::math::Family;

/// The number and the total of an arm's first rewards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Prefix {
    pub count: u64,
    pub sum: f64,
}

impl Prefix {
    /// The same rewards and one more.
    #[inline]
    pub fn and(self, reward: f64) -> Self {
        Self { count: self.count + 1, sum: self.sum + reward }
    }

    /// The mean, or 0 if there are no rewards.
    #[inline]
    pub fn mean(self) -> f64 {
        self.sum / self.count.max(1) as f64
    }

    /// Which of the `splits` of these rewards has the largest ratio `n₁ kl(m₁, m) + n₂ kl(m₂, m)`, if any
    /// exceeds `threshold`. Here `m` is the mean of all, and each split is a shorter prefix.
    ///
    /// `divergence` gives `kl(m + shift, m)`. It must be at most `shift² / variance`, which is Pearson's
    /// bound, so that most splits are passed over without a logarithm.
    #[inline]
    pub fn likeliest_change(
        self,
        splits: &[Self],
        mut threshold: f64,
        variance: f64,
        divergence: impl Fn(f64) -> f64,
    ) -> Option<Self> {
        let (all, mean, mut likeliest) = (self.count as f64, self.mean(), None);
        for &split in splits {
            let before = split.count as f64;
            let (after, excess) = (all - before, split.sum - before * mean);
            if excess * excess * all > threshold * variance * before * after {
                let ratio =
                    before * divergence(excess / before) + after * divergence(-excess / after);
                if ratio > threshold {
                    (threshold, likeliest) = (ratio, Some(split));
                }
            }
        }
        likeliest
    }

    /// Fails unless the `splits` could be shorter prefixes of these rewards.
    #[cfg(feature = "serde")]
    pub fn check_splits(self, splits: &[Self]) -> crate::Result<()> {
        crate::check::count("an arm's count", self.count, 0..=1 << 53)?;
        let is_sound = self.sum.is_finite()
            && splits.iter().all(|split| split.count > 0 && split.sum.is_finite())
            && splits.iter().chain([&self]).is_sorted_by(|a, b| a.count <= b.count);
        is_sound.then_some(()).ok_or_else(|| crate::Error::other("an arm's totals are impossible"))
    }
}

/// Watches one arm's rewards for a change of mean, in `O(log n)` time and memory, whatever their law.
///
/// The divergence is Bennett's: that of the law on two points which has the rewards' mean and variance,
/// and reaches as far as they do. No law with those figures makes a shift likelier. It is the Bernoulli
/// divergence on rewards of 0 and 1, it tends to the Gaussian one for small shifts, and it has no unit.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ChangeDetector {
    /// The first reward. All are measured from it, so that an offset costs no precision.
    origin: f64,
    lowest: f64,
    highest: f64,
    /// The sum of squared deviations from the mean.
    scatter: f64,
    all: Prefix,
    /// Where a change is looked for. A prefix whose count is an odd multiple of `2^z` is kept for
    /// `4 · 2^z` rewards, so the recent ones lie close together and the old ones far apart.
    splits: Vec<Prefix>,
}

impl ChangeDetector {
    #[inline]
    pub fn count(&self) -> u64 {
        self.all.count
    }

    #[inline]
    pub fn mean(&self) -> f64 {
        self.origin + self.all.mean()
    }

    #[inline]
    pub fn first_reward(&self) -> f64 {
        self.origin
    }

    #[inline]
    pub fn variance(&self) -> f64 {
        self.scatter / self.count().max(1) as f64
    }

    /// Adds a finite reward.
    #[inline]
    pub fn record(&mut self, reward: f64) {
        if self.count() == 0 {
            self.origin = reward;
        } else {
            let expired = self.count().saturating_sub(4 << self.count().trailing_zeros());
            if let Some(place) = self.splits.iter().rposition(|split| split.count == expired) {
                self.splits.remove(place);
            }
            self.splits.push(self.all);
        }
        let (reward, old_mean) = (reward - self.origin, self.all.mean());
        self.all = self.all.and(reward);
        self.scatter += ((reward - old_mean) * (reward - self.all.mean())).abs();
        (self.lowest, self.highest) = (self.lowest.min(reward), self.highest.max(reward));
    }

    /// How many of the rewards came after the likeliest change, if its ratio exceeds `6 + ln(n max(1, K/5))`.
    ///
    /// Each of the `K` arms that are watched can raise a false alarm, so the threshold grows with them.
    #[inline]
    pub fn rewards_since_change(&self, arms: usize) -> Option<u64> {
        let (mean, variance) = (self.all.mean(), self.variance());
        let bennett = |shift: f64| {
            let reach = if shift > 0.0 { self.highest - mean } else { mean - self.lowest };
            let chance = |shift: f64| (variance + reach * shift) / (variance + reach * reach);
            Family::Bernoulli.kl(chance(shift.abs()).min(1.0), chance(0.0))
        };
        let threshold = 6.0 + (self.count() as f64 * (0.2 * arms as f64).max(1.0)).ln();
        let change = self.all.likeliest_change(&self.splits, threshold, variance, bennett)?;
        Some(self.count() - change.count)
    }
}

saved! {
    ChangeDetector as "ChangeDetector" {
        origin: f64, lowest: f64, highest: f64, scatter: f64, all: Prefix, splits: Vec<Prefix>
    }
    restore {
        all.check_splits(&splits)?;
        crate::check::finite("an arm's first reward", origin)?;
        crate::check::within("the range of an arm's rewards", highest - lowest, 0.0..=1e51)?;
        crate::check::within("an arm's scatter", scatter, 0.0..=1e150)?;
        Ok(Self { origin, lowest, highest, scatter, all, splits })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_splits_are_kept_for_each_power_of_two_and_one_lies_near_every_age() {
        let mut detector = ChangeDetector::default();
        for count in 1..=5000u64 {
            detector.record(0.5);
            let ages: Vec<_> = detector.splits.iter().map(|split| count - split.count).collect();
            assert!(ages.len() <= 2 * count.ilog2() as usize + 2, "{count}: {ages:?}");
            assert!(ages.windows(2).all(|pair| pair[0] <= 2 * pair[1]), "{count}: {ages:?}");
        }
    }
}
