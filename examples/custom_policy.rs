//! Two policies of your own, checked against the contract and raced against the crate's: an index
//! rule in ten lines, and a policy written from scratch.

mod common;

use clap::Parser;
use common::Defaults;
use manyarms::env::Bernoulli;
use manyarms::harness::Experiment;
use manyarms::mab::{Arm, IndexPolicy, IndexRule, KlUcb, Thompson, Time, Ucb};
use manyarms::math::argmax;
use manyarms::model::ArmStatistics;
use manyarms::rand::{Rng, RngExt};
use manyarms::rand_distr::Exp1;
use manyarms::testing::check_policy;
use manyarms::{Policy, Result};
use std::process::ExitCode;

/// UCB-Tuned (Auer, Cesa-Bianchi and Fischer 2002), which scales its width by the variance.
#[derive(Clone, Debug)]
struct UcbTuned;

impl IndexRule for UcbTuned {
    fn index(&self, arm: Arm, time: Time) -> f64 {
        let budget = time.ln_rounds / arm.count;
        arm.mean + (budget * (arm.variance + (2.0 * budget).sqrt()).min(0.25)).sqrt()
    }
}

/// Boltzmann–Gumbel exploration (Cesa-Bianchi, Gentile, Lugosi and Neu 2017): each mean is
/// perturbed by Gumbel noise of scale `1 / (2 sqrt n)`.
#[derive(Clone, Debug)]
struct BoltzmannGumbel {
    statistics: ArmStatistics,
    scores: Vec<f64>,
}

impl BoltzmannGumbel {
    fn new(arms: usize) -> Result<Self> {
        Ok(Self { statistics: ArmStatistics::new(arms)?, scores: vec![0.0; arms] })
    }
}

impl Policy for BoltzmannGumbel {
    type Context = ();
    type Action = usize;
    type Feedback = f64;

    fn select(&mut self, _: &(), rng: &mut dyn Rng) -> Result<usize> {
        for (arm, score) in self.scores.iter_mut().enumerate() {
            let Arm { count, mean, .. } = self.statistics.arm(arm);
            let gumbel = -rng.sample::<f64, _>(Exp1).ln();
            *score = if count > 0.0 { mean + 0.5 * gumbel / count.sqrt() } else { f64::INFINITY };
        }
        Ok(argmax(&self.scores, rng))
    }

    fn update(&mut self, _: &(), &arm: &usize, &reward: &f64) -> Result<()> {
        self.statistics.record(arm, reward)
    }
}

/// Races two policies written outside the crate against three of its own.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    race: common::Race,
}

fn main() -> ExitCode {
    let defaults = Defaults { horizon: 10_000, runs: 100, policies: "all" };
    common::main_with(defaults, |Options { race }| {
        let env = Bernoulli::new([0.6, 0.55, 0.5, 0.4, 0.3])?;
        let arms = env.arms();
        let (tuned, gumbel) =
            (IndexPolicy::with_rule(arms, UcbTuned)?, BoltzmannGumbel::new(arms)?);
        check_policy(tuned.clone(), env.clone()).rejects(0, 1.5).run()?;
        check_policy(gumbel.clone(), env.clone()).rejects(arms, 0.5).rejects(0, f64::NAN).run()?;

        let experiment = Experiment::new(env)
            .title("Five Bernoulli arms with means from 0.3 to 0.6")
            .policy("ucb-tuned", tuned)
            .policy("boltzmann-gumbel", gumbel)
            .policy("ucb1", Ucb::new(arms)?)
            .policy("klucb", KlUcb::bernoulli(arms)?)
            .policy("thompson", Thompson::bernoulli(arms)?);
        race.run(experiment).map(drop)
    })
}
