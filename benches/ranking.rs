//! A round of each ranking policy as the catalogue grows, beside the plain rules.

mod common;
#[path = "../tests/ranking/plain.rs"]
mod plain;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, criterion_group, criterion_main};
use manyarms::env::Cascade;
use manyarms::ranking::{CascadeThompson, Pie, Rba, SlottedKlUcb, SlottedUcb};
use manyarms::space::PositionRewards;
use manyarms::{Environment, Policy, Result};
use plain::{PlainPie, PlainSlotted};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

/// The rounds played before the clock starts, by when even the largest catalogue has been read.
const HISTORY: usize = 100_000;

trait Ranker: Policy<Context = (), Action = Vec<usize>, Feedback = Option<usize>> + Clone {}
impl<P: Policy<Context = (), Action = Vec<usize>, Feedback = Option<usize>> + Clone> Ranker for P {}

/// Times the rounds that follow a history. The plain rule is given the same history as a log.
fn compare(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    mut env: Cascade,
    mut fast: impl Ranker,
    mut plain: Option<impl Ranker>,
) -> Result<()> {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(2);
    for _ in 0..HISTORY {
        let list = fast.select(&(), rng)?;
        let click = env.play(&list, rng)?.feedback;
        fast.update(&(), &list, &click)?;
        plain.iter_mut().try_for_each(|plain| plain.update(&(), &list, &click))?;
    }
    let size = format!("{} of {}", env.rewards().slots(), env.items());
    common::rounds(group, name, &size, 2000, || Ok((fast.clone(), env.clone())));
    if let Some(plain) = plain {
        common::rounds(group, &format!("plain {name}"), &size, 2000, || {
            Ok((plain.clone(), env.clone()))
        });
    }
    Ok(())
}

fn catalogues(criterion: &mut Criterion) -> Result<()> {
    let group = &mut common::group(criterion, "ranking");
    for (items, slots) in [(5, 2), (10, 10), (100, 10), (10_000, 10)] {
        // Evenly spaced means, dealt out of order.
        let mean = |item: usize| 0.55 * (1.0 - ((7 * item + 3) % items) as f64 / items as f64);
        let rewards = PositionRewards::constant(slots)?;
        let env = Cascade::new((0..items).map(mean).collect::<Vec<_>>(), rewards.clone())?;

        let (pie, kl_ucb) = (Pie::new(items, &rewards)?, SlottedKlUcb::new(items, slots)?);
        let thompson = CascadeThompson::new(items, &rewards)?;
        compare(group, "cascade thompson", env.clone(), thompson, None::<Pie>)?;
        compare(group, "default pie", env.clone(), pie.clone(), None::<Pie>)?;
        compare(
            group,
            "pie",
            env.clone(),
            pie.with_slot(0)?,
            Some(PlainPie::new(items, slots, 0)),
        )?;
        compare(
            group,
            "slotted klucb",
            env.clone(),
            kl_ucb,
            Some(PlainSlotted::new(items, slots)),
        )?;
        compare(group, "slotted ucb", env.clone(), SlottedUcb::new(items, slots)?, None::<Pie>)?;
        compare(group, "rba", env, Rba::new(items, slots)?, None::<Pie>)?;
    }
    Ok(())
}

fn ranking(criterion: &mut Criterion) {
    catalogues(criterion).expect("valid set-ups");
}

criterion_group!(benches, ranking);
criterion_main!(benches);
