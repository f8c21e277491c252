//! How a linear policy learns its own scales. This serves every rule, model and arm set.

use super::ArmSet;
use super::live::{PlayedTotals, teach_totals};
use super::outliers::{Observation, Withheld};
use crate::Result;
#[cfg(feature = "serde")]
use crate::check;
use crate::model::{Columns, LinearModel, Link, Refits, RewardScales, StandardPrior};

/// The prior is fitted again whenever the updates have grown by this factor.
const REFIT_GROWTH: f64 = 1.5;

/// `λ` falls by a factor of at least `e` in this many rounds for each parameter.
const FADING_ROUNDS: f64 = 3.0;

/// Each replay of the most played fixed arm adds so many rounds to that count. A policy that has settled
/// gains little from the prior, and may have settled only because the prior hides a better arm.
const ROUNDS_PER_REPLAY: f64 = 6.0;

/// Under a model that forgets, the scales are aged and the prior is fitted once in this many updates.
const AGEING_PERIOD: u64 = 8;

/// `λ` falls no lower, so that collinear features keep a finite variance.
const LEAST_REGULARISER: f64 = 1e-12;

/// `λ` changes by at most this factor at a time. The round-off in a larger change can exceed the `λ` that is left.
const LARGEST_STEP: f64 = 1e3;

/// For clicks and a model for each arm, `λ` starts at 1 and stops fading at this age. With no prior left, every arm would be
/// tried on each new category.
const OLDEST_FOR_CLICKS: f64 = 0.5;

/// There the default radius is also cut to this share, since varied contexts do much of the exploring.
const RADIUS_SHARE_FOR_CLICKS: f64 = 0.55;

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
    withheld: Withheld,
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

/// What an update did to the models, from the least to the most disruptive.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lesson {
    /// They learnt that very observation, with weight 1.
    Plain,
    /// They learnt other observations or none, or gave this one less weight.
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
            columns: match arms.models().len() > 1 {
                true => Columns::with_reach(dimension),
                false => Columns::new(dimension),
            },
            rewards: is_least_squares.then(|| RewardScales::new(arms.fixed_count())),
            withheld: Withheld::new(dimension),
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
        let (given, mut passes) = (self.latest.reward, true);
        if let Some(rewards) = &self.rewards {
            passes = self.withheld.screen(&mut self.latest, rewards.span());
            if rewards.span().is_none() {
                return self.teach_first(arms, given).map(|()| Lesson::NewPrior);
            }
        }
        let mut lesson =
            if passes && self.latest.reward == given { Lesson::Plain } else { Lesson::Altered };
        let is_ageing = A::Model::FORGETS && self.updates.is_multiple_of(AGEING_PERIOD);
        let is_due = is_ageing || self.refits.is_due(self.updates);
        if self.columns.take_news() || is_due {
            self.renew_prior(arms, is_due)?;
            lesson = Lesson::NewPrior;
        }
        if let Some(rewards) = self.rewards.as_mut().filter(|_| is_ageing) {
            rewards.age(arms.models()[0].discount().powi(AGEING_PERIOD as i32));
        }
        if passes {
            lesson = lesson.max(self.teach_latest(arms)?);
        }
        while self.release() {
            lesson = lesson.max(self.teach_latest(arms)?).max(Lesson::Altered);
        }
        Ok(lesson)
    }

    /// [`teach`](Self::teach) for least squares that has learnt no reward yet. Until one is released all arms
    /// go on tying, at the level of the reward just `given`.
    #[cold]
    fn teach_first(&mut self, arms: &mut impl ArmSet, given: f64) -> Result<()> {
        self.columns.take_news();
        if !self.release() {
            self.prior.level = given;
            return replace_prior(arms, &self.prior, &self.prior).map(drop);
        }
        self.renew_prior(arms, true)?;
        self.teach_latest(arms).map(drop)
    }

    /// Lets the scales and the models learn from the totals of one or more arms. None is doubted as an outlier.
    pub(super) fn teach_totals<A: ArmSet>(
        &mut self,
        arms: &mut A,
        context: &A::Context,
        rows: &[PlayedTotals],
    ) -> Result<()> {
        for row in rows {
            arms.survey(context, &row.features, self.updates, &mut self.columns)?;
            self.updates = self.updates.saturating_add(row.totals.count());
        }
        self.columns.take_news();
        self.latest.reward = rows[0].totals.mean();
        self.renew_prior(arms, true)?;
        teach_totals(arms, rows, |row, predicted| {
            self.rewards.iter_mut().for_each(|own| own.add_totals(row.arm, row.totals, predicted));
        })?;
        // The prior fades by the noise, and the noise is read from the residuals under the prior.
        let (models, parameters) = (arms.models().len(), self.parameters(arms.models().len()));
        self.rewards.iter_mut().for_each(|rewards| rewards.estimate_noise(parameters));
        self.renew_prior(arms, true)?;
        self.rewards.iter_mut().for_each(|rewards| rewards.estimate_noise(parameters));
        self.publish(models);
        Ok(())
    }

    /// Makes a withheld observation the one in hand, if one is due.
    #[inline]
    fn release(&mut self) -> bool {
        self.withheld.release(&mut self.latest, self.rewards.as_ref().and_then(RewardScales::span))
    }

    #[inline]
    fn teach_latest(&mut self, arms: &mut impl ArmSet) -> Result<Lesson> {
        let Observation { arm, ref features, reward } = self.latest;
        let mut weight = 1.0;
        arms.learn_row(arm.unwrap_or(0), features, reward, |predicted| {
            weight = self.rewards.as_mut().map_or(1.0, |own| own.weigh(arm, reward, predicted));
            weight
        })?;
        let parameters = self.parameters(arms.models().len());
        self.rewards.iter_mut().for_each(|rewards| rewards.estimate_noise(parameters));
        Ok(if weight < 1.0 { Lesson::Altered } else { Lesson::Plain })
    }

    /// Fits the whole prior again, or else only admits the features that have begun to vary.
    #[inline(never)]
    fn renew_prior(&mut self, arms: &mut impl ArmSet, is_whole: bool) -> Result<()> {
        self.columns.tames_rare_features = self.has_clicks_per_arm(arms.models().len());
        if is_whole {
            self.refits.record(self.updates);
        }
        loop {
            self.old_prior.assign(&self.prior);
            if is_whole {
                self.fit_prior(arms);
            } else {
                self.prior.admit(&self.columns);
            }
            let change = replace_prior(arms, &self.old_prior, &self.prior)?;
            self.rewards.iter_mut().for_each(|rewards| rewards.adjust_residual(change));
            if self.prior.regulariser > self.old_prior.regulariser / LARGEST_STEP {
                return Ok(());
            }
        }
    }

    fn fit_prior<A: ArmSet>(&mut self, arms: &A) {
        let Some(rewards) = &self.rewards else {
            return self.prior.fit_linked(&self.columns, arms.models().len());
        };
        let parameters = self.parameters(arms.models().len()) as f64;
        let has_fixed_features = arms.models().len() == 1 && arms.fixed_count() > 0;
        // A model that forgets needs its prior for the arms that it no longer plays.
        let replays =
            if has_fixed_features && !A::Model::FORGETS { rewards.leader_replays() } else { 0.0 };
        let age =
            (rewards.rounds() + 1.0 + ROUNDS_PER_REPLAY * replays) / (FADING_ROUNDS * parameters);
        // Widths are in units of the noise, so a small noise would narrow the prior too. `λ` therefore starts
        // lower, and falls faster, if the rewards' range exceeds what noise alone gives to as many of them
        // as there are parameters. The high power keeps `λ` near 1 on noisy problems, where shrinkage pays.
        let noise_range = self.noise() * (8.0 * parameters.ln_1p()).sqrt();
        let start = (noise_range / rewards.range()).min(1.0).powi(4);
        let (start, age) = match self.has_clicks_per_arm(arms.models().len()) {
            true => (1.0, age.min(OLDEST_FOR_CLICKS)),
            false => (start, age),
        };
        let (wanted, old) = (start.powf(1.0 + age) * (-age).exp(), self.prior.regulariser);
        let regulariser =
            wanted.max(old / LARGEST_STEP).min(old * LARGEST_STEP).max(LEAST_REGULARISER);
        self.prior.fit(&self.columns, regulariser, rewards.mean().unwrap_or(self.latest.reward));
    }

    /// Whether each arm has its own model, and the rewards are like clicks: they have a link, or the lowest has
    /// come again. The means then cannot lie far outside the rewards' range.
    #[inline]
    fn has_clicks_per_arm(&self, models: usize) -> bool {
        let repeats_lowest = |rewards: &RewardScales| {
            let pair = self.withheld.lowest.as_ref().zip(rewards.span());
            pair.is_some_and(|(held, learnt)| held.reward == *learnt.start())
        };
        models > 1 && self.rewards.as_ref().is_none_or(repeats_lowest)
    }

    /// What [`Radius::Growing`](super::Radius::Growing) is multiplied by, for a policy with so many models.
    #[inline]
    pub(super) fn radius_share(&self, models: usize) -> f64 {
        if self.has_clicks_per_arm(models) { RADIUS_SHARE_FOR_CLICKS } else { 1.0 }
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

    /// Stops learning the scales, and hands the models the rewards that were kept from them.
    pub(super) fn finish(self, arms: &mut impl ArmSet) -> Result<()> {
        self.withheld.all().try_for_each(|held| {
            arms.learn_row(held.arm.unwrap_or(0), &held.features, held.reward, |_| 1.0)
        })
    }

    /// Checks that scales from a saved file suit these arms.
    #[cfg(feature = "serde")]
    pub(super) fn check_against(&self, arms: &impl ArmSet) -> Result<()> {
        check::length(
            "the scales",
            self.columns.dimension(),
            arms.models()[0].ridge().dimension(),
        )?;
        for held in self.withheld.all() {
            arms.models()[0].link().check_reward(held.reward)?;
            let count = Some(arms.fixed_count()).filter(|&count| count > 0);
            check::index("arm", held.arm.unwrap_or(0), count.unwrap_or(crate::MAX_ARMS))?;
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
    from |own| (
        own.updates, own.refits, &own.columns, &own.prior, &own.rewards,
        &own.withheld.lowest, own.stated_noise, own.published
    )
    adding { suspects: Vec<Observation> = |own| Some(own.withheld.suspects()).filter(|held| !held.is_empty()) }
    restore {
        let dimension = columns.dimension();
        check::length("the prior", prior.centre.len(), dimension)?;
        let withheld = Withheld::restored(dimension, lowest, suspects.unwrap_or_default())?;
        stated_noise.map_or(Ok(1.0), |noise| check::positive("noise", noise))?;
        let (latest, old_prior) = (Observation::blank(dimension), prior.clone());
        Ok(Self { updates, refits, columns, prior, rewards, withheld, stated_noise, published, latest, old_prior })
    }
}
