//! Plays a labelled CSV file as a contextual bandit.

mod common;

use clap::Parser;
use common::{ALL_ROWS, Defaults, Race};
use manyarms::Error;
use manyarms::adapt::IgnoreContext;
use manyarms::contextual::{FastCb, LogisticUcb, SparseGpUcb};
use manyarms::data::ClassificationFile;
use manyarms::harness::Experiment;
use manyarms::linear::{LinTs, LinUcb};
use manyarms::mab::{Thompson, Uniform};
use manyarms::model::LogisticModel;
use std::path::PathBuf;
use std::process::ExitCode;

/// See `data/digits.md` for its credit.
const DIGITS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/digits.csv");

/// Plays a labelled CSV file as a contextual bandit: each row is a round and each class an arm.
/// Regret is the number of mistakes, and without --clicks the mean reward is the accuracy.
#[derive(Parser)]
struct Options {
    /// A CSV file with a header [default: handwritten digits, by Alpaydin and Kaynak]
    file: Option<PathBuf>,
    /// The column of labels
    #[arg(long, value_name = "NAME", default_value = "label")]
    label: String,
    /// Show the rows in the file's order, instead of shuffling them for each run
    #[arg(long)]
    keep_order: bool,
    /// The chances that the right class and a wrong one pay, as in 0.3,0.05. Regret still counts mistakes
    #[arg(long, value_name = "RIGHT,WRONG", value_delimiter = ',')]
    clicks: Vec<f64>,
    /// Columns to take as categories, even where they hold numbers or many different values
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    categorical: Vec<String>,
    /// Columns to leave out
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    ignore: Vec<String>,
    #[command(flatten)]
    race: Race,
}

fn main() -> ExitCode {
    let defaults = Defaults { horizon: ALL_ROWS, runs: 10, policies: "all" };
    common::main_with(
        defaults,
        |Options { file, label, keep_order, clicks, categorical, ignore, mut race }| {
            let file = ClassificationFile::new(file.unwrap_or(DIGITS.into()), &label);
            let env = file.categorical(categorical).ignoring(ignore).read()?;
            let env = if keep_order { env.in_order() } else { env };
            let env = match clicks[..] {
                [] => env,
                [right, wrong] => env.with_clicks(right, wrong)?,
                _ => return Err(Error::other("--clicks takes two chances, as in 0.3,0.05")),
            };
            let (rows, arms, dimension) = (env.rows(), env.classes().len(), env.dimension());
            race.horizon = race.horizon.min(rows as u64);
            let experiment = Experiment::new(env)
                .title(format!("Labelled data: {rows} rows, {arms} classes, {dimension} features"))
                .policy_with("linucb", |_| {
                    LinUcb::disjoint(arms, dimension)?.with_exploration(1.0)?.with_regulariser(1.0)
                })
                .policy_with("linucb-auto", |_| LinUcb::disjoint(arms, dimension))
                .policy_with("lints", |_| LinTs::disjoint(arms, dimension))
                .policy_with("logistic-ucb", |_| LogisticUcb::new(arms, dimension))
                .policy_with("fastcb", |_| FastCb::new(LogisticModel::new(arms, dimension)?))
                .policy_with("kernel-ucb", |_| SparseGpUcb::clicks(arms, dimension))
                .policy_with("thompson", |_| Thompson::bernoulli(arms).map(IgnoreContext::new))
                .policy_with("uniform", |_| Uniform::new(arms).map(IgnoreContext::new));
            race.run(experiment).map(drop)
        },
    )
}
