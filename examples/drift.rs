//! Stationary against forgetting and restarting policies, on means that change or on a file of rewards over time.

mod common;

use clap::{Parser, ValueEnum};
use common::{ALL_ROWS, Defaults, Race};
use manyarms::adapt::{Restarting, ScheduledRestarts};
use manyarms::env::{Comparator, Drifting};
use manyarms::harness::Experiment;
use manyarms::mab::*;
use manyarms::math::Family;
use manyarms::{Environment, Result, data};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::ExitCode;

/// Races stationary against forgetting and restarting policies. Without a file, three Bernoulli arms
/// change their means every 1,000 rounds, for 5,000 rounds, and oracle-klucb restarts at those rounds.
/// A second plot, adaptive.svg, leaves out the stationary policies.
#[derive(Parser)]
struct Options {
    /// A CSV file with a row of rewards for each round and a column for each arm; the policies are
    /// told the least and the greatest of them
    #[arg(value_name = "FILE")]
    rewards: Option<PathBuf>,
    /// Columns of the file that are not arms, such as the time
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "rewards")]
    skip: Vec<String>,
    /// The window in rounds; the discount is 1 - 1/N
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(2..))]
    memory: u32,
    /// What regret is measured against
    #[arg(long, value_enum, default_value_t = Against::EachRound)]
    against: Against,
    #[command(flatten)]
    race: Race,
}

#[derive(Clone, Copy, ValueEnum)]
enum Against {
    /// Each round's best arm
    EachRound,
    /// The best fixed arm in hindsight
    BestFixedArm,
}

const PHASES: [[f64; 3]; 5] =
    [[0.3, 0.5, 0.9], [0.3, 0.2, 0.9], [0.3, 0.2, 0.1], [0.7, 0.2, 0.1], [0.7, 0.5, 0.1]];

const STATIONARY: [&str; 3] = ["uniform", "klucb", "thompson"];

fn main() -> ExitCode {
    let defaults = Defaults { horizon: ALL_ROWS, runs: 100, policies: "all" };
    common::main_with(defaults, |Options { rewards, skip, memory, against, mut race }| {
        let comparator = match against {
            Against::EachRound => Comparator::EachRound,
            Against::BestFixedArm => Comparator::BestFixedArm,
        };
        let report = if let Some(path) = rewards {
            let skip: Vec<&str> = skip.iter().map(String::as_str).collect();
            let table = data::read_rewards(&path, &skip)?.with_comparator(comparator)?;
            race.horizon = race.horizon.min(table.rounds());
            let (arms, file) = (table.arms(), path.file_name().unwrap_or_default().display());
            let experiment = policies(race.horizon, arms, table.reward_range(), memory, table)?;
            race.run(experiment.title(format!("{arms} arms with the rewards of {file}")))
        } else {
            let starts = (0..5000).step_by(1000);
            let env = Drifting::piecewise(starts.clone().zip(PHASES), Family::Bernoulli)?;
            race.horizon = if race.horizon == ALL_ROWS { 5000 } else { race.horizon };
            let (arms, env) = (env.arms(), env.with_comparator(comparator)?);
            let oracle = ScheduledRestarts::new(KlUcb::bernoulli(arms)?, starts.skip(1))?;
            race.run(
                policies(race.horizon, arms, 0.0..=1.0, memory, env)?
                    .title("Three Bernoulli arms whose means change every 1,000 rounds")
                    .policy("oracle-klucb", oracle),
            )
        }?;
        // The policies that cannot adapt squash the others in the first plot.
        let adaptive: Vec<_> =
            report.policies().filter(|name| !STATIONARY.contains(name)).collect();
        if adaptive.is_empty() {
            return Ok(());
        }
        let close_up = report.clone().styled(&common::names::styles()).only(adaptive)?;
        close_up.plot().save(race.out.join("adaptive.svg"))
    })
}

fn policies<E>(
    horizon: u64,
    arms: usize,
    range: RangeInclusive<f64>,
    memory: u32,
    env: E,
) -> Result<Experiment<'static, E>>
where
    E: Environment<Context = (), Action = usize, Feedback = f64> + Clone + Sync + 'static,
{
    let (bounded, range) = (Family::Bernoulli, || range.clone());
    let thompson = Thompson::new(arms, bounded)?.with_reward_range(range())?;
    let imed = Imed::new(arms, bounded)?.with_reward_range(range())?;
    let mut experiment = Experiment::new(env)
        .policy("uniform", Uniform::new(arms)?)
        .policy("klucb", KlUcb::new(arms, bounded)?.with_reward_range(range())?)
        .policy("thompson", thompson.clone())
        .policy("restarting-imed", Restarting::new(imed, arms)?)
        .policy("restarting-thompson", Restarting::new(thompson, arms)?)
        .policy("glr-klucb", GlrKlUcb::new(arms, horizon)?.with_reward_range(range())?);
    let discount = 1.0 - 1.0 / f64::from(memory);
    for (kind, memory) in
        [("window", Memory::Window(memory as usize)), ("discounted", Memory::Discount(discount))]
    {
        let ucb = ForgettingUcb::new(arms, memory)?;
        let kl_ucb = ForgettingKlUcb::new(arms, bounded, memory)?;
        let thompson = ForgettingThompson::new(arms, bounded, memory)?;
        experiment = experiment
            .policy(format!("{kind}-ucb"), ucb.with_reward_range(range())?)
            .policy(format!("{kind}-klucb"), kl_ucb.with_reward_range(range())?)
            .policy(format!("{kind}-thompson"), thompson.with_reward_range(range())?);
    }
    Ok(experiment)
}
