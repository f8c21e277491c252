//! The kernel and graph defaults.

use super::{Case, Row, random_scale, sweep};
use crate::evidence::Evidence;
use manyarms::Result;
use manyarms::env::Arms;
use manyarms::kernel::{GpUcb, KernelTs, KernelUcb};
use manyarms::math::Family;
use manyarms::model::{GpPrior, GraphPrior};
use manyarms::nalgebra::{DMatrix, DVector};
use manyarms::rand::{Rng, RngExt};
use manyarms::space::{Features, Graph, Region, kernels::Matern};
use manyarms::spectral::{SpectralTs, SpectralUcb};

/// The runs and the rounds of a comparison with the told policy.
const SIZE: (u64, u64) = (100, 10_000);

pub fn check(evidence: &mut Evidence) -> Result<()> {
    sweep(evidence, "smooth, on points", || {
        Ok(vec![
            points(120, 1, (0.07, 0.3))?,
            points(160, 2, (0.25, 0.15))?,
            points(200, 3, (0.4, 0.4))?,
        ])
    })?;
    sweep(evidence, "smooth, on graphs", || GRAPHS[..2].iter().copied().map(nodes).collect())?;
    // Here the 99th percentile is not below the blind policy's, even for the told rule, so it has no reference.
    sweep(evidence, "smooth, on graphs with hubs", || Ok(vec![nodes(GRAPHS[2])?]))?;
    sweep(evidence, "smooth, stated prior", || {
        Ok(vec![stated_points(120, 1)?, stated_points(160, 2)?, stated_nodes(GRAPHS[0])?])
    })?;
    sweep(evidence, "smooth, long", || Ok(vec![long_run()?, clicks()?]))
}

/// Random points of the unit cube under a Matérn 5/2 draw, and those points in random units.
fn draw_on_points(
    (arms, dimension): (usize, usize),
    kernel: &Matern,
    family: Family,
    rng: &mut dyn Rng,
) -> Result<(Arms, [Features; 2])> {
    let cube = DMatrix::from_fn(arms, dimension, |_, _| rng.random());
    let units = DMatrix::from_diagonal(&DVector::from_fn(dimension, |_, _| random_scale(rng)));
    let (points, shown) = (Features::from_matrix(&cube)?, Features::from_matrix(&(cube * units))?);
    let env = Arms::new(GpPrior::new(kernel.clone()).sample(&points, rng)?, family)?;
    Ok((env, [points, shown]))
}

fn points(arms: usize, dimension: usize, (length, noise): (f64, f64)) -> Result<Vec<Row>> {
    let (kernel, family) = (Matern::five_halves(length)?, Family::gaussian(noise)?);
    let name = format!("N = {arms}, d = {dimension}, ℓ = {length}, σ = {noise}");
    let case = Case::new(name, SIZE, |rng| draw_on_points((arms, dimension), &kernel, family, rng));
    Ok((case.in_random_units().blind_on_arms(|_, _| (arms, family))?)
        .compare(
            "GpUcb",
            |_, [_, shown]| GpUcb::auto(shown.clone()),
            |_, [points, _]| GpUcb::new(points.clone(), kernel.clone(), noise)?.with_fixed_prior(),
        )?
        .compare(
            "KernelUcb",
            |_, [_, shown]| KernelUcb::auto(shown.clone()),
            |_, [points, _]| {
                KernelUcb::new(points.clone(), kernel.clone(), noise)?.with_fixed_prior()
            },
        )?
        .compare(
            "KernelTs",
            |_, [_, shown]| KernelTs::auto(shown.clone()),
            |_, [points, _]| {
                KernelTs::new(points.clone(), kernel.clone(), noise)?.with_fixed_prior()
            },
        )?
        .rows)
}

/// What it costs to doubt a stated kernel that is right.
fn stated_points(arms: usize, dimension: usize) -> Result<Vec<Row>> {
    let (kernel, family) = (Matern::five_halves(0.15)?, Family::gaussian(0.25)?);
    let policy =
        |_: &Arms, [points, _]: &[Features; 2]| GpUcb::new(points.clone(), kernel.clone(), 0.25);
    let name = format!("N = {arms}, d = {dimension}, ℓ = 0.15, σ = 0.25");
    let case = Case::new(name, SIZE, |rng| draw_on_points((arms, dimension), &kernel, family, rng));
    Ok((case.blind_on_arms(|_, _| (arms, family))?)
        .compare("GpUcb", policy, |env, truth| policy(env, truth)?.with_fixed_prior())?
        .rows)
}

/// A name, and a way to draw a graph.
type GraphFamily = (&'static str, fn(&mut dyn Rng) -> Result<Graph>);

const GRAPHS: [GraphFamily; 3] = [
    ("a 16 × 11 grid", |_| Graph::grid(16, 11)),
    ("a ring of 240", |_| Graph::ring(240)),
    ("preferential attachment on 180", |rng| Graph::preferential_attachment(180, 1, rng)),
];

const GRAPH_NOISE: f64 = 0.15;

/// Values drawn from a graph's prior, beside that prior and the graph with its weights in a random unit.
fn on_graphs((name, graph): GraphFamily) -> Result<Case<'static, Arms, (GraphPrior, Graph)>> {
    let case = Case::new(name, SIZE, move |rng| {
        let (prior, unit) = (GraphPrior::new(graph(rng)?, 0.25)?, random_scale(rng));
        let edges = prior.graph().edges().iter().map(|&(a, b, weight)| (a, b, unit * weight));
        let shown = Graph::weighted(prior.graph().nodes(), edges)?;
        Ok((Arms::new(prior.sample(rng)?, Family::gaussian(GRAPH_NOISE)?)?, (prior, shown)))
    });
    case.blind_on_arms(|env, _| (env.arms(), env.family()))
}

fn nodes(graphs: GraphFamily) -> Result<Vec<Row>> {
    Ok((on_graphs(graphs)?.in_random_units())
        .compare(
            "SpectralUcb",
            |_, (_, shown)| SpectralUcb::auto(shown.clone()),
            |_, (prior, _)| SpectralUcb::new(prior.clone(), GRAPH_NOISE)?.with_fixed_prior(),
        )?
        .compare(
            "SpectralTs",
            |_, (_, shown)| SpectralTs::auto(shown.clone()),
            |_, (prior, _)| SpectralTs::new(prior.clone(), GRAPH_NOISE)?.with_fixed_prior(),
        )?
        .rows)
}

/// What it costs to doubt a stated graph prior that is right.
fn stated_nodes(graphs: GraphFamily) -> Result<Vec<Row>> {
    let policy =
        |_: &Arms, (prior, _): &(GraphPrior, Graph)| SpectralUcb::new(prior.clone(), GRAPH_NOISE);
    Ok(on_graphs(graphs)?
        .compare("SpectralUcb", policy, |env, truth| policy(env, truth)?.with_fixed_prior())?
        .rows)
}

/// By this horizon the coverage has had every point tried, as a blind policy has.
fn long_run() -> Result<Vec<Row>> {
    let (kernel, family) = (Matern::five_halves(0.1)?, Family::gaussian(1.0)?);
    let case = Case::new("N = 50, σ = 1, 10⁶ rounds", (8, 1_000_000), |rng| {
        draw_on_points((50, 1), &kernel, family, rng)
    });
    Ok((case.in_random_units().blind_on_arms(|_, _| (50, family))?)
        .enter("GpUcb", |_, [_, shown]| GpUcb::auto(shown.clone()))?
        .rows)
}

/// A bump at a random place on a line, where the rate rises from 0.1% to 0.4%.
fn clicks() -> Result<Vec<Row>> {
    const ARMS: usize = 40;
    let case = Case::new("clicks of 0.1% to 0.4%", (10, 500_000), |rng| {
        let centre = rng.random_range(0.0..ARMS as f64);
        let rate = |arm| 0.001 + 0.003 * (-((arm as f64 - centre) / 6.0).powi(2)).exp();
        Ok((Arms::new((0..ARMS).map(rate).collect::<Vec<_>>(), Family::Bernoulli)?, ()))
    });
    Ok((case.blind_on_arms(|_, _| (ARMS, Family::Bernoulli))?)
        .enter("GpUcb", |_, _| GpUcb::auto(Region::unit(1)?.grid(ARMS)?))?
        .enter("SpectralUcb", |_, _| SpectralUcb::auto(Graph::line(ARMS)?))?
        .rows)
}
