//! The results of an experiment.

mod csv;
mod files;
mod interval;
mod merge;
mod plots;
mod setup;
mod summary;
mod table;
mod tally;
mod track;

pub(super) use setup::{Setup, Shard, check_figure, check_metric_name, check_names, unknown};
pub use summary::{Curve, Summary};
pub(super) use tally::Tally;

use super::checkpoints::checkpoints;
use crate::{Description, Error, Result};
use interval::ROUND_OFF;
use std::collections::BTreeSet;
use track::Track;

/// The results of an [`Experiment`](super::Experiment), or of one shard of it.
///
/// It displays as a table, and [`save`](Self::save) writes it as CSV files and a plot. Asking for
/// an unknown policy or metric is an error that lists the known ones.
#[derive(Clone, Debug)]
pub struct Report {
    setup: Setup,
    shard: Shard,
    /// One for each of the set-up's policies.
    tallies: Vec<Tally>,
    /// Named points `(round, value)`.
    references: Vec<(String, Vec<(f64, f64)>)>,
    /// The checkpoints, up to the end of the longest run.
    rounds: Vec<u64>,
}

saved! {
    Report as "Report" {
        setup: Setup,
        shard: Shard,
        tallies: Vec<Tally>,
        references: Vec<(String, Vec<(f64, f64)>)>,
    }
    adding {
        descriptions: Vec<Description> = |report| {
            report.tallies.iter().map(|tally| tally.description.as_ref()).collect::<Option<Vec<_>>>()
        }
    }
    restore {
        let mut tallies = tallies;
        for (tally, description) in tallies.iter_mut().zip(descriptions.into_iter().flatten()) {
            tally.add_description(description);
        }
        Ok(Self { references, ..Self::new(setup, shard, tallies)? })
    }
}

impl Report {
    pub(super) fn new(setup: Setup, shard: Shard, tallies: Vec<Tally>) -> Result<Self> {
        setup.check(shard)?;
        let is_sound = |tally: &Tally| tally.is_sound(shard.runs(setup.runs), setup.horizon);
        if tallies.len() != setup.policies.len() || !tallies.iter().all(is_sound) {
            return Err(Error::other("the report's figures do not fit its policies and runs"));
        }
        let played = tallies.iter().flat_map(|tally| &tally.rounds).max();
        let Some(&longest) = played.filter(|&&rounds| rounds > 0) else {
            return Err(Error::other("the environment ended before its first round"));
        };
        let mut rounds = checkpoints(setup.horizon);
        rounds.retain(|&round| round < longest);
        rounds.push(longest);
        Ok(Self { setup, shard, tallies, references: Vec::new(), rounds })
    }

    pub(super) fn with_references(
        self,
        curves: impl Iterator<Item = (String, impl Fn(f64) -> f64)>,
    ) -> Self {
        let rounds = self.rounds.iter().map(|&round| round as f64);
        let sampled = curves.map(|(name, curve)| {
            let points = rounds.clone().map(|round| (round, curve(round)));
            (name, points.filter(|(_, value)| value.is_finite()).collect())
        });
        Self { references: sampled.collect(), ..self }
    }

    /// The policies' names, in the order in which they were entered.
    pub fn policies(&self) -> impl Iterator<Item = &str> {
        self.setup.policies.iter().map(String::as_str)
    }

    /// What a policy [said of itself](crate::Policy::describe). A setting that differs between its runs
    /// reads "varies by run". A report saved by release 0.1 has no descriptions.
    pub fn description(&self, policy: &str) -> Result<Option<&Description>> {
        Ok(self.tally(policy)?.description.as_ref())
    }

    /// The names of the metrics that observers recorded, in alphabetical order.
    pub fn metrics(&self) -> impl Iterator<Item = &str> {
        let names = self.tallies.iter().flat_map(|tally| tally.metrics.keys());
        names.map(String::as_str).collect::<BTreeSet<_>>().into_iter()
    }

    /// The number of runs of each policy: in a shard, of its slice alone.
    pub fn runs(&self) -> usize {
        self.shard.runs(self.setup.runs).len()
    }

    /// The rounds in the longest run: the experiment's horizon, unless the environment ended sooner.
    pub fn horizon(&self) -> u64 {
        self.rounds[self.rounds.len() - 1]
    }

    /// What regret was measured against, in the environment's words.
    pub fn comparator(&self) -> &str {
        &self.setup.comparator
    }

    /// A policy's cumulative regret at the end of a run.
    pub fn regret(&self, policy: &str) -> Result<Summary> {
        Ok(summary(&self.tally(policy)?.regret).among(self.tallies.len()))
    }

    /// A policy's mean reward per round.
    pub fn reward(&self, policy: &str) -> Result<Summary> {
        Ok(Summary::of(self.tally(policy)?.rewards.clone()).among(self.tallies.len()))
    }

    /// A metric of a policy at the end of a run.
    pub fn metric(&self, policy: &str, metric: &str) -> Result<Summary> {
        Ok(summary(self.track(policy, metric)?).among(self.tallies.len()))
    }

    /// The regret of `policy` less that of `baseline`, run by run.
    ///
    /// Both met the same instances and contexts, so what those add to the spread cancels. If its
    /// [`interval`](Summary::interval) lies below 0, `policy` is the better. The intervals of all
    /// pairs hold together, so either policy may be picked after looking at the results.
    pub fn difference(&self, policy: &str, baseline: &str) -> Result<Summary> {
        Ok(self.paired(self.tally(policy)?, self.tally(baseline)?))
    }

    /// The mean processor time of a round of a policy, in seconds, with the environment's share and
    /// the observers', but without building either side.
    ///
    /// It is the time of the thread that plays the run. Waiting does not count, be it for a core, a
    /// file or another thread.
    pub fn seconds_per_round(&self, policy: &str) -> Result<f64> {
        self.tally(policy).map(seconds_per_round)
    }

    /// A policy's cumulative regret as the rounds go by.
    pub fn regret_curve(&self, policy: &str) -> Result<Curve> {
        Ok(self.curve(&self.tally(policy)?.regret))
    }

    /// A metric of a policy as the rounds go by.
    pub fn metric_curve(&self, policy: &str, metric: &str) -> Result<Curve> {
        Ok(self.curve(self.track(policy, metric)?))
    }

    /// The regret of one policy less that of another, as one of all the pairs of the race.
    fn paired(&self, tally: &Tally, baseline: &Tally) -> Summary {
        let gap =
            |(&a, &b): (&f64, &f64)| if (a - b).abs() > ROUND_OFF * a.abs() { a - b } else { 0.0 };
        let gaps = tally.regret.finals.iter().zip(&baseline.regret.finals).map(gap);
        let policies = self.tallies.len();
        let mut difference = Summary::of(gaps.collect()).among(policies * (policies - 1) / 2);
        // Policies that tie in every run are taken to play alike.
        difference.is_constant = difference.values().iter().all(|&gap| gap == 0.0);
        difference
    }

    fn entries(&self) -> impl Iterator<Item = (&str, &Tally)> {
        self.policies().zip(&self.tallies)
    }

    fn descriptions(&self) -> impl Iterator<Item = (&str, &Description)> {
        self.entries().filter_map(|(name, tally)| Some((name, tally.description.as_ref()?)))
    }

    fn tally(&self, policy: &str) -> Result<&Tally> {
        let entry = self.entries().find(|(name, _)| *name == policy);
        entry.map(|(_, tally)| tally).ok_or_else(|| unknown("policy", policy, self.policies()))
    }

    fn track(&self, policy: &str, metric: &str) -> Result<&Track> {
        let metrics = &self.tally(policy)?.metrics;
        let known = metrics.keys().map(String::as_str);
        metrics.get(metric).ok_or_else(|| unknown("metric", metric, known).within(policy))
    }

    fn curve(&self, track: &Track) -> Curve {
        // The last point is the summary's, so that the two agree to the last bit.
        let (mut mean, mut se) = track.curve(self.rounds.len() - 1);
        let last = summary(track);
        mean.push(last.mean);
        se.push(last.se);
        Curve { rounds: self.rounds.clone(), mean, se }
    }
}

fn summary(track: &Track) -> Summary {
    Summary::of(track.finals.clone())
}

fn seconds_per_round(tally: &Tally) -> f64 {
    tally.seconds / tally.rounds.iter().map(|&rounds| rounds as f64).sum::<f64>().max(1.0)
}
