use super::changing::ChangingArms;
use crate::live::{ArmTotals, Retire, WarmStart};
use crate::math::Family;
use crate::model::{Arm, ArmStatistics, Incremental, Line, RewardRange, pending_reward};
use crate::select::{
    Choice, IndexBounds, MaxTree, Memo, Retrials, Roster, argmax, argmax_probability,
};
use crate::version::{Version, Versioned};
use crate::{Description, Origin, Policy, Result, check};
use rand::Rng;
use std::ops::RangeInclusive;

/// IMED: plays each arm once, and then the **smallest** `n kl(m, m*) + ln n`, where `m*` is the
/// largest mean.
///
/// `kl` is the divergence of a [`Family`]. It has no parameter, and on rewards of that family its
/// regret meets the [Lai–Robbins bound](crate::bounds::lai_robbins) in the limit.
///
/// On rewards inside `[0, 1]`, [`bernoulli`](Self::bernoulli) still takes the Bernoulli `kl` of the
/// means. That is **not the rule of the paper below**, whose `K_inf` uses an arm's whole empirical
/// distribution. The two agree on rewards of 0 and 1. On rewards that vary little, this policy
/// explores more than the paper's and can lose several times as much.
///
/// **Cost:** a round is typically `O(log K)`, memory `O(K)`.
///
/// **Reference:** Honda and Takemura (2015), *Non-asymptotic analysis of a new bandit algorithm for
/// semi-bounded rewards*, JMLR 16.
#[derive(Clone, Debug)]
pub struct Imed {
    family: Family,
    range: RewardRange,
    statistics: Versioned<ArmStatistics>,
    /// A retired arm is left out of the bounds, and of `m*`.
    roster: Roster,
    best_mean: BestMean,
    /// A line above each negated index. The level is `m*`, in which a negated index is concave, so that a
    /// tangent stays valid whether `m*` rises or falls.
    bounds: IndexBounds,
    retrials: Retrials,
    choice: Memo<Version, Choice>,
    scores: Vec<f64>,
}

impl Imed {
    /// For rewards of this family.
    pub fn new(arms: usize, family: Family) -> Result<Self> {
        Ok(Self::of(family, RewardRange::default(), ArmStatistics::new(arms)?))
    }

    /// For Bernoulli rewards, or any in `[0, 1]`, of which it uses only the count and the mean.
    pub fn bernoulli(arms: usize) -> Result<Self> {
        Self::new(arms, Family::Bernoulli)
    }

    /// For Gaussian rewards of standard deviation `noise`.
    pub fn gaussian(arms: usize, noise: f64) -> Result<Self> {
        Self::new(arms, Family::gaussian(noise)?)
    }

    /// For Poisson rewards.
    pub fn poisson(arms: usize) -> Result<Self> {
        Self::new(arms, Family::Poisson)
    }

    /// For exponential rewards.
    pub fn exponential(arms: usize) -> Result<Self> {
        Self::new(arms, Family::Exponential)
    }

    fn of(family: Family, range: RewardRange, statistics: ArmStatistics) -> Self {
        let (key, level) = (|arm| key(statistics.arm(arm)), family.to_convex(0.0));
        Self {
            best_mean: BestMean::new(&statistics, statistics.arms()),
            bounds: IndexBounds::new(statistics.arms(), key, level, tangent(family)),
            retrials: Retrials::new(Some(family), &statistics),
            family,
            range,
            statistics: Versioned::new(statistics),
            roster: Roster::default(),
            choice: Memo::default(),
            scores: Vec::new(),
        }
    }

    /// Takes Bernoulli-family rewards in `range`. They are mapped onto `[0, 1]`, which is then the
    /// scale of the statistics. Fails after the first reward.
    pub fn with_reward_range(self, range: RangeInclusive<f64>) -> Result<Self> {
        Ok(Self {
            range: RewardRange::new(range, self.family.support(), self.statistics.rounds())?,
            ..self
        })
    }

    /// What has been seen of each arm.
    pub fn statistics(&self) -> &ArmStatistics {
        &self.statistics
    }

    /// Each arm's index now, minus infinity while it is unplayed or [due](super#rewards-near-zero),
    /// and infinite once it is retired.
    pub fn indices(&self) -> Vec<f64> {
        let mut indices = vec![f64::INFINITY; self.statistics.arms()];
        let scores = scores(self.family, &self.statistics, self.remaining());
        self.remaining().zip(scores).for_each(|(arm, score)| indices[arm] = -score);
        self.retrials.promote(indices, f64::NEG_INFINITY)
    }

    fn remaining(&self) -> impl Iterator<Item = usize> + Clone {
        self.roster.in_play(self.statistics.arms())
    }

    #[inline(always)]
    fn learn(&mut self, arm: usize, reward: f64) {
        self.statistics.observe(arm, reward);
        if !self.roster.is_retired(arm) {
            self.retrials.record(arm, reward, &*self.statistics);
            self.best_mean.update(arm, &self.statistics);
            self.bounds.update(arm, key(self.statistics.arm(arm)), tangent(self.family));
        }
    }

    #[inline(always)]
    fn admit(&self, arm: usize, reward: f64) -> Result<f64> {
        check::index("arm", arm, self.statistics.arms())?;
        self.range.admit(reward, self.family.support())
    }

    /// The probability that the plain rule, on these arms alone, plays the one at `position`.
    fn scan(&self, arms: impl Iterator<Item = usize> + Clone, position: usize) -> Option<f64> {
        let scores: Vec<f64> = scores(self.family, &self.statistics, arms).collect();
        argmax_probability(&scores, position)
    }
}

/// The negated indices of these arms, when `m*` is the largest of their own means.
fn scores(
    family: Family,
    statistics: &ArmStatistics,
    arms: impl Iterator<Item = usize> + Clone,
) -> impl Iterator<Item = f64> {
    let best = arms.clone().map(|arm| played_mean(statistics, arm)).fold(NO_MEAN, f64::max);
    arms.map(move |arm| match statistics.arm(arm) {
        Arm { count: 0.0, .. } => f64::INFINITY,
        Arm { count, mean, .. } => -(count * family.kl_plus(mean, best) + count.ln()),
    })
}

/// The mean of an arm that has none. It is finite, and below every reward.
const NO_MEAN: f64 = -10.0 * crate::MAX_MAGNITUDE;

#[inline]
fn played_mean(statistics: &ArmStatistics, arm: usize) -> f64 {
    let is_played = statistics.counts().get(arm).is_some_and(|&count| count > 0.0);
    if is_played { statistics.mean(arm) } else { NO_MEAN }
}

/// Tracks `m*`. The arm that was played last stays out of the tree, so playing it again costs `O(1)`.
#[derive(Clone, Debug)]
struct BestMean {
    /// It is no arm's number after that arm has been retired.
    latest: usize,
    others: MaxTree<f64>,
}

impl BestMean {
    /// Has room for this many arms.
    fn new(statistics: &ArmStatistics, room: usize) -> Self {
        let mean = |arm| if arm == 0 { NO_MEAN } else { played_mean(statistics, arm) };
        Self { latest: 0, others: MaxTree::new(room, mean) }
    }

    #[inline]
    fn update(&mut self, arm: usize, statistics: &ArmStatistics) {
        if arm != self.latest {
            if self.latest < statistics.arms() {
                self.others.set(self.latest, played_mean(statistics, self.latest));
            }
            self.others.set(arm, NO_MEAN);
            self.latest = arm;
        }
    }

    /// Leaves out an arm, which must not be updated again.
    fn retire(&mut self, arm: usize) {
        self.others.set(arm, NO_MEAN);
        if self.latest == arm {
            self.latest = usize::MAX;
        }
    }

    #[inline]
    fn get(&self, statistics: &ArmStatistics) -> f64 {
        self.others.max().max(played_mean(statistics, self.latest))
    }
}

/// All that an arm's index depends on, beside `m*`.
#[inline]
fn key(arm: Arm) -> Arm {
    Arm { variance: 0.0, ..arm }
}

/// The tangent to the negated index, as a function of `m*` on the scale where `kl` is convex.
#[inline]
fn tangent(family: Family) -> impl Fn(Arm, f64, f64) -> Line + Copy {
    /// At `m* = 1`, a Bernoulli arm with a lower mean has an infinite divergence and no tangent. This
    /// line serves instead: it is −512 at 1, below the `−ln n` of the best arm, and at least 0 at every
    /// lower level. Its numbers are exact in floating point.
    const CLIFF: Line =
        Line { intercept: ((1u64 << 62) - 512) as f64, slope: -((1u64 << 62) as f64) };
    #[inline(always)]
    move |arm, level, _bar| {
        if level <= family.to_convex(arm.mean) {
            return Line::flat(-arm.count.ln());
        }
        if family == Family::Bernoulli && level >= 1.0 {
            return CLIFF;
        }
        let (divergence, flatness) = family.convex_kl(arm.mean, level);
        Line::sloping(-arm.count / flatness)
            .through(level, -(arm.count * divergence + arm.count.ln()))
    }
}

impl Policy for Imed {
    type Context = ();
    type Action = usize;
    type Feedback = f64;

    #[inline]
    fn select(&mut self, _: &(), rng: &mut dyn Rng) -> Result<usize> {
        if let Some(arm) = self.retrials.draw(rng) {
            return Ok(arm);
        }
        let level = self.family.to_convex(self.best_mean.get(&self.statistics));
        let search = |choice: &mut _| {
            self.bounds.best(level, tangent(self.family), rng).map(|best| *choice = best)
        };
        Ok(self.choice.search(self.statistics.version(), search)?.arm)
    }

    #[inline]
    fn update(&mut self, _: &(), &arm: &usize, &reward: &f64) -> Result<()> {
        self.learn(arm, self.admit(arm, reward)?);
        Ok(())
    }

    fn probability(&self, _: &(), &arm: &usize) -> Option<f64> {
        let arms = self.statistics.arms();
        let due = self.retrials.probability(arm).filter(|_| arm < arms);
        due.or_else(|| self.choice.get(&self.statistics.version())?.probability(arm)).or_else(
            || match self.remaining().position(|listed| listed == arm) {
                Some(position) => self.scan(self.remaining(), position),
                None => (arm < arms).then_some(0.0),
            },
        )
    }

    #[inline]
    fn validate(&self, _: &(), &arm: &usize, &reward: &f64) -> Result<()> {
        self.admit(arm, reward).map(drop)
    }

    fn spreads_batches(&self) -> bool {
        true
    }

    fn update_pending(&mut self, _: &(), &arm: &usize) -> Result<()> {
        self.learn(arm, pending_reward(&*self.statistics, arm, self.family.support())?);
        Ok(())
    }

    fn describe(&self) -> Description {
        let origin = Origin::of(self.family != Family::Exponential, true);
        self.range.describe(self.family.describe(Description::new("IMED", origin)))
    }
}

impl ChangingArms for Imed {
    fn add_arm(&mut self) -> Result<usize> {
        let arm = self.statistics.add_arm()?;
        self.retrials.add_arm();
        self.roster.add_arm();
        self.bounds.add_arm(arm, tangent(self.family));
        if arm == self.best_mean.others.items() {
            self.best_mean = BestMean::new(&self.statistics, 2 * arm);
            self.roster.retired().for_each(|arm| self.best_mean.retire(arm));
        }
        Ok(arm)
    }

    fn select_among(&mut self, allowed: &[usize], rng: &mut dyn Rng) -> Result<usize> {
        let allowed = &self.roster.admit(allowed, self.statistics.arms())?;
        if let Some(arm) = self.retrials.among(allowed).draw(rng) {
            return Ok(arm);
        }
        self.scores.clear();
        self.scores.extend(scores(self.family, &self.statistics, allowed.iter().copied()));
        Ok(allowed[argmax(&self.scores, rng)])
    }

    fn probability_among(&self, allowed: &[usize], arm: usize) -> Option<f64> {
        self.roster.probability_among(allowed, arm, self.statistics.arms(), |allowed, position| {
            let due = self.retrials.among(allowed).probability(arm);
            due.or_else(|| self.scan(allowed.iter().copied(), position))
        })
    }
}

impl Retire for Imed {
    fn retire(&mut self, arm: usize) -> Result<()> {
        self.roster.retire(arm, self.statistics.arms())?;
        self.best_mean.retire(arm);
        self.bounds.withdraw(arm);
        self.retrials.retire(arm);
        self.choice = Memo::default();
        Ok(())
    }

    fn retired(&self) -> Vec<usize> {
        self.roster.retired().collect()
    }
}

impl WarmStart for Imed {
    fn update_totals(&mut self, _: &(), totals: &[ArmTotals]) -> Result<()> {
        let totals = self.range.admit_totals_of(totals, self.family, &self.statistics)?;
        self.statistics.add_totals(&totals);
        let old =
            std::mem::replace(self, Self::of(self.family, self.range, self.statistics().clone()));
        old.roster.retired().try_for_each(|arm| self.retire(arm))
    }
}

saved! {
    Imed as "Imed" { family: Family, range: RewardRange, statistics: ArmStatistics }
    retiring { roster }
    carrying { bounds, retrials }
    restore {
        crate::model::Statistics::check_support(&statistics, family.support())?;
        Ok(Self::of(family, range, statistics))
    }
}
