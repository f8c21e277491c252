//! A round of each kernel policy as the points `N` and time grow, beside the plain rule.

mod common;

use common::{group, play, rounds};
use criterion::{Criterion, criterion_group, criterion_main};
use manyarms::env::{BoxFunction, Gaussian};
use manyarms::kernel::{BoxGpUcb, GpUcb, KernelTs, KernelUcb};
use manyarms::nalgebra::{DMatrix, DVector};
use manyarms::space::kernels::{Matern, Rbf};
use manyarms::space::{Features, Kernel, Region};
use manyarms::{Policy, Result, math::argmax};
use rand::{Rng, SeedableRng, rngs::Xoshiro256PlusPlus};

const NOISE: f64 = 0.1;

fn peaks(x: &[f64]) -> f64 {
    (13.0 * x[0]).sin() * (27.0 * x[0]).sin()
}

fn instance(points: usize) -> (Features, Gaussian) {
    let points = Region::unit(1).unwrap().grid(points).unwrap();
    let env = Gaussian::of_function(&points, peaks, NOISE).unwrap();
    (points, env)
}

/// Kernel-UCB on the whole covariance matrix, at `O(N²)` a round.
struct Plain {
    means: DVector<f64>,
    covariance: DMatrix<f64>,
}

impl Policy for Plain {
    type Context = ();
    type Action = usize;
    type Feedback = f64;

    fn select(&mut self, _: &(), rng: &mut dyn Rng) -> Result<usize> {
        let indices = self.covariance.map_diagonal(|v| 2.0 * v.max(0.0).sqrt()) + &self.means;
        Ok(argmax(indices.as_slice(), rng))
    }

    fn update(&mut self, _: &(), &arm: &usize, reward: &f64) -> Result<()> {
        let column = self.covariance.column(arm).clone_owned();
        let total = column[arm] + NOISE * NOISE;
        self.means.axpy((reward - self.means[arm]) / total, &column, 1.0);
        self.covariance.ger(-1.0 / total, &column, &column, 1.0);
        Ok(())
    }
}

fn sizes(criterion: &mut Criterion) {
    let (group, kernel) = (&mut group(criterion, "rbf"), Rbf::new(0.05).unwrap());
    for (n, horizon) in [(2, 5000), (100, 1000), (1000, 500), (10_000, 200)] {
        let ((points, env), size) = (instance(n), format!("N={n}"));
        macro_rules! time {
            ($($name:literal: $policy:ident),+) => {$(
                let policy = $policy::new(points.clone(), kernel.clone(), NOISE).unwrap();
                let policy = policy.with_fixed_prior().unwrap();
                rounds(group, $name, &size, horizon, || Ok((policy.clone(), env.clone())));
            )+};
        }
        time!("gp-ucb": GpUcb, "kernel-ucb": KernelUcb, "kernel-ts": KernelTs);
        if n <= 1000 {
            let xs = points.to_matrix();
            let gram = DMatrix::from_fn(n, n, |i, j| kernel.value(&[xs[i]], &[xs[j]]));
            let plain = || Plain { means: DVector::zeros(n), covariance: gram.clone() };
            rounds(group, "plain", &size, horizon / 5, || Ok((plain(), env.clone())));
        }
    }
}

fn time_with(criterion: &mut Criterion, name: &str, kernel: impl Kernel + Clone) {
    let (group, (points, mut env)) = (&mut group(criterion, "gp-ucb-1000"), instance(1000));
    let (mut policy, mut played) = (GpUcb::new(points, kernel, NOISE).unwrap(), 0);
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(2);
    for t in [1000, 10_000, 100_000] {
        play(&mut policy, &mut env, t - std::mem::replace(&mut played, t), rng).unwrap();
        rounds(group, name, format!("t={t}"), 1000, || Ok((policy.clone(), env.clone())));
    }
}

fn time(criterion: &mut Criterion) {
    time_with(criterion, "rbf", Rbf::new(0.05).unwrap());
    time_with(criterion, "matern-5/2", Matern::five_halves(0.1).unwrap());
}

fn rough_draws(criterion: &mut Criterion) {
    let (group, (points, env)) = (&mut group(criterion, "kernel-ts-1000"), instance(1000));
    for (name, kernel) in [("1/2", Matern::one_half(0.2)), ("5/2", Matern::five_halves(0.1))] {
        let policy = KernelTs::new(points.clone(), kernel.unwrap(), NOISE).unwrap();
        let policy = policy.with_fixed_prior().unwrap();
        rounds(group, "matern", name, 500, || Ok((policy.clone(), env.clone())));
    }
}

/// A whole run that learns the prior, beside one on a fixed prior.
fn learning(criterion: &mut Criterion) {
    let (group, kernel) = (&mut group(criterion, "learning"), Matern::five_halves(0.06).unwrap());
    let (points, env) = instance(200);
    macro_rules! time {
        ($($name:literal: $policy:ident),+) => {$(
            rounds(group, $name, "auto", 10_000, || Ok(($policy::auto(points.clone())?, env.clone())));
            let stated = || $policy::new(points.clone(), kernel.clone(), NOISE);
            rounds(group, $name, "fixed", 10_000, || Ok((stated()?.with_fixed_prior()?, env.clone())));
        )+};
    }
    time!("gp-ucb": GpUcb, "kernel-ts": KernelTs);
}

fn boxes(criterion: &mut Criterion) {
    let group = &mut group(criterion, "box");
    for (d, horizon) in [(1, 20), (1, 100), (5, 20), (5, 100)] {
        rounds(group, "gp-ucb", format!("d={d},T={horizon}"), horizon, || {
            let policy = BoxGpUcb::new(Region::unit(d)?, Matern::five_halves(0.2)?, NOISE)?;
            Ok((policy, BoxFunction::new(Region::unit(d)?, peaks, 1.0, NOISE)?))
        });
    }
}

criterion_group!(benches, sizes, time, rough_draws, learning, boxes);
criterion_main!(benches);
