//! What a graph buys: spectral policies against ones that ignore it.

mod common;

use clap::Parser;
use common::{Defaults, Race, print};
use manyarms::data::read_graph;
use manyarms::env::Gaussian;
use manyarms::harness::Experiment;
use manyarms::mab::{Imed, Thompson, Uniform};
use manyarms::model::GraphPrior;
use manyarms::nalgebra::DVector;
use manyarms::space::{Graph, Region};
use manyarms::spectral::{SpectralEliminator, SpectralTs, SpectralUcb};
use manyarms::{Error, Result};
use std::path::PathBuf;
use std::process::ExitCode;

/// Looks for the node of largest value, with and without the help of the graph. With no files, it
/// plays hills on a 40 × 40 grid.
///
/// The spectral policies are told nothing but the graph, unless --scale or --regulariser is given.
/// They then start from the noise, and from a prior with the values' mean and the covariance
/// scale² (L + λI)⁻¹.
///
/// Policies: imed, thompson, spectral-ucb, spectral-ts, spectral-eliminator, no-edges-ucb,
/// no-edges-ts, uniform
#[derive(Parser)]
struct Options {
    /// A CSV file of node,value
    #[arg(requires = "edges")]
    nodes: Option<PathBuf>,
    /// A file of source,target[,weight], with or without that header; white space may separate them
    edges: Option<PathBuf>,
    /// Standard deviation of a reward about its node's value
    #[arg(long, value_name = "SD", default_value_t = 0.1)]
    noise: f64,
    /// A stated prior's scale [default: the standard deviation of the values]
    #[arg(long, value_name = "X")]
    scale: Option<f64>,
    /// A stated prior's λ [default: 0.01]
    #[arg(long, value_name = "X")]
    regulariser: Option<f64>,
    /// Posterior deviations that an upper bound adds to the mean; it also fixes a stated prior
    #[arg(long, value_name = "X")]
    exploration: Option<f64>,
    #[command(flatten)]
    race: Race,
}

fn main() -> ExitCode {
    let policies = "imed,thompson,spectral-ucb,spectral-ts";
    common::main_with(Defaults { horizon: 1000, runs: 20, policies }, race)
}

fn race(options: Options) -> Result<()> {
    let Options { noise, exploration, ref race, .. } = options;
    let (graph, env) = instance(&options)?;
    let (nodes, values) = (graph.nodes(), DVector::from_column_slice(env.means()));
    let (mean, deviation) =
        (values.mean(), values.add_scalar(-values.mean()).norm() / (nodes as f64).sqrt());
    if values.min() == values.max() {
        return Err(Error::invalid("every node's value", values[0], "values that differ"));
    }
    let (edges, components) = (graph.edges().len(), graph.components());
    print(format_args!("Nodes: {nodes}, edges: {edges}, components: {components}"));
    let roughness = graph.smoothness(env.means())?;
    print(format_args!("Values: {mean:.4} ± {deviation:.4}, with f'Lf = {roughness:.4}\n"));

    let is_stated = options.scale.or(options.regulariser).is_some();
    let prior = |graph| {
        let prior = GraphPrior::new(graph, options.scale.unwrap_or(deviation))?;
        prior.with_mean(mean)?.with_regulariser(options.regulariser.unwrap_or(0.01))
    };
    let ucb = |graph| {
        let policy = match is_stated {
            true => SpectralUcb::new(prior(graph)?, noise)?,
            false => SpectralUcb::auto(graph)?,
        };
        exploration.into_iter().try_fold(policy, SpectralUcb::with_exploration)
    };
    let eliminator = |graph| {
        let policy = match is_stated {
            true => SpectralEliminator::new(prior(graph)?, noise)?,
            false => SpectralEliminator::auto(graph)?,
        };
        exploration.into_iter().try_fold(policy, SpectralEliminator::with_exploration)
    };
    // Factoring the graph is the costly part, so each run starts from a clone.
    let (with_graph, without) = (ucb(graph.clone())?, ucb(Graph::new(nodes, [])?)?);
    let problem = match options.nodes {
        Some(_) => format!("The best of {nodes} nodes in a graph of {edges} edges"),
        None => "Smooth hills on a 40 × 40 grid graph".into(),
    };
    let experiment = Experiment::new(env)
        .title(format!("{problem}, noise σ = {noise}"))
        .policy("uniform", Uniform::new(nodes)?)
        .policy_with("imed", |_| Imed::gaussian(nodes, noise))
        .policy_with("thompson", |_| Thompson::gaussian(nodes, noise))
        .policy_with("spectral-ucb", |_| Ok(with_graph.clone()))
        .policy_with("spectral-ts", |_| Ok(SpectralTs::from(with_graph.posterior().clone())))
        .policy_with("no-edges-ucb", |_| Ok(without.clone()))
        .policy_with("no-edges-ts", |_| Ok(SpectralTs::from(without.posterior().clone())))
        .policy_with("spectral-eliminator", |_| eliminator(graph.clone()));
    race.run(experiment).map(drop)
}

fn instance(options: &Options) -> Result<(Graph, Gaussian)> {
    if let (Some(nodes), Some(edges)) = (&options.nodes, &options.edges) {
        let data = read_graph(nodes, edges)?;
        return Ok((data.graph, Gaussian::new(data.values, options.noise)?));
    }
    let hills = |x: &[f64]| (7.0 * x[0]).sin() * (5.0 * x[1]).cos() + x[0] * x[1];
    let env = Gaussian::of_function(&Region::unit(2)?.grid(40)?, hills, options.noise)?;
    Ok((Graph::grid(40, 40)?, env))
}
