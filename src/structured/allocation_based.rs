//! What OSLB and OSSB share: they explore as the lower bound's allocation prescribes.

use super::plan::Plan;
use super::{Decision, Estimates, LeaderPolicy, Structure, origin};
use crate::{Description, Result, check};

const DEFAULT_PATIENCE: f64 = 1.1;

/// A rule that follows an allocation. `V` holds the options of OSLB or of OSSB.
#[derive(Clone, Debug)]
pub struct AllocationBased<V> {
    pub(crate) variant: V,
    /// The factor by which a count may grow before the allocation is solved again.
    patience: f64,
    top_up: bool,
    plan: Plan,
    log_counts: Vec<f64>,
}

/// The evidence needed against an arm played `N` times: `base`, less `ln N` if it is `shrinking`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EvidenceNeeded {
    pub base: f64,
    pub shrinking: bool,
}

impl EvidenceNeeded {
    #[inline]
    fn reduction(self, log_count: f64) -> f64 {
        if self.shrinking { log_count } else { 0.0 }
    }
}

impl<V, S: Structure> LeaderPolicy<AllocationBased<V>, S> {
    pub(crate) fn following_allocation(variant: V, structure: S) -> Self {
        let log_counts = structure.statistics().counts().iter().map(|count| count.ln()).collect();
        let estimates = Estimates::new(structure, true);
        let plan = Plan::new(&estimates);
        let rule = AllocationBased {
            variant,
            patience: DEFAULT_PATIENCE,
            top_up: S::POOLS_NOISE,
            plan,
            log_counts,
        };
        Self::from_parts(rule, estimates)
    }

    /// Turns the [top-up](crate::lipschitz#the-top-up) on or off.
    pub fn with_top_up(mut self, top_up: bool) -> Result<Self> {
        self.rule.top_up = top_up;
        Ok(self)
    }

    /// Keeps an allocation until the leader changes or some count grows by more than this factor,
    /// from 1 to 10. The default is 1.1; with 1 it is solved in every round that needs it.
    pub fn with_patience(mut self, patience: f64) -> Result<Self> {
        self.rule.patience = check::within("patience", patience, 1.0..=10.0)?;
        Ok(self)
    }

    /// The allocation `ĉ` at the present estimates, solved afresh. There is none while an arm is
    /// unplayed or the leader is tied, nor if the structure fails, which `select` reports.
    pub fn allocation(&self) -> Option<Vec<f64>> {
        self.estimates.leaders.sole()?;
        check_fitted_means(self.structure()).ok()?;
        Some(Plan::new(&self.estimates).allocation(self.structure()).ok()?.to_vec())
    }
}

impl<V> AllocationBased<V> {
    /// A rule with the settings that OSLB and OSSB share. The flags say whether its own settings are
    /// the published ones, and whether they are the default.
    pub(crate) fn description<S: Structure>(
        &self,
        rule: &str,
        is_published: bool,
        is_default: bool,
    ) -> Description {
        let is_usual = self.top_up == S::POOLS_NOISE && self.patience == DEFAULT_PATIENCE;
        let is_plain = !self.top_up && self.patience <= DEFAULT_PATIENCE;
        Description::new(rule, origin(is_published && is_plain, is_default && is_usual))
            .with("top-up", self.top_up)
            .with("patience", self.patience)
    }

    /// Whether the round needs no allocation, because the top-up has offered arms or because the
    /// leader is tied or unbeatable.
    #[inline]
    pub(crate) fn is_settled(&self, round: &mut Decision<impl Structure>) -> Result<bool> {
        check_fitted_means(round.structure)?;
        Ok(self.top_up && round.top_up() || round.leaders.tied() || round.is_unbeatable())
    }

    /// Whether the evidence against some arm is less than is needed.
    #[inline]
    pub(crate) fn is_in_doubt(
        &self,
        round: &mut Decision<impl Structure>,
        needed: EvidenceNeeded,
    ) -> Result<bool> {
        round.any_rival_below(needed.base, |arm| needed.reduction(self.log_counts[arm]))
    }

    /// Offers each arm that is short of plays, `N < margin · ĉ · needed`, at its `score(N, ĉ)`. If none
    /// is short, it offers those that [`is_in_doubt`](Self::is_in_doubt) found, by the evidence against
    /// them. Returns an arm of lowest score.
    #[inline]
    pub(crate) fn offer_short(
        &mut self,
        round: &mut Decision<impl Structure>,
        needed: EvidenceNeeded,
        margin: f64,
        score: impl Fn(f64, f64) -> f64,
    ) -> Result<Option<usize>> {
        let allocation = self.plan.allocation(round.structure)?;
        let counts = round.structure.statistics().counts().iter().zip(&self.log_counts);
        for (arm, (&plays, (&count, &log_count))) in allocation.iter().zip(counts).enumerate() {
            if count < margin * plays * (needed.base - needed.reduction(log_count)) {
                round.search.offer(arm, score(count, plays));
            }
        }
        if round.search.lowest().is_none() {
            round.offer_rivals(|arm| needed.reduction(self.log_counts[arm]))?;
        }
        Ok(round.search.lowest().map(|(arm, _)| arm))
    }

    #[inline]
    pub(crate) fn record(
        &mut self,
        estimates: &mut Estimates<impl Structure>,
        arm: usize,
        reward: f64,
    ) -> Result<()> {
        estimates.record(arm, reward)?;
        self.log_counts[arm] = estimates.structure.statistics().count(arm).ln();
        self.plan.follow(estimates, arm, self.patience);
        Ok(())
    }
}

/// Fails unless the fitted means, if there are any, are a finite number for each arm.
#[inline]
fn check_fitted_means(structure: &impl Structure) -> Result<()> {
    let Some(means) = structure.fitted_means() else { return Ok(()) };
    check::length("the fitted means", means.len(), structure.statistics().arms())?;
    check::all_within("the structure's fitted means", means, f64::MIN..=f64::MAX)
}

/// The part of the stored form that OSLB and OSSB have in common.
#[cfg(feature = "serde")]
pub(crate) struct StoredAllocation<S> {
    structure: S,
    patience: f64,
    top_up: bool,
    plan: Plan,
}

saved! {
    impl[S: Structure + Stored] StoredAllocation<S> as "Explorer"<S> { structure: S, patience: f64, top_up: bool }
    carrying { plan }
    restore {
        let estimates = Estimates::new(structure, true);
        Ok(Self { plan: Plan::new(&estimates), structure: estimates.structure, patience, top_up })
    }
}

#[cfg(feature = "serde")]
impl<S: Structure> StoredAllocation<S> {
    pub fn of<V>(policy: &LeaderPolicy<AllocationBased<V>, S>) -> Self {
        let AllocationBased { patience, top_up, ref plan, .. } = *policy.rule;
        Self { structure: policy.structure().clone(), patience, top_up, plan: plan.clone() }
    }

    pub fn into_policy<V>(self, variant: V) -> Result<LeaderPolicy<AllocationBased<V>, S>> {
        let mut policy = LeaderPolicy::following_allocation(variant, self.structure);
        policy.rule.plan = self.plan;
        policy.with_patience(self.patience)?.with_top_up(self.top_up)
    }
}
