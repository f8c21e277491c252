//! A round of structured IMED, OSSB, OSUB and IMED-GS as the problem grows, and the bounds by cutting planes.

mod common;

use common::{group, rounds};
use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use manyarms::bounds;
use manyarms::env::{self, Arms, ArrivingUsers, GraphOfBandits};
use manyarms::math::Family::{self, Bernoulli};
use manyarms::rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use manyarms::space::{Concave, Graph, Matching, Metric};
use manyarms::structured::*;

const HORIZON: u64 = 20_000;

fn rng() -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(1)
}

fn on_arms(criterion: &mut Criterion) {
    let group = &mut group(criterion, "structured");
    for arms in [2, 10, 100, 1000] {
        let line = Graph::line(arms).unwrap();
        let env = Arms::random_unimodal(&line, 0.1..=0.9, Bernoulli, &mut rng()).unwrap();
        rounds(group, "structured imed", arms, HORIZON, || {
            Ok((StructuredImed::new(Unimodal::new(&line, Bernoulli)?)?, env.clone()))
        });
        rounds(group, "ossb", arms, HORIZON, || {
            Ok((Ossb::new(Unstructured::new(arms, Bernoulli)?)?, env.clone()))
        });
        rounds(group, "ossb unimodal", arms, HORIZON, || {
            Ok((Ossb::new(Unimodal::new(&line, Bernoulli)?)?, env.clone()))
        });
        rounds(group, "osub", arms, HORIZON, || Ok((Osub::bernoulli(&line)?, env.clone())));
    }
    for (arms, dimension) in [(10, 2), (100, 2), (100, 10)] {
        rounds(group, "ossb linear", format!("{arms} arms, d = {dimension}"), HORIZON, || {
            let env = env::Linear::random(arms, dimension, 1.0, 0.5, &mut rng())?;
            let policy = Ossb::new(Linear::new(env.features(), 0.5)?)?;
            Ok((policy, Arms::new(env.means(), Family::gaussian(0.5)?)?))
        });
    }
}

fn on_users(criterion: &mut Criterion) {
    let group = &mut group(criterion, "imed-gs");
    for size in [2, 6, 30] {
        let (users, rng) = (
            Metric::line(&(0..size).map(|b| 0.01 * b as f64).collect::<Vec<_>>()).unwrap(),
            &mut rng(),
        );
        let mut arm = || Arms::random_lipschitz(&users, 1.0, 0.1..=0.9, Bernoulli, rng).unwrap();
        let means: Vec<_> = (0..size).map(|_| arm().means().to_vec()).collect();
        let (env, name) =
            (GraphOfBandits::new(&means, &users).unwrap(), format!("{size} × {size}"));
        rounds(group, "default", &name, HORIZON, || Ok((ImedGs::new(size, &users)?, env.clone())));
        rounds(group, "star", &name, HORIZON, || Ok((ImedGsStar::new(size, &users)?, env.clone())));
        rounds(group, "per user", &name, HORIZON, || {
            Ok((ImedGsPerUser::new(size, &users)?, ArrivingUsers::in_turn(env.clone())))
        });
    }
}

fn on_shapes(criterion: &mut Criterion) {
    let group = &mut group(criterion, "shapes");
    for arms in [5, 15, 50] {
        let positions: Vec<f64> = (0..arms).map(|arm| arm as f64 / (arms - 1) as f64).collect();
        let means: Vec<f64> = positions.iter().map(|x| 0.8 - 1.2 * (x - 0.6).powi(2)).collect();
        let concave = Concave::new(&positions).unwrap();
        rounds(group, "structured imed concave", arms, HORIZON, || {
            let shaped = Shaped::new(concave.clone(), arms, Bernoulli)?;
            Ok((StructuredImed::new(shaped)?, Arms::new(&means, Bernoulli)?))
        });
        group.bench_function(BenchmarkId::new("concave bound", arms), |bencher| {
            bencher.iter(|| bounds::structured(&means, &concave, Bernoulli).unwrap());
        });
    }
    for side in [3, 5] {
        let (matchings, rng) = (Matching::new(side, side).unwrap(), &mut rng());
        let means: Vec<f64> = (0..side * side).map(|_| rng.random_range(0.1..0.9)).collect();
        group.bench_function(BenchmarkId::new("matching bound", side), |bencher| {
            bencher.iter(|| bounds::combinatorial(&means, &matchings, Bernoulli).unwrap());
        });
    }
}

criterion_group!(benches, on_arms, on_users, on_shapes);
criterion_main!(benches);
