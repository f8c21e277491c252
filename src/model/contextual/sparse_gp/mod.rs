//! A sparse Gaussian process for each arm, under the best of several priors.

mod basis;
mod likelihood;
mod process;

use super::{ArmModels, ContextModel, Query};
use crate::model::Link;
use crate::{Error, Result, check};
use likelihood::{NormalRecord, PriorRecord};
use process::Process;

/// A prior is dropped for good once its log-likelihood is this far behind the best.
const HOPELESS: f64 = 100.0;

/// Among priors whose log-likelihoods are this near the best, the strongest leads. So round-off picks no leader.
const TIED_EVIDENCE: f64 = 1e-6;

/// The prior deviation of an arm's constant. A larger one writes an arm off everywhere for a bad start.
const CONSTANT_DEVIATION: f64 = 0.8;

/// A prior on an arm's score: a constant, plus a linear function, plus a smooth one.
#[derive(Clone, Copy, Debug)]
struct Prior {
    /// The variance of the linear function at a typical context.
    linear: f64,
    /// The variance of the smooth function.
    smooth: f64,
    /// Its values at two points have the correlation `(1 + ρ) exp(−ρ)`, where `ρ²` is this times their squared
    /// distance. That distance is about 2 for typical contexts.
    sharpness: f64,
    /// The most basis points that an arm keeps.
    most_points: usize,
    /// The first basis point must move the mean by this much more than its projection would. The last must
    /// move it ten times as much.
    threshold: f64,
}

/// From the weakest signal to the strongest. Clicks leave out the first. Saved files refer to them by position.
static PRIORS: [Prior; 4] = [
    Prior { linear: 0.1, smooth: 0.1, sharpness: 6.0, most_points: 63, threshold: 0.002 },
    Prior { linear: 0.5, smooth: 0.5, sharpness: 6.0, most_points: 63, threshold: 0.01 },
    Prior { linear: 2.0, smooth: 3.0, sharpness: 6.0, most_points: 199, threshold: 0.05 },
    Prior { linear: 6.0, smooth: 16.0, sharpness: 8.0, most_points: 399, threshold: 0.2 },
];

impl Prior {
    fn prepare(&self, arms: usize, query: &mut Query) {
        query.set_linear(self.linear.sqrt(), CONSTANT_DEVIATION);
        query.kernels.resize_with(arms, Default::default);
    }
}

/// A sparse online Gaussian process for each arm, which picks its own prior.
///
/// An arm's score is a constant, plus a linear function of the [standardised context](crate::contextual#scales),
/// plus a Matérn 3/2 process. For clicks, the chance of a click is `Φ(score)`. For real rewards, the score is the
/// mean reward, and the rewards' level and noise are learnt.
///
/// Three priors, or four for real rewards, learn from every round, and the one that has foretold the rewards
/// best gives the beliefs. One that falls far behind is dropped. Under a prior, an arm keeps at most `M` basis
/// points, from 63 for the weakest signal to 399 for the strongest. If the contexts move away from a full basis,
/// new points replace the oldest.
///
/// **Cost:** a mean is `O(Md)`. A deviation and an update are `O((M + d)²)`, as is each arm's memory, which grows
/// to that bound. The model also keeps up to 4,096 contexts.
///
/// **Reference:** Csató and Opper (2002), *Sparse on-line Gaussian processes*, Neural Computation 14.
pub type SparseGpModel = ContextModel<SparseGpArms>;

impl SparseGpModel {
    /// For rewards of 0 or 1. Fails if `arms` or `dimension` is 0, or the models are too large.
    pub fn clicks(arms: usize, dimension: usize) -> Result<Self> {
        Self::of(arms, dimension, || Ok(SparseGpArms::new(arms, dimension, true)))
    }

    /// For rewards of any offset and scale. Fails as [`clicks`](Self::clicks) does.
    pub fn real(arms: usize, dimension: usize) -> Result<Self> {
        Self::of(arms, dimension, || Ok(SparseGpArms::new(arms, dimension, false)))
    }

    /// The number of basis points that each arm holds under the leading prior.
    pub fn basis_points(&self) -> Vec<usize> {
        let leader = self.models.leader();
        leader.processes.iter().map(|process| process.points(leader.prior())).collect()
    }
}

/// The arms of a [`SparseGpModel`].
#[derive(Clone, Debug)]
pub struct SparseGpArms {
    /// The priors that are still in the running. The last is the leader, which has the most evidence.
    candidates: Vec<RivalPrior>,
    /// The first real reward, which is subtracted from them all to keep their digits.
    origin: Option<f64>,
}

/// The arms' processes under one prior.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct RivalPrior {
    prior: usize,
    record: PriorRecord,
    processes: Vec<Process>,
}

impl RivalPrior {
    #[inline]
    fn prior(&self) -> &'static Prior {
        &PRIORS[self.prior]
    }
}

impl SparseGpArms {
    fn new(arms: usize, dimension: usize, is_clicks: bool) -> Self {
        let (first, record) = match is_clicks {
            true => (1, PriorRecord::Clicks { log_likelihood: 0.0 }),
            false => (0, PriorRecord::Real(NormalRecord::default())),
        };
        let processes = vec![Process::new(dimension, record.lists()); arms];
        let candidate = |prior| RivalPrior { prior, record, processes: processes.clone() };
        Self { candidates: (first..PRIORS.len()).map(candidate).collect(), origin: None }
    }

    #[inline]
    fn leader(&self) -> &RivalPrior {
        &self.candidates[self.candidates.len() - 1]
    }
}

impl ArmModels for SparseGpArms {
    const UCB_NAME: &str = "Sparse GP-UCB";
    const EXPLORATION: f64 = 0.9;
    const SAMPLE_SIZE: usize = 4096;

    #[inline]
    fn arms(&self) -> usize {
        self.leader().processes.len()
    }

    fn dimension(&self) -> usize {
        self.leader().processes[0].dimension()
    }

    #[inline]
    fn has_unit_range(&self) -> bool {
        matches!(self.leader().record, PriorRecord::Clicks { .. })
    }

    #[inline]
    fn check_reward(&self, reward: f64) -> Result<f64> {
        if self.has_unit_range() && reward != 0.0 && reward != 1.0 {
            let expected = "0 or 1; for other rewards, use the constructor `real`";
            return Err(Error::invalid("reward", check::Brief(reward), expected));
        }
        check::finite("reward", reward)
    }

    #[inline]
    fn prepare(&self, query: &mut Query) {
        self.leader().prior().prepare(self.arms(), query);
    }

    #[inline]
    fn mean_and_widest(&self, arm: usize, query: &mut Query) -> (f64, f64) {
        let leader = self.leader();
        let mean = leader.record.mean(leader.processes[arm].means(leader.prior(), arm, query));
        let widest = (query.square + leader.prior().smooth).sqrt();
        (mean + self.origin.unwrap_or(0.0), leader.record.unit() * widest)
    }

    #[inline]
    fn deviation(&self, arm: usize, query: &mut Query) -> f64 {
        let leader = self.leader();
        leader.record.unit() * leader.processes[arm].doubt(leader.prior(), arm, query).sqrt()
    }

    /// Real rewards may differ by any number of deviations, so the other arms say little of one that has
    /// hardly been tried. Each gets over `ln t` of the first `t` rounds.
    #[inline]
    fn must_try(&self, arm: usize) -> bool {
        let RivalPrior { record, processes, .. } = self.leader();
        matches!(record, PriorRecord::Real(sums) if processes[arm].count() <= sums.count().max(1.0).ln())
    }

    fn mean_rewards(&self, query: &mut Query, means: &mut [f64]) {
        self.prepare(query);
        let leader = self.leader();
        for (arm, mean) in means.iter_mut().enumerate() {
            *mean = self.mean_and_widest(arm, query).0;
            if self.has_unit_range() {
                let variance = leader.processes[arm].variance(leader.prior(), arm, query);
                *mean = Link::Probit.mean(*mean / (1.0 + variance).sqrt());
            }
        }
    }

    fn slopes(&self, arm: usize, query: &mut Query, slopes: &mut [f64]) {
        let RivalPrior { record, processes, .. } = self.leader();
        let mix = [1.0, record.mean([0.0, 1.0]) - record.mean([0.0, 0.0])];
        processes[arm].slopes(self.leader().prior(), mix, query, slopes);
    }

    fn learn(&mut self, arm: usize, query: &mut Query, mut reward: f64) -> Result<()> {
        if !self.has_unit_range() {
            reward -= *self.origin.get_or_insert(reward);
        }
        let arms = self.arms();
        for RivalPrior { prior, record, processes } in &mut self.candidates {
            let prior = &PRIORS[*prior];
            prior.prepare(arms, query);
            processes[arm].learn(prior, arm, query, |forecast| record.learn(forecast, reward));
        }
        let best =
            self.candidates.iter().map(|c| c.record.evidence()).fold(f64::NEG_INFINITY, f64::max);
        let lag = |candidate: &RivalPrior| best - candidate.record.evidence();
        self.candidates.retain(|candidate| !(lag(candidate) > HOPELESS));
        self.candidates
            .sort_unstable_by_key(|candidate| (lag(candidate) <= TIED_EVIDENCE, candidate.prior));
        Ok(())
    }

    /// Only the leader counts it, since no evidence comes that could change the leader.
    fn learn_pending(&mut self, arm: usize, query: &mut Query) -> Result<()> {
        self.prepare(query);
        if let Some(RivalPrior { prior, record, processes }) = self.candidates.last_mut() {
            processes[arm].learn(&PRIORS[*prior], arm, query, |forecast| record.expect(forecast));
        }
        Ok(())
    }

    fn restart(&mut self) -> Result<()> {
        *self = Self::new(self.arms(), self.dimension(), self.has_unit_range());
        Ok(())
    }

    fn add_arm(&mut self) -> Result<()> {
        let process = Process::new(self.dimension(), self.leader().record.lists());
        self.candidates.iter_mut().for_each(|candidate| candidate.processes.push(process.clone()));
        Ok(())
    }

    fn name(&self) -> &'static str {
        if self.has_unit_range() { "sparse GP for clicks" } else { "sparse GP for real rewards" }
    }
}

saved! {
    SparseGpArms as "SparseGpArms" { candidates: Vec<RivalPrior>, origin: Option<f64> }
    restore {
        check::count("the number of priors", candidates.len(), 1..=PRIORS.len())?;
        check::finite("the first reward", origin.unwrap_or(0.0))?;
        let models = Self { candidates, origin };
        let arms = check::arms(models.arms())?;
        let (dimension, lists) = (models.dimension(), models.leader().record.lists());
        for RivalPrior { prior, record, processes } in &models.candidates {
            let prior = &PRIORS[check::index("a prior", *prior, PRIORS.len())?];
            record.check()?;
            check::length("a prior's arms", processes.len(), arms)?;
            processes.iter().try_for_each(|process| process.check_against(prior, dimension, lists))?;
        }
        Ok(models)
    }
}
