//! What holding feedback back, or watching for changes, adds to a round.
//!
//! Late feedback also changes what a policy plays, and so its own cost. The wrapper's cost alone is
//! `fixed 0` less `bare`, or any row of `uniform`, which learns nothing. `plain queue 100` is the
//! least that a delay of 100 takes: no checks and no probabilities.

mod common;

use criterion::{Criterion, criterion_group, criterion_main};
use manyarms::adapt::{Batched, Delay, Delayed, Restarting, ScheduledRestarts};
use manyarms::env::{Bernoulli, Drifting};
use manyarms::live::Retire;
use manyarms::mab::{Exp3, GlrKlUcb, Imed, KlUcb, Thompson, Uniform};
use manyarms::{Policy, Result, math::Family};
use rand::Rng;
use std::collections::VecDeque;

const HORIZON: u64 = 100_000;

struct PlainQueue<P>(P, VecDeque<(usize, f64)>);

impl<P: Policy<Context = (), Action = usize, Feedback = f64>> Policy for PlainQueue<P> {
    type Context = ();
    type Action = usize;
    type Feedback = f64;

    fn select(&mut self, _: &(), rng: &mut dyn Rng) -> Result<usize> {
        self.0.select(&(), rng)
    }

    fn update(&mut self, _: &(), &arm: &usize, &reward: &f64) -> Result<()> {
        self.1.push_back((arm, reward));
        let due = if self.1.len() > 100 { self.1.pop_front() } else { None };
        due.map_or(Ok(()), |(arm, reward)| self.0.update(&(), &arm, &reward))
    }
}

fn with_delays<P>(
    criterion: &mut Criterion,
    name: &str,
    sizes: &[usize],
    new: fn(usize) -> Result<P>,
) where
    P: Policy<Context = (), Action = usize, Feedback = f64>,
{
    let group = &mut common::group(criterion, &format!("delayed {name}"));
    for &arms in sizes {
        let means: Vec<_> = (0..arms).map(|a| 0.1 + 0.8 * a as f64 / (arms - 1) as f64).collect();
        let env = || Bernoulli::new(&means);
        common::rounds(group, "bare", arms, HORIZON, || Ok((new(arms)?, env()?)));
        let plain = || Ok((PlainQueue(new(arms)?, VecDeque::new()), env()?));
        common::rounds(group, "plain queue 100", arms, HORIZON, plain);
        for (name, delay) in [
            ("fixed 0", Delay::Fixed(0)),
            ("fixed 100", Delay::Fixed(100)),
            ("batch 1000", Delay::Batch(1000)),
            ("uniform 0 to 200", Delay::Uniform { min: 0, max: 200 }),
            ("geometric 100", Delay::Geometric { mean: 100.0 }),
        ] {
            let build = || Ok((Delayed::new(new(arms)?, delay.clone())?, env()?));
            common::rounds(group, name, arms, HORIZON, build);
        }
    }
}

fn delays(criterion: &mut Criterion) {
    with_delays(criterion, "uniform", &[10], Uniform::new);
    with_delays(criterion, "klucb", &[10, 100, 1000], KlUcb::bernoulli);
    with_delays(criterion, "exp3", &[10], Exp3::new);
}

/// Four phases, in each of which the means move round by a quarter of the arms.
fn restarts(criterion: &mut Criterion) {
    let group = &mut common::group(criterion, "restarts");
    let starts = || (0..HORIZON).step_by(HORIZON as usize / 4);
    for arms in [4, 100] {
        let mean = |place: usize| 0.1 + 0.8 * (place % arms) as f64 / arms as f64;
        let means = |phase| (0..arms).map(|arm| mean(arm + phase * arms / 4)).collect::<Vec<_>>();
        let env = || Drifting::piecewise(starts().zip((0..4).map(means)), Family::Bernoulli);
        let oracle = || Ok((ScheduledRestarts::new(Imed::bernoulli(arms)?, starts())?, env()?));
        let tested = || Ok((Restarting::new(Imed::bernoulli(arms)?, arms)?, env()?));
        common::rounds(group, "oracle imed", arms, HORIZON, oracle);
        common::rounds(group, "restarting imed", arms, HORIZON, tested);
        common::rounds(group, "glr-klucb", arms, HORIZON, || {
            Ok((GlrKlUcb::new(arms, HORIZON)?, env()?))
        });
    }
}

/// Spread batches, and a round with every other arm retired, the best included.
fn live(criterion: &mut Criterion) {
    fn halved<P: Retire>(mut policy: P, arms: usize) -> Result<P> {
        (1..arms).step_by(2).try_for_each(|arm| policy.retire(arm)).map(|()| policy)
    }
    let group = &mut common::group(criterion, "live");
    for arms in [10, 1000] {
        let env = || {
            Bernoulli::new(Vec::from_iter(
                (0..arms).map(|arm| 0.1 + 0.8 * arm as f64 / arms as f64),
            ))
        };
        let (klucb, thompson) = (|| KlUcb::bernoulli(arms), || Thompson::bernoulli(arms));
        common::rounds(group, "klucb", arms, HORIZON, || Ok((klucb()?, env()?)));
        common::rounds(group, "klucb batches of 20", arms, HORIZON, || {
            Ok((Batched::new(klucb()?, 20)?, env()?))
        });
        common::rounds(group, "klucb half retired", arms, HORIZON, || {
            Ok((halved(klucb()?, arms)?, env()?))
        });
        common::rounds(group, "thompson", arms, HORIZON, || Ok((thompson()?, env()?)));
        common::rounds(group, "thompson half retired", arms, HORIZON, || {
            Ok((halved(thompson()?, arms)?, env()?))
        });
    }
}

criterion_group!(benches, delays, restarts, live);
criterion_main!(benches);
