//! What knowing that the means are Lipschitz buys, in regret and in where the plays go.

mod common;

use clap::Parser;
use common::{Defaults, Race, print};
use manyarms::Policy;
use manyarms::bounds::{self, LowerBound};
use manyarms::env::Arms;
use manyarms::harness::{Experiment, Plot, Report};
use manyarms::lipschitz::{CklUcb, Oslb, Poslb};
use manyarms::mab::{Imed, KlUcb};
use manyarms::math::Family::Bernoulli;
use manyarms::space::Metric;
use manyarms::structured::{Lipschitz, Ossb, StructuredImed};
use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::Mutex;

/// Races klucb and imed, which ignore the structure, against structured-imed, oslb, poslb and ossb (and
/// ckl-ucb on request) on Bernoulli arms whose means are Lipschitz. Plots their regret and their plays
/// of each arm beside the lower bound.
#[derive(Parser)]
struct Options {
    /// The means at evenly spaced points of [0, 1] [default: a tent of 17 arms from 0.55 to 0.8]
    #[arg(long, value_name = "P,Q", value_delimiter = ',')]
    means: Vec<f64>,
    /// The Lipschitz constant [default: the steepest slope of the means]
    #[arg(long, value_name = "L")]
    lipschitz: Option<f64>,
    #[command(flatten)]
    race: Race,
}

fn main() -> ExitCode {
    let defaults = Defaults {
        horizon: 10_000,
        runs: 100,
        policies: "klucb,imed,structured-imed,oslb,poslb,ossb",
    };
    common::main_with(defaults, |Options { mut means, lipschitz, race }| {
        if means.is_empty() {
            means = (0..17).map(|k| 0.8 - 0.5 * (f64::from(k) / 16.0 - 0.5).abs()).collect();
        }
        let (arms, metric) = (means.len(), Metric::evenly_spaced(means.len())?);
        let slopes = means.windows(2).map(|pair| (pair[1] - pair[0]).abs() * (arms - 1) as f64);
        let lipschitz = lipschitz.unwrap_or(slopes.fold(1e-9, f64::max));
        let blind = bounds::lai_robbins(&means, Bernoulli)?;
        let bound = bounds::lipschitz(&means, &metric, lipschitz, Bernoulli)?;

        let totals = Totals::default();
        let mut experiment = Experiment::new(Arms::new(&means, Bernoulli)?)
            .title(format!("{arms} Lipschitz arms, L = {lipschitz:.3}"))
            .reference("Lai–Robbins asymptote", blind.curve())
            .reference("Lipschitz asymptote", bound.curve());
        let entry = Entry { totals: &totals, horizon: race.horizon, arms };
        experiment = entry.enter(experiment, "klucb", KlUcb::bernoulli(arms)?);
        experiment = entry.enter(experiment, "imed", Imed::bernoulli(arms)?);
        let cones = Lipschitz::new(&metric, lipschitz, Bernoulli)?;
        experiment =
            entry.enter(experiment, "structured-imed", StructuredImed::new(cones.clone())?);
        experiment = entry.enter(experiment, "oslb", Oslb::bernoulli(&metric, lipschitz)?);
        experiment = entry.enter(experiment, "poslb", Poslb::bernoulli(&metric, lipschitz)?);
        experiment = entry.enter(experiment, "ckl-ucb", CklUcb::bernoulli(&metric, lipschitz)?);
        experiment = entry.enter(experiment, "ossb", Ossb::new(cones)?);
        let report = race.prepare(experiment)?.run()?;
        allocation_plot(&report, &totals, &means, &bound).save(race.out.join("allocation.svg"))?;
        race.publish(&report)?;
        let (with, without) = (bound.constant(), blind.constant());
        print(format_args!(
            "The lower bound is {with:.2} ln T, against {without:.2} ln T with no structure"
        ));
        Ok(())
    })
}

/// Each policy's plays of each arm, over all runs.
type Totals = Mutex<BTreeMap<&'static str, Vec<u64>>>;

#[derive(Clone, Copy)]
struct Entry<'a> {
    totals: &'a Totals,
    horizon: u64,
    arms: usize,
}

impl<'a> Entry<'a> {
    /// Enters a policy, with an observer that adds each run's plays to the totals.
    fn enter<P>(
        self,
        experiment: Experiment<'a, Arms>,
        name: &'static str,
        policy: P,
    ) -> Experiment<'a, Arms>
    where
        P: Policy<Context = (), Action = usize, Feedback = f64> + Clone + Sync + 'a,
    {
        let mut plays = vec![0; self.arms];
        experiment.policy_observed(
            name,
            move |_| Ok(policy.clone()),
            move |round, _| {
                plays[*round.action] += 1;
                if round.number == self.horizon {
                    let mut totals = self.totals.lock().expect("no observer panics");
                    let total = totals.entry(name).or_insert(vec![0; self.arms]);
                    total.iter_mut().zip(&plays).for_each(|(total, plays)| *total += plays);
                }
            },
        )
    }
}

/// Each suboptimal arm's plays over ln T.
fn allocation_plot(report: &Report, totals: &Totals, means: &[f64], bound: &LowerBound) -> Plot {
    let best = means.iter().copied().fold(0.0, f64::max);
    let suboptimal = || (0..means.len()).filter(|&arm| means[arm] < best);
    let unit = report.runs() as f64 * (report.horizon() as f64).ln().max(1.0);
    let totals = totals.lock().expect("no observer panics");
    let mut plot = Plot::new("arm", "plays / ln T")
        .title("Where the exploration goes")
        .note("Means over the runs; the best arms and allocations of 0 are left out")
        .log_y();
    for policy in report.policies() {
        let rate = |arm: usize| (arm as f64, totals[policy][arm] as f64 / unit);
        plot = plot.line(policy, suboptimal().map(rate));
    }
    let wanted = |arm: usize| (arm as f64, bound.allocation()[arm]);
    plot.points("the bound's allocation", suboptimal().map(wanted))
}
