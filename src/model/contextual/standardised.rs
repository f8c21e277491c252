//! The arms' models, joined to the scales of the contexts.

use super::Regressor;
use super::sample::{Sample, SampledRound};
use super::scales::ContextScales;
use crate::math::vector::{Padded, dot};
use crate::{Result, check, memory};
use std::fmt::{self, Debug};

/// The slopes of the models are averaged over this many contexts.
const SLOPE_CONTEXTS: usize = 256;

/// A normal belief about each arm's score at any standardised context, or *point*.
pub trait ArmModels: Clone + Debug + Send + Sync {
    /// The name of UCB on these models.
    const UCB_NAME: &str;
    /// UCB's default `α` is this times `√ln(t/Kd)`, once that is above 1.
    const EXPLORATION: f64;
    /// The most observations that are kept for refits, which is a power of 4.
    const SAMPLE_SIZE: usize;

    fn arms(&self) -> usize;

    /// The length of a point.
    fn dimension(&self) -> usize;

    /// Whether rewards lie in `[0, 1]`.
    fn has_unit_range(&self) -> bool;

    fn check_reward(&self, reward: f64) -> Result<f64>;

    /// Readies a query whose point has just been written.
    fn prepare(&self, query: &mut Query);

    /// An arm's mean score at a prepared query, and a cheap upper bound on its deviation.
    fn mean_and_widest(&self, arm: usize, query: &mut Query) -> (f64, f64);

    /// The deviation that UCB adds a multiple of. The query has been given to `mean_and_widest` for this arm.
    fn deviation(&self, arm: usize, query: &mut Query) -> f64;

    /// Whether an arm's score may be anything, whatever its deviation.
    #[inline]
    fn must_try(&self, _arm: usize) -> bool {
        false
    }

    /// Writes each arm's mean reward at the query's point.
    fn mean_rewards(&self, query: &mut Query, means: &mut [f64]);

    /// Writes a fixed multiple of the gradient of an arm's mean score at the query's point.
    fn slopes(&self, arm: usize, query: &mut Query, slopes: &mut [f64]);

    /// Learns a checked reward at the query's point.
    fn learn(&mut self, arm: usize, query: &mut Query, reward: f64) -> Result<()>;

    /// Shrinks the deviations as an observation at the query's point would, and leaves the means.
    fn learn_pending(&mut self, arm: usize, query: &mut Query) -> Result<()>;

    /// Drops all data.
    fn restart(&mut self) -> Result<()>;

    /// Adds an arm that has no data.
    fn add_arm(&mut self) -> Result<()>;

    fn name(&self) -> &'static str;
}

/// A point, with the scratch space in which models work on it.
#[derive(Default)]
pub struct Query {
    pub(super) point: Padded,
    /// The features of the models' linear part: a multiple of the point, and then a constant.
    pub(super) linear: Padded,
    /// The squared norm of those features.
    pub(super) square: f64,
    /// For each arm, the kernel between the point and that arm's basis points.
    pub(super) kernels: Vec<Padded>,
    pub(super) scratch: [Padded; 4],
}

impl Query {
    #[inline]
    pub(super) fn set_linear(&mut self, factor: f64, constant: f64) {
        self.linear.resize(self.point.len() + 1);
        self.linear.iter_mut().zip(&*self.point).for_each(|(x, z)| *x = factor * z);
        self.linear[self.point.len()] = constant;
        self.square = dot(&self.linear, &self.linear);
    }
}

/// It is no part of what a model believes, so a clone starts empty.
impl Clone for Query {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Query")
    }
}

/// A model for each arm, on contexts that it [standardises itself](crate::contextual#scales).
///
/// It is used as a [`LogisticModel`](super::LogisticModel) or a [`SparseGpModel`](super::SparseGpModel),
/// and learns and predicts as a [`Regressor`].
#[derive(Clone, Debug)]
pub struct ContextModel<M> {
    scales: ContextScales,
    sample: Sample,
    pub(crate) models: M,
    query: Query,
}

impl<M: ArmModels> ContextModel<M> {
    /// Checks the sizes before it makes the models.
    pub(super) fn of(
        arms: usize,
        dimension: usize,
        models: impl FnOnce() -> Result<M>,
    ) -> Result<Self> {
        check_size(arms, dimension)?;
        let (scales, sample) =
            (ContextScales::new(dimension), Sample::new(dimension, M::SAMPLE_SIZE));
        Ok(Self { scales, sample, models: models()?, query: Query::default() })
    }

    /// Adds an arm that has no data, and returns its number. Fails if the models would be too large.
    pub fn add_arm(&mut self) -> Result<usize> {
        check_size(self.arms() + 1, self.dimension())?;
        self.models.add_arm().map(|()| self.arms() - 1)
    }

    /// The length of a context.
    #[inline]
    pub fn dimension(&self) -> usize {
        self.scales.dimension()
    }

    /// The number of observations.
    #[inline]
    pub fn rounds(&self) -> u64 {
        self.sample.rounds()
    }

    /// The mean of an arm's score, and the deviation that UCB adds a multiple of. The score is the log-odds,
    /// the probit or the mean reward, as the model has it. Fails for a bad context or arm.
    pub fn score(&self, context: &[f64], arm: usize) -> Result<(f64, f64)> {
        let query = &mut Query::default();
        self.locate(context, query)?;
        let (mean, _) = self.models.mean_and_widest(check::index("arm", arm, self.arms())?, query);
        Ok((mean, self.models.deviation(arm, query)))
    }

    #[inline]
    fn check_context(&self, context: &[f64]) -> Result<()> {
        check::length("context", context.len(), self.dimension())?;
        check::all_finite("context", context)
    }

    /// Checks a context, and prepares the query for it.
    #[inline]
    pub(crate) fn locate(&self, context: &[f64], query: &mut Query) -> Result<()> {
        self.check_context(context)?;
        self.scales.standardise(context, &mut query.point);
        self.models.prepare(query);
        Ok(())
    }

    /// Counts an observation whose reward is still to come.
    pub(crate) fn learn_pending(&mut self, context: &[f64], arm: usize) -> Result<()> {
        self.check_context(context)?;
        self.scales.standardise(context, &mut self.query.point);
        self.models.learn_pending(check::index("arm", arm, self.arms())?, &mut self.query)
    }

    /// Fits the scales again, and teaches the models the sample under them.
    #[cold]
    fn refit(&mut self) -> Result<()> {
        let Self { scales, sample, models, query } = self;
        let [mut slopes, mut sizes] = [scales.dimension(); 2].map(|len| vec![0.0; len]);
        for kept in sample.observations().rev().take(SLOPE_CONTEXTS) {
            scales.standardise(kept.context, &mut query.point);
            models.slopes(kept.arm, query, &mut slopes);
            sizes.iter_mut().zip(&slopes).for_each(|(sum, slope)| *sum += slope * slope);
        }
        sizes.iter_mut().for_each(|size| *size = size.sqrt());
        scales.refit(sample, &sizes, &mut query.point);
        models.restart()?;
        sample.observations().try_for_each(|kept| {
            scales.standardise(kept.context, &mut query.point);
            models.learn(kept.arm, query, kept.reward)
        })
    }

    #[inline]
    fn check_prediction(&self, context: &[f64], means: &[f64]) -> Result<()> {
        self.check_context(context)?;
        check::length("means", means.len(), self.arms())
    }
}

/// Refuses arms whose matrices on the features do not fit. A model may start with four for each arm, each
/// stored as a triangle.
fn check_size(arms: usize, dimension: usize) -> Result<usize> {
    check::count("dimension", dimension, 1..=crate::MAX_TABLE)?;
    // The smallest model still takes the room of about 12 × 12 numbers.
    let each = (dimension + 1).max(12).saturating_pow(2);
    memory::table("the arms' models", check::arms(arms)?, each.saturating_mul(2))
}

impl<M: ArmModels> Regressor for ContextModel<M> {
    type Context = [f64];

    #[inline]
    fn arms(&self) -> usize {
        self.models.arms()
    }

    fn predict(&self, context: &[f64], means: &mut [f64]) -> Result<()> {
        self.check_prediction(context, means)?;
        let query = &mut Query::default();
        self.scales.standardise(context, &mut query.point);
        self.models.mean_rewards(query, means);
        Ok(())
    }

    #[inline]
    fn predict_in_place(&mut self, context: &[f64], means: &mut [f64]) -> Result<()> {
        self.check_prediction(context, means)?;
        self.scales.standardise(context, &mut self.query.point);
        self.models.mean_rewards(&mut self.query, means);
        Ok(())
    }

    #[inline]
    fn learn(&mut self, context: &[f64], arm: usize, reward: f64) -> Result<()> {
        self.check_update(context, arm, reward)?;
        let is_due = self.scales.observe(context, &self.sample, &mut self.query.point);
        self.sample.offer(SampledRound { context, arm, reward }, is_due);
        if is_due { self.refit() } else { self.models.learn(arm, &mut self.query, reward) }
    }

    #[inline]
    fn check_update(&self, context: &[f64], arm: usize, reward: f64) -> Result<()> {
        self.check_context(context)?;
        check::index("arm", arm, self.arms())?;
        self.models.check_reward(reward).map(drop)
    }

    fn has_unit_range(&self) -> bool {
        self.models.has_unit_range()
    }

    fn name(&self) -> String {
        self.models.name().into()
    }
}

saved! {
    impl[M: ArmModels + Stored] ContextModel<M> as "ContextModel" { scales: ContextScales, sample: Sample, models: M }
    restore {
        check::length("the models' contexts", models.dimension(), scales.dimension())?;
        check::length("the sample's contexts", sample.dimension(), scales.dimension())?;
        let model = Self { scales, sample, models, query: Query::default() };
        for kept in model.sample.observations() {
            model.check_update(kept.context, kept.arm, kept.reward)?;
        }
        Ok(model)
    }
}
