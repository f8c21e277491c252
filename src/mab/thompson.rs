use super::changing::ChangingArms;
use crate::math::{Family, SplitMix};
use crate::model::{ArmStatistics, OtherArms, Posterior, RewardRange, Statistics};
use crate::select::argmax;
use crate::select::{Retrials, Thinning};
use crate::space::check_allowed;
use crate::{Description, Origin, Policy, Result, check};
use rand::Rng;
use std::ops::RangeInclusive;

/// Thompson sampling: draws a mean for each arm from its [`Posterior`], and plays the largest.
///
/// Under an improper prior each arm is first played once. On rewards of the policy's family, regret
/// meets the [Lai–Robbins bound](crate::bounds::lai_robbins) in the limit.
///
/// A reward `r` inside `[0, 1]` counts as `r` successes and `1 − r` failures, so `update` needs no
/// randomness. The papers below do not cover such rewards, and a small variance gains nothing.
///
/// **Cost:** the choice has exactly the law of `K` draws, but only the arms that can win are drawn:
/// typically `O(log² K)` a round. Memory is `O(K)`.
///
/// **References:** Thompson (1933), Biometrika 25. Korda, Kaufmann and Munos (2013), *Thompson
/// sampling for 1-dimensional exponential family bandits*, NeurIPS.
pub type Thompson = PosteriorSampling<ArmStatistics>;

/// Thompson sampling on any statistics: [`Thompson`] on all rewards, and
/// [`ForgettingThompson`](super::ForgettingThompson) on recent ones.
#[derive(Clone, Debug)]
pub struct PosteriorSampling<S> {
    prior: Posterior,
    range: RewardRange,
    statistics: S,
    /// There is none under a discount, which changes every posterior in every round.
    thinning: Option<Thinning>,
    retrials: Retrials,
    scores: Vec<f64>,
}

impl Thompson {
    /// For rewards of this family, from its [default prior](Posterior::new).
    pub fn new(arms: usize, family: Family) -> Result<Self> {
        Ok(Self::of(Posterior::new(family), RewardRange::default(), ArmStatistics::new(arms)?))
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
}

impl<S: Statistics> PosteriorSampling<S> {
    pub(super) fn of(prior: Posterior, range: RewardRange, statistics: S) -> Self {
        let thinning = statistics
            .latest_weight()
            .is_none()
            .then(|| Thinning::new(statistics.arms(), beliefs(&prior, &statistics)));
        Self {
            retrials: Retrials::new(Some(prior.family()), &statistics),
            prior,
            range,
            statistics,
            thinning,
            scores: Vec::new(),
        }
    }

    /// Sets every arm's prior, which must be of the policy's family.
    pub fn with_prior(self, prior: Posterior) -> Result<Self> {
        Ok(Self::of(prior.checked(self.prior.family())?, self.range, self.statistics))
    }

    /// Takes Bernoulli-family rewards in `range`. They are mapped onto `[0, 1]`, which is then the
    /// scale of the statistics and posteriors. Fails after the first reward.
    pub fn with_reward_range(self, range: RangeInclusive<f64>) -> Result<Self> {
        let support = self.prior.family().support();
        Ok(Self { range: RewardRange::new(range, support, self.statistics.rounds())?, ..self })
    }

    /// What has been seen of each arm.
    pub fn statistics(&self) -> &S {
        &self.statistics
    }

    /// Each arm's posterior.
    pub fn posteriors(&self) -> Vec<Posterior> {
        (0..self.statistics.arms()).map(beliefs(&self.prior, &self.statistics)).collect()
    }

    #[inline(always)]
    fn admit(&self, arm: usize, reward: f64) -> Result<f64> {
        check::index("arm", arm, self.statistics.arms())?;
        self.range.admit(reward, self.prior.family().support())
    }

    #[inline]
    fn update_arm(&mut self, arm: usize) {
        if let Some(thinning) = &mut self.thinning {
            thinning.update(arm, beliefs(&self.prior, &self.statistics));
        }
    }

    /// The position in `arms` of the largest of one draw from each.
    fn draw_all(&mut self, arms: impl Iterator<Item = usize>, rng: &mut dyn Rng) -> usize {
        let rng = &mut SplitMix(rng.next_u64());
        self.scores.clear();
        self.scores.extend(
            arms.map(beliefs(&self.prior, &self.statistics)).map(|belief| belief.draw(rng)),
        );
        argmax(&self.scores, rng)
    }
}

#[inline]
fn beliefs(prior: &Posterior, statistics: &impl Statistics) -> impl Fn(usize) -> Posterior + Copy {
    #[inline(always)]
    move |arm| {
        let (count, sum) = statistics.totals(arm);
        prior.after(count, sum)
    }
}

impl<S: Statistics> Policy for PosteriorSampling<S> {
    type Context = ();
    type Action = usize;
    type Feedback = f64;

    #[inline]
    fn select(&mut self, _: &(), rng: &mut dyn Rng) -> Result<usize> {
        if let Some(arm) = self.retrials.draw(rng) {
            return Ok(arm);
        }
        Ok(match &mut self.thinning {
            Some(thinning) => thinning.best(beliefs(&self.prior, &self.statistics), rng),
            None => self.draw_all(0..self.statistics.arms(), rng),
        })
    }

    #[inline]
    fn update(&mut self, _: &(), &arm: &usize, &reward: &f64) -> Result<()> {
        let reward = self.admit(arm, reward)?;
        if let OtherArms::One(other) = self.statistics.observe(arm, reward) {
            self.update_arm(other);
        }
        self.update_arm(arm);
        self.retrials.record(arm, reward, &self.statistics);
        Ok(())
    }

    #[inline]
    fn validate(&self, _: &(), &arm: &usize, &reward: &f64) -> Result<()> {
        self.admit(arm, reward).map(drop)
    }

    fn describe(&self) -> Description {
        // Any prior is the published rule, but the retrials of exponential rewards are not.
        let origin = Origin::of(self.prior.family() != Family::Exponential, true);
        let rule = self.prior.describe(Description::new("Thompson sampling", origin));
        self.range.describe(self.statistics.describe(rule))
    }
}

impl<S: Statistics> ChangingArms for PosteriorSampling<S> {
    fn add_arm(&mut self) -> Result<usize> {
        let arm = self.statistics.add_arm()?;
        self.retrials.add_arm();
        if let Some(thinning) = &mut self.thinning {
            thinning.add_arm(self.prior);
        }
        Ok(arm)
    }

    fn select_among(&mut self, allowed: &[usize], rng: &mut dyn Rng) -> Result<usize> {
        check_allowed(allowed, self.statistics.arms())?;
        let due = self.retrials.among(allowed).draw(rng);
        Ok(due.unwrap_or_else(|| allowed[self.draw_all(allowed.iter().copied(), rng)]))
    }
}

saved! {
    impl[S: Statistics + Stored] PosteriorSampling<S> as "PosteriorSampling" { prior: Posterior, range: RewardRange, statistics: S }
    carrying { thinning, retrials }
    restore {
        statistics.check_support(prior.family().support())?;
        Ok(Self::of(prior, range, statistics))
    }
}
