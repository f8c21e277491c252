//! Learning the quickest route, from each link's delay or from the whole route's alone.

mod common;

use clap::Parser;
use common::{Defaults, Race};
use manyarms::combinatorial::{CombThompson, CombUcb, Escb};
use manyarms::env::{SemiBandit, TotalOnly};
use manyarms::harness::Experiment;
use manyarms::linear::{LinTs, LinUcb};
use manyarms::mab::{Imed, Ucb};
use manyarms::rand::{Rng, RngExt};
use manyarms::space::{Oracle, ShortestPath};
use manyarms::{Error, Result};
use std::process::ExitCode;

/// Races policies for the quickest way across a square grid, by steps right or down. Each run draws
/// the links' mean delays uniformly from [0.1, 0.9].
///
/// Policies that see each link's delay: combucb, thompson, escb. With --total-only: linucb, lints,
/// and ucb, which takes each route for an unrelated arm.
#[derive(Parser)]
struct Options {
    /// Nodes along a side. Past 11 the routes are too many for escb and --total-only
    #[arg(long, value_name = "N", default_value_t = 5)]
    side: usize,
    /// Make delays normal with this deviation [default: delays of 0 or 1]
    #[arg(long, value_name = "SD")]
    noise: Option<f64>,
    /// Show the policies only the whole route's delay
    #[arg(long)]
    total_only: bool,
    #[command(flatten)]
    race: Race,
}

fn main() -> ExitCode {
    common::main_with(Defaults { horizon: 10_000, runs: 50, policies: "all" }, run)
}

fn run(Options { side, noise, total_only, race }: Options) -> Result<()> {
    if !(2..=1000).contains(&side) {
        return Err(Error::invalid("--side", side, "from 2 to 1000"));
    }
    let grid = ShortestPath::grid(side, side)?;
    let network = |rng: &mut dyn Rng| {
        let means: Vec<f64> = (0..grid.items()).map(|_| rng.random_range(0.1..0.9)).collect();
        match noise {
            Some(noise) => SemiBandit::gaussian(grid.clone(), means, noise),
            None => SemiBandit::bernoulli(grid.clone(), means),
        }
    };
    let title = format!("The quickest route across a {side} × {side} grid");

    if total_only {
        let noise = noise.unwrap_or(0.5) * (grid.max_size() as f64).sqrt();
        let experiment = Experiment::random(|rng| TotalOnly::new(network(rng)?))
            .title(title + ", seeing only its total delay")
            .policy_with("linucb", |env| LinUcb::new(env.features().clone()))
            .policy_with("lints", |env| LinTs::new(env.features().clone()))
            .policy_with("imed", |env| Imed::gaussian(env.actions().len(), noise))
            .policy_with("ucb", |env| Ucb::gaussian(env.actions().len(), noise));
        return race.run(experiment).map(drop);
    }
    let experiment = Experiment::random(network)
        .title(title + ", seeing each link's delay")
        .policy_with("combucb", |_| match noise {
            Some(noise) => CombUcb::gaussian(grid.clone(), noise),
            None => CombUcb::new(grid.clone()),
        })
        .policy_with("thompson", |_| match noise {
            Some(noise) => CombThompson::gaussian(grid.clone(), noise),
            None => CombThompson::new(grid.clone()),
        })
        .policy_with("escb", |_| match noise {
            Some(noise) => Escb::gaussian(grid.clone(), noise),
            None => Escb::new(grid.clone()),
        });
    race.run(experiment).map(drop)
}
