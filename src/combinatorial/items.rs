//! What every combinatorial policy keeps: the oracle, and each item's statistics.

use crate::math::Family;
use crate::model::{ArmStatistics, ArmTotals, Time, pending_reward};
use crate::space::{Objective, Oracle, check_action};
use crate::{Result, check};
use rand::Rng;

#[derive(Clone, Debug)]
pub(super) struct Items<O> {
    pub oracle: O,
    pub family: Family,
    pub statistics: ArmStatistics,
    pub rounds: u64,
    unseen: usize,
    weights: Vec<f64>,
}

impl<O: Oracle> Items<O> {
    pub fn new(oracle: O, family: Family) -> Result<Self> {
        let statistics = ArmStatistics::new(oracle.items())?;
        Ok(Self::with_statistics(oracle, family, statistics, 0))
    }

    fn with_statistics(oracle: O, family: Family, statistics: ArmStatistics, rounds: u64) -> Self {
        let unseen = statistics.counts().iter().filter(|&&count| count == 0.0).count();
        let weights = vec![0.0; statistics.arms()];
        Self { oracle, family, statistics, rounds, unseen, weights }
    }

    /// The time of the round being decided.
    pub fn time(&self) -> Time {
        Time::new(self.rounds as f64 + 1.0, self.statistics.arms())
    }

    /// The sub-Gaussian `σ²` of an item's values: 1/4 on `[0, 1]`.
    pub fn variance(&self) -> f64 {
        self.family.variance(0.5)
    }

    /// `m`, if the best action is just the `m` items of largest weight.
    pub fn top_size(&self) -> Option<usize> {
        let Self { oracle, statistics, .. } = self;
        let plain = oracle.objective() == Objective::Reward && oracle.takes_negative_weights();
        oracle.any_subset_of_size().filter(|size| plain && (1..=statistics.arms()).contains(size))
    }

    pub fn validate(&self, action: &[usize], values: &[f64]) -> Result<()> {
        check_action(&self.oracle, action)?;
        check::length("the feedback", values.len(), action.len())?;
        check::all_within("feedback", values, self.family.support())
    }

    pub fn record(&mut self, action: &[usize], values: &[f64]) -> Result<()> {
        self.validate(action, values)?;
        for (&item, &value) in action.iter().zip(values) {
            self.unseen -= usize::from(self.statistics.count(item) == 0.0);
            self.statistics.record(item, value)?;
        }
        self.rounds += 1;
        Ok(())
    }

    /// Adds each item's totals. They count as the fewest rounds that could hold them.
    pub fn record_totals(&mut self, totals: &[ArmTotals]) -> Result<()> {
        self.statistics.record_totals(totals, self.family)?;
        self.unseen = self.statistics.counts().iter().filter(|&&count| count == 0.0).count();
        self.rounds += ArmTotals::fewest_rounds(totals, self.oracle.max_size());
        Ok(())
    }

    /// The values that a pending play of these items counts as.
    pub fn pending_values(&self, action: &[usize]) -> Result<Vec<f64>> {
        action
            .iter()
            .map(|&item| pending_reward(&self.statistics, item, self.family.support()))
            .collect()
    }

    /// An action with as many unseen items as can be, if there is one and they are rewards. An
    /// unseen cost needs no first pass, since 0 is optimistic.
    pub fn first_pass(&mut self, rng: &mut dyn Rng) -> Result<Option<Vec<usize>>> {
        if self.unseen == 0 || self.oracle.objective() == Objective::Cost {
            return Ok(None);
        }
        let action = self.best(|count, _, _| f64::from(count == 0.0), rng)?;
        let unseen = |&item: &usize| self.statistics.counts().get(item) == Some(&0.0);
        Ok(action.iter().any(unseen).then_some(action))
    }

    /// The oracle's action when each item has the `weight` given by its count and mean. One below 0
    /// counts as 0 if the oracle takes no such weights.
    #[inline]
    pub fn best(
        &mut self,
        weight: impl Fn(f64, f64, &mut dyn Rng) -> f64,
        rng: &mut dyn Rng,
    ) -> Result<Vec<usize>> {
        let least = if self.oracle.takes_negative_weights() { f64::NEG_INFINITY } else { 0.0 };
        let seen = self.statistics.counts().iter().zip(self.statistics.means());
        for (slot, (&count, &mean)) in self.weights.iter_mut().zip(seen) {
            *slot = weight(count, mean, rng).max(least);
        }
        self.ask_oracle(rng)
    }

    /// The oracle's action at these weights, of which one below 0 counts as 0.
    pub fn best_at(
        &mut self,
        weights: impl Iterator<Item = f64>,
        rng: &mut dyn Rng,
    ) -> Result<Vec<usize>> {
        self.weights.iter_mut().zip(weights).for_each(|(slot, weight)| *slot = weight.max(0.0));
        self.ask_oracle(rng)
    }

    /// The oracle's action at the present weights, which must belong to its family.
    #[inline]
    fn ask_oracle(&mut self, rng: &mut dyn Rng) -> Result<Vec<usize>> {
        let action = self.oracle.best(&self.weights, rng)?;
        check_action(&self.oracle, &action).map_err(|error| error.within("the oracle's action"))?;
        Ok(action)
    }
}

saved! {
    impl[O: Oracle + Stored] Items<O> as "Items"<O> { oracle: O, family: Family, statistics: ArmStatistics, rounds: u64 }
    restore {
        check::length("the statistics", statistics.arms(), oracle.items())?;
        check::count("rounds", rounds, 0..=1 << 53)?;
        crate::model::Statistics::check_support(&statistics, family.support())?;
        Ok(Self::with_statistics(oracle, family, statistics, rounds))
    }
}
