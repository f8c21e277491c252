//! How a linear policy learns its own scales. This serves every rule, model and arm set.

use super::ArmSet;
use crate::Result;
#[cfg(feature = "serde")]
use crate::check;
use crate::model::{Columns, LinearModel, Link, Refits, RewardScales, StandardPrior};

/// The prior is fitted again whenever the updates have grown by this factor.
const REFIT_GROWTH: f64 = 1.5;

/// `λ` falls by a factor of `e` in this many rounds for each parameter.
const FADING_ROUNDS: f64 = 3.0;

/// Under a model that forgets, the scales are aged and the prior is fitted once in this many updates.
const AGEING_PERIOD: u64 = 8;

/// `λ` falls no lower, so that collinear features keep a finite variance.
const LEAST_REGULARISER: f64 = 1e-12;

/// The scales of the features and of the rewards, and the prior that the models have because of them.
///
/// The prior is that of ridge regression with an intercept on standardised features. For least squares
/// its `λ` fades from at most 1 to nothing, so that no guess at the size of `θ*` can last.
#[derive(Clone, Debug)]
pub(crate) struct LearntScales {
    updates: u64,
    refits: Refits,
    columns: Columns,
    prior: StandardPrior,
    /// `None` under a link that fixes the rewards' scale.
    rewards: Option<RewardScales>,
    /// The lowest reward so far, which is kept from the models until a lower one comes. If it is an
    /// outlier, it could otherwise rule out the best arm before anything else is known of that arm.
    lowest: Option<Observation>,
    /// The `σ` that the user has stated, which replaces the estimate.
    pub stated_noise: Option<f64>,
    /// What the radius is made from. It changes only in [`publish`](Self::publish).
    pub published: Published,
    /// The update in hand.
    latest: Observation,
    /// Scratch space for the prior that is being replaced.
    old_prior: StandardPrior,
}

/// The `σ` and the number of parameters of all the models together.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Published {
    pub noise: f64,
    pub parameters: usize,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Observation {
    arm: Option<usize>,
    features: Vec<f64>,
    reward: f64,
}

impl Observation {
    fn blank(dimension: usize) -> Self {
        Self { arm: None, features: vec![0.0; dimension], reward: 0.0 }
    }
}

/// What an update did to the models.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lesson {
    /// They learnt that very observation, with weight 1.
    Plain,
    /// They learnt another observation, or gave this one less weight.
    Altered,
    /// Their prior changed too.
    NewPrior,
}

impl LearntScales {
    /// Gives the models of these arms, which have no data, the prior under which all arms tie.
    pub(super) fn start(arms: &mut impl ArmSet) -> Result<Self> {
        let model = &arms.models()[0];
        let (dimension, is_least_squares) =
            (model.ridge().dimension(), model.link() == Link::Identity);
        let prior = StandardPrior::blank(dimension, model.ridge().regulariser());
        replace_prior(arms, &prior, &prior)?;
        Ok(Self {
            updates: 0,
            refits: Refits::new(1, REFIT_GROWTH),
            columns: Columns::new(dimension),
            rewards: is_least_squares.then(|| RewardScales::new(arms.fixed_count())),
            lowest: None,
            stated_noise: None,
            published: Published { noise: 1.0, parameters: 1 },
            latest: Observation::blank(dimension),
            old_prior: prior.clone(),
            prior,
        })
    }

    pub(super) fn has_data(&self) -> bool {
        self.updates > 0
    }

    /// Takes in a checked update, for [`teach`](Self::teach) to pass on.
    #[inline]
    pub(super) fn observe<A: ArmSet>(
        &mut self,
        arms: &A,
        context: &A::Context,
        action: &A::Action,
        reward: f64,
    ) -> Result<()> {
        arms.locate(context, action, &mut self.latest.features)?;
        (self.latest.arm, self.latest.reward) = (A::number(action), reward);
        arms.survey(context, &self.latest.features, self.updates, &mut self.columns)?;
        self.updates = self.updates.saturating_add(1);
        Ok(())
    }

    /// Brings the prior of these arms' models up to date, and lets them learn from the last update.
    #[inline]
    pub(super) fn teach<A: ArmSet>(&mut self, arms: &mut A) -> Result<Lesson> {
        let mut lesson = Lesson::Plain;
        if self.rewards.is_some() {
            match &mut self.lowest {
                Some(lowest) if self.latest.reward >= lowest.reward => (),
                Some(lowest) => {
                    std::mem::swap(lowest, &mut self.latest);
                    lesson = Lesson::Altered;
                }
                None => {
                    self.lowest = Some(self.latest.clone());
                    self.columns.take_news();
                    return self.renew_prior(arms, true).map(|()| Lesson::NewPrior);
                }
            }
        }
        let is_ageing = A::Model::FORGETS && self.updates.is_multiple_of(AGEING_PERIOD);
        let is_due = is_ageing || self.refits.is_due(self.updates);
        if self.columns.take_news() || is_due {
            self.renew_prior(arms, is_due)?;
            lesson = Lesson::NewPrior;
        }
        if let Some(rewards) = self.rewards.as_mut().filter(|_| is_ageing) {
            rewards.age(arms.models()[0].discount().powi(AGEING_PERIOD as i32));
        }
        let Observation { arm, ref features, reward } = self.latest;
        arms.learn_row(arm.unwrap_or(0), features, reward, |predicted| {
            let weight = self.rewards.as_mut().map_or(1.0, |own| own.weigh(arm, reward, predicted));
            if weight < 1.0 && lesson == Lesson::Plain {
                lesson = Lesson::Altered;
            }
            weight
        })?;
        let parameters = self.parameters(arms.models().len());
        self.rewards.iter_mut().for_each(|rewards| rewards.estimate_noise(parameters));
        Ok(lesson)
    }

    /// Fits the whole prior again, or else only admits the features that have begun to vary.
    #[inline(never)]
    fn renew_prior(&mut self, arms: &mut impl ArmSet, is_whole: bool) -> Result<()> {
        self.old_prior.assign(&self.prior);
        if is_whole {
            self.refits.record(self.updates);
            self.fit_prior(arms.models().len());
        } else {
            self.prior.admit(&self.columns);
        }
        let change = replace_prior(arms, &self.old_prior, &self.prior)?;
        self.rewards.iter_mut().for_each(|rewards| rewards.adjust_residual(change));
        Ok(())
    }

    fn fit_prior(&mut self, models: usize) {
        let Some(rewards) = &self.rewards else { return self.prior.fit_linked(&self.columns) };
        let parameters = self.parameters(models) as f64;
        let faded = (-(rewards.rounds() + 1.0) / (FADING_ROUNDS * parameters)).exp();
        // Widths are in units of the noise, so a small noise would narrow the prior too. `λ` therefore starts
        // lower if the rewards' range exceeds what noise alone gives to as many of them as there are
        // parameters. The high power keeps `λ` near 1 on noisy problems, where shrinkage pays.
        let noise_range = self.noise() * (8.0 * parameters.ln_1p()).sqrt();
        let start = (noise_range / rewards.range()).min(1.0).powi(4);
        let regulariser = (start * faded).max(LEAST_REGULARISER);
        self.prior.fit(&self.columns, regulariser, rewards.mean().unwrap_or(self.latest.reward));
    }

    fn parameters(&self, models: usize) -> usize {
        models * (self.columns.varying() + 1)
    }

    /// `σ`. While all rewards are equal so are all means, and any positive `σ` gives the same choices.
    #[inline]
    fn noise(&self) -> f64 {
        let learnt =
            || self.rewards.as_ref().and_then(RewardScales::variance).map_or(1.0, f64::sqrt);
        self.stated_noise.unwrap_or_else(learnt)
    }

    /// Lets the radius see what has been learnt, by a policy with so many models.
    #[inline]
    pub(super) fn publish(&mut self, models: usize) {
        self.published = Published { noise: self.noise(), parameters: self.parameters(models) };
    }

    /// Stops learning the scales, and hands the models the reward that was kept from them.
    pub(super) fn finish(self, arms: &mut impl ArmSet) -> Result<()> {
        let Some(Observation { arm, features, reward }) = self.lowest else { return Ok(()) };
        arms.learn_row(arm.unwrap_or(0), &features, reward, |_| 1.0)
    }

    /// Checks that scales from a saved file suit these arms.
    #[cfg(feature = "serde")]
    pub(super) fn check_against(&self, arms: &impl ArmSet) -> Result<()> {
        check::length(
            "the scales",
            self.columns.dimension(),
            arms.models()[0].ridge().dimension(),
        )?;
        if let Some(lowest) = &self.lowest {
            arms.models()[0].link().check_reward(lowest.reward)?;
            let count = Some(arms.fixed_count()).filter(|&count| count > 0);
            check::index("arm", lowest.arm.unwrap_or(0), count.unwrap_or(crate::MAX_ARMS))?;
        }
        Ok(())
    }
}

/// Returns the change in the penalised sum of squared residuals of all the models.
fn replace_prior(arms: &mut impl ArmSet, old: &StandardPrior, new: &StandardPrior) -> Result<f64> {
    let mut change = 0.0;
    arms.edit_models(|model| {
        change += model.replace_prior(old, new);
        Ok(())
    })?;
    Ok(change)
}

saved! {
    LearntScales as "LearntScales" {
        updates: u64, refits: Refits, columns: Columns, prior: StandardPrior, rewards: Option<RewardScales>,
        lowest: Option<Observation>, stated_noise: Option<f64>, published: Published
    }
    restore {
        let dimension = columns.dimension();
        check::length("the prior", prior.centre.len(), dimension)?;
        if let Some(lowest) = &lowest {
            check::length("the features of the lowest reward", lowest.features.len(), dimension)?;
            check::all_finite("the features of the lowest reward", &lowest.features)?;
        }
        stated_noise.map_or(Ok(1.0), |noise| check::positive("noise", noise))?;
        let (latest, old_prior) = (Observation::blank(dimension), prior.clone());
        Ok(Self { updates, refits, columns, prior, rewards, lowest, stated_noise, published, latest, old_prior })
    }
}
