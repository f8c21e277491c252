//! The constant `c` of the asymptotic lower bound `c ln T`, for instances of any structure.

mod common;

use clap::Parser;
use manyarms::bounds::{self, LowerBound};
use manyarms::math::Family;
use manyarms::space::{Concave, Convex, Features, Graph, Metric};
#[cfg(feature = "graphs")]
use manyarms::space::{Matching, ShortestPath};
use manyarms::{Error, Result};
use serde::Deserialize;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Prints "id<TAB>constant" for each instance: regret grows at least like constant × ln T.
#[derive(Parser)]
#[command(after_help = "\
FILE is a JSON array of objects, each with an \"id\", a \"kind\" and that kind's fields:
  lai_robbins       family, means
  finite            family, means, alternatives (other vectors of means)
  lipschitz         family, means, positions, lipschitz
  unimodal          family, means, edges (pairs of arms, from 0)
  concave, convex   family, means, positions (increasing)
  linear_gaussian   arms (a vector each), theta, sigma
  ranking           means, rewards (from the top slot)
  paths             family, means (each edge's cost), edges (pairs of nodes), source, target
  matching          family, means (row by row), rows, columns
  graph_of_bandits  means (by arm, then user), weights (distances between users)
A family is \"bernoulli\", \"poisson\", \"exponential\", or \"gaussian\" with a \"sigma\".")]
struct Options {
    /// The instances [default: one built-in instance of each kind]
    file: Option<PathBuf>,
    /// Under each constant, list the actions to explore, with their plays per unit of ln T
    #[arg(long)]
    allocation: bool,
}

#[derive(Deserialize)]
struct Instance {
    id: String,
    #[serde(flatten)]
    problem: Problem,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Problem {
    LaiRobbins(Arms),
    Finite {
        #[serde(flatten)]
        arms: Arms,
        alternatives: Vec<Vec<f64>>,
    },
    Lipschitz {
        #[serde(flatten)]
        arms: Arms,
        positions: Vec<f64>,
        lipschitz: f64,
    },
    Unimodal {
        #[serde(flatten)]
        arms: Arms,
        edges: Vec<(usize, usize)>,
    },
    Concave(OnLine),
    Convex(OnLine),
    #[cfg(feature = "graphs")]
    Paths {
        #[serde(flatten)]
        items: Arms,
        edges: Vec<(usize, usize)>,
        source: usize,
        target: usize,
    },
    #[cfg(feature = "graphs")]
    Matching {
        #[serde(flatten)]
        items: Arms,
        rows: usize,
        columns: usize,
    },
    LinearGaussian {
        arms: Vec<Vec<f64>>,
        theta: Vec<f64>,
        sigma: f64,
    },
    Ranking {
        means: Vec<f64>,
        rewards: Vec<f64>,
    },
    GraphOfBandits {
        means: Vec<Vec<f64>>,
        weights: Vec<Vec<f64>>,
    },
}

#[derive(Deserialize)]
struct OnLine {
    #[serde(flatten)]
    arms: Arms,
    positions: Vec<f64>,
}

#[derive(Deserialize)]
struct Arms {
    means: Vec<f64>,
    #[serde(flatten)]
    law: Law,
}

#[derive(Deserialize)]
#[serde(tag = "family", rename_all = "snake_case")]
enum Law {
    Bernoulli,
    Gaussian { sigma: f64 },
    Poisson,
    Exponential,
}

impl Arms {
    fn family(&self) -> Result<Family> {
        match self.law {
            Law::Bernoulli => Ok(Family::Bernoulli),
            Law::Gaussian { sigma } => {
                Family::gaussian(sigma).map_err(|error| error.within("sigma"))
            }
            Law::Poisson => Ok(Family::Poisson),
            Law::Exponential => Ok(Family::Exponential),
        }
    }
}

const BUILT_IN: &str = r#"[
  {"id": "no-structure", "kind": "lai_robbins", "family": "bernoulli", "means": [0.3, 0.45, 0.6, 0.5, 0.35]},
  {"id": "finite", "kind": "finite", "family": "bernoulli", "means": [0.3, 0.45, 0.6, 0.5, 0.35],
   "alternatives": [[0.45, 0.7, 0.6, 0.3, 0.2], [0.3, 0.45, 0.6, 0.75, 0.6]]},
  {"id": "lipschitz", "kind": "lipschitz", "family": "bernoulli", "means": [0.3, 0.45, 0.6, 0.5, 0.35],
   "positions": [0, 0.25, 0.5, 0.75, 1], "lipschitz": 0.6},
  {"id": "unimodal", "kind": "unimodal", "family": "bernoulli", "means": [0.3, 0.45, 0.6, 0.5, 0.35],
   "edges": [[0, 1], [1, 2], [2, 3], [3, 4]]},
  {"id": "linear", "kind": "linear_gaussian", "arms": [[1, 0], [0, 1], [0.98, 0.05]], "theta": [1, 0], "sigma": 1},
  {"id": "ranking", "kind": "ranking", "means": [0.3, 0.45, 0.6, 0.5, 0.35], "rewards": [1, 0.8]},
  {"id": "two-users", "kind": "graph_of_bandits", "means": [[0.6, 0.58], [0.4, 0.43]], "weights": [[0, 0.05], [0.05, 0]]},
  {"id": "concave", "kind": "concave", "family": "bernoulli", "means": [0.3, 0.45, 0.6, 0.5, 0.35],
   "positions": [0, 0.25, 0.5, 0.75, 1]},
  {"id": "convex", "kind": "convex", "family": "bernoulli", "means": [0.6, 0.4, 0.3, 0.35, 0.5],
   "positions": [0, 0.25, 0.5, 0.75, 1]}
]"#;

/// The instances that need the feature `graphs`.
const ON_GRAPHS: &str = r#"[
  {"id": "paths", "kind": "paths", "family": "bernoulli", "means": [0.2, 0.6, 0.5, 0.4, 0.1],
   "edges": [[0, 1], [1, 3], [0, 2], [2, 3], [1, 2]], "source": 0, "target": 3},
  {"id": "matching", "kind": "matching", "family": "bernoulli", "means": [0.9, 0.5, 0.3, 0.4, 0.8, 0.6],
   "rows": 2, "columns": 3}
]"#;

fn main() -> ExitCode {
    common::main(|Options { file, allocation }| {
        let instances = match file {
            Some(path) => read(&path)?,
            None => built_in().map_err(Error::other)?,
        };
        // Nothing is printed unless every instance is sound.
        let lines = instances.iter().map(|Instance { id, problem }| {
            let id: String = id.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
            let bound = solve(problem, allocation).map_err(|error| error.within(&id))?;
            Ok(format!("{id}\t{bound}"))
        });
        lines.collect::<Result<Vec<_>>>()?.into_iter().for_each(common::print);
        Ok(())
    })
}

fn built_in() -> serde_json::Result<Vec<Instance>> {
    let mut instances: Vec<Instance> = serde_json::from_str(BUILT_IN)?;
    if cfg!(feature = "graphs") {
        instances.append(&mut serde_json::from_str(ON_GRAPHS)?);
    }
    Ok(instances)
}

fn read(path: &Path) -> Result<Vec<Instance>> {
    let text = std::fs::read_to_string(path).map_err(|cause| Error::io(path, cause))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|cause| Error::file(path, None, cause))
}

fn solve(problem: &Problem, allocation: bool) -> Result<String> {
    let bound = match problem {
        Problem::LaiRobbins(arms) => bounds::lai_robbins(&arms.means, arms.family()?),
        Problem::Finite { arms, alternatives } => {
            bounds::graves_lai(&arms.means, alternatives, arms.family()?)
        }
        Problem::Lipschitz { arms, positions, lipschitz } => {
            bounds::lipschitz(&arms.means, &Metric::line(positions)?, *lipschitz, arms.family()?)
        }
        Problem::Unimodal { arms, edges } => {
            let graph = Graph::new(arms.means.len(), edges.iter().copied())?;
            bounds::unimodal(&arms.means, &graph, arms.family()?)
        }
        Problem::Concave(OnLine { arms, positions }) => {
            bounds::structured(&arms.means, &Concave::new(positions)?, arms.family()?)
        }
        Problem::Convex(OnLine { arms, positions }) => {
            bounds::structured(&arms.means, &Convex::new(positions)?, arms.family()?)
        }
        #[cfg(feature = "graphs")]
        Problem::Paths { items, edges, source, target } => {
            let last = edges.iter().fold(*source.max(target), |last, &(a, b)| last.max(a).max(b));
            let paths = ShortestPath::new(last.saturating_add(1), &edges[..], *source, *target)?;
            let bound = bounds::combinatorial(&items.means, &paths, items.family()?)?;
            return Ok(describe(&bound, allocation));
        }
        #[cfg(feature = "graphs")]
        Problem::Matching { items, rows, columns } => {
            let matchings = Matching::new(*rows, *columns)?;
            let bound = bounds::combinatorial(&items.means, &matchings, items.family()?)?;
            return Ok(describe(&bound, allocation));
        }
        Problem::LinearGaussian { arms, theta, sigma } => {
            bounds::linear_gaussian(&Features::from_rows(arms)?, theta, *sigma)
        }
        Problem::Ranking { means, rewards } => {
            return Ok(describe(&bounds::ranking(means, rewards)?, allocation));
        }
        Problem::GraphOfBandits { means, weights } => {
            return Ok(describe(
                &bounds::graph_of_bandits(means, &Metric::new(weights)?)?,
                allocation,
            ));
        }
    };
    Ok(describe(&bound?, allocation))
}

fn describe(bound: &LowerBound<impl Debug>, allocation: bool) -> String {
    let mut text = rounded(bound.constant());
    for (action, &plays) in bound.actions().iter().zip(bound.allocation()) {
        if allocation && plays > 0.0 {
            text += &format!("\n\t{action:?}\t{}", rounded(plays));
        }
    }
    text
}

/// To ten significant digits.
fn rounded(value: f64) -> String {
    format!("{:?}", format!("{value:.9e}").parse().unwrap_or(value))
}
