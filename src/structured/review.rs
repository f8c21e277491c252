//! OSUB's look beyond the leader's neighbours, which costs too much to be taken in every round.

use super::{Estimates, Structure, Trust, Unimodal, own_evidence};
use crate::model::Refits;

/// The factor by which the rounds grow between two reviews.
const INTERVAL: f64 = 1.03;

/// The factor by which the count of an arm in doubt is to grow.
const GROWTH: f64 = 1.125;

/// The far arms that were in doubt at the last review, and when the next one is due.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Review {
    schedule: Refits,
    /// Each of those arms that has yet to reach the count beside it. The last is played first.
    due: Vec<(usize, f64)>,
}

impl Review {
    pub fn new() -> Self {
        Self { schedule: Refits::new(0, INTERVAL), due: Vec::new() }
    }

    /// Fails unless a saved review could have come from these statistics.
    #[cfg(feature = "serde")]
    pub fn checked(self, seen: &crate::model::ArmStatistics) -> crate::Result<Self> {
        for &(arm, count) in &self.due {
            let most =
                GROWTH * seen.count(crate::check::index("an arm in doubt", arm, seen.arms())?);
            crate::check::within("the count that it is to reach", count, 0.0..=most)?;
        }
        Ok(self)
    }

    /// The arm to play before any other, if there is one.
    #[inline]
    pub fn next_arm(&self) -> Option<usize> {
        self.due.last().map(|&(arm, _)| arm)
    }

    /// Takes note of a reward that the estimates have just been given.
    #[inline]
    pub fn follow(&mut self, estimates: &mut Estimates<Unimodal>, trust: Trust) {
        let seen = estimates.structure.statistics();
        while self.due.pop_if(|&mut (arm, count)| seen.count(arm) >= count).is_some() {}
        let is_ready = self.due.is_empty() && !estimates.leaders.unplayed();
        if is_ready && self.schedule.is_due(seen.rounds()) {
            self.schedule.record(seen.rounds());
            self.list_doubtful(estimates, trust);
        }
    }

    fn list_doubtful(&mut self, estimates: &mut Estimates<Unimodal>, trust: Trust) {
        let Estimates { structure, leaders, log_counts } = estimates;
        let leader = leaders.nth(0);
        let level = structure.statistics().mean(leader);
        self.due.reserve(log_counts.len());
        for arm in (0..log_counts.len()).filter(|&arm| arm != leader) {
            let excess = structure.excesses(leader)[arm];
            let index = trust.weigh(own_evidence(structure, arm, level), excess) + log_counts[arm];
            let is_far = structure.graph().neighbours(leader).binary_search(&arm).is_err();
            if is_far && index < log_counts[leader] {
                self.due.push((arm, GROWTH * structure.statistics().count(arm)));
            }
        }
    }
}
