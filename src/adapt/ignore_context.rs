use crate::live::{Restrict, Retire};
use crate::{Description, Policy, Result};
use rand::Rng;
use std::fmt::{self, Debug};
use std::marker::PhantomData;

/// Enters a policy that takes no context in a problem whose context is a `C`.
///
/// Its regret shows what the context is worth. The context is never read, and so never checked.
///
/// ```
/// use manyarms::{Policy, adapt::IgnoreContext, mab::Ucb};
/// let mut policy = IgnoreContext::<_, [f64]>::new(Ucb::new(2)?);
/// policy.update(&[0.3, -1.2], &1, &1.0)?;
/// assert_eq!(policy.inner().statistics().counts(), [0.0, 1.0]);
/// # Ok::<(), manyarms::Error>(())
/// ```
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct IgnoreContext<P, C: ?Sized> {
    policy: P,
    context: PhantomData<fn(&C)>,
}

impl<P: Policy<Context = ()>, C: ?Sized> IgnoreContext<P, C> {
    /// Wraps a policy. The type of the context is as a rule inferred from the environment.
    pub fn new(policy: P) -> Self {
        Self { policy, context: PhantomData }
    }

    /// The wrapped policy.
    pub fn inner(&self) -> &P {
        &self.policy
    }

    /// Gives the wrapped policy back.
    pub fn into_inner(self) -> P {
        self.policy
    }
}

impl<P: Policy<Context = ()>, C: ?Sized> Policy for IgnoreContext<P, C> {
    type Context = C;
    type Action = P::Action;
    type Feedback = P::Feedback;

    #[inline]
    fn select(&mut self, _: &C, rng: &mut dyn Rng) -> Result<P::Action> {
        self.policy.select(&(), rng)
    }

    #[inline]
    fn update(&mut self, _: &C, action: &P::Action, feedback: &P::Feedback) -> Result<()> {
        self.policy.update(&(), action, feedback)
    }

    #[inline]
    fn validate(&self, _: &C, action: &P::Action, feedback: &P::Feedback) -> Result<()> {
        self.policy.validate(&(), action, feedback)
    }

    #[inline]
    fn probability(&self, _: &C, action: &P::Action) -> Option<f64> {
        self.policy.probability(&(), action)
    }

    #[inline]
    fn update_logged(
        &mut self,
        _: &C,
        action: &P::Action,
        feedback: &P::Feedback,
        probability: f64,
    ) -> Result<()> {
        self.policy.update_logged(&(), action, feedback, probability)
    }

    fn spreads_batches(&self) -> bool {
        self.policy.spreads_batches()
    }

    fn update_pending(&mut self, _: &C, action: &P::Action) -> Result<()> {
        self.policy.update_pending(&(), action)
    }

    fn uses_probability(&self) -> bool {
        self.policy.uses_probability()
    }

    fn describe(&self) -> Description {
        self.policy.describe().with("context", "ignored")
    }
}

impl<P: Restrict<Context = ()>, C: ?Sized> Restrict for IgnoreContext<P, C> {
    fn select_allowed(&mut self, _: &C, allowed: &[usize], rng: &mut dyn Rng) -> Result<P::Action> {
        self.policy.select_allowed(&(), allowed, rng)
    }

    fn probability_allowed(&self, _: &C, allowed: &[usize], action: &P::Action) -> Option<f64> {
        self.policy.probability_allowed(&(), allowed, action)
    }
}

impl<P: Retire<Context = ()>, C: ?Sized> Retire for IgnoreContext<P, C> {
    fn retire(&mut self, arm: usize) -> Result<()> {
        self.policy.retire(arm)
    }

    fn retired(&self) -> Vec<usize> {
        self.policy.retired()
    }
}

// Derived `Clone` and `Debug` would needlessly require those traits of `C`.
impl<P: Clone, C: ?Sized> Clone for IgnoreContext<P, C> {
    fn clone(&self) -> Self {
        Self { policy: self.policy.clone(), context: PhantomData }
    }
}

impl<P: Debug, C: ?Sized> Debug for IgnoreContext<P, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("IgnoreContext").field(&self.policy).finish()
    }
}
