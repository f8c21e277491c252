//! The contract's eighth clause: a change of units changes no choice.

use super::clauses::require;
use super::run::{CloneableEnvironment, CloneablePolicy, SeededRun};
use super::{PolicyCheck, sample};
use crate::{Environment, Policy, Result};
use std::fmt::Debug;

/// The problem under check, in other units.
pub(super) struct Twin<'a, C: ?Sized, A, F> {
    policy: Box<dyn CloneablePolicy<'a, C, A, F> + 'a>,
    env: Box<dyn CloneableEnvironment<'a, C, A, F> + 'a>,
    /// Turns the feedback of `env` into what `policy` is told.
    convert: fn(F) -> F,
}

impl<'a, C: ?Sized, A: PartialEq + Debug, F: Debug> PolicyCheck<'a, C, A, F> {
    /// Adds the same problem in other units, with a policy built for it, which must choose alike.
    ///
    /// Given the same random numbers and actions, `env` must give the contexts and feedback of the
    /// first environment, but for their units.
    pub fn in_other_units(
        mut self,
        policy: impl Policy<Context = C, Action = A, Feedback = F> + Clone + 'a,
        env: impl Environment<Context = C, Action = A, Feedback = F> + Clone + 'a,
    ) -> Self {
        self.twins.push(Twin {
            policy: Box::new(policy),
            env: Box::new(env),
            convert: |same| same,
        });
        self
    }

    /// The twin follows the first policy's actions, so that one parting, as at a tie, ends no comparison.
    pub(super) fn units_do_not_matter(&self, twin: &Twin<'a, C, A, F>) -> Result<()> {
        let mut other = SeededRun::new(twin.policy.fork(), twin.env.fork(), self.seed);
        self.each_round("clause 8", |run, _| {
            require(other.advance(), format_args!("the environment in other units has ended"))?;
            let choice = other.policy.select(other.env.context(), &mut run.rng.clone())?;
            let action = run.policy.select(run.env.context(), &mut run.rng)?;
            if choice != action {
                let draws = |run: &SeededRun<'a, C, A, F>| {
                    let mut policy = run.policy.fork();
                    self.sample(self.draws, |rng| policy.select(run.env.context(), rng))
                };
                require(
                    sample::are_alike(&draws(run)?, &draws(&other)?),
                    format_args!(
                        "in other units the policy chose {choice:?} in place of {action:?}"
                    ),
                )?;
            }
            other.rng.clone_from(&run.rng);
            other.follow(&action, twin.convert)?;
            run.follow(&action, |same| same)
        })
    }
}

impl<C: ?Sized, A> PolicyCheck<'_, C, A, f64> {
    /// Requires the policy to choose alike when each reward `r` becomes `1000 r + 10⁵`, or `r / 1000 − 1`.
    ///
    /// This is for a policy that is told no scale. If it is told a noise, say, build it in the other units
    /// too, and use [`in_other_units`](Self::in_other_units).
    pub fn ignores_reward_units(mut self) -> Self {
        let conversions: [fn(f64) -> f64; 2] = [|r| 1e3 * r + 1e5, |r| 1e-3 * r - 1.0];
        for convert in conversions {
            self.twins.push(Twin { policy: self.policy.fork(), env: self.env.fork(), convert });
        }
        self
    }
}
