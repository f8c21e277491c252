//! Cascade Thompson sampling against a draw for every item.

use crate::common::{play, rng};
use manyarms::env::Cascade;
use manyarms::ranking::CascadeThompson;
use manyarms::space::PositionRewards;
use manyarms::{Policy, Result};
use rand::RngExt;
use rand_distr::Beta;

const ITEMS: usize = 24;
const SLOTS: usize = 3;
const LISTS: usize = 4000;

/// An item's place in the list, from its draw, its posterior mean and the largest such mean in the list.
type Key = fn(f64, f64, f64) -> f64;

#[test]
fn each_slot_shows_each_item_as_often_as_the_plain_rule_does() -> Result<()> {
    let (falling, constant) =
        (PositionRewards::geometric(SLOTS, 0.5)?, PositionRewards::constant(SLOTS)?);
    let shrunk: Key = |draw, mean, top| mean + (0.6 + 0.7 * top.powi(4)).min(1.0) * (draw - mean);
    let cases: [(_, Key); 3] = [
        (CascadeThompson::new(ITEMS, &falling)?, shrunk),
        (CascadeThompson::new(ITEMS, &constant)?, |draw, mean, _| 1e-9 * draw - mean),
        (CascadeThompson::new(ITEMS, &falling)?.theory()?, |draw, _, _| draw),
    ];
    let means: Vec<_> = (0..ITEMS).map(|item| 0.7 * 0.9f64.powi(item as i32)).collect();
    let rng = &mut rng(1);
    for (mut policy, key) in cases {
        play(&mut policy, &mut Cascade::new(means.clone(), falling.clone())?, 300, rng)?;
        let seen = policy.statistics().clone();
        let posterior =
            |item: usize| (1.0 + seen.sums()[item], 1.0 + seen.count(item) - seen.sums()[item]);
        let mut counts = [[[0.0f64; 2]; ITEMS]; SLOTS];
        for _ in 0..LISTS {
            let draw = |item| {
                let (a, b) = posterior(item);
                (rng.sample(Beta::new(a, b).unwrap()), a / (a + b), item)
            };
            let mut drawn: Vec<_> = (0..ITEMS).map(draw).collect();
            drawn.sort_by(|a, b| b.0.total_cmp(&a.0));
            let top = drawn[..SLOTS].iter().map(|item| item.1).fold(0.0, f64::max);
            drawn[..SLOTS].sort_by(|a, b| key(b.0, b.1, top).total_cmp(&key(a.0, a.1, top)));
            for (slot, item) in policy.select(&(), rng)?.into_iter().enumerate() {
                counts[slot][item][0] += 1.0;
                counts[slot][drawn[slot].2][1] += 1.0;
            }
        }
        for [fast, plain] in counts.as_flattened() {
            assert!((fast - plain).abs() <= 4.5 * (fast + plain).sqrt(), "{fast} against {plain}");
        }
    }
    Ok(())
}
