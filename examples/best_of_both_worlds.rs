//! UCB, Exp3 and Tsallis-INF in two worlds: stochastic arms, and a table that defeats UCB.
//!
//! On the stochastic arms, arm 0 is the best by a fixed gap. In the table it starts as the worst,
//! while all rewards are low; then all turn high, and it leads by that gap. UCB trusts the low figure
//! that it measured, and never goes back. Tsallis-INF does well in both worlds.

mod common;

use clap::Parser;
use common::{Defaults, Race};
use manyarms::env::{Bernoulli, RewardTable};
use manyarms::harness::Experiment;
use manyarms::mab::{Exp3, TsallisInf, Ucb};
use manyarms::rand::{Rng, RngExt};
use manyarms::{Environment, Result};
use std::process::ExitCode;

const ARMS: usize = 4;
const GAP: f64 = 0.125;

/// Races UCB, Exp3 and Tsallis-INF on stochastic arms and on an adversarial table. The first
/// race's results go in the output folder, and the second's in its subfolder "adversarial".
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    race: Race,
}

fn main() -> ExitCode {
    let defaults = Defaults { horizon: 50_000, runs: 50, policies: "all" };
    common::main_with(defaults, |Options { race }| {
        let adversarial = Race { out: race.out.join("adversarial"), ..race.clone() };
        let rounds = race.horizon as usize;
        let arms =
            Bernoulli::new(std::array::from_fn::<_, ARMS, _>(|arm| mean(arm, 0.5 - GAP / 2.0)))?;
        let title = format!("{ARMS} Bernoulli arms, of which the best leads by {GAP}");
        let first = race.prepare(enter(Experiment::new(arms).title(title))?)?;
        let tables = Experiment::random(|rng| table(rounds, rng)).title(format!(
            "{ARMS} adversarial arms: the best is the worst for the first 2% of rounds"
        ));
        let second = adversarial.prepare(enter(tables)?)?;

        // The table goes first, since a horizon may be too long to tabulate.
        let on_table = second.run()?;
        race.publish(&first.run()?)?;
        common::print("");
        adversarial.publish(&on_table)
    })
}

fn mean(arm: usize, base: f64) -> f64 {
    if arm == 0 { base + GAP } else { base }
}

fn table(rounds: usize, rng: &mut dyn Rng) -> Result<RewardTable> {
    RewardTable::from_fn(rounds, ARMS, |round, arm| {
        let opening = if arm == 0 { 0.0 } else { 0.25 };
        f64::from(rng.random_bool(if round < rounds / 50 { opening } else { mean(arm, 1.0 - GAP) }))
    })
}

fn enter<'a, E>(experiment: Experiment<'a, E>) -> Result<Experiment<'a, E>>
where
    E: Environment<Context = (), Action = usize, Feedback = f64> + 'a,
{
    Ok(experiment
        .policy("ucb1", Ucb::new(ARMS)?)
        .policy("ucb", Ucb::hoeffding(ARMS)?)
        .policy("exp3", Exp3::new(ARMS)?)
        .policy("tsallis-inf", TsallisInf::new(ARMS)?))
}
