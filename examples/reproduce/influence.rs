//! The set-ups of `references/influence.csv`: `Bare` against policies that see only a set's size.

use crate::evidence::Evidence;
use crate::rivals;
use manyarms::env::Influence;
use manyarms::harness::Experiment;
use manyarms::mab::{Imed, Thompson};
use manyarms::rand::Rng;
use manyarms::space::Graph;
use manyarms::spectral::Bare;
use manyarms::{Policy, Result};

const NODES: usize = 500;
const HORIZON: u64 = 20_000;

type RandomGraph = fn(&mut dyn Rng) -> Result<Graph>;

pub fn check(evidence: &mut Evidence) -> Result<()> {
    let even: RandomGraph = |rng| Graph::erdos_renyi(NODES, 0.02, rng);
    let hubs: RandomGraph = |rng| Graph::preferential_attachment(NODES, 3, rng);
    for (setup, graph, probability) in [
        ("Erdős–Rényi 0.8", even, 0.8),
        ("preferential attachment 0.8", hubs, 0.8),
        ("preferential attachment 0.1", hubs, 0.1),
    ] {
        rivals::race(evidence, setup, (&["Bare"], &["IMED", "Thompson"]), || {
            Ok(Experiment::random(move |rng| Influence::new(&graph(rng)?, probability))
                .policy("Bare", Bare::new(NODES, HORIZON)?)
                .policy("IMED", SizeOnly(Imed::poisson(NODES)?))
                .policy("Thompson", SizeOnly(Thompson::poisson(NODES)?))
                .horizon(HORIZON)
                .runs(200))
        })?;
    }
    Ok(())
}

/// A `K`-armed policy that is told how many nodes were influenced, but not which.
#[derive(Clone)]
struct SizeOnly<P>(P);

impl<P: Policy<Context = (), Action = usize, Feedback = f64>> Policy for SizeOnly<P> {
    type Context = ();
    type Action = usize;
    type Feedback = Vec<usize>;

    fn select(&mut self, _: &(), rng: &mut dyn Rng) -> Result<usize> {
        self.0.select(&(), rng)
    }

    fn update(&mut self, _: &(), node: &usize, influenced: &Vec<usize>) -> Result<()> {
        self.0.update(&(), node, &(influenced.len() as f64))
    }
}
