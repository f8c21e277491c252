use crate::live::{Restrict, Retire};
use crate::model::{ArmModels, ContextModel, Regressor};
use crate::model::{LogisticArms, LogisticModel, SparseGpArms, SparseGpModel};
use crate::select::{OptimisticSelector, Roster};
use crate::version::Versioned;
use crate::{Description, Origin, Policy, Result, check};
use rand::Rng;

/// UCB on a [`LogisticModel`]: logistic regression for each arm, for rewards in `[0, 1]`.
///
/// It plays an arm whose log-odds have the largest `θ'x + α ‖x‖_{H⁻¹}`. The default is
/// `α = max(1, 0.6 √ln(t/Kd))`, which has no guarantee.
///
/// **Cost:** a round is `O(Kd)`, and `O(d²)` for the update and for each arm in contention. Memory is `O(Kd²)`.
///
/// ```
/// use manyarms::{Policy, contextual::LogisticUcb};
/// use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
/// let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
/// let mut policy = LogisticUcb::new(2, 1)?;
/// for _ in 0..200 {
///     let age = [rng.random_range(20.0..80.0)];
///     let arm = policy.select(&age, rng)?;
///     policy.update(&age, &arm, &f64::from(arm == usize::from(age[0] > 50.0)))?;
/// }
/// assert_eq!([policy.select(&[30.0], rng)?, policy.select(&[70.0], rng)?], [0, 1]);
/// # Ok::<(), manyarms::Error>(())
/// ```
pub type LogisticUcb = ContextualUcb<LogisticArms>;

/// UCB on a [`SparseGpModel`]: a Gaussian process for each arm, for rewards that need not be linear in the context.
///
/// It plays an arm whose score has the largest `μ + α s`. The variance `s²` is the posterior's, less three quarters of
/// the part that the basis points cannot represent. The default is `α = max(1, 0.9 √ln(t/Kd))`, which has no
/// guarantee. With real rewards it first plays any arm that has had at most `ln t` rounds, unless `α` is 0.
///
/// **Cost:** with `M ≤ 399` basis points an arm, a round is `O(KMd)`, and `O((M + d)²)` for the update and for each arm
/// in contention. Memory grows to `O(K(M + d)²)`.
///
/// ```
/// use manyarms::{Policy, contextual::SparseGpUcb};
/// use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
/// let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
/// let mut policy = SparseGpUcb::clicks(2, 1)?;
/// for _ in 0..300 {
///     let hour = [rng.random_range(0.0..24.0)];
///     let arm = policy.select(&hour, rng)?;
///     let is_day = (8.0..18.0).contains(&hour[0]);
///     policy.update(&hour, &arm, &f64::from(arm == usize::from(is_day)))?;
/// }
/// assert_eq!([3.0, 13.0, 22.0].map(|hour| policy.select(&[hour], rng).unwrap()), [0, 1, 0]);
/// # Ok::<(), manyarms::Error>(())
/// ```
#[doc(alias = "kernel-ucb")]
pub type SparseGpUcb = ContextualUcb<SparseGpArms>;

/// Optimism on a [`ContextModel`], as a [`LogisticUcb`] or a [`SparseGpUcb`].
#[derive(Clone, Debug)]
pub struct ContextualUcb<M> {
    model: Versioned<ContextModel<M>>,
    /// `None` for the default, which grows.
    exploration: Option<f64>,
    roster: Roster,
    selector: OptimisticSelector,
}

impl LogisticUcb {
    /// For so many arms, and contexts of this length. Fails if either is 0, or the models are too large.
    pub fn new(arms: usize, dimension: usize) -> Result<Self> {
        LogisticModel::new(arms, dimension).map(Self::from_model)
    }
}

impl SparseGpUcb {
    /// For rewards of 0 or 1. Fails if `arms` or `dimension` is 0, or the models are too large.
    pub fn clicks(arms: usize, dimension: usize) -> Result<Self> {
        SparseGpModel::clicks(arms, dimension).map(Self::from_model)
    }

    /// For rewards of any offset and scale. Fails as [`clicks`](Self::clicks) does.
    pub fn real(arms: usize, dimension: usize) -> Result<Self> {
        SparseGpModel::real(arms, dimension).map(Self::from_model)
    }
}

impl<M: ArmModels> ContextualUcb<M> {
    /// Starts from a model, which may have learnt from earlier data.
    pub fn from_model(model: ContextModel<M>) -> Self {
        let (roster, selector) = Default::default();
        Self { model: Versioned::new(model), exploration: None, roster, selector }
    }

    /// Sets a constant `α`, of which 0 is greedy. The model goes on learning its scales. Fails if it is negative.
    pub fn with_exploration(self, exploration: f64) -> Result<Self> {
        Ok(Self { exploration: Some(check::non_negative("exploration", exploration)?), ..self })
    }

    /// `α` now.
    #[inline]
    pub fn exploration(&self) -> f64 {
        // Varied contexts explore by themselves while each parameter has few rounds. After that, only a growing
        // α comes back to an arm that began badly.
        self.exploration.unwrap_or_else(|| {
            let parameters = self.model.arms() as f64 * self.model.dimension() as f64;
            let rounds_each = (self.model.rounds() as f64 / parameters).max(1.0);
            (M::EXPLORATION * rounds_each.ln().sqrt()).max(1.0)
        })
    }

    /// What the policy has learnt.
    pub fn model(&self) -> &ContextModel<M> {
        &self.model
    }

    /// The index of an arm, on the scale of its [score](ContextModel::score). Fails for a bad context or arm.
    pub fn index(&self, context: &[f64], arm: usize) -> Result<f64> {
        let ((mean, deviation), alpha) = (self.model.score(context, arm)?, self.exploration());
        let must_try = alpha > 0.0 && self.model.models.must_try(arm);
        Ok(if must_try { f64::INFINITY } else { mean + alpha * deviation })
    }

    /// Adds an arm that has no data, and returns its number. Fails if the models would be too large.
    pub fn add_arm(&mut self) -> Result<usize> {
        self.model.add_arm().inspect(|_| self.roster.add_arm())
    }
}

impl<M: ArmModels> Policy for ContextualUcb<M> {
    type Context = [f64];
    type Action = usize;
    type Feedback = f64;

    #[inline]
    fn select(&mut self, context: &[f64], rng: &mut dyn Rng) -> Result<usize> {
        let (alpha, arms) = (self.exploration(), self.roster.in_play(self.model.arms()));
        self.selector.best(&self.model, context, alpha, arms, rng)
    }

    #[inline]
    fn update(&mut self, context: &[f64], &arm: &usize, &reward: &f64) -> Result<()> {
        self.model.learn(context, arm, reward)
    }

    fn probability(&self, context: &[f64], &arm: &usize) -> Option<f64> {
        let arms = self.roster.in_play(self.model.arms());
        self.selector.probability(&self.model, context, self.exploration(), arms, arm)
    }

    fn validate(&self, context: &[f64], &arm: &usize, &reward: &f64) -> Result<()> {
        self.model.check_update(context, arm, reward)
    }

    fn spreads_batches(&self) -> bool {
        true
    }

    fn update_pending(&mut self, context: &[f64], &arm: &usize) -> Result<()> {
        self.model.learn_pending(context, arm)
    }

    fn describe(&self) -> Description {
        let policy = Description::new(M::UCB_NAME, Origin::of(false, self.exploration.is_none()));
        let policy = match self.exploration {
            Some(exploration) => policy.with("α", exploration),
            None => policy.with("α", format_args!("max(1, {} √ln(t/Kd))", M::EXPLORATION)),
        };
        policy.with("model", self.model.name()).with("scales", "learnt")
    }
}

impl<M: ArmModels> Restrict for ContextualUcb<M> {
    fn select_allowed(
        &mut self,
        context: &[f64],
        allowed: &[usize],
        rng: &mut dyn Rng,
    ) -> Result<usize> {
        let arms = self.roster.admit(allowed, self.model.arms())?;
        self.selector.best(&self.model, context, self.exploration(), arms.iter().copied(), rng)
    }

    fn probability_allowed(&self, context: &[f64], allowed: &[usize], &arm: &usize) -> Option<f64> {
        let arms = self.roster.admit(allowed, self.model.arms()).ok()?;
        self.selector.probability(
            &self.model,
            context,
            self.exploration(),
            arms.iter().copied(),
            arm,
        )
    }
}

impl<M: ArmModels> Retire for ContextualUcb<M> {
    fn retire(&mut self, arm: usize) -> Result<()> {
        self.roster.retire(arm, self.model.arms())
    }

    fn retired(&self) -> Vec<usize> {
        self.roster.retired().collect()
    }
}

saved! {
    impl[M: ArmModels + Stored] ContextualUcb<M> as "ContextualUcb" {
        model: ContextModel<M>, exploration: Option<f64>, retired: Vec<usize>
    }
    from |policy| (&policy.model, policy.exploration, policy.retired())
    restore {
        exploration.map_or(Ok(0.0), |exploration| check::non_negative("exploration", exploration))?;
        let mut policy = Self { exploration, ..Self::from_model(model) };
        retired.into_iter().try_for_each(|arm| policy.retire(arm))?;
        Ok(policy)
    }
}
