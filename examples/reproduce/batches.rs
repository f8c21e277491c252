//! The set-ups of `references/batches.csv`: optimistic policies that choose 20 actions at a time.

use crate::common::print;
use crate::evidence::Evidence;
use manyarms::adapt::{Batched, Delay, Delayed, IgnoreContext};
use manyarms::env::{Bernoulli, DisjointLinear, Gaussian, Linear, Response};
use manyarms::glm::{GlmUcb, Link};
use manyarms::harness::Experiment;
use manyarms::kernel::GpUcb;
use manyarms::linear::LinUcb;
use manyarms::mab::{Imed, KlUcb, Thompson};
use manyarms::math::Family;
use manyarms::rand::RngExt;
use manyarms::space::{Graph, Metric, Region, kernels::Matern};
use manyarms::spectral::SpectralUcb;
use manyarms::structured::{Lipschitz, StructuredImed};
use manyarms::{Environment, Policy, Result};

const BATCH: u64 = 20;

pub fn check(evidence: &mut Evidence) -> Result<()> {
    let coins =
        || Experiment::random(|rng| Bernoulli::new([(); 50].map(|()| 0.7 * rng.random::<f64>())));
    let blind = Thompson::bernoulli(50)?;
    race(evidence, "KL-UCB", coins(), |_| KlUcb::bernoulli(50), blind.clone())?;
    race(evidence, "IMED", coins(), |_| Imed::bernoulli(50), blind.clone())?;

    let tent = Experiment::random(|rng| {
        let peak: f64 = rng.random();
        Bernoulli::new(Vec::from_iter(
            (0..50).map(|arm| 0.8 - 0.7 * (f64::from(arm) / 49.0 - peak).abs()),
        ))
    });
    let cones = Lipschitz::new(&Metric::evenly_spaced(50)?, 0.7, Family::Bernoulli)?;
    race(evidence, "structured IMED", tent, move |_| StructuredImed::new(cones.clone()), blind)?;

    let blind = Thompson::gaussian(100, 0.3)?;
    let linear = Experiment::random(|rng| Linear::random(100, 8, 1.0, 0.3, rng));
    race(evidence, "LinUCB", linear, |env| LinUcb::new(env.features().clone()), blind.clone())?;
    let clicks = Experiment::random(|rng| Linear::random(100, 5, 3.0, Response::Logistic, rng));
    let glm = |env: &Linear| GlmUcb::new(env.features().clone(), Link::Logistic);
    race(evidence, "GLM-UCB", clicks, glm, Thompson::bernoulli(100)?)?;
    let users = Experiment::random(|rng| DisjointLinear::random(10, 5, 1.0, 0.3, rng));
    let no_context = IgnoreContext::new(Thompson::gaussian(10, 0.3)?);
    race(evidence, "disjoint LinUCB", users, |_| LinUcb::disjoint(10, 5), no_context)?;

    let points = Region::unit(2)?.grid(10)?;
    let policy = GpUcb::auto(points.clone())?;
    let draws = Experiment::random(move |rng| {
        Gaussian::gp_draw(&points, Matern::five_halves(0.3)?, 0.3, rng)
    });
    race(evidence, "GP-UCB", draws, move |_| Ok(policy.clone()), blind.clone())?;
    let graph = Graph::grid(10, 10)?;
    let (functions, policy) = (graph.eigenfunctions(8)?, SpectralUcb::auto(graph)?);
    let signals = Experiment::random(move |rng| Gaussian::smooth_signal(&functions, 0.3, rng));
    race(evidence, "SpectralUCB", signals, move |_| Ok(policy.clone()), blind)
}

/// Races a policy in spread batches against itself in batches that are not, and against `blind` Thompson
/// sampling. It measures the part of the regret that batches add which spreading leaves, and the ratio to
/// the blind policy's regret. A part below 0 and a ratio below 1 are raised to those.
fn race<E, P, B>(
    evidence: &mut Evidence,
    setup: &str,
    experiment: Experiment<'static, E>,
    policy: impl Fn(&E) -> Result<P> + Clone + Send + Sync + 'static,
    blind: B,
) -> Result<()>
where
    E: Environment<Context: ToOwned<Owned: Clone + Send + Sync>, Action = usize, Feedback = f64>
        + 'static,
    P: Policy<Context = E::Context, Action = usize, Feedback = f64> + Clone + 'static,
    B: Policy<Context = E::Context, Action = usize, Feedback = f64> + Clone + Send + Sync + 'static,
{
    evidence.measure(setup, |_| {
        let (spread, unspread) = (policy.clone(), policy.clone());
        let report = experiment
            .policy_with("one at a time", policy)
            .policy_with("spread", move |env| Batched::new(spread(env)?, BATCH))
            .policy_with("unspread", move |env| Delayed::new(unspread(env)?, Delay::Batch(BATCH)))
            .policy("blind", Batched::new(blind, BATCH)?)
            .horizon(1000)
            .runs(200)
            .run()?;
        print(format_args!("\n  {setup}: mean / worst run"));
        let mut means = [0.0; 4];
        for (mean, name) in means.iter_mut().zip(["one at a time", "spread", "unspread", "blind"]) {
            let regret = report.regret(name)?;
            print(format_args!("  {name:<16} {:.0} / {:.0}", regret.mean, regret.quantile(1.0)?));
            *mean = regret.mean;
        }
        let [single, spread, unspread, blind] = means;
        let left = (spread - single) / (unspread - single);
        Ok(vec![("cost left", left.max(0.0)), ("over blind", (spread / blind).max(1.0))])
    })
}
