//! The set-up of `references/contextual.csv`: how often a default stays on a wrong arm.

use crate::evidence::Evidence;
use manyarms::Result;
use manyarms::contextual::{FastCb, LogisticUcb, SparseGpUcb, SquareCb};
use manyarms::env::Classification;
use manyarms::glm::{GlmUcb, Link};
use manyarms::harness::Experiment;
use manyarms::linear::LinUcb;
use manyarms::model::LogisticModel;
use manyarms::rand::{Rng, RngExt};

const ROUNDS: usize = 2000;
const RUNS: usize = 2000;

/// Two equally likely contexts, each of which has its own label 80% of the time.
fn two_contexts(rng: &mut dyn Rng) -> Result<Classification> {
    let sides: Vec<bool> = (0..ROUNDS).map(|_| rng.random()).collect();
    let labels = sides.iter().map(|&side| usize::from(side == rng.random_bool(0.8))).collect();
    let contexts = sides.into_iter().map(f64::from).collect();
    Classification::new(contexts, labels, vec!["a".into(), "b".into()])?.with_clicks(0.3, 0.05)
}

pub fn check(evidence: &mut Evidence) -> Result<()> {
    evidence.measure("percentage of stuck runs", |policies| {
        let report = Experiment::random(|rng| two_contexts(rng))
            .policy("logistic-ucb", LogisticUcb::new(2, 1)?)
            .policy("kernel-ucb", SparseGpUcb::clicks(2, 1)?)
            .policy("kernel-ucb for real rewards", SparseGpUcb::real(2, 1)?)
            .policy("fastcb", FastCb::new(LogisticModel::new(2, 1)?)?)
            .policy("squarecb", SquareCb::new(LogisticModel::new(2, 1)?)?)
            .policy("glm-ucb", GlmUcb::disjoint(2, 1, Link::Logistic)?)
            .policy("linucb-auto", LinUcb::disjoint(2, 1)?)
            .only(policies)?
            .horizon(ROUNDS as u64)
            .runs(RUNS)
            .seed(1)
            .run()?;
        // The best policy is wrong in 20% of the rounds, and one that is stuck in a context in 50%.
        let is_stuck = |mistakes: &&f64| **mistakes > 0.35 * ROUNDS as f64;
        let percentage = |name: &String| {
            let stuck = report.regret(name)?.values().iter().filter(is_stuck).count();
            Ok((name.clone(), 100.0 * stuck as f64 / RUNS as f64))
        };
        policies.iter().map(percentage).collect()
    })
}
