//! What the adversarial policies learn: importance-weighted total losses.
//!
//! A reward is one of three kinds.
//!
//! 1. It answers a [pending choice](PendingChoices) of the policy. Its *importance* is one over the
//!    probability logged, or else over the probability of that choice.
//! 2. Someone else chose its arm, and logged a usable probability. Its importance is one over that.
//! 3. It has no probability to divide by, and goes to the [`UnweightedRewards`].

mod pending;
mod unweighted;

use super::{ArmTotals, RewardRange, TotalsCheck};
use crate::{Result, check};
use pending::PendingChoices;
use std::ops::RangeInclusive;
use unweighted::UnweightedRewards;

/// The cap on an importance, which keeps the totals finite.
const MOST_IMPORTANCE: f64 = 1e50;

/// The total loss of a retired arm. It is far above any that capped importances can add up to.
const RETIRED_LOSS: f64 = 1e69;

/// A logged probability is too small to use if it is below `1 / K(t + GRACE_ROUNDS)`.
const GRACE_ROUNDS: f64 = 1000.0;

#[derive(Clone, Debug)]
pub(crate) struct Losses {
    /// The number of rewards that had an importance.
    pub rounds: u64,
    pub totals: Vec<f64>,
    /// One over the probability with which each arm was last chosen, or 0 if it never was.
    importances: Vec<f64>,
    pub range: RewardRange,
    pub pending: PendingChoices,
    unweighted: UnweightedRewards,
}

impl Losses {
    pub fn new(arms: usize) -> Result<Self> {
        let zeros = vec![0.0; check::arms(arms)?];
        Ok(Self {
            rounds: 0,
            totals: zeros.clone(),
            importances: zeros,
            range: RewardRange::default(),
            pending: PendingChoices::default(),
            unweighted: UnweightedRewards::default(),
        })
    }

    pub fn with_reward_range(self, range: RangeInclusive<f64>) -> Result<Self> {
        let rewards = self.rounds + self.unweighted.rewards;
        Ok(Self { range: RewardRange::new(range, 0.0..=1.0, rewards)?, ..self })
    }

    #[inline]
    pub fn arms(&self) -> usize {
        self.totals.len()
    }

    /// The number of the round being decided, from 1.
    #[inline]
    pub fn round(&self) -> f64 {
        (self.rounds + 1) as i64 as f64
    }

    /// Checks an arm and its reward, and gives the reward in `[0, 1]`.
    #[inline(always)]
    pub fn admit(&self, arm: usize, reward: f64) -> Result<f64> {
        check::index("arm", arm, self.arms())?;
        self.range.admit(reward, 0.0..=1.0)
    }

    /// Takes note that an arm was chosen, with a probability of one over `importance`.
    #[inline(always)]
    pub fn choose(&mut self, arm: usize, importance: f64) {
        self.pending.add(arm, self.rounds, &self.importances);
        self.importances[arm] = capped(importance);
    }

    /// The importance of a reward, if it answers a pending choice. Fails if `logged` is no probability.
    #[inline(always)]
    pub fn answer(&mut self, arm: usize, logged: Option<f64>) -> Result<Option<f64>> {
        let logged = logged.map(|p| check::probability("probability", p)).transpose()?;
        let own = self.pending.answer(arm, &self.importances);
        Ok(own.map(|own| logged.map_or(own, |p| capped(p.recip()))))
    }

    /// The importance of a reward that answers no choice, if it has one. `current` is the probability that
    /// the policy now gives its arm.
    ///
    /// Dividing by another chooser's probability compares the arms only if all had their chance. So
    /// there is none if the choice was certain, or too rare to be expected in a log of this length,
    /// unless the policy itself gives the arm that probability.
    pub fn weigh_unchosen(&mut self, arm: usize, logged: Option<f64>, current: f64) -> Option<f64> {
        let least = (self.arms() as f64 * (self.round() + GRACE_ROUNDS)).recip();
        let usable = logged.filter(|&p| (least..1.0).contains(&p) || is_same(p, current));
        let weight = usable.filter(|_| !self.pending.is_in_doubt()).map(|p| capped(p.recip()));
        self.pending.pass_over(arm, usable.is_some(), &self.importances);
        weight
    }

    /// Learns from a reward that has no importance. Returns whether the totals may have changed.
    pub fn add_unweighted(&mut self, arm: usize, reward: f64) -> bool {
        self.unweighted.record(arm, reward, &mut self.totals)
    }

    /// Learns from each arm's totals, as from rewards that have no importance. Fails if they are impossible.
    pub fn add_totals(&mut self, totals: &[ArmTotals]) -> Result<()> {
        let (arms, rounds) = (self.arms(), self.unweighted.rewards);
        let check = TotalsCheck { arms, rounds, support: 0.0..=1.0, noise: |_| None };
        self.unweighted.record_totals(&self.range.admit_totals(totals, check)?, &mut self.totals);
        Ok(())
    }

    /// Gives an arm a loss under which its weight is nothing.
    pub fn retire(&mut self, arm: usize) {
        self.totals[arm] = RETIRED_LOSS;
    }
}

/// A policy's round and probabilities as they stood before the first reward of a batch.
///
/// An estimator that reads the round or the probabilities must read these for the whole batch.
/// Otherwise the result depends on the order of the rewards, and is biased if that follows the arms.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Batch {
    pub round: f64,
    /// The list is empty if the next reward starts a batch.
    pub probabilities: Vec<f64>,
}

impl Batch {
    /// Takes note of a reward whose arm was chosen with this probability, and returns whether that
    /// probability is the batch's. A new batch starts if there is none, or if the probability fits the
    /// policy's `current` ones instead.
    pub fn admit(
        &mut self,
        arm: usize,
        probability: f64,
        losses: &Losses,
        current: impl Fn(usize) -> f64,
    ) -> bool {
        let fits = |batch: &Self| is_same(probability, batch.probabilities[arm]);
        if self.probabilities.is_empty() || !fits(self) && is_same(probability, current(arm)) {
            self.round = losses.round();
            self.probabilities.clear();
            self.probabilities.extend((0..losses.arms()).map(current));
        }
        fits(self)
    }
}

/// Whether two probabilities differ by no more than round-off.
fn is_same(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * b
}

#[inline(always)]
fn capped(importance: f64) -> f64 {
    if importance < MOST_IMPORTANCE { importance } else { MOST_IMPORTANCE }
}

saved! {
    Losses as "Losses" { rounds: u64, totals: Vec<f64>, importances: Vec<f64>, range: RewardRange }
    carrying { pending, unweighted }
    restore {
        check::count("rounds", rounds, 0..=1 << 53)?;
        check::length("the importance weights", importances.len(), check::arms(totals.len())?)?;
        check::all_within("losses", &totals, -1e70..=1e70)?;
        check::all_within("importance weights", &importances, 0.0..=MOST_IMPORTANCE)?;
        let (pending, unweighted) = Default::default();
        Ok(Self { rounds, totals, importances, range, pending, unweighted })
    }
}
