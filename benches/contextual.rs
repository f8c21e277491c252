//! A round of each contextual policy as the arms `K` and the dimension `d` grow.

mod common;

use common::{group, rounds};
use criterion::{Criterion, criterion_group, criterion_main};
use manyarms::contextual::{FastCb, LogisticUcb, SparseGpUcb};
use manyarms::env::{DisjointLinear, Response};
use manyarms::model::LogisticModel;
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

/// A run is long enough to include every refit of the scales.
const HORIZON: u64 = 5000;

fn sizes(criterion: &mut Criterion) {
    let group = &mut group(criterion, "contextual");
    for (arms, d) in [(2, 2), (10, 10), (10, 100), (100, 10)] {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
        let env = DisjointLinear::random(arms, d, 4.0, Response::Logistic, rng).unwrap();
        macro_rules! time {
            ($($name:literal: $policy:expr),+) => {$(
                rounds(group, $name, format!("K={arms},d={d}"), HORIZON, || Ok(($policy?, env.clone())));
            )+};
        }
        time!("logistic-ucb": LogisticUcb::new(arms, d), "fastcb": FastCb::new(LogisticModel::new(arms, d)?));
        time!("kernel-ucb": SparseGpUcb::clicks(arms, d), "kernel-ucb-real": SparseGpUcb::real(arms, d));
    }
}

criterion_group!(benches, sizes);
criterion_main!(benches);
