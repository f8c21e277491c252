use super::SemiBandit;
use crate::space::{Features, Oracle, listed_actions};
use crate::{Environment, Outcome, Result, check};
use rand::Rng;
use std::sync::Arc;

/// A [`SemiBandit`] of which only the total is seen, such as the delay of a whole path.
///
/// That makes it a linear bandit. Each action of the oracle is an arm, whose
/// [`features`](Self::features) are 1 for each item that it holds. The feedback is the reward: the
/// sum of the items' values, negated if they are costs. With `n` items in an action, its noise is
/// `sqrt(n)` times an item's. Regret is against the best action.
///
/// ```
/// use manyarms::{env::{SemiBandit, TotalOnly}, space::TopM};
/// let env = TotalOnly::new(SemiBandit::bernoulli(TopM::new(3, 2)?, [0.2, 0.9, 0.5])?)?;
/// assert_eq!(env.features().row(1)?, [1.0, 0.0, 1.0]);
/// # Ok::<(), manyarms::Error>(())
/// ```
#[doc(alias = "full-bandit")]
#[derive(Clone, Debug)]
pub struct TotalOnly<O> {
    items: SemiBandit<O>,
    actions: Arc<[Vec<usize>]>,
    regrets: Arc<[f64]>,
    features: Arc<Features>,
}

impl<O: Oracle> TotalOnly<O> {
    /// Hides the items' own values. Fails unless the oracle can list its actions.
    pub fn new(items: SemiBandit<O>) -> Result<Self> {
        let actions = listed_actions(items.oracle())?;
        let features = Arc::new(Features::paths(&actions, items.oracle().items())?);
        let regrets = actions.iter().map(|action| items.regret(action)).collect::<Result<_>>()?;
        Ok(Self { items, actions: actions.into(), regrets, features })
    }

    /// The problem underneath, which knows the items' means.
    pub fn semi_bandit(&self) -> &SemiBandit<O> {
        &self.items
    }

    /// The items of each arm.
    pub fn actions(&self) -> &[Vec<usize>] {
        &self.actions
    }

    /// A row for each arm and a column for each item.
    pub fn features(&self) -> &Features {
        &self.features
    }
}

impl<O: Oracle> Environment for TotalOnly<O> {
    type Context = ();
    type Action = usize;
    type Feedback = f64;

    fn context(&self) -> &() {
        &()
    }

    fn play(&mut self, &arm: &usize, rng: &mut dyn Rng) -> Result<Outcome<f64>> {
        let action = &self.actions[check::index("arm", arm, self.actions.len())?];
        let total = action.iter().map(|&item| self.items.draw(item, rng)).sum::<Result<f64>>()?;
        let reward = self.items.reward(std::iter::once(total));
        Ok(Outcome { feedback: reward, reward, regret: self.regrets[arm] })
    }

    fn comparator(&self) -> &str {
        self.items.comparator()
    }
}
