//! Learning to rank from clicks, with the asymptotic lower bound on the plot.

mod common;

use clap::Parser;
use common::{Defaults, Race};
use manyarms::env::Cascade;
use manyarms::harness::Experiment;
use manyarms::ranking::{
    CascadeKlUcb, CascadeThompson, CascadeUcb1, Pie, Rba, SlottedKlUcb, SlottedUcb,
};
use manyarms::space::PositionRewards;
use manyarms::{Result, bounds, data};
use std::path::PathBuf;
use std::process::ExitCode;

/// Races policies that show a list to users who read it from the top and leave at the first click.
///
/// Policies: cascade-thompson, pie, pie-first, pie-last, slotted-klucb, slotted-ucb, cascade-klucb,
/// cascade-ucb1, rba. With no items given there are 40, with chances of a click 0.55 (1 - i/40).
#[derive(Parser)]
struct Options {
    /// Each item's chance of a click when it is read
    #[arg(long, value_name = "P,Q", value_delimiter = ',', conflicts_with = "arms")]
    means: Option<Vec<f64>>,
    /// A CSV file with an item in each row
    #[arg(long, value_name = "FILE", requires = "column")]
    arms: Option<PathBuf>,
    /// The file's column of chances
    #[arg(long, value_name = "NAME", requires = "arms")]
    column: Option<String>,
    /// The length of a list, when a click pays 1 in every slot
    #[arg(long, value_name = "L", default_value_t = 4)]
    slots: usize,
    /// What a click pays in each slot, from the top, in place of --slots
    #[arg(long, value_name = "R,S", value_delimiter = ',', conflicts_with = "slots")]
    rewards: Option<Vec<f64>>,
    #[command(flatten)]
    race: Race,
}

fn main() -> ExitCode {
    let policies = "cascade-thompson,pie,slotted-klucb,slotted-ucb,rba";
    common::main_with(Defaults { horizon: 20_000, runs: 50, policies }, run)
}

fn run(options: Options) -> Result<()> {
    let means = match (options.means, options.arms.zip(options.column)) {
        (Some(means), _) => means,
        (_, Some((file, column))) => data::read_means(file, &column)?,
        _ => (0..40).map(|item| 0.55 * (1.0 - f64::from(item) / 40.0)).collect(),
    };
    let rewards = match options.rewards {
        Some(rewards) => PositionRewards::new(rewards)?,
        None => PositionRewards::constant(options.slots)?,
    };
    let users = Cascade::new(means, rewards.clone())?;
    let (items, slots) = (users.items(), rewards.slots());
    let bound = bounds::ranking(users.means(), rewards.as_slice());

    let pie = || Pie::new(items, &rewards);
    let mut experiment = Experiment::new(users)
        .title(format!(
            "Lists of {slots} from {items} items, read from the top until the first click"
        ))
        .policy_with("cascade-thompson", |_| CascadeThompson::new(items, &rewards))
        .policy_with("pie", |_| pie())
        .policy_with("pie-first", |_| pie()?.with_slot(0))
        .policy_with("pie-last", |_| pie()?.with_slot(slots - 1))
        .policy_with("slotted-klucb", |_| SlottedKlUcb::new(items, slots))
        .policy_with("slotted-ucb", |_| SlottedUcb::new(items, slots))
        .policy_with("cascade-klucb", |_| CascadeKlUcb::new(items, slots)?.theory())
        .policy_with("cascade-ucb1", |_| CascadeUcb1::new(items, slots)?.theory())
        .policy_with("rba", |_| Rba::new(items, slots));
    let note = match bound {
        Ok(bound) => {
            experiment = experiment.reference("lower bound (asymptotic)", bound.curve());
            format!("The asymptotic lower bound is {:.2} ln T.", bound.constant())
        }
        Err(cause) => format!("No lower bound is drawn: {cause}."),
    };
    options.race.run(experiment)?;
    common::print(note);
    Ok(())
}
