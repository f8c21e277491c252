//! The location of real-valued rewards, and the scale of their noise.

use crate::model::ArmTotals;
use std::ops::RangeInclusive;

/// A low reward is given less weight if it would move its own estimate by more standard errors than this.
const LARGEST_FALL: f64 = 2.0;

/// Arms other than the most played may repeat their first reward by luck, as clicks do. So many such repeats
/// for each parameter say nothing of the noise. Any more do show that it is small.
const DOUBTED_REPEATS: f64 = 8.0;

/// An error is put down to the arm's noise, and not to the model, if the prediction's variance is below this.
const SURE_VARIANCE: f64 = 0.75;

/// The mean reward, and the noise `σ` that the residuals of least squares show.
///
/// With `S` the penalised sum of squared residuals and `R` the range of the rewards,
/// `σ² = (S + R²/4) / ν`. The degrees of freedom `ν` are the rounds less 3, and less the replays of arms
/// whose reward has never varied. The second term keeps a few lucky fits from ending the exploration.
///
/// The *leader*, the most played arm, soon supplies nearly all the residuals, and may be less noisy than its rivals. So
/// `σ` is also estimated from the other arms' rounds alone, and the larger estimate is taken.
#[derive(Clone, Debug, Default)]
pub(crate) struct RewardScales {
    rounds: f64,
    /// The first reward. `total` is taken about it, to keep its digits.
    origin: f64,
    total: f64,
    least: f64,
    greatest: f64,
    /// `S`.
    residual: f64,
    /// The replays of arms whose reward has never varied.
    repeats: f64,
    arms: Vec<ArmResiduals>,
    leader: usize,
    /// `σ²`, which is 0 while all rewards are equal.
    variance: f64,
}

/// What one arm has added to the estimate of the noise.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct ArmResiduals {
    first_reward: Option<f64>,
    has_varied: bool,
    /// Its plays after the first. The first counts too if it repeats the least reward of all, since arms
    /// that pay exactly the same, such as no click, are more likely unlucky than free of noise.
    replays: f64,
    /// Its part of `S`, from the rounds in which the noise was the larger cause of error.
    residual: f64,
}

impl RewardScales {
    /// With room for so many arms. Any more are added as they are played.
    pub fn new(arms: usize) -> Self {
        Self { arms: vec![ArmResiduals::default(); arms], ..Self::default() }
    }

    /// The number of rewards, or what their discounted weights amount to.
    pub fn rounds(&self) -> f64 {
        self.rounds
    }

    /// The mean reward, if there has been one.
    pub fn mean(&self) -> Option<f64> {
        (self.rounds > 0.0).then(|| self.origin + self.total / self.rounds)
    }

    /// From the least reward to the greatest, if there has been one.
    #[inline]
    pub fn span(&self) -> Option<RangeInclusive<f64>> {
        (self.rounds > 0.0).then_some(self.least..=self.greatest)
    }

    /// How often the most played arm has been played again.
    pub fn leader_replays(&self) -> f64 {
        self.arms.get(self.leader).map_or(0.0, |leader| leader.replays)
    }

    /// `R`.
    #[inline]
    pub fn range(&self) -> f64 {
        self.greatest - self.least
    }

    /// `σ²`, unless all rewards so far are equal.
    #[inline]
    pub fn variance(&self) -> Option<f64> {
        (self.variance > 0.0).then_some(self.variance)
    }

    /// Takes in a reward that a model predicts with this mean and variance `x'V⁻¹x`, and returns the
    /// weight that the model should give it.
    ///
    /// The weight is 1 unless the reward is so low that it could rule out a good arm. Less weight leaves
    /// the arm's width large, so that it is tried again. If such rewards keep coming, `σ` rises to meet them.
    #[inline]
    pub fn weigh(&mut self, arm: Option<usize>, reward: f64, (mean, variance): (f64, f64)) -> f64 {
        let (error, mut weight, mut counted) = (reward - mean, 1.0, reward);
        // With full weight the estimate moves by error · v / (1 + v), and its standard error is σ √v.
        let limit = self.variance * (LARGEST_FALL * (1.0 + variance)).powi(2);
        let fall = error * error * variance;
        if fall > limit && error < 0.0 && limit > 0.0 {
            weight = limit / fall;
            counted = (mean + error * weight.sqrt()).min(self.greatest).max(reward);
        }
        let repeats_least = self.rounds > 0.0 && reward == self.least;
        if self.rounds == 0.0 {
            (self.origin, self.least, self.greatest) = (reward, reward, reward);
        }
        (self.rounds, self.total) = (self.rounds + 1.0, self.total + (counted - self.origin));
        (self.least, self.greatest) = (self.least.min(counted), self.greatest.max(counted));
        let residual = weight * error * error / (1.0 + weight * variance);
        self.residual += residual;
        if let Some(arm) = arm {
            self.credit(
                arm,
                (reward, repeats_least),
                if variance < SURE_VARIANCE { residual } else { 0.0 },
            );
        }
        weight
    }

    /// Takes in an arm's totals, for whose mean a model predicts this mean and variance. The rewards are
    /// taken to reach one deviation to either side.
    pub fn add_totals(&mut self, arm: usize, totals: ArmTotals, (mean, variance): (f64, f64)) {
        let (count, level) = (totals.count() as f64, totals.mean());
        let deviation = (totals.scatter() / count).sqrt();
        if self.rounds == 0.0 {
            (self.origin, self.least, self.greatest) = (level, level, level);
        }
        (self.rounds, self.total) =
            (self.rounds + count, self.total + count * (level - self.origin));
        self.least = self.least.min(level - deviation);
        self.greatest = self.greatest.max(level + deviation);
        self.residual += totals.scatter() + (level - mean).powi(2) / (count.recip() + variance);
        self.credit(arm, (level - deviation, false), totals.scatter());
        if count > 1.0 {
            self.credit(arm, (level + deviation, false), 0.0);
            let own = &mut self.arms[arm];
            own.replays += count - 2.0;
            self.repeats += if own.has_varied { 0.0 } else { count - 2.0 };
            if own.replays > self.arms[self.leader].replays {
                self.leader = arm;
            }
        }
    }

    /// Adds a play to an arm's own record.
    #[inline]
    fn credit(&mut self, arm: usize, (reward, repeats_least): (f64, bool), residual: f64) {
        if arm >= self.arms.len() {
            self.arms.resize(arm + 1, ArmResiduals::default());
        }
        let own = &mut self.arms[arm];
        own.residual += residual;
        let is_first = own.first_reward.is_none();
        let first_reward = *own.first_reward.get_or_insert(reward);
        if is_first && !repeats_least {
            return;
        }
        if !own.has_varied {
            own.has_varied = reward != first_reward;
            self.repeats += if own.has_varied { -own.replays } else { 1.0 };
        }
        own.replays += 1.0;
        if own.replays > self.arms[self.leader].replays {
            self.leader = arm;
        }
    }

    /// Brings `σ` up to date, for models that have so many parameters in all.
    #[inline]
    pub fn estimate_noise(&mut self, parameters: usize) {
        let reserve = 0.25 * self.range().powi(2);
        let leader = self.arms.get(self.leader).copied().unwrap_or_default();
        let own_repeats = if leader.has_varied { 0.0 } else { leader.replays };
        let repeats =
            own_repeats + (self.repeats - own_repeats).min(DOUBTED_REPEATS * parameters as f64);
        let freedom = self.rounds - 3.0 - repeats;
        self.variance = (self.residual + reserve) / freedom.max(0.25);
        if leader.has_varied {
            // The reserve fades faster here, or it would hide a low noise for as long as rivals are rare.
            let share = (freedom - leader.replays).max(0.5).recip();
            let residual = (self.residual - leader.residual).max(0.0);
            self.variance = self.variance.max((residual + reserve * share) * share);
        }
        if reserve == 0.0 {
            self.variance = 0.0;
        }
    }

    /// Adds the change in `S` that a new prior has caused.
    pub fn adjust_residual(&mut self, change: f64) {
        self.residual = (self.residual + change).max(0.0);
    }

    /// Multiplies the weight of every reward so far by `discount`.
    pub fn age(&mut self, discount: f64) {
        let Some(mean) = self.mean() else { return };
        let shrink = discount.sqrt();
        self.least = mean + shrink * (self.least - mean);
        self.greatest = mean + shrink * (self.greatest - mean);
        let own = self.arms.iter_mut().flat_map(|arm| [&mut arm.replays, &mut arm.residual]);
        for sum in
            own.chain([&mut self.rounds, &mut self.total, &mut self.residual, &mut self.repeats])
        {
            // What has decayed to nothing is dropped before it turns subnormal, and slow.
            *sum = if sum.abs() < 1e-200 { 0.0 } else { *sum * discount };
        }
    }
}

saved! {
    RewardScales as "RewardScales" {
        rounds: f64, origin: f64, total: f64, least: f64, greatest: f64, residual: f64, repeats: f64,
        arms: Vec<ArmResiduals>, leader: usize, variance: f64
    }
    restore {
        use crate::check;
        check::non_negative("the number of rewards", rounds)?;
        check::all_within("the rewards' sums", &[origin, total, least, greatest, repeats], -1e100..=1e100)?;
        check::all_within("the residuals", &[residual, variance], 0.0..=1e300)?;
        check::index("the most played arm", leader, arms.len().max(1))?;
        Ok(Self { rounds, origin, total, least, greatest, residual, repeats, arms, leader, variance })
    }
}
