//! Rewards that a structure's caches have yet to take in.

use crate::math::Family;
use crate::model::ArmStatistics;

/// The latest rewards, all of one arm. Caches take them in together, which costs no more than one would.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Streak {
    pub arm: usize,
    /// The arm's count and mean before the streak.
    pub before: (f64, f64),
    count: f64,
    sum: f64,
}

impl Streak {
    /// Adds a reward that the statistics are about to be given. There must be no streak of another arm.
    #[inline]
    pub fn extend(streak: &mut Option<Self>, seen: &ArmStatistics, arm: usize, reward: f64) {
        let before = (seen.count(arm), seen.mean(arm));
        let streak = streak.get_or_insert(Self { arm, before, count: 0.0, sum: 0.0 });
        (streak.count, streak.sum) = (streak.count + 1.0, streak.sum + reward);
    }

    /// The count and the mean of its rewards.
    #[inline]
    pub fn rewards(&self) -> (f64, f64) {
        (self.count, self.sum / self.count)
    }

    /// The constant in `(N + n) kl(after, h) = N kl(before, h) + n kl(streak, h) − pooling`, which holds at
    /// every `h`. So it is the most that the streak can take off any evidence.
    pub fn pooling(&self, seen: &ArmStatistics, family: Family) -> f64 {
        let parts = [self.before, self.rewards()].into_iter().filter(|&(count, _)| count > 0.0);
        parts.map(|(count, mean)| count * family.kl(mean, seen.mean(self.arm))).sum()
    }
}
