use crate::live::{ArmTotals, Retire, WarmStart};
use crate::model::{Batch, Losses};
use crate::select::{Roster, TsallisWeights};
use crate::{Description, Origin, Policy, Result};
use rand::Rng;
use std::ops::RangeInclusive;

/// `B`, for the arms that have one.
const BASELINE: f64 = 0.5;

/// Tsallis-INF, for rewards in `[0, 1]`: regret of order `sqrt(KT)` against an adversary, and of
/// order `Σ ln T / Δ` on stochastic arms, without being told which it faces.
///
/// In round `t` it plays arm `a` with probability `p = 4 / (η (L − x))²`, where `x < min L` makes the
/// total 1. With the loss `l = 1 − r`:
///
/// | constructor | `η` | added to `L` |
/// |---|---|---|
/// | [`new`](Self::new), reduced variance | `4 / sqrt t` | `B` for every arm, and `(l − B) / p` for the played one; `B` is 1/2 where `p ≥ η²`, else 0 |
/// | [`importance_weighted`](Self::importance_weighted) | `2 / sqrt t` | `l / p` for the played arm |
///
/// The guarantees are [`bounds::tsallis_inf`](crate::bounds::tsallis_inf) and its neighbours. Late
/// feedback and rewards to others' choices are treated as in [`Exp3`](super::Exp3), and a whole batch
/// takes `B` from the round in which it was chosen. No arm can be added.
///
/// **Cost:** with reduced variance a round is two vectorised passes, `O(K)`. With importance weights
/// it is `O(log K)`, and one such pass every `sqrt t / 64` rounds or more. Memory is `O(K)`.
///
/// **Reference:** Zimmert and Seldin (2021), *Tsallis-INF: an optimal algorithm for stochastic and
/// adversarial bandits*, JMLR 22.
#[derive(Clone, Debug)]
pub struct TsallisInf {
    reduced_variance: bool,
    losses: Losses,
    roster: Roster,
    weights: TsallisWeights,
    /// Only the reduced-variance estimator needs it, since its baselines depend on the probabilities.
    batch: Batch,
}

impl TsallisInf {
    /// The policy with the reduced-variance estimator.
    pub fn new(arms: usize) -> Result<Self> {
        Ok(Self::of(true, Losses::new(arms)?))
    }

    /// The policy with the importance-weighted estimator.
    pub fn importance_weighted(arms: usize) -> Result<Self> {
        Ok(Self::of(false, Losses::new(arms)?))
    }

    /// Takes rewards in `range`, and maps them onto `[0, 1]`. Fails after the first reward.
    pub fn with_reward_range(self, range: RangeInclusive<f64>) -> Result<Self> {
        Ok(Self { losses: self.losses.with_reward_range(range)?, ..self })
    }

    fn of(reduced_variance: bool, losses: Losses) -> Self {
        let weights = TsallisWeights::new(&losses.totals, scale(reduced_variance, losses.round()));
        Self {
            reduced_variance,
            losses,
            roster: Roster::default(),
            weights,
            batch: Batch::default(),
        }
    }

    /// Each arm's estimated total loss `L`.
    pub fn losses(&self) -> &[f64] {
        &self.losses.totals
    }

    /// Each arm's probability in this round.
    pub fn probabilities(&self) -> Vec<f64> {
        (0..self.losses.arms()).filter_map(|arm| self.probability(&(), &arm)).collect()
    }

    #[inline]
    fn current(&self, arm: usize) -> f64 {
        self.weights.probability(self.losses.totals[arm])
    }

    /// Follows any change to the losses.
    fn reweigh(&mut self) {
        self.weights.refresh(
            &self.losses.totals,
            0.0,
            scale(self.reduced_variance, self.losses.round()),
        );
    }

    #[inline]
    fn learn(&mut self, arm: usize, reward: f64, logged: Option<f64>) -> Result<()> {
        let reward = self.losses.admit(arm, reward)?;
        let answer = self.losses.answer(arm, logged)?;
        let round = self.losses.round();
        let weight = answer.or_else(|| self.losses.weigh_unchosen(arm, logged, self.current(arm)));
        let Some(importance) = weight else {
            if self.losses.add_unweighted(arm, reward) {
                self.reweigh();
            }
            return Ok(());
        };
        let (loss, next_scale) = (1.0 - reward, scale(self.reduced_variance, round + 1.0));
        let estimate =
            |has_baseline| (loss - if has_baseline { BASELINE } else { 0.0 }) * importance;
        let Self { losses: Losses { totals, pending, .. }, weights, batch, .. } = self;
        if !self.reduced_variance {
            weights.add(totals, arm, estimate(false), next_scale);
        } else if answer.is_some() && pending.is_empty() && batch.probabilities.is_empty() {
            // A batch of one needs no record of its probabilities.
            let baseline = (BASELINE, threshold(round));
            weights.add_with_baseline(totals, baseline, (arm, estimate), next_scale);
        } else {
            self.add_in_batch(arm, importance.recip(), estimate, next_scale);
        }
        self.losses.rounds += 1;
        Ok(())
    }

    /// Adds the baselines that held when the batch was chosen, and the played arm's estimate.
    #[inline(never)]
    fn add_in_batch(
        &mut self,
        arm: usize,
        probability: f64,
        estimate: impl Fn(bool) -> f64,
        next_scale: f64,
    ) {
        let Self { losses, weights, batch, .. } = self;
        batch.admit(arm, probability, losses, |arm| weights.probability(losses.totals[arm]));
        let threshold = threshold(batch.round);
        for (total, &chance) in losses.totals.iter_mut().zip(&batch.probabilities) {
            *total += if chance >= threshold { BASELINE } else { 0.0 };
        }
        losses.totals[arm] += estimate(batch.probabilities[arm] >= threshold);
        weights.refresh(&losses.totals, BASELINE, next_scale);
    }
}

/// `η²` in this round: the least probability of an arm that has a baseline.
#[inline]
fn threshold(round: f64) -> f64 {
    16.0 / round
}

/// `2 / η` in this round.
#[inline]
fn scale(reduced_variance: bool, round: f64) -> f64 {
    round.sqrt() * if reduced_variance { 0.5 } else { 1.0 }
}

impl Policy for TsallisInf {
    type Context = ();
    type Action = usize;
    type Feedback = f64;

    #[inline]
    fn select(&mut self, _: &(), rng: &mut dyn Rng) -> Result<usize> {
        let arm = self.weights.draw(&self.losses.totals, rng);
        self.losses.choose(arm, self.current(arm).recip());
        self.batch.probabilities.clear();
        Ok(arm)
    }

    #[inline]
    fn update(&mut self, _: &(), &arm: &usize, &reward: &f64) -> Result<()> {
        self.learn(arm, reward, None)
    }

    #[inline]
    fn probability(&self, _: &(), &arm: &usize) -> Option<f64> {
        (arm < self.losses.arms())
            .then(|| if self.roster.is_retired(arm) { 0.0 } else { self.current(arm) })
    }

    #[inline]
    fn update_logged(
        &mut self,
        _: &(),
        &arm: &usize,
        &reward: &f64,
        probability: f64,
    ) -> Result<()> {
        self.learn(arm, reward, Some(probability))
    }

    #[inline]
    fn validate(&self, _: &(), &arm: &usize, &reward: &f64) -> Result<()> {
        self.losses.admit(arm, reward).map(drop)
    }

    fn describe(&self) -> Description {
        let estimator =
            if self.reduced_variance { "reduced variance" } else { "importance weights" };
        self.losses.range.describe(
            Description::new("Tsallis-INF", Origin::Published).with("estimator", estimator),
        )
    }
}

impl Retire for TsallisInf {
    fn retire(&mut self, arm: usize) -> Result<()> {
        self.roster.retire(arm, self.losses.arms())?;
        self.losses.retire(arm);
        self.reweigh();
        Ok(())
    }

    fn retired(&self) -> Vec<usize> {
        self.roster.retired().collect()
    }
}

impl WarmStart for TsallisInf {
    fn update_totals(&mut self, _: &(), totals: &[ArmTotals]) -> Result<()> {
        self.losses.add_totals(totals).map(|()| self.reweigh())
    }
}

saved! {
    TsallisInf as "TsallisInf" { reduced_variance: bool, losses: Losses }
    retiring { roster }
    carrying { weights, batch }
    restore { Ok(Self::of(reduced_variance, losses)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_close(got: &[f64], want: [f64; 3]) {
        assert!(got.iter().zip(want).all(|(got, want)| (got - want).abs() < 1e-6), "{got:?}");
    }

    #[test]
    fn round_100_worked_by_hand() -> Result<()> {
        let mut losses = Losses::new(3)?;
        (losses.rounds, losses.totals) = (99, vec![0.0, 5.0, 20.0]);
        let weighted = TsallisInf::of(false, losses.clone());
        assert_close(&weighted.probabilities(), [0.597155, 0.310687, 0.092158]);

        let mut reduced = TsallisInf::of(true, losses);
        assert_close(&reduced.probabilities(), [0.747404, 0.214990, 0.037606]);
        reduced.update_logged(&(), &1, &0.0, reduced.current(1))?;
        assert_close(reduced.losses(), [0.5, 7.825687, 20.0]);
        Ok(())
    }
}
