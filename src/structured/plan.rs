//! An allocation that is kept for a while, since solving for it is costly.

use super::{Estimates, Structure};
use crate::math::Family;
use crate::{Result, check};

/// The allocation at a snapshot of the estimates.
///
/// Snapshots are taken by updates alone, and solved when first needed, so the allocation in force
/// does not depend on when it was asked for.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Plan {
    /// The snapshot's leader, unless there is no snapshot.
    leader: Option<usize>,
    means: Vec<f64>,
    counts: Vec<f64>,
    solved: bool,
    allocation: Vec<f64>,
}

impl Plan {
    pub fn new(estimates: &Estimates<impl Structure>) -> Self {
        let zeros = || vec![0.0; estimates.structure.statistics().arms()];
        let mut plan = Self {
            leader: None,
            means: zeros(),
            counts: zeros(),
            solved: true,
            allocation: zeros(),
        };
        plan.follow(estimates, |_| true);
        plan
    }

    /// After a play, takes a snapshot if the leader has changed or the last one's counts are outdated.
    #[inline]
    pub fn follow(
        &mut self,
        estimates: &Estimates<impl Structure>,
        are_outdated: impl FnOnce(&[f64]) -> bool,
    ) {
        let structure = &estimates.structure;
        let statistics = structure.statistics();
        let leader = estimates.leaders.sole();
        if let Some(leader) = leader
            && (Some(leader) != self.leader || are_outdated(&self.counts))
        {
            let means = structure.fitted_means().unwrap_or(statistics.means());
            self.means.iter_mut().zip(means).for_each(|(kept, &mean)| *kept = mean);
            separate(&mut self.means, leader, structure.family());
            self.counts.copy_from_slice(statistics.counts());
            self.allocation.fill(0.0);
            self.solved = false;
        }
        self.leader = leader;
    }

    /// The allocation in force. A failure to solve for it leaves the plan as it was.
    #[inline]
    pub fn allocation(&mut self, structure: &impl Structure) -> Result<&[f64]> {
        if let (Some(leader), false) = (self.leader, self.solved) {
            self.solve(structure, leader).inspect_err(|_| self.allocation.fill(0.0))?;
            self.solved = true;
        }
        Ok(&self.allocation)
    }

    fn solve(&mut self, structure: &impl Structure, leader: usize) -> Result<()> {
        const NAME: &str = "the structure's allocation";
        let solved = structure.allocation(&self.means, leader, &mut self.allocation);
        solved.map_err(|error| error.within(NAME))?;
        self.allocation[leader] = 0.0;
        // A solver's zero may come out just below 0.
        let slack = 1e-9 * self.allocation.iter().copied().fold(1.0, f64::max);
        for plays in self.allocation.iter_mut().filter(|plays| (-slack..0.0).contains(*plays)) {
            *plays = 0.0;
        }
        check::all_within(NAME, &self.allocation, 0.0..=f64::MAX)
    }
}

/// Widens the gaps below the leader's mean, so that no arm needs endless plays.
fn separate(means: &mut [f64], leader: usize, family: Family) {
    let scale = match family {
        Family::Gaussian { noise } => noise,
        Family::Exponential => means[leader].max(1e-50),
        _ => 1.0,
    };
    let gap = (1e-6 * scale).max(1e-10 * means[leader].abs());
    let (least, best) = (*family.support().start(), means[leader]);
    // Next to the least possible mean there is no room below, so the leader moves up.
    let (highest, best) =
        if best - gap < least { (least, least + gap) } else { (best - gap, best) };
    means.iter_mut().for_each(|mean| *mean = mean.min(highest));
    means[leader] = best;
}
