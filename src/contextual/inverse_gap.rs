use crate::check::{self, Brief};
use crate::live::{Restrict, Retire};
use crate::model::{ArmModels, ContextModel, Regressor};
use crate::select::{Roster, draw_position, weigh_by_inverse_gap};
use crate::{Description, Error, Origin, Policy, Result};
use rand::Rng;
use std::ops::RangeInclusive;

/// The default `γ` is this times `√(Kt)`. Much more leaves an arm that began badly untried for too long.
const GAMMA_SCALE: f64 = 6.0;

/// The least loss that FastCB believes of any arm, as a share of the rewards' range.
const LEAST_LOSS: f64 = 1e-9;

/// SquareCB: randomised exploration on any [`Regressor`], with exact probabilities.
///
/// With rewards mapped onto `[0, 1]`, an arm whose prediction is `Δ` below the best has the probability
/// `1 / (K + γΔ)`, and the best arms share the rest. `Δ` counts as at most 1, so no probability is below
/// `1 / (K + γ)`, which bounds the weights of an [off-policy estimate](crate::offline). The default is `γ = 6 √(Kt)`.
///
/// **Cost:** the regressor's, and `O(K)` a round.
///
/// **Reference:** Foster and Rakhlin (2020), *Beyond UCB: optimal and efficient contextual bandits with regression
/// oracles*, ICML.
pub type SquareCb<R> = InverseGapPolicy<R, false>;

/// FastCB: [`SquareCb`] that explores less where the best arm is nearly sure to pay.
///
/// If the best prediction is `1 − ℓ`, an arm that is `Δ` below it has the probability `ℓ / (Kℓ + γΔ)`. It earns more
/// than SquareCB where rewards can be foretold, but its probabilities have no useful floor.
///
/// **Reference:** Foster and Krishnamurthy (2021), *Efficient first-order contextual bandits: prediction, allocation,
/// and triangular discrimination*, NeurIPS.
///
/// ```
/// use manyarms::{Policy, contextual::FastCb, model::LogisticModel};
/// use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};
/// let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
/// let mut policy = FastCb::new(LogisticModel::new(4, 2)?)?;
/// let arm = policy.select(&[35.0, 1.8], rng)?;
/// assert_eq!(policy.probability(&[35.0, 1.8], &arm), Some(0.25));
/// policy.update(&[35.0, 1.8], &arm, &1.0)?;
/// assert!(policy.probabilities(&[35.0, 1.8])?[arm] > 0.4);
/// # Ok::<(), manyarms::Error>(())
/// ```
pub type FastCb<R> = InverseGapPolicy<R, true>;

/// Inverse gap weighting on a [`Regressor`]: [`FastCb`] if `FIRST_ORDER`, or else [`SquareCb`].
///
/// The rewards' range is `[0, 1]` if the regressor [says so](Regressor::has_unit_range), or as
/// [stated](Self::with_reward_range). Otherwise it is that of the rewards so far, and play is uniform until two differ.
#[derive(Clone, Debug)]
pub struct InverseGapPolicy<R, const FIRST_ORDER: bool> {
    regressor: R,
    rule: Weighing,
    roster: Roster,
    /// Scratch space for the arms' predictions, and for the probabilities of those on offer.
    scratch: [Vec<f64>; 2],
}

/// All that turns predictions into probabilities.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Weighing {
    gamma: Gamma,
    rounds: u64,
    /// The least and the largest reward, as stated or else as seen so far.
    range: Option<(f64, f64)>,
    is_range_stated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Gamma {
    /// This number times `√(Kt)`.
    Growing(f64),
    Constant(f64),
}

impl Weighing {
    #[inline]
    fn gamma(&self, arms: usize) -> f64 {
        match self.gamma {
            Gamma::Growing(scale) => scale * (arms as f64 * (self.rounds as f64 + 1.0)).sqrt(),
            Gamma::Constant(gamma) => gamma,
        }
    }

    fn stated_range(&self) -> Option<(f64, f64)> {
        self.range.filter(|_| self.is_range_stated)
    }

    /// Writes the probability of each of these arms, given every arm's prediction.
    #[inline]
    fn weigh(
        &self,
        is_first_order: bool,
        means: &[f64],
        arms: impl Iterator<Item = usize>,
        probabilities: &mut Vec<f64>,
    ) -> Result<()> {
        check::all_within("the predicted means", means, -1e100..=1e100)?;
        let range = self.range.filter(|(low, high)| low < high);
        let share = |mean: f64| range.map_or(0.0, |(low, high)| (mean - low) / (high - low));
        probabilities.clear();
        probabilities.extend(arms.map(|arm| share(means[arm]).clamp(-1e100, 1e100)));
        let loss =
            |best: f64| if is_first_order { (1.0 - best).clamp(LEAST_LOSS, 1.0) } else { 1.0 };
        let gamma = self.gamma(probabilities.len());
        weigh_by_inverse_gap(probabilities, |best| gamma / loss(best));
        Ok(())
    }
}

impl<R: Regressor, const FIRST_ORDER: bool> InverseGapPolicy<R, FIRST_ORDER> {
    /// On this regressor. Fails if it has no arms, or too many.
    pub fn new(regressor: R) -> Result<Self> {
        check::arms(regressor.arms())?;
        let (gamma, is_range_stated) = (Gamma::Growing(GAMMA_SCALE), regressor.has_unit_range());
        let rule = Weighing {
            gamma,
            rounds: 0,
            range: is_range_stated.then_some((0.0, 1.0)),
            is_range_stated,
        };
        Ok(Self { regressor, rule, roster: Roster::default(), scratch: Default::default() })
    }

    /// Sets a constant `γ`, as the papers have. 0 is uniform play, and a larger one explores less. Fails if it is negative.
    pub fn with_gamma(mut self, gamma: f64) -> Result<Self> {
        self.rule.gamma = Gamma::Constant(check::non_negative("gamma", gamma)?);
        Ok(self)
    }

    /// Sets `γ = scale · √(Kt)`. Fails if `scale` is negative.
    pub fn with_gamma_scale(mut self, scale: f64) -> Result<Self> {
        self.rule.gamma = Gamma::Growing(check::non_negative("the scale of gamma", scale)?);
        Ok(self)
    }

    /// States the range of the rewards, outside which they are refused. Fails if it is empty or not finite.
    pub fn with_reward_range(mut self, range: RangeInclusive<f64>) -> Result<Self> {
        let (low, high) = range.into_inner();
        check::all_finite("the reward range", &[low, high])?;
        if low >= high {
            let range = format_args!("{} to {}", Brief(low), Brief(high));
            return Err(Error::invalid("the reward range", range, "a start below its end"));
        }
        (self.rule.range, self.rule.is_range_stated) = (Some((low, high)), true);
        Ok(self)
    }

    /// `γ` now, for a choice among all the arms that are not retired.
    pub fn gamma(&self) -> f64 {
        self.rule.gamma(self.roster.count(self.regressor.arms()))
    }

    /// What the policy has learnt.
    pub fn model(&self) -> &R {
        &self.regressor
    }

    /// Every arm's probability. Fails for a bad context, or if a prediction is not finite.
    pub fn probabilities(&self, context: &R::Context) -> Result<Vec<f64>> {
        self.probabilities_among(context, self.roster.in_play(self.regressor.arms()))
    }

    fn probabilities_among(
        &self,
        context: &R::Context,
        arms: impl Iterator<Item = usize> + Clone,
    ) -> Result<Vec<f64>> {
        let (mut all, mut offered) = (vec![0.0; self.regressor.arms()], Vec::new());
        self.regressor.predict(context, &mut all)?;
        self.rule.weigh(FIRST_ORDER, &all, arms.clone(), &mut offered)?;
        all.fill(0.0);
        arms.zip(offered).for_each(|(arm, probability)| all[arm] = probability);
        Ok(all)
    }

    /// Draws among the `allowed` arms, or else among all that are in play.
    #[inline]
    fn draw(
        &mut self,
        context: &R::Context,
        allowed: Option<&[usize]>,
        rng: &mut dyn Rng,
    ) -> Result<usize> {
        let [means, probabilities] = &mut self.scratch;
        means.resize(check::arms(self.regressor.arms())?, 0.0);
        self.regressor.predict_in_place(context, means)?;
        let remaining = self.roster.remaining();
        let listed = allowed.or(remaining.as_deref());
        let arm_at = |position: usize| listed.map_or(position, |arms| arms[position]);
        let arms = (0..listed.map_or(means.len(), <[_]>::len)).map(arm_at);
        self.rule.weigh(FIRST_ORDER, means, arms, probabilities)?;
        Ok(arm_at(draw_position(probabilities, rng)))
    }
}

impl<M: ArmModels, const FIRST_ORDER: bool> InverseGapPolicy<ContextModel<M>, FIRST_ORDER> {
    /// Adds an arm that has no data, and returns its number. Fails if the models would be too large.
    pub fn add_arm(&mut self) -> Result<usize> {
        self.regressor.add_arm().inspect(|_| self.roster.add_arm())
    }
}

impl<R: Regressor, const FIRST_ORDER: bool> Policy for InverseGapPolicy<R, FIRST_ORDER> {
    type Context = R::Context;
    type Action = usize;
    type Feedback = f64;

    #[inline]
    fn select(&mut self, context: &R::Context, rng: &mut dyn Rng) -> Result<usize> {
        self.draw(context, None, rng)
    }

    #[inline]
    fn update(&mut self, context: &R::Context, arm: &usize, &reward: &f64) -> Result<()> {
        self.validate(context, arm, &reward)?;
        self.regressor.learn(context, *arm, reward)?;
        let (low, high) = self.rule.range.unwrap_or((reward, reward));
        self.rule.range = Some((reward.min(low), reward.max(high)));
        self.rule.rounds = self.rule.rounds.saturating_add(1);
        Ok(())
    }

    fn probability(&self, context: &R::Context, &arm: &usize) -> Option<f64> {
        self.probabilities(context).ok()?.get(arm).copied()
    }

    #[inline]
    fn validate(&self, context: &R::Context, &arm: &usize, &reward: &f64) -> Result<()> {
        check::index("arm", arm, self.regressor.arms())?;
        match self.rule.stated_range() {
            Some((low, high)) => check::within("reward", reward, low..=high)?,
            None => check::finite("reward", reward)?,
        };
        self.regressor.check_update(context, arm, reward)
    }

    fn describe(&self) -> Description {
        let Weighing { gamma, is_range_stated, .. } = self.rule;
        let is_published = is_range_stated && matches!(gamma, Gamma::Constant(_));
        let origin = Origin::of(is_published, gamma == Gamma::Growing(GAMMA_SCALE));
        let policy = Description::new(if FIRST_ORDER { "FastCB" } else { "SquareCB" }, origin);
        let policy = match gamma {
            Gamma::Growing(scale) => policy.with("γ", format_args!("{} √(Kt)", Brief(scale))),
            Gamma::Constant(gamma) => policy.with("γ", gamma),
        };
        let range = self
            .rule
            .stated_range()
            .map(|(low, high)| format!("{} to {}", Brief(low), Brief(high)));
        policy
            .with("range", range.as_deref().unwrap_or("learnt"))
            .with("model", self.regressor.name())
    }
}

impl<R: Regressor, const FIRST_ORDER: bool> Restrict for InverseGapPolicy<R, FIRST_ORDER> {
    fn select_allowed(
        &mut self,
        context: &R::Context,
        allowed: &[usize],
        rng: &mut dyn Rng,
    ) -> Result<usize> {
        self.draw(context, Some(&self.roster.admit(allowed, self.regressor.arms())?), rng)
    }

    fn probability_allowed(
        &self,
        context: &R::Context,
        allowed: &[usize],
        &arm: &usize,
    ) -> Option<f64> {
        let arms = self.roster.admit(allowed, self.regressor.arms()).ok()?;
        self.probabilities_among(context, arms.iter().copied()).ok()?.get(arm).copied()
    }
}

impl<R: Regressor, const FIRST_ORDER: bool> Retire for InverseGapPolicy<R, FIRST_ORDER> {
    fn retire(&mut self, arm: usize) -> Result<()> {
        self.roster.retire(arm, self.regressor.arms())
    }

    fn retired(&self) -> Vec<usize> {
        self.roster.retired().collect()
    }
}

saved! {
    impl[R: Regressor + Stored, const FIRST_ORDER: bool] InverseGapPolicy<R, FIRST_ORDER> as "InverseGapPolicy" {
        is_first_order: bool, regressor: R, rule: Weighing, retired: Vec<usize>
    }
    from |policy| (FIRST_ORDER, &policy.regressor, policy.rule, policy.retired())
    restore {
        if is_first_order != FIRST_ORDER {
            return Err(Error::other("one of SquareCB and FastCB was saved, and the other was asked for"));
        }
        let (Gamma::Growing(gamma) | Gamma::Constant(gamma)) = rule.gamma;
        check::non_negative("gamma", gamma)?;
        let (low, high) = rule.range.unwrap_or_default();
        check::within("the end of the reward range", high, check::finite("the start of the reward range", low)?..=crate::MAX_MAGNITUDE)?;
        let mut policy = Self { rule, ..Self::new(regressor)? };
        retired.into_iter().try_for_each(|arm| policy.retire(arm))?;
        Ok(policy)
    }
}
