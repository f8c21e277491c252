//! More plays for an exponential arm whose reward was too small to be believed.

use crate::math::Family;
use crate::model::Statistics;
use crate::select::{Roster, uniform_index};
use rand::Rng;

/// A reward of at most this fraction of the best mean may be a time that was rounded to nothing.
const NEGLIGIBLE: f64 = 1e-3;

/// How many of an arm's latest rewards are looked at.
const LATEST: usize = 16;

/// What a retired arm's latest rewards are taken to be, for good.
const RETIRED: [f64; LATEST] = [f64::INFINITY; LATEST];

/// The arms that are played before any other, because of a negligible reward.
///
/// The exponential divergence grows without bound as a mean nears 0, so one such reward can rule an
/// arm out for ever. An arm with one among its latest is therefore due while it has fewer than
/// `min(2 ln t, t / 2K)` plays. The arms are reviewed every `K` rounds, at amortised constant cost.
/// In the other families a reward of 0 is finite evidence, and no arm is ever due.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Retrials {
    /// Each arm's latest rewards. The list is empty in the other families.
    latest: Vec<[f64; LATEST]>,
    /// The arms that are due, in increasing order.
    due: Vec<usize>,
}

impl Retrials {
    /// Where the statistics already hold rewards, an arm's mean stands for its latest ones.
    pub fn new(family: Option<Family>, statistics: &impl Statistics) -> Self {
        if family != Some(Family::Exponential) {
            return Self::default();
        }
        let arms = (0..statistics.arms()).map(|arm| statistics.arm(arm));
        let latest = arms.map(|arm| [if arm.count > 0.0 { arm.mean } else { f64::MAX }; LATEST]);
        Self { latest: latest.collect(), due: Vec::with_capacity(statistics.arms()) }
    }

    pub fn add_arm(&mut self) {
        if !self.latest.is_empty() {
            self.latest.push([f64::MAX; LATEST]);
        }
    }

    /// The arm is never due again.
    pub fn retire(&mut self, arm: usize) {
        if let Some(latest) = self.latest.get_mut(arm) {
            *latest = RETIRED;
            self.due.retain(|&due| due != arm);
        }
    }

    /// The same with these arms retired.
    pub fn without(mut self, roster: &Roster) -> Self {
        roster.retired().for_each(|arm| self.retire(arm));
        self
    }

    /// Takes note of a reward that the statistics have just been given.
    #[inline(always)]
    pub fn record(&mut self, arm: usize, reward: f64, statistics: &impl Statistics) {
        if let Some(latest) = self.latest.get_mut(arm).filter(|latest| **latest != RETIRED) {
            latest.copy_within(1.., 0);
            latest[LATEST - 1] = reward;
            self.review(arm, statistics);
        }
    }

    /// Lists the due arms afresh in every `K`-th round, and otherwise strikes off the one that was played.
    #[inline(never)]
    fn review(&mut self, played: usize, statistics: &impl Statistics) {
        let arms = 0..statistics.arms();
        if !statistics.rounds().is_multiple_of(arms.len() as u64) {
            if let Ok(position) = self.due.binary_search(&played) {
                self.due.remove(position);
            }
            return;
        }
        let count = |arm| statistics.totals(arm).0;
        let total: f64 = arms.clone().map(count).sum();
        let quota = (2.0 * total.ln()).min(0.5 * total / arms.len() as f64);
        let best = arms.clone().map(|arm| statistics.arm(arm).mean).fold(0.0, f64::max);
        let is_doubtful = |arm: usize| self.latest[arm].iter().any(|&r| r <= NEGLIGIBLE * best);
        self.due.clear();
        self.due.extend(arms.filter(|&arm| count(arm) < quota && is_doubtful(arm)));
    }

    /// One of the arms that are due, if there is any.
    #[inline(always)]
    pub fn draw(&self, rng: &mut dyn Rng) -> Option<usize> {
        (!self.due.is_empty()).then(|| self.due[uniform_index(self.due.len(), rng)])
    }

    /// The probability that [`draw`](Self::draw) gives this arm, if it gives any.
    #[inline]
    pub fn probability(&self, arm: usize) -> Option<f64> {
        let chance = || f64::from(self.due.binary_search(&arm).is_ok()) / self.due.len() as f64;
        (!self.due.is_empty()).then(chance)
    }

    /// A copy to draw from when only the `allowed` arms can be played.
    pub fn among(&self, allowed: &[usize]) -> Self {
        let mut due = Vec::new();
        if !self.due.is_empty() {
            due.extend(allowed.iter().filter(|arm| self.due.binary_search(arm).is_ok()));
            due.sort_unstable();
        }
        Self { latest: Vec::new(), due }
    }

    /// Each arm's index, but `first` for those that are due.
    pub fn promote(&self, mut indices: Vec<f64>, first: f64) -> Vec<f64> {
        self.due.iter().for_each(|&arm| indices[arm] = first);
        indices
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ArmStatistics;

    #[test]
    fn an_arm_with_a_negligible_reward_is_due_once_a_review_until_it_has_its_quota() {
        let mut statistics = ArmStatistics::new(3).unwrap();
        let mut retrials = Retrials::new(Some(Family::Exponential), &statistics);
        let mut play = |arm, reward, times| {
            for _ in 0..times {
                statistics.record(arm, reward).unwrap();
                retrials.record(arm, reward, &statistics);
            }
            assert_eq!(retrials.among(&[2, 0]).probability(0), None);
            assert_eq!(
                retrials.promote(vec![0.0; 3], 1.0)[1],
                retrials.probability(1).unwrap_or(0.0)
            );
            retrials.due.clone()
        };
        // The best mean is 10, so only the first of these is negligible.
        play(1, 0.009, 1);
        play(2, 0.011, 1);
        // The quota t / 2K passes one play after round 6.
        assert_eq!(
            [play(0, 10.0, 4), play(0, 10.0, 2), play(0, 10.0, 1)],
            [vec![], vec![], vec![1]]
        );
        assert_eq!(play(1, 1.0, 1), []);
        // The quota 2 ln t passes ten plays between rounds 147 and 150.
        play(1, 1.0, 8);
        assert_eq!([play(0, 10.0, 129), play(0, 10.0, 3)], [vec![], vec![1]]);
    }

    #[test]
    fn the_due_arms_that_are_allowed_are_drawn_uniformly() {
        use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};
        let retrials = Retrials { latest: Vec::new(), due: vec![0, 1, 3] }.among(&[3, 2, 1]);
        let (law, rng) = ([0.0, 0.5, 0.0, 0.5], &mut Xoshiro256PlusPlus::seed_from_u64(1));
        assert_eq!([0, 1, 2, 3].map(|arm| retrials.probability(arm)), law.map(Some));
        crate::select::assert_law(&law, 200, || retrials.draw(rng).unwrap());
    }
}
