//! Policies of different types in one list.

use crate::Policy;

/// Any policy with this context, action and feedback, in a box that can be cloned. The defaults suit
/// K-armed policies.
///
/// ```
/// use manyarms::harness::{BoxedPolicy, Experiment};
/// use manyarms::{env::Bernoulli, mab::{Thompson, Ucb}};
///
/// let list: Vec<(&str, BoxedPolicy)> =
///     vec![("UCB1", Box::new(Ucb::new(2)?)), ("Thompson", Box::new(Thompson::bernoulli(2)?))];
/// let report = Experiment::new(Bernoulli::new([0.2, 0.7])?).policies(list).horizon(100).run()?;
/// assert!(report.policies().eq(["UCB1", "Thompson"]));
/// # Ok::<(), manyarms::Error>(())
/// ```
pub type BoxedPolicy<'a, C = (), A = usize, F = f64> = Box<dyn Boxable<'a, C, A, F> + 'a>;

/// What a [`BoxedPolicy`] holds. Every policy that is `Clone + Sync` implements it.
pub trait Boxable<'a, C: ?Sized, A, F>:
    Policy<Context = C, Action = A, Feedback = F> + Sync
{
    /// A copy in a new box.
    fn boxed_copy(&self) -> BoxedPolicy<'a, C, A, F>;
}

impl<'a, P: Policy + Clone + Sync + 'a> Boxable<'a, P::Context, P::Action, P::Feedback> for P {
    fn boxed_copy(&self) -> BoxedPolicy<'a, P::Context, P::Action, P::Feedback> {
        Box::new(self.clone())
    }
}

impl<'a, C: ?Sized, A, F> Clone for BoxedPolicy<'a, C, A, F> {
    fn clone(&self) -> Self {
        (**self).boxed_copy()
    }
}
