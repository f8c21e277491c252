//! Optimistic planning in an episodic MDP.

mod common;

use clap::Parser;
use common::{Defaults, Race};
use manyarms::Result;
use manyarms::env::FiniteMdp;
use manyarms::harness::Experiment;
use manyarms::mdp::{LsviUcb, UcbVi};
use manyarms::space::MdpShape;
use std::process::ExitCode;

/// Races UCB-VI, which is told the rewards, and LSVI-UCB on RiverSwim or on random low-rank MDPs.
/// A round is one step, so the default horizon is 1,000 episodes of 20.
///
/// Policies: ucb-vi, lsvi-ucb, and each with -pooled, which is told that all steps are alike. With
/// --rank they use the MDP's features, and ucb-vi-tabular does not.
#[derive(Parser)]
struct Options {
    /// Number of states
    #[arg(long, value_name = "S", default_value_t = 6)]
    states: usize,
    /// Steps in an episode
    #[arg(long, value_name = "H", default_value_t = 20)]
    steps: usize,
    /// Draw for each run an MDP of this rank, with 4 actions and rewards of 0 or 1
    #[arg(long, value_name = "D")]
    rank: Option<usize>,
    #[command(flatten)]
    race: Race,
}

fn main() -> ExitCode {
    common::main_with(Defaults { horizon: 20_000, runs: 20, policies: "all" }, run)
}

fn run(Options { states, steps, rank, race }: Options) -> Result<()> {
    let experiment = match rank {
        None => Experiment::new(FiniteMdp::river_swim(states, steps)?)
            .title(format!("RiverSwim: {states} states, episodes of {steps} rounds")),
        Some(rank) => {
            let shape = MdpShape::new(states, 4, steps)?;
            Experiment::random(move |rng| {
                FiniteMdp::low_rank(shape, rank, rng).map(FiniteMdp::with_bernoulli_rewards)
            })
            .title(format!(
                "Random MDPs of rank {rank}: {states} states, episodes of {steps} rounds"
            ))
            .policy_with("ucb-vi-tabular", |mdp| UcbVi::tabular(mdp.shape(), mdp.rewards()))
        }
    };
    let experiment = experiment
        .policy_with("ucb-vi", ucb_vi)
        .policy_with("ucb-vi-pooled", |mdp| ucb_vi(mdp)?.pooled())
        .policy_with("lsvi-ucb", lsvi_ucb)
        .policy_with("lsvi-ucb-pooled", |mdp| lsvi_ucb(mdp)?.pooled());
    race.run(experiment).map(drop)
}

fn ucb_vi(mdp: &FiniteMdp) -> Result<UcbVi> {
    match mdp.features() {
        Some(features) => UcbVi::new(mdp.shape(), features, mdp.rewards()),
        None => UcbVi::tabular(mdp.shape(), mdp.rewards()),
    }
}

fn lsvi_ucb(mdp: &FiniteMdp) -> Result<LsviUcb> {
    match mdp.features() {
        Some(features) => LsviUcb::new(mdp.shape(), features),
        None => LsviUcb::tabular(mdp.shape()),
    }
}
