//! A seeded run of a policy on an environment, both of which can be copied in mid-run.

use crate::{Environment, Policy, Result};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

/// A policy that can be cloned behind a `Box`.
pub trait CloneablePolicy<'a, C: ?Sized, A, F>:
    Policy<Context = C, Action = A, Feedback = F>
{
    fn fork(&self) -> Box<dyn CloneablePolicy<'a, C, A, F> + 'a>;
}

impl<'a, P: Policy + Clone + 'a> CloneablePolicy<'a, P::Context, P::Action, P::Feedback> for P {
    fn fork(&self) -> Box<dyn CloneablePolicy<'a, P::Context, P::Action, P::Feedback> + 'a> {
        Box::new(self.clone())
    }
}

/// An environment that can be cloned behind a `Box`.
pub trait CloneableEnvironment<'a, C: ?Sized, A, F>:
    Environment<Context = C, Action = A, Feedback = F>
{
    fn fork(&self) -> Box<dyn CloneableEnvironment<'a, C, A, F> + 'a>;
}

impl<'a, E: Environment + Clone + 'a> CloneableEnvironment<'a, E::Context, E::Action, E::Feedback>
    for E
{
    fn fork(&self) -> Box<dyn CloneableEnvironment<'a, E::Context, E::Action, E::Feedback> + 'a> {
        Box::new(self.clone())
    }
}

pub struct SeededRun<'a, C: ?Sized, A, F> {
    pub policy: Box<dyn CloneablePolicy<'a, C, A, F> + 'a>,
    pub env: Box<dyn CloneableEnvironment<'a, C, A, F> + 'a>,
    pub rng: Xoshiro256PlusPlus,
}

/// A round that has been played, and whose feedback can be given at any time.
pub struct PlayedRound<'a, C: ?Sized, A, F> {
    /// The environment as it was before the play, for its context.
    pub env: Box<dyn CloneableEnvironment<'a, C, A, F> + 'a>,
    pub action: A,
    pub feedback: F,
    pub probability: Option<f64>,
}

impl<'a, C: ?Sized, A, F> SeededRun<'a, C, A, F> {
    pub fn new(
        policy: Box<dyn CloneablePolicy<'a, C, A, F> + 'a>,
        env: Box<dyn CloneableEnvironment<'a, C, A, F> + 'a>,
        seed: u64,
    ) -> Self {
        Self { policy, env, rng: Xoshiro256PlusPlus::seed_from_u64(seed) }
    }

    pub fn advance(&mut self) -> bool {
        self.env.advance(&mut self.rng)
    }

    /// Selects an action and plays it, without telling the policy the result.
    pub fn play(&mut self) -> Result<PlayedRound<'a, C, A, F>> {
        let env = self.env.fork();
        let action = self.policy.select(env.context(), &mut self.rng)?;
        let probability = self.policy.probability(env.context(), &action);
        let feedback = self.env.play(&action, &mut self.rng)?.feedback;
        Ok(PlayedRound { env, action, feedback, probability })
    }

    /// Plays an action that is already chosen, and tells the policy its converted feedback.
    pub fn follow(&mut self, action: &A, convert: fn(F) -> F) -> Result<()> {
        let before = self.env.fork();
        let feedback = convert(self.env.play(action, &mut self.rng)?.feedback);
        self.policy.update(before.context(), action, &feedback)
    }
}

impl<'a, C: ?Sized, A, F> PlayedRound<'a, C, A, F> {
    pub fn update(&self, policy: &mut dyn CloneablePolicy<'a, C, A, F>) -> Result<()> {
        policy.update(self.env.context(), &self.action, &self.feedback)
    }

    /// Gives the feedback with this probability, or plainly if there is none.
    pub fn update_logged(
        &self,
        policy: &mut dyn CloneablePolicy<'a, C, A, F>,
        probability: Option<f64>,
    ) -> Result<()> {
        match probability {
            Some(p) => policy.update_logged(self.env.context(), &self.action, &self.feedback, p),
            None => self.update(policy),
        }
    }
}
