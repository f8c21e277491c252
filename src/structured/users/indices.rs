//! The indices of IMED-GS.

use crate::math::{Family, tie_floor};
use crate::model::ArmStatistics;
use crate::select::LowestScore;
use crate::space::Metric;
use crate::structured::{Lipschitz, Structure};
use crate::{Description, Origin, Result, check};

/// The index of each pair of an arm and a user. Pairs are numbered `arm · B + user`.
///
/// Over the users each arm is a Lipschitz bandit with `L = 1`, and the first part of an index is
/// that bandit's evidence against the user's mean being the user's best.
#[derive(Clone, Debug)]
pub(super) struct PairIndices {
    users: Metric,
    /// Whether the penalty sums over the informative users.
    theory: bool,
    /// The part of the other users' evidence that is put down to noise.
    allowance: f64,
    arms: Vec<Lipschitz>,
    /// `m*_b`.
    best: Vec<f64>,
    log_counts: Vec<f64>,
    /// The second part of each index: all of it for a pair that is best or unplayed.
    penalties: Vec<f64>,
    /// A lower bound on each index, which is exact for a pair that is best or unplayed.
    lower_bounds: Vec<f64>,
    /// For each user, the index of one best pair.
    best_indices: Vec<f64>,
}

/// The lasting form holds the metric once, and not once for each arm.
#[cfg(feature = "serde")]
mod lasting {
    use super::*;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    impl Serialize for PairIndices {
        fn serialize<Out: Serializer>(&self, out: Out) -> Result<Out::Ok, Out::Error> {
            let statistics: Vec<_> = self.arms.iter().map(Structure::statistics).collect();
            (&self.users, self.theory, self.allowance, statistics).serialize(out)
        }
    }

    impl<'de> Deserialize<'de> for PairIndices {
        fn deserialize<In: Deserializer<'de>>(input: In) -> Result<Self, In::Error> {
            let (users, theory, allowance, statistics): (Metric, bool, f64, Vec<_>) =
                Deserialize::deserialize(input)?;
            let restore = || -> Result<Self> {
                let fresh = Self::new(statistics.len(), &users)?;
                let arms =
                    fresh.arms.iter().zip(statistics).map(|(arm, seen)| arm.having_seen(seen));
                let mut indices = Self { arms: arms.collect::<Result<_>>()?, theory, ..fresh };
                indices.set_allowance(allowance).map(|()| indices)
            };
            restore().map_err(In::Error::custom)
        }
    }
}

/// A quarter for each other user whose rewards an index takes in, on average.
fn default_allowance(arm: &Lipschitz) -> f64 {
    arm.cone_overlap() / 4.0
}

impl PairIndices {
    pub fn new(arms: usize, users: &Metric) -> Result<Self> {
        let pairs = check::arms(arms)?.saturating_mul(users.points());
        check::count("the number of pairs of an arm and a user", pairs, 1..=crate::MAX_ARMS)?;
        let arm = Lipschitz::new(users, 1.0, Family::Bernoulli)?;
        Ok(Self {
            users: users.clone(),
            theory: false,
            allowance: default_allowance(&arm),
            arms: vec![arm; arms],
            best: vec![0.0; users.points()],
            log_counts: vec![f64::NEG_INFINITY; pairs],
            penalties: vec![f64::NEG_INFINITY; pairs],
            lower_bounds: vec![f64::NEG_INFINITY; pairs],
            best_indices: vec![f64::NEG_INFINITY; users.points()],
        })
    }

    /// A rule on these indices, with their settings.
    pub fn describe(&self, rule: &str) -> Description {
        let is_default = !self.theory && self.allowance == default_allowance(&self.arms[0]);
        Description::new(rule, Origin::of(self.theory && self.allowance == 0.0, is_default))
            .with("penalty", if self.theory { "Σ ln N" } else { "ln N" })
            .with("allowance", check::Brief(self.allowance))
    }

    /// Takes the published penalty, with no allowance.
    pub fn set_theory(&mut self) -> Result<()> {
        self.theory = true;
        self.set_allowance(0.0)
    }

    /// Sets the allowance, and derives everything from the statistics.
    pub fn set_allowance(&mut self, allowance: f64) -> Result<()> {
        self.allowance = check::non_negative("allowance", allowance)?;
        let counts = self.arms.iter().flat_map(|arm| arm.statistics().counts());
        self.log_counts = counts.map(|count| count.ln()).collect();
        for user in 0..self.users() {
            self.refresh_user(user);
        }
        Ok(())
    }

    #[inline]
    pub fn arms(&self) -> usize {
        self.arms.len()
    }

    #[inline]
    pub fn users(&self) -> usize {
        self.best.len()
    }

    pub fn metric(&self) -> &Metric {
        &self.users
    }

    #[inline]
    pub fn statistics(&self, arm: usize) -> &ArmStatistics {
        self.arms[arm].statistics()
    }

    /// Each user's best mean.
    #[inline]
    pub fn best(&self) -> &[f64] {
        &self.best
    }

    /// Whether a pair has been played, and does not tie with its user's best.
    #[inline]
    pub fn is_behind(&self, arm: usize, user: usize) -> bool {
        self.statistics(arm).mean(user) < tie_floor(self.best[user])
            && self.statistics(arm).count(user) > 0.0
    }

    /// The users whose rewards on this arm are evidence that it is not best for `user`.
    #[inline]
    pub fn informative(&self, arm: usize, user: usize) -> impl Iterator<Item = usize> {
        let (statistics, distances) = (self.statistics(arm), self.users.distances(user));
        (0..distances.len()).filter(move |&other| {
            statistics.mean(other) < self.best[user] - distances[other]
                && statistics.count(other) > 0.0
        })
    }

    #[inline]
    pub fn validate(&self, arm: usize, user: usize, reward: f64) -> Result<()> {
        check::index("arm", arm, self.arms())?;
        check::index("user", user, self.users())?;
        check::unit("reward", reward).map(drop)
    }

    /// The reward that a pending play of this pair counts as.
    pub fn pending_reward(&self, arm: usize, user: usize) -> Result<f64> {
        self.validate(arm, user, 0.0)?;
        crate::model::pending_reward(self.statistics(arm), user, 0.0..=1.0)
    }

    #[inline]
    pub fn record(&mut self, arm: usize, user: usize, reward: f64) -> Result<()> {
        self.validate(arm, user, reward)?;
        let old = self.statistics(arm).mean(user);
        self.arms[arm].record(user, reward)?;
        self.arms[arm].refresh();
        let pair = arm * self.users() + user;
        self.log_counts[pair] = self.statistics(arm).count(user).ln();
        self.refresh_user(user);
        let lowest = old.min(self.statistics(arm).mean(user));
        for other in 0..self.users() {
            // Elsewhere the index has not changed, so its lower bound still holds.
            if lowest < self.best[other] - self.users.distances(user)[other] + 1e-9 {
                self.refresh(arm, other);
            }
        }
        Ok(())
    }

    /// Searches one user's pairs, or all pairs, for the lowest index.
    #[inline(always)]
    pub fn search(&mut self, user: Option<usize>, search: &mut LowestScore) {
        let users = self.users();
        let (first, step, known) = match user {
            Some(user) => (user, users, &self.best_indices[user..=user]),
            None => (0, 1, &self.best_indices[..]),
        };
        // The lowest index is at most that of a best pair, which is known without any divergence.
        let least =
            known.iter().fold(f64::INFINITY, |low, &next| if next < low { next } else { low });
        let bounds = self.lower_bounds[first..].iter().step_by(step).enumerate();
        search.start(self.lower_bounds.len(), first);
        search.screen(
            bounds.map(|(i, &bound)| (first + i * step, bound)),
            least.max(f64::MIN) + 1e-9,
        );
        search.offer_screened(|pair| self.index(pair / users, pair % users));
    }

    /// Every index, as `[arm][user]`.
    pub fn table(&self) -> Vec<Vec<f64>> {
        let mut copy = self.clone();
        let row = |arm| (0..self.users()).map(|user| copy.index(arm, user)).collect();
        (0..self.arms()).map(row).collect()
    }

    /// A pair's exact index, which also becomes its lower bound.
    #[inline]
    fn index(&mut self, arm: usize, user: usize) -> f64 {
        let pair = arm * self.users() + user;
        if self.is_behind(arm, user) {
            let evidence = self.arms[arm].evidence_at(user, self.best[user]);
            self.lower_bounds[pair] =
                self.less_allowance(arm, user, evidence) + self.penalties[pair];
        }
        self.lower_bounds[pair]
    }

    /// A pair's evidence less the allowance, which never eats into the user's own term.
    #[inline]
    fn less_allowance(&self, arm: usize, user: usize, evidence: f64) -> f64 {
        if self.allowance == 0.0 {
            return evidence;
        }
        let seen = self.statistics(arm);
        let own = seen.count(user) * Family::Bernoulli.kl(seen.mean(user), self.best[user]);
        own.max(evidence - self.allowance)
    }

    /// Finds the user's best mean again, and refreshes all of the user's pairs.
    #[inline]
    fn refresh_user(&mut self, user: usize) {
        let means = self.arms.iter().map(|arm| arm.statistics().mean(user)).enumerate();
        let (arm, best) = means.fold((0, 0.0), |top, next| if next.1 > top.1 { next } else { top });
        (self.best[user], self.best_indices[user]) =
            (best, self.log_counts[arm * self.users() + user]);
        (0..self.arms()).for_each(|arm| self.refresh(arm, user));
    }

    /// Recomputes a pair's penalty and lower bound.
    #[inline]
    fn refresh(&mut self, arm: usize, user: usize) {
        let first = arm * self.users();
        let (mut penalty, mut bound) = (self.log_counts[first + user], 0.0);
        if self.is_behind(arm, user) {
            bound = self.less_allowance(
                arm,
                user,
                self.arms[arm].evidence_lower_bound(user, self.best[user]),
            );
            if self.theory {
                penalty = self.informative(arm, user).map(|b| self.log_counts[first + b]).sum();
            }
        }
        (self.penalties[first + user], self.lower_bounds[first + user]) =
            (penalty, bound + penalty);
    }
}
