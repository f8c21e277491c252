//! What the adversarial policies learn from rewards that have no probability to be divided by.

use super::{ArmTotals, RETIRED_LOSS};
use crate::math::Family;

/// Each arm's count and total of such rewards, and the loss that it has been charged for them.
///
/// How often an arm appears says nothing about its mean, so an arm is charged only what its rewards
/// prove: their number, times the gap from its upper confidence bound up to the highest lower one.
/// The best arm is thus charged nothing, with high probability, whichever arms were played.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct UnweightedRewards {
    pub rewards: u64,
    /// The list is empty until the first reward.
    arms: Vec<ArmCharge>,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct ArmCharge {
    count: f64,
    sum: f64,
    charged: f64,
}

impl UnweightedRewards {
    /// Adds a reward in `[0, 1]`. Every `K`-th one brings the charges in `losses` up to date, which
    /// keeps the amortised cost constant. Returns whether this one did.
    pub fn record(&mut self, arm: usize, reward: f64, losses: &mut [f64]) -> bool {
        self.arms.resize(losses.len(), ArmCharge::default());
        self.arms[arm].count += 1.0;
        self.arms[arm].sum += reward;
        self.rewards += 1;
        let is_due = self.rewards.is_multiple_of(losses.len() as u64);
        if is_due {
            self.charge(losses);
        }
        is_due
    }

    /// Adds each arm's totals of such rewards, and brings the charges up to date.
    pub fn record_totals(&mut self, totals: &[ArmTotals], losses: &mut [f64]) {
        self.arms.resize(losses.len(), ArmCharge::default());
        for (arm, new) in self.arms.iter_mut().zip(totals) {
            (arm.count, arm.sum) = (arm.count + new.count() as f64, arm.sum + new.sum());
            self.rewards += new.count();
        }
        self.charge(losses);
    }

    fn charge(&mut self, losses: &mut [f64]) {
        let threshold = (self.rewards as f64).ln();
        let upper =
            |sum: f64, count: f64| Family::Bernoulli.upper_bound(sum / count, threshold / count);
        let rivals = self.arms.iter().zip(&*losses).filter(|(_, loss)| **loss < RETIRED_LOSS);
        let seen = rivals.map(|(arm, _)| arm).filter(|arm| arm.count > 0.0);
        let best_lower =
            seen.map(|arm| 1.0 - upper(arm.count - arm.sum, arm.count)).fold(0.0, f64::max);
        for (arm, loss) in self.arms.iter_mut().zip(losses).filter(|(arm, _)| arm.count > 0.0) {
            let charge = arm.count * (best_lower - upper(arm.sum, arm.count)).max(0.0);
            *loss += charge - std::mem::replace(&mut arm.charged, charge);
        }
    }
}
