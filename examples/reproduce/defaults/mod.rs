//! The set-ups of `references/defaults.csv`: policies that are told nothing, on random instances in
//! random units.
//!
//! Each default is compared with the best policy that is blind to the structure, and with its own rule
//! told the truth. Regret is always counted in the instance's own units.

mod gp;
mod linear;

use crate::common::print;
use crate::evidence::Evidence;
use manyarms::adapt::IgnoreContext;
use manyarms::harness::simulate;
use manyarms::mab::{Imed, Thompson};
use manyarms::math::Family;
use manyarms::rand::{Rng, RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use manyarms::{Environment, Policy, Result};
use rayon::prelude::*;

pub fn check(evidence: &mut Evidence) -> Result<()> {
    gp::check(evidence)?;
    linear::check(evidence)
}

/// A set-up made of the rows that `cases` gives. It measures how many are `worse than blind` in the mean
/// or the 99th percentile, and the geometric mean of their `ratio to told`, raised to 1 if it is less.
fn sweep(
    evidence: &mut Evidence,
    setup: &str,
    cases: impl FnOnce() -> Result<Vec<Vec<Row>>>,
) -> Result<()> {
    evidence.measure(setup, |_| {
        let header = ["default", "told", "best blind"].map(|name| format!("{name:>19}")).concat();
        print(format_args!("\n  {:<58}{header}", format!("{setup}: mean / 99th percentile")));
        let rows: Vec<Row> = cases()?.into_iter().flatten().collect();
        let worse = rows.iter().filter(|row| row.is_worse_than_blind()).count();
        let logs: Vec<f64> =
            rows.iter().filter_map(|row| Some((row.default.mean / row.told?.mean).ln())).collect();
        let ratio = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
        Ok(vec![("worse than blind", worse as f64), ("ratio to told", ratio.max(1.0))])
    })
}

/// The regret of a policy over a case's runs.
#[derive(Clone, Copy)]
struct Regret {
    mean: f64,
    /// The 99th percentile, which is the worst run if there are fewer than 100.
    tail: f64,
}

/// One default on one case.
struct Row {
    default: Regret,
    told: Option<Regret>,
    blind: Option<Regret>,
}

impl Row {
    fn is_worse_than_blind(&self) -> bool {
        let Regret { mean, tail } = self.default;
        self.blind.is_some_and(|blind| mean >= blind.mean || tail >= blind.tail)
    }
}

/// A policy for the environment `E`.
trait Plays<E: Environment>: Policy<Context = E::Context, Action = E::Action, Feedback = f64> {}
impl<E: Environment, P> Plays<E> for P where
    P: Policy<Context = E::Context, Action = E::Action, Feedback = f64>
{
}

/// Draws an environment, and whatever else its policies are built from.
type Instances<'a, E, T> = dyn Fn(&mut dyn Rng) -> Result<(E, T)> + Sync + 'a;

/// A kind of random instance, on which policies are run as they are named.
struct Case<'a, E, T> {
    name: String,
    horizon: u64,
    runs: u64,
    instance: Box<Instances<'a, E, T>>,
    changes_units: bool,
    blind: Option<Regret>,
    rows: Vec<Row>,
}

impl<'a, E: Environment<Feedback = f64>, T> Case<'a, E, T> {
    /// So many runs of so many rounds, each on an instance of its own.
    fn new(
        name: impl Into<String>,
        (runs, horizon): (u64, u64),
        instance: impl Fn(&mut dyn Rng) -> Result<(E, T)> + Sync + 'a,
    ) -> Self {
        let (name, instance) = (name.into(), Box::new(instance));
        Self { name, horizon, runs, instance, changes_units: false, blind: None, rows: Vec::new() }
    }

    /// Shows the defaults each run's rewards on a scale from 10⁻³ to 10³, with an offset of up to 1,000
    /// scales. The other policies see the instance's own units, which is what being told them comes to.
    fn in_random_units(self) -> Self {
        Self { changes_units: true, ..self }
    }

    /// Runs a blind policy. The one of least mean regret so far is the standard for later defaults.
    fn blind<P: Plays<E>>(mut self, build: impl Fn(&E, &T) -> Result<P> + Sync) -> Result<Self> {
        let regret = self.regret(false, build)?;
        self.blind = self.blind.filter(|best| best.mean <= regret.mean).or(Some(regret));
        Ok(self)
    }

    /// Runs IMED and Thompson sampling as blind policies, told the number of arms and the rewards' law.
    fn blind_on_arms(self, arms: impl Fn(&E, &T) -> (usize, Family) + Sync) -> Result<Self>
    where
        E: Environment<Action = usize>,
    {
        self.blind(|env, truth| {
            let (arms, family) = arms(env, truth);
            Imed::new(arms, family).map(IgnoreContext::new)
        })?
        .blind(|env, truth| {
            let (arms, family) = arms(env, truth);
            Thompson::new(arms, family).map(IgnoreContext::new)
        })
    }

    /// Runs a default, and the same rule told the truth.
    fn compare<P: Plays<E>, Told: Plays<E>>(
        self,
        name: &str,
        default: impl Fn(&E, &T) -> Result<P> + Sync,
        told: impl Fn(&E, &T) -> Result<Told> + Sync,
    ) -> Result<Self> {
        let (default, told) =
            (self.regret(self.changes_units, default)?, self.regret(false, told)?);
        Ok(self.with_row(name, default, Some(told)))
    }

    /// Runs a default that is compared only with the blind policies.
    fn enter<P: Plays<E>>(
        self,
        name: &str,
        default: impl Fn(&E, &T) -> Result<P> + Sync,
    ) -> Result<Self> {
        let default = self.regret(self.changes_units, default)?;
        Ok(self.with_row(name, default, None))
    }

    fn with_row(mut self, name: &str, default: Regret, told: Option<Regret>) -> Self {
        let row = Row { default, told, blind: self.blind };
        let cells = [Some(default), told, self.blind].map(|regret| {
            let cell = regret.map(|Regret { mean, tail }| format!("{mean:.1} / {tail:.1}"));
            format!("{:>19}", cell.unwrap_or_default())
        });
        let verdict = if row.is_worse_than_blind() { "  WORSE" } else { "" };
        print(format_args!(
            "  {:<58}{}{verdict}",
            format!("{name}, {}", self.name),
            cells.concat()
        ));
        self.rows.push(row);
        self
    }

    fn regret<P: Plays<E>>(
        &self,
        changes_units: bool,
        build: impl Fn(&E, &T) -> Result<P> + Sync,
    ) -> Result<Regret> {
        // Cases differ in their instances, while the policies of one case meet the same ones.
        let first_seed =
            self.name.bytes().fold(0, |seed: u64, byte| seed.rotate_left(5) ^ u64::from(byte));
        let run = |run: u64| {
            let rng = &mut Xoshiro256PlusPlus::seed_from_u64(first_seed.wrapping_add(run));
            let (mut env, truth) = (self.instance)(rng)?;
            let (seed, mut policy) = (rng.random(), InUnits::own(build(&env, &truth)?));
            if changes_units {
                (policy.scale, policy.offset) = (random_scale(rng), rng.random_range(-1e3..1e3));
            }
            Ok(simulate(&mut policy, &mut env, self.horizon, seed, |_| {})?.regret)
        };
        let mut regrets = (0..self.runs).into_par_iter().map(run).collect::<Result<Vec<f64>>>()?;
        regrets.sort_by(f64::total_cmp);
        let mean = regrets.iter().sum::<f64>() / self.runs as f64;
        Ok(Regret { mean, tail: regrets[(regrets.len() * 99).div_ceil(100) - 1] })
    }
}

/// A number from 10⁻³ to 10³, whose logarithm is uniform.
fn random_scale(rng: &mut dyn Rng) -> f64 {
    10f64.powf(rng.random_range(-3.0..3.0))
}

/// A policy that is shown each reward `r` as `scale · (r + offset)`.
struct InUnits<P> {
    policy: P,
    scale: f64,
    offset: f64,
}

impl<P> InUnits<P> {
    fn own(policy: P) -> Self {
        Self { policy, scale: 1.0, offset: 0.0 }
    }
}

impl<P: Policy<Feedback = f64>> Policy for InUnits<P> {
    type Context = P::Context;
    type Action = P::Action;
    type Feedback = f64;

    fn select(&mut self, context: &P::Context, rng: &mut dyn Rng) -> Result<P::Action> {
        self.policy.select(context, rng)
    }

    fn update(&mut self, context: &P::Context, action: &P::Action, reward: &f64) -> Result<()> {
        self.policy.update(context, action, &(self.scale * (reward + self.offset)))
    }
}
