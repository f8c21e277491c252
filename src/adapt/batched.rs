use super::{Delay, Delayed};
use crate::{Description, Policy, Result};
use rand::Rng;
use std::fmt::{self, Debug};

/// Plays any policy in batches, each chosen as [`select_batch`](Policy::select_batch) chooses it.
///
/// Feedback is held until the batch is full, as in [`Delayed`] with [`Delay::Batch`]. Meanwhile a policy
/// that [spreads its batches](Policy::spreads_batches) counts the actions held as pending, so the
/// contexts may come one at a time. For any other policy the two wrappers are the same.
///
/// **Cost:** that of [`Delayed`]. Spreading adds a copy of the policy for each batch, and an
/// [`update_pending`](Policy::update_pending) for each action.
///
/// ```
/// use manyarms::{adapt::Batched, env::Bernoulli, harness::simulate, mab::KlUcb};
/// let mut policy = Batched::new(KlUcb::bernoulli(4)?, 20)?;
/// simulate(&mut policy, &mut Bernoulli::new([0.1, 0.2, 0.3, 0.4])?, 20, 1, |_| {})?;
/// assert_eq!(policy.inner().statistics().counts(), [5.0; 4]);
/// # Ok::<(), manyarms::Error>(())
/// ```
#[doc(alias = "GP-BUCB")]
pub struct Batched<P: Policy<Context: ToOwned>> {
    delayed: Delayed<P>,
    /// The copy that has counted this batch's actions as pending, and that chooses the rest.
    planner: Option<P>,
}

impl<P: Policy<Context: ToOwned>> Batched<P> {
    /// Wraps a policy, for batches of `size` actions. Fails if that is 0.
    pub fn new(policy: P, size: u64) -> Result<Self> {
        Ok(Self { delayed: Delayed::new(policy, Delay::Batch(size))?, planner: None })
    }

    /// The wrapped policy, which knows only the batches that are complete.
    pub fn inner(&self) -> &P {
        self.delayed.inner()
    }
}

impl<P: Policy<Context: ToOwned> + Clone> Batched<P> {
    /// Hands feedback in through `hold`, and counts its action as pending unless that ends the batch.
    fn count(
        &mut self,
        (context, action): (&P::Context, &P::Action),
        hold: impl FnOnce(&mut Delayed<P>) -> Result<()>,
    ) -> Result<()> {
        let held = hold(&mut self.delayed);
        if self.delayed.outstanding() == 0 {
            self.planner = None;
        } else if held.is_ok() && self.inner().spreads_batches() {
            let planner = self.planner.get_or_insert_with(|| self.delayed.inner().clone());
            // The feedback has been taken, so an action that cannot be counted only spreads the batch less.
            planner.update_pending(context, action).ok();
        }
        held
    }
}

impl<P> Policy for Batched<P>
where
    P: Policy<Context: ToOwned, Action: Clone + PartialEq, Feedback: Clone> + Clone,
{
    type Context = P::Context;
    type Action = P::Action;
    type Feedback = P::Feedback;

    fn select(&mut self, context: &P::Context, rng: &mut dyn Rng) -> Result<P::Action> {
        match &mut self.planner {
            Some(planner) => planner.select(context, rng),
            None => self.delayed.select(context, rng),
        }
    }

    fn update(
        &mut self,
        context: &P::Context,
        action: &P::Action,
        feedback: &P::Feedback,
    ) -> Result<()> {
        self.count((context, action), |delayed| delayed.update(context, action, feedback))
    }

    fn probability(&self, context: &P::Context, action: &P::Action) -> Option<f64> {
        self.planner.as_ref().unwrap_or(self.inner()).probability(context, action)
    }

    fn update_logged(
        &mut self,
        context: &P::Context,
        action: &P::Action,
        feedback: &P::Feedback,
        probability: f64,
    ) -> Result<()> {
        let hold = |delayed: &mut Delayed<P>| {
            delayed.update_logged(context, action, feedback, probability)
        };
        self.count((context, action), hold)
    }

    fn validate(
        &self,
        context: &P::Context,
        action: &P::Action,
        feedback: &P::Feedback,
    ) -> Result<()> {
        self.delayed.validate(context, action, feedback)
    }

    fn uses_probability(&self) -> bool {
        self.delayed.uses_probability()
    }

    fn describe(&self) -> Description {
        self.delayed.describe().with("spread", self.inner().spreads_batches())
    }
}

impl<P: Policy<Context: ToOwned> + Clone> Clone for Batched<P>
where
    Delayed<P>: Clone,
{
    fn clone(&self) -> Self {
        Self { delayed: self.delayed.clone(), planner: self.planner.clone() }
    }
}

impl<P: Policy<Context: ToOwned> + Debug> Debug for Batched<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Batched").field(&self.delayed).finish()
    }
}

saved! {
    impl[P: Stored] Batched<P> as "Batched" where [P: Policy<Context: ToOwned>, Delayed<P>: Stored] {
        delayed: Delayed<P>, planner: Option<P>
    }
    restore { Ok(Self { delayed, planner }) }
}
