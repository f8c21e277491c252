//! The set-up and a round of each graph policy, as the nodes `N` and time grow.

mod common;

use common::{group, play, rounds};
use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use manyarms::env::{Gaussian, Influence};
use manyarms::model::GraphPrior;
use manyarms::space::Graph;
use manyarms::spectral::{Bare, SpectralEliminator, SpectralTs, SpectralUcb};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

const NOISE: f64 = 0.1;

fn rng() -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(1)
}

fn instance(side: usize) -> (GraphPrior, Gaussian) {
    let prior = GraphPrior::new(Graph::grid(side, side).unwrap(), 0.1).unwrap();
    let env = Gaussian::graph_draw(&prior, NOISE, &mut rng()).unwrap();
    (prior, env)
}

fn sizes(criterion: &mut Criterion) {
    let group = &mut group(criterion, "grid");
    for (side, horizon) in [(10, 1000), (32, 1000), (100, 100), (317, 20)] {
        let ((prior, env), size) = (instance(side), format!("N={}", side * side));
        group.bench_function(BenchmarkId::new("set-up", &size), |bencher| {
            bencher.iter(|| SpectralUcb::new(prior.clone(), NOISE));
        });
        macro_rules! time {
            ($($name:literal: $policy:ident),+) => {$(
                let policy = $policy::new(prior.clone(), NOISE).unwrap().with_fixed_prior().unwrap();
                rounds(group, $name, &size, horizon, || Ok((policy.clone(), env.clone())));
            )+};
        }
        time!("spectral-ucb": SpectralUcb, "spectral-ts": SpectralTs, "eliminator": SpectralEliminator);
    }
}

fn time(criterion: &mut Criterion) {
    let group = &mut group(criterion, "grid-1024");
    for t in [1000, 100_000] {
        let (prior, mut env) = instance(32);
        let mut policy = SpectralUcb::new(prior, NOISE).unwrap();
        play(&mut policy, &mut env, t, &mut rng()).unwrap();
        rounds(group, "spectral-ucb", format!("t={t}"), 1000, || Ok((policy.clone(), env.clone())));
    }
}

/// A whole run that learns the prior, beside one on a fixed prior.
fn learning(criterion: &mut Criterion) {
    let (group, (prior, env)) = (&mut group(criterion, "learning-1024"), instance(32));
    let auto = SpectralUcb::auto(prior.graph().clone()).unwrap();
    let fixed = SpectralUcb::new(prior, NOISE).unwrap().with_fixed_prior().unwrap();
    for (name, policy) in [("auto", auto), ("fixed", fixed)] {
        rounds(group, "spectral-ucb", name, 10_000, || Ok((policy.clone(), env.clone())));
    }
}

fn revealing(criterion: &mut Criterion) {
    let group = &mut group(criterion, "preferential-attachment");
    for nodes in [100, 1000, 100_000] {
        let graph = Graph::preferential_attachment(nodes, 10, &mut rng()).unwrap();
        let env = Influence::new(&graph, 0.8).unwrap();
        let build = || Ok((Bare::new(nodes, 5000)?, env.clone()));
        rounds(group, "bare", format!("N={nodes}"), 5000, build);
    }
}

criterion_group!(benches, sizes, time, learning, revealing);
criterion_main!(benches);
