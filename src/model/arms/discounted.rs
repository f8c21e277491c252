//! Discounted counts and totals.
//!
//! Shrinking every total in every round would cost `O(K)`. Instead, each reward weighs `1/γ` times the one
//! before it, and the true totals are the stored ones over the latest weight.

use super::recent::RecentTotals;
use crate::{Result, check};

/// When the latest weight passes this, every total is divided by it, so that none overflows.
const HEAVIEST: f64 = 1e30;

/// A count that has shrunk below this is as good as 0.
const FAINTEST: f64 = 1e-100;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Discounted {
    pub discount: f64,
    /// The weight of the latest reward, which is the unit of `counts`, `sums` and `scatters`.
    pub weight: f64,
    /// The total of the discounted counts.
    pub total: f64,
    pub counts: Vec<f64>,
    sums: Vec<f64>,
    pub scatters: Vec<f64>,
}

impl Discounted {
    pub fn new(arms: usize, discount: f64) -> Result<Self> {
        check::positive("discount", check::probability("discount", discount)?)?;
        let zeros = vec![0.0; check::arms(arms)?];
        let [counts, sums, scatters] = [zeros.clone(), zeros.clone(), zeros];
        Ok(Self { discount, weight: 1.0, total: 0.0, counts, sums, scatters })
    }

    #[cfg(feature = "serde")]
    pub fn with_scatters(self, scatters: Vec<f64>) -> Result<Self> {
        check::length("scatters", scatters.len(), self.counts.len())?;
        check::all_within("scatters", &scatters, 0.0..=1e200)?;
        Ok(Self { scatters, ..self })
    }

    #[inline(always)]
    pub fn tally(&self, arm: usize) -> RecentTotals {
        RecentTotals { count: self.counts[arm], sum: self.sums[arm], scatter: self.scatters[arm] }
    }

    #[inline(always)]
    fn set(&mut self, arm: usize, RecentTotals { count, sum, scatter }: RecentTotals) {
        (self.counts[arm], self.sums[arm], self.scatters[arm]) = (count, sum, scatter);
    }

    pub fn add_arm(&mut self) {
        self.counts.push(0.0);
        self.sums.push(0.0);
        self.scatters.push(0.0);
    }

    /// Adds a reward. Returns whether the unit was reset to 1.
    #[inline]
    pub fn push(&mut self, arm: usize, reward: f64) -> bool {
        self.weight /= self.discount;
        self.total = self.discount * self.total + 1.0;
        self.set(arm, self.tally(arm).and(RecentTotals::of(reward, self.weight)));
        let too_heavy = self.weight > HEAVIEST;
        if too_heavy {
            self.rescale();
        }
        too_heavy
    }

    #[cold]
    fn rescale(&mut self) {
        for arm in 0..self.counts.len() {
            let RecentTotals { count, sum, scatter } = self.tally(arm);
            let unit = if count < FAINTEST * self.weight { f64::INFINITY } else { self.weight };
            self.set(
                arm,
                RecentTotals { count: count / unit, sum: sum / unit, scatter: scatter / unit },
            );
        }
        self.weight = 1.0;
    }
}

saved! {
    Discounted as "Discounted" { discount: f64, weight: f64, total: f64, counts: Vec<f64>, sums: Vec<f64> }
    restore {
        let is_count = |count| count == 0.0 || (0.5 * FAINTEST..=1e50).contains(&count);
        super::statistics::check_totals(&counts, &sums, is_count)?;
        check::within("the latest weight", weight, 1.0..=HEAVIEST)?;
        check::within("the total count", total, 0.0..=1e17)?;
        let empty = Self::new(counts.len(), discount)?;
        Ok(Self { weight, total, counts, sums, ..empty })
    }
}
