//! One round's decision, and the steps that rules build it from.

use super::policy::estimated_means;
use super::{Estimates, Structure, Trust, own_evidence};
use crate::check::{self, Brief};
use crate::math::Family;
use crate::model::ArmStatistics;
use crate::select::{Leaders, LowestScore};
use crate::{Error, Result};

/// What a [`LeaderRule`](super::LeaderRule) sees while it decides a round.
pub(crate) struct Decision<'a, S> {
    pub structure: &'a mut S,
    pub leaders: &'a Leaders,
    pub log_counts: &'a [f64],
    /// The one of the leaders that was drawn for this round.
    pub leader: usize,
    /// Its winner is played. That is the leader until another arm is offered.
    pub search: &'a mut LowestScore,
}

impl<'a, S: Structure> Decision<'a, S> {
    #[inline]
    pub fn new(
        estimates: &'a mut Estimates<S>,
        leader: usize,
        search: &'a mut LowestScore,
    ) -> Self {
        let Estimates { structure, leaders, log_counts } = estimates;
        structure.refresh();
        search.start(structure.statistics().arms(), leader);
        Self { structure, leaders, log_counts, leader, search }
    }

    #[inline]
    pub fn statistics(&self) -> &ArmStatistics {
        self.structure.statistics()
    }

    /// `t`, the number of this round.
    #[inline]
    pub fn time(&self) -> f64 {
        (self.statistics().rounds() + 1) as f64
    }

    /// Whether no mean of the family could be above the leader's.
    #[inline]
    pub fn is_unbeatable(&self) -> bool {
        self.structure.family() == Family::Bernoulli && self.statistics().mean(self.leader) >= 1.0
    }

    /// The top-up: in every eighth round, offers the neglected arms by their counts. True if there are any.
    ///
    /// An arm is neglected if it has fewer than `min(ln t, t / 50K)` plays and its own rewards do not
    /// exclude it: `N kl(m, m_ℓ) + ln N < ln t`. Evidence pooled from many arms with a play or two each
    /// is mostly noise, and without more plays it could keep a wrong leader in place.
    #[inline]
    pub fn top_up(&mut self) -> bool {
        let seen = self.structure.statistics();
        if !seen.rounds().is_multiple_of(8) {
            return false;
        }
        let log_time = self.time().ln();
        let quota = log_time.min(self.time() / (50 * seen.arms()) as f64);
        for (arm, &count) in seen.counts().iter().enumerate() {
            if count < quota
                && own_evidence(self.structure, arm, seen.mean(self.leader)) + count.ln() < log_time
            {
                self.search.offer(arm, count);
            }
        }
        self.search.lowest().is_some()
    }

    /// Forced exploration: if some arm's count is `too_few`, the least played arms replace all
    /// offers. True if they do.
    #[inline]
    pub fn force(&mut self, too_few: impl Fn(f64) -> bool) -> bool {
        let counts = self.structure.statistics().counts();
        // No early exit, so that the scan is vectorised.
        let forced = counts.iter().fold(false, |any, &count| any | too_few(count));
        if forced {
            self.search.restart_with(counts);
        }
        forced
    }

    /// The leader guard: withdraws all offers if the leader has fewer plays than the arm `wanted`.
    #[inline]
    pub fn guard(&mut self, wanted: usize) {
        let seen = self.structure.statistics();
        if seen.count(self.leader) < seen.count(wanted) {
            self.search.start(seen.arms(), self.leader);
        }
    }

    /// Whether some rival of the leader has `E_k + penalty(k) < ceiling`, where `E_k` is the structure's
    /// evidence against it. This screens the rivals for [`offer_rivals`](Self::offer_rivals).
    #[inline]
    pub fn any_rival_below(
        &mut self,
        ceiling: f64,
        penalty: impl Fn(usize) -> f64,
    ) -> Result<bool> {
        let arms = self.statistics().arms();
        let rivals = self.structure.rivals(self.leader);
        screen(self.search, rivals, arms, ceiling, |arm, bound| bound + penalty(arm))?;
        self.search
            .any_qualifies(|arm| Ok(evidence(self.structure, self.leader, arm)? + penalty(arm)))
    }

    /// Offers the screened rivals that are below the ceiling, each at `E_k + penalty(k)`.
    #[inline]
    pub fn offer_rivals(&mut self, penalty: impl Fn(usize) -> f64) -> Result<()> {
        self.search.try_offer_screened(|arm| {
            Ok(evidence(self.structure, self.leader, arm)? + penalty(arm))
        })
    }

    /// Offers the arms other than the leader whose structured IMED index is below the ceiling, each at
    /// that index.
    #[inline]
    pub fn offer_doubtful(&mut self, trust: Trust, ceiling: f64) -> Result<()> {
        self.offer_doubtful_among(trust, ceiling, |_| true)
    }

    /// The same for the allowed arms only.
    #[inline]
    pub fn offer_doubtful_among(
        &mut self,
        trust: Trust,
        ceiling: f64,
        is_allowed: impl Fn(usize) -> bool,
    ) -> Result<()> {
        let (arms, log_counts) = (self.statistics().arms(), self.log_counts);
        let contenders =
            self.structure.contenders(self.leader)?.filter(|&(arm, _)| is_allowed(arm));
        let first_bound = |arm: usize, excess| trust.weigh(0.0, excess) + log_counts[arm];
        screen(self.search, contenders, arms, ceiling, first_bound)?;
        self.tighten(trust, estimated_means(self.structure)[self.leader]);
        self.search.try_offer_screened(|arm| {
            Ok(trusted_evidence(self.structure, trust, self.leader, arm)? + log_counts[arm])
        })
    }

    /// Takes each screened arm's own evidence against `level` into its bound, which so far rests on the
    /// structure alone. That costs a divergence, which the arms already ruled out are spared.
    #[inline]
    pub fn tighten(&mut self, trust: Trust, level: f64) {
        self.search.tighten(|arm, bound| {
            let own = own_evidence(self.structure, arm, level);
            (own + self.log_counts[arm]).max(bound + (1.0 - trust.get()) * own)
        });
    }
}

/// Fails unless the fitted means, if there are any, are a finite number for each arm.
#[inline]
pub(super) fn check_fitted_means(structure: &impl Structure) -> Result<()> {
    check_fitted_length(structure)?;
    let means = structure.fitted_means().unwrap_or_default();
    check::all_within("the structure's fitted means", means, f64::MIN..=f64::MAX)
}

/// The part of that check which holds before any reward.
#[inline]
pub(super) fn check_fitted_length(structure: &impl Structure) -> Result<()> {
    let Some(means) = structure.fitted_means() else { return Ok(()) };
    check::length("the fitted means", means.len(), structure.statistics().arms())
}

/// Screens the arms that a structure lists, by the `score` of the bound on each one's evidence.
#[inline]
fn screen(
    search: &mut LowestScore,
    bounds: impl Iterator<Item = (usize, f64)>,
    arms: usize,
    ceiling: f64,
    score: impl Fn(usize, f64) -> f64,
) -> Result<()> {
    let mut impossible = None;
    let bounds = bounds.filter(|&(arm, bound)| {
        let possible = arm < arms && !bound.is_nan();
        if !possible {
            impossible = Some((arm, bound));
        }
        possible
    });
    search.screen(bounds.map(|(arm, bound)| (arm, score(arm, bound))), ceiling);
    let Some((arm, bound)) = impossible else { return Ok(()) };
    check::index("the structure's rival", arm, arms)?;
    let name = format_args!("the structure's bound on the evidence against arm {arm}");
    Err(Error::invalid(name, bound, "a number"))
}

#[inline]
fn evidence(structure: &mut impl Structure, leader: usize, arm: usize) -> Result<f64> {
    checked(structure.evidence(leader, arm), arm)
}

/// `Ẽ_k`, for an arm other than the leader.
#[inline]
pub(super) fn trusted_evidence(
    structure: &mut impl Structure,
    trust: Trust,
    leader: usize,
    arm: usize,
) -> Result<f64> {
    let own = own_evidence(structure, arm, estimated_means(structure)[leader]);
    Ok(trust.weigh(own, checked(structure.excess(leader, arm)?, arm)?))
}

/// A structure's evidence against an arm, which only round-off may take below 0.
#[inline]
fn checked(evidence: f64, arm: usize) -> Result<f64> {
    if evidence >= -1e-6 {
        return Ok(evidence);
    }
    let name = format_args!("the structure's evidence against arm {arm}");
    Err(Error::invalid(name, Brief(evidence), "at least 0"))
}
