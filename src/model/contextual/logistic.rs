//! Logistic regression for each arm.

use super::{ArmModels, ContextModel, Query};
use crate::Result;
use crate::math::vector::{dot_quads, vectorised};
use crate::model::{LinearModel, Link, OnlineGlm};

/// The prior deviation of the log-odds' linear part at a typical context. The intercept's is 1.
const LINEAR_DEVIATION: f64 = 3.0;

/// Online logistic regression for each arm, for rewards in `[0, 1]`.
///
/// Each arm has an [`OnlineGlm`] with `λ = 1` on the features `(3z, 1)`, where `z` is the
/// [standardised context](crate::contextual#scales). An arm's score is its log-odds.
///
/// **Cost:** a prediction is `O(Kd)`, an update `O(d²)`, and memory `O(Kd²)`.
pub type LogisticModel = ContextModel<LogisticArms>;

impl LogisticModel {
    /// For so many arms, and contexts of this length. Fails if either is 0, or the models are too large.
    pub fn new(arms: usize, dimension: usize) -> Result<Self> {
        Self::of(arms, dimension, || LogisticArms::new(arms, dimension))
    }
}

/// The arms of a [`LogisticModel`].
#[derive(Clone, Debug)]
pub struct LogisticArms {
    fits: Vec<OnlineGlm>,
}

impl LogisticArms {
    fn new(arms: usize, dimension: usize) -> Result<Self> {
        Ok(Self { fits: vec![OnlineGlm::new(dimension + 1, Link::Logistic, 1.0)?; arms] })
    }
}

impl ArmModels for LogisticArms {
    const UCB_NAME: &str = "Logistic UCB";
    const EXPLORATION: f64 = 0.6;
    const SAMPLE_SIZE: usize = 256;

    #[inline]
    fn arms(&self) -> usize {
        self.fits.len()
    }

    fn dimension(&self) -> usize {
        self.fits[0].laplace().dimension() - 1
    }

    fn has_unit_range(&self) -> bool {
        true
    }

    #[inline]
    fn check_reward(&self, reward: f64) -> Result<f64> {
        Link::Logistic.check_reward(reward)
    }

    #[inline]
    fn prepare(&self, query: &mut Query) {
        query.set_linear(LINEAR_DEVIATION, 1.0);
    }

    #[inline]
    fn mean_and_widest(&self, arm: usize, query: &mut Query) -> (f64, f64) {
        let fit = self.fits[arm].laplace();
        let (x, estimate) = (query.linear.quads(), fit.padded_estimate().quads());
        (vectorised!(simd => dot_quads(simd, x, estimate)), fit.ceiling() * query.square.sqrt())
    }

    #[inline]
    fn deviation(&self, arm: usize, query: &mut Query) -> f64 {
        self.fits[arm].laplace().variance_of(&query.linear).sqrt()
    }

    #[inline]
    fn mean_rewards(&self, query: &mut Query, means: &mut [f64]) {
        self.prepare(query);
        for (arm, mean) in means.iter_mut().enumerate() {
            *mean = Link::Logistic.mean(self.mean_and_widest(arm, query).0);
        }
    }

    #[inline]
    fn learn(&mut self, arm: usize, query: &mut Query, reward: f64) -> Result<()> {
        self.prepare(query);
        self.fits[arm].learn(0, &query.linear, reward, |_| 1.0)
    }

    fn learn_pending(&mut self, arm: usize, query: &mut Query) -> Result<()> {
        self.prepare(query);
        let expected = Link::Logistic.mean(self.mean_and_widest(arm, query).0);
        self.learn(arm, query, expected)
    }

    fn slopes(&self, arm: usize, _: &mut Query, slopes: &mut [f64]) {
        slopes.copy_from_slice(&self.fits[arm].laplace().estimate()[..slopes.len()]);
    }

    fn restart(&mut self) -> Result<()> {
        Self::new(self.arms(), self.dimension()).map(|fresh| *self = fresh)
    }

    fn add_arm(&mut self) -> Result<()> {
        Self::new(1, self.dimension()).map(|new| self.fits.extend(new.fits))
    }

    fn name(&self) -> &'static str {
        "logistic"
    }
}

saved! {
    LogisticArms as "LogisticArms" { fits: Vec<OnlineGlm> }
    restore {
        use crate::check;
        check::arms(fits.len())?;
        let features = check::count("dimension", fits[0].laplace().dimension(), 2..=crate::MAX_TABLE)?;
        for fit in &fits {
            check::length("an arm's estimate", fit.laplace().dimension(), features)?;
        }
        Ok(Self { fits })
    }
}
