//! The linear and generalised linear defaults. Arms, contexts and `θ*` are uniform on spheres.

use super::{Case, Row, random_scale, sweep};
use crate::evidence::Evidence;
use manyarms::Result;
use manyarms::env::{Arms, ChangingLinear, DisjointLinear, DriftingLinear, Linear, LinearBall};
use manyarms::env::{Response, Sleeping};
use manyarms::glm::{GlmUcb, LaplaceTs, Link};
use manyarms::linear::{
    ArmSet, DiscountedLinUcb, LinTs, LinTsUcb, LinUcb, LinearPolicy, LinearRule,
};
use manyarms::math::Family;
use manyarms::model::FixedRidge;
use manyarms::rand::Rng;
use manyarms::space::Features;

/// The numbers of runs and of rounds.
type Size = (u64, u64);

/// With fewer runs, the 99th percentile would rest on one or two of them.
const ORDINARY: Size = (400, 10_000);
const LONG: Size = (10, 1_000_000);

pub fn check(evidence: &mut Evidence) -> Result<()> {
    sweep(evidence, "linear, short", || Ok(vec![fixed(60, 3, 0.7, (30, 4000))?]))?;
    sweep(evidence, "linear, fixed arms", || {
        let sizes = [(25, 3, 0.1), (15, 2, 0.3), (40, 6, 0.4), (150, 12, 1.0), (80, 4, 3.0)];
        sizes.into_iter().map(|(arms, d, noise)| fixed(arms, d, noise, ORDINARY)).collect()
    })?;
    sweep(evidence, "linear, other arm sets", || {
        Ok(vec![
            changing(12, 7, 0.4)?,
            per_arm(6, 4, 0.3)?,
            masked(0.6)?,
            ball(4, 0.4)?,
            drifting(0.3)?,
        ])
    })?;
    sweep(evidence, "linear, long", || Ok(vec![fixed(70, 4, 2.0, LONG)?, rare_clicks(40)?]))?;
    sweep(evidence, "generalised linear", || {
        let responses =
            [(Response::Logistic, 3.0), (Response::Probit, 1.0), (Response::Poisson, 1.5)];
        let fixed = responses.into_iter().map(|(response, norm)| linked(45, 4, response, norm));
        fixed.chain([linked_changing(10, 5, 4.0), linked_per_arm(5, 3, 2.0)]).collect()
    })
}

/// The same arms with each column on a random scale.
fn rescaled(features: &Features, rng: &mut dyn Rng) -> Result<Features> {
    let mut matrix = features.to_matrix();
    matrix.column_iter_mut().for_each(|mut column| column *= random_scale(rng));
    Features::from_matrix(&matrix)
}

/// An environment of fixed arms, with the features that the defaults are shown.
fn with_shown_arms(env: Linear, rng: &mut dyn Rng) -> Result<(Linear, Features)> {
    rescaled(env.features(), rng).map(|shown| (env, shown))
}

/// The fixed rule, told the noise and that `θ*` has norm 1. It also knows that there is no offset.
fn told_ucb<R: LinearRule, A: ArmSet>(
    policy: Result<LinearPolicy<R, FixedRidge, A>>,
    noise: f64,
) -> Result<LinearPolicy<R, FixedRidge, A>> {
    policy?.with_noise(noise)?.with_norm_bound(1.0)
}

fn told_ts<A: ArmSet>(policy: Result<LinTs<A>>, noise: f64) -> Result<LinTs<A>> {
    policy?.with_noise(noise)?.with_norm_bound(1.0)
}

/// The fixed rule under a link, with the `λ` that suits a `θ*` of this norm.
fn told_norm<R: LinearRule, M, A: ArmSet>(
    policy: Result<LinearPolicy<R, M, A>>,
    (d, norm): (usize, f64),
) -> Result<LinearPolicy<R, M, A>> {
    policy?.with_regulariser(d as f64 / (norm * norm))
}

fn fixed(arms: usize, d: usize, noise: f64, size: Size) -> Result<Vec<Row>> {
    let (family, own) = (Family::gaussian(noise)?, |env: &Linear| env.features().clone());
    let case = Case::new(format!("K = {arms}, d = {d}, σ = {noise}"), size, |rng| {
        with_shown_arms(Linear::random(arms, d, 1.0, noise, rng)?, rng)
    });
    let case = (case.in_random_units().blind_on_arms(|_, _| (arms, family))?)
        .compare(
            "LinUcb",
            |_, x| LinUcb::new(x.clone()),
            |env, _| told_ucb(LinUcb::new(own(env)), noise),
        )?
        .compare(
            "LinTs",
            |_, x| LinTs::new(x.clone()),
            |env, _| told_ts(LinTs::new(own(env)), noise),
        )?
        .compare(
            "LinTsUcb",
            |_, x| LinTsUcb::new(x.clone()),
            |env, _| told_ucb(LinTsUcb::new(own(env)), noise),
        )?
        .compare(
            "rarely switching",
            |_, x| LinUcb::new(x.clone()).map(LinUcb::rarely_switching),
            |env, _| told_ucb(LinUcb::new(own(env)), noise).map(LinUcb::rarely_switching),
        )?;
    Ok(case.rows)
}

fn changing(arms: usize, d: usize, noise: f64) -> Result<Vec<Row>> {
    let family = Family::gaussian(noise)?;
    let case = Case::new(format!("changing, K = {arms}, d = {d}"), (20, 10_000), |rng| {
        Ok((ChangingLinear::random(arms, d, 1.0, noise, rng)?, ()))
    });
    let case = (case.in_random_units().blind_on_arms(|_, _| (arms, family))?)
        .compare("LinUcb", |_, _| LinUcb::changing(d), |_, _| told_ucb(LinUcb::changing(d), noise))?
        .compare("LinTs", |_, _| LinTs::changing(d), |_, _| told_ts(LinTs::changing(d), noise))?
        .compare(
            "LinTsUcb",
            |_, _| LinTsUcb::changing(d),
            |_, _| told_ucb(LinTsUcb::changing(d), noise),
        )?;
    Ok(case.rows)
}

fn per_arm(arms: usize, d: usize, noise: f64) -> Result<Vec<Row>> {
    let family = Family::gaussian(noise)?;
    let case = Case::new(format!("a model per arm, K = {arms}, d = {d}"), (40, 10_000), |rng| {
        Ok((DisjointLinear::random(arms, d, 1.0, noise, rng)?, ()))
    });
    let (ucb, ts) = (|| LinUcb::disjoint(arms, d), || LinTs::disjoint(arms, d));
    let case = (case.in_random_units().blind_on_arms(|_, _| (arms, family))?)
        .compare("LinUcb", |_, _| ucb(), |_, _| told_ucb(ucb(), noise))?
        .compare("LinTs", |_, _| ts(), |_, _| told_ts(ts(), noise))?
        .compare(
            "LinTsUcb",
            |_, _| LinTsUcb::disjoint(arms, d),
            |_, _| told_ucb(LinTsUcb::disjoint(arms, d), noise),
        )?;
    Ok(case.rows)
}

fn masked(noise: f64) -> Result<Vec<Row>> {
    let case = Case::new("8 of 30 arms allowed, d = 4", (40, 10_000), |rng| {
        let (env, shown) = with_shown_arms(Linear::random(30, 4, 1.0, noise, rng)?, rng)?;
        let arms = Arms::new(env.means(), Family::gaussian(noise)?)?;
        Ok((Sleeping::new(arms, 8)?, [shown, env.features().clone()]))
    });
    let told = |_: &_, [_, own]: &[Features; 2]| told_ucb(LinUcb::masked(own.clone()), noise);
    Ok(case.in_random_units().compare("LinUcb", |_, [x, _]| LinUcb::masked(x.clone()), told)?.rows)
}

fn ball(d: usize, noise: f64) -> Result<Vec<Row>> {
    let case = Case::new(format!("the ball, d = {d}"), (10, 10_000), |rng| {
        Ok((LinearBall::random(d, 1.0, noise, rng)?, ()))
    });
    let case = (case.in_random_units())
        .compare(
            "LinUcb",
            |_, _| LinUcb::ball(d, 1.0),
            |_, _| told_ucb(LinUcb::ball(d, 1.0), noise),
        )?
        .compare("LinTs", |_, _| LinTs::ball(d, 1.0), |_, _| told_ts(LinTs::ball(d, 1.0), noise))?
        .compare(
            "LinTsUcb",
            |_, _| LinTsUcb::ball(d, 1.0),
            |_, _| told_ucb(LinTsUcb::ball(d, 1.0), noise),
        )?;
    Ok(case.rows)
}

/// `θ*` is drawn afresh every 2,500 rounds.
fn drifting(noise: f64) -> Result<Vec<Row>> {
    let (arms, d, discount, family) = (25, 3, 0.996, Family::gaussian(noise)?);
    let case = Case::new("three jumps, K = 25, d = 3", (30, 10_000), |rng| {
        let (features, parameters) =
            (Features::on_sphere(arms, d, rng)?, Features::on_sphere(4, d, rng)?);
        let schedule = (0..4).map(|i| Ok((2500 * i as u64, parameters.row(i)?)));
        let (schedule, shown) = (schedule.collect::<Result<Vec<_>>>()?, rescaled(&features, rng)?);
        Ok((DriftingLinear::piecewise(features, schedule, noise)?, shown))
    });
    let case = case.in_random_units().blind_on_arms(|_, _| (arms, family))?.compare(
        "DiscountedLinUcb",
        |_, x| DiscountedLinUcb::new(x.clone(), discount),
        |env, _| {
            DiscountedLinUcb::new(env.features().clone(), discount)?
                .with_noise(noise)?
                .with_norm_bound(1.0)
        },
    )?;
    Ok(case.rows)
}

/// Click rates of 0.1% to 0.3%, which are linear in three features and nearly so in their logits.
fn rare_clicks(arms: usize) -> Result<Vec<Row>> {
    let case = Case::new(format!("clicks of 0.1% to 0.3%, K = {arms}"), LONG, |rng| {
        let (env, shown) = with_shown_arms(Linear::random(arms, 3, 1.0, 1.0, rng)?, rng)?;
        let rates: Vec<f64> = env.means().iter().map(|score| 0.002 + 0.001 * score).collect();
        Ok((Arms::new(rates, Family::Bernoulli)?, shown))
    });
    let case = (case.blind_on_arms(|_, _| (arms, Family::Bernoulli))?)
        .enter("LinUcb", |_, x| LinUcb::new(x.clone()))?
        .enter("LinTs", |_, x| LinTs::new(x.clone()))?
        .enter("LinTsUcb", |_, x| LinTsUcb::new(x.clone()))?
        .enter("GlmUcb::online", |_, x| GlmUcb::online(x.clone(), Link::Logistic))?
        .enter("LaplaceTs::online", |_, x| LaplaceTs::online(x.clone(), Link::Logistic))?;
    Ok(case.rows)
}

fn linked(arms: usize, d: usize, response: Response, norm: f64) -> Result<Vec<Row>> {
    let (link, truth, own) = (response.link(), (d, norm), |env: &Linear| env.features().clone());
    let family = if link == Link::Poisson { Family::Poisson } else { Family::Bernoulli };
    let case = Case::new(format!("{link:?}, K = {arms}, d = {d}"), (50, 10_000), |rng| {
        with_shown_arms(Linear::random(arms, d, norm, response, rng)?, rng)
    });
    let case = (case.blind_on_arms(|_, _| (arms, family))?)
        .compare(
            "GlmUcb",
            |_, x| GlmUcb::new(x.clone(), link),
            |env, _| told_norm(GlmUcb::new(own(env), link), truth),
        )?
        .compare(
            "GlmUcb::online",
            |_, x| GlmUcb::online(x.clone(), link),
            |env, _| told_norm(GlmUcb::online(own(env), link), truth),
        )?
        .compare(
            "LaplaceTs",
            |_, x| LaplaceTs::new(x.clone(), link),
            |env, _| told_norm(LaplaceTs::new(own(env), link), truth),
        )?;
    Ok(case.rows)
}

fn linked_changing(arms: usize, d: usize, norm: f64) -> Result<Vec<Row>> {
    let case = Case::new(format!("Logistic, changing, K = {arms}, d = {d}"), (20, 10_000), |rng| {
        Ok((ChangingLinear::random(arms, d, norm, Response::Logistic, rng)?, ()))
    });
    let new = || GlmUcb::changing(d, Link::Logistic);
    let case = case.blind_on_arms(|_, _| (arms, Family::Bernoulli))?;
    Ok(case.compare("GlmUcb", |_, _| new(), |_, _| told_norm(new(), (d, norm)))?.rows)
}

fn linked_per_arm(arms: usize, d: usize, norm: f64) -> Result<Vec<Row>> {
    let case = Case::new(format!("Logistic, per arm, K = {arms}, d = {d}"), (20, 10_000), |rng| {
        Ok((DisjointLinear::random(arms, d, norm, Response::Logistic, rng)?, ()))
    });
    let new = || GlmUcb::disjoint(arms, d, Link::Logistic);
    let case = case.blind_on_arms(|_, _| (arms, Family::Bernoulli))?;
    Ok(case.compare("GlmUcb", |_, _| new(), |_, _| told_norm(new(), (d, norm)))?.rows)
}
