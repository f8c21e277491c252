//! What POSLB and CKL-UCB share: they look for arms whose index exceeds the leader's.

use crate::math::log_log_level;
use crate::structured::{Decision, Estimates, LeaderPolicy, Lipschitz, Structure, origin};
use crate::{Description, Result, check};

/// Another arm must beat the leader's score by more than this, since an index is solved only so far.
pub(super) const LEADERS_MARGIN: f64 = 1e-6;

/// The weight `a = 3K + 1` of `ln ln t` in the paper of CKL-UCB and OSLB.
pub(super) fn published_weight(structure: &Lipschitz) -> f64 {
    3.0 * structure.statistics().arms() as f64 + 1.0
}

/// A rule on the indices `b_k`. `V` holds the options of POSLB or of CKL-UCB.
#[derive(Clone, Debug)]
pub struct IndexBased<V> {
    pub(super) variant: V,
    /// `a`.
    log_log: f64,
    top_up: bool,
}

impl<V> IndexBased<V> {
    /// A rule with the settings that POSLB and CKL-UCB share. `published` is the weight `a` with which
    /// it would be the published rule, if there is one.
    pub(super) fn description(
        &self,
        rule: &str,
        structure: &Lipschitz,
        published: Option<f64>,
    ) -> Description {
        let is_published = !self.top_up && published == Some(self.log_log);
        let is_default = self.top_up && self.log_log == structure.cone_overlap() / 8.0;
        Description::new(rule, origin(is_published, is_default))
            .with("a", self.log_log)
            .with("top-up", self.top_up)
    }

    /// `f(t)`, for the round after those that the structure has seen.
    #[inline]
    pub(super) fn budget(&self, structure: &Lipschitz) -> f64 {
        log_log_level(((structure.statistics().rounds() + 1) as f64).ln(), self.log_log)
    }

    /// The leader's index `b_ℓ`, unless the round is settled without it. That is so if the top-up has
    /// offered arms, or if cheap bounds show that no other arm has `F_k(b_ℓ)` below the budget.
    #[inline]
    pub(super) fn contested_index(
        &self,
        round: &mut Decision<Lipschitz>,
        budget: f64,
    ) -> Option<f64> {
        if self.top_up && round.top_up() || round.is_unbeatable() {
            return None;
        }
        let least = round.structure.index_lower_bound(round.leader, budget);
        let clear =
            round.structure.rivals_at(round.leader, least).all(|(_, bound)| bound >= budget);
        (!clear).then(|| round.structure.index(round.leader, budget))
    }
}

impl<V> LeaderPolicy<IndexBased<V>, Lipschitz> {
    pub(super) fn on_indices(variant: V, structure: Lipschitz) -> Self {
        let rule = IndexBased { variant, log_log: structure.cone_overlap() / 8.0, top_up: true };
        Self::from_parts(rule, Estimates::new(structure, true))
    }

    /// The weight `a ≥ 0` of `ln ln t`.
    pub fn with_log_log(mut self, weight: f64) -> Result<Self> {
        self.rule.log_log = check::non_negative("the weight of ln ln t", weight)?;
        Ok(self)
    }

    /// Turns the [top-up](crate::lipschitz#the-top-up) on or off.
    pub fn with_top_up(mut self, top_up: bool) -> Result<Self> {
        self.rule.top_up = top_up;
        Ok(self)
    }

    /// Every arm's index `b_k`, infinite while it is unplayed.
    pub fn indices(&self) -> Vec<f64> {
        let (mut structure, budget) =
            (self.structure().clone(), self.rule.budget(self.structure()));
        let index =
            |(arm, &count)| if count > 0.0 { structure.index(arm, budget) } else { f64::INFINITY };
        self.statistics().counts().iter().enumerate().map(index).collect()
    }
}

/// The part of the stored form that POSLB and CKL-UCB have in common.
#[cfg(feature = "serde")]
pub(super) struct StoredIndices {
    structure: Lipschitz,
    log_log: f64,
    top_up: bool,
}

saved! {
    StoredIndices as "Confidence" { structure: Lipschitz, log_log: f64, top_up: bool }
    restore { Ok(Self { structure, log_log, top_up }) }
}

#[cfg(feature = "serde")]
impl StoredIndices {
    pub fn of<V>(policy: &LeaderPolicy<IndexBased<V>, Lipschitz>) -> Self {
        let IndexBased { log_log, top_up, .. } = *policy.rule;
        Self { structure: policy.structure().clone(), log_log, top_up }
    }

    pub fn into_policy<V>(self, variant: V) -> Result<LeaderPolicy<IndexBased<V>, Lipschitz>> {
        let policy = LeaderPolicy::on_indices(variant, self.structure);
        policy.with_log_log(self.log_log)?.with_top_up(self.top_up)
    }
}
