//! The linear and generalised linear defaults.

use super::{Case, Row, random_scale, sweep};
use crate::evidence::Evidence;
use manyarms::Result;
use manyarms::env::Linear;
use manyarms::linear::{LinTs, LinUcb};
use manyarms::math::Family;
use manyarms::rand::Rng;
use manyarms::space::Features;

pub fn check(evidence: &mut Evidence) -> Result<()> {
    sweep(evidence, "linear", || Ok(vec![fixed(40, 4, 0.5, (100, 10_000))?]))
}

/// The same arms with each column on a random scale.
fn rescaled(features: &Features, rng: &mut dyn Rng) -> Result<Features> {
    let mut matrix = features.to_matrix();
    matrix.column_iter_mut().for_each(|mut column| column *= random_scale(rng));
    Features::from_matrix(&matrix)
}

/// Arms and `θ*` on the unit sphere, with normal noise.
fn fixed(arms: usize, d: usize, noise: f64, size: (u64, u64)) -> Result<Vec<Row>> {
    let family = Family::gaussian(noise)?;
    let case = Case::new(format!("K = {arms}, d = {d}, σ = {noise}"), size, |rng| {
        let env = Linear::random(arms, d, 1.0, noise, rng)?;
        rescaled(env.features(), rng).map(|shown| (env, shown))
    });
    Ok((case.in_random_units().blind_on_arms(|_, _| (arms, family))?)
        .compare(
            "LinUcb",
            |_, shown| LinUcb::new(shown.clone()),
            |env, _| LinUcb::new(env.features().clone())?.with_noise(noise)?.with_norm_bound(1.0),
        )?
        .enter("LinTs", |_, shown| LinTs::new(shown.clone()))?
        .rows)
}
