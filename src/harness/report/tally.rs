//! All that is kept of one policy's runs.

use super::track::Track;
use super::{check_figure, check_metric_name};
use crate::Description;
use crate::harness::Totals;
use std::collections::BTreeMap;
use std::ops::Range;

/// One policy's results over consecutive runs.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::harness) struct Tally {
    first: usize,
    /// For each run.
    pub(super) rounds: Vec<u64>,
    /// For each run, the mean over its rounds.
    pub(super) rewards: Vec<f64>,
    pub(super) regret: Track,
    pub(super) metrics: BTreeMap<String, Track>,
    pub(super) seconds: f64,
    /// What holds of the policy in all these runs. The report saves it, and an old one has none.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) description: Option<Description>,
}

impl Tally {
    pub fn starting_at(first: usize) -> Self {
        Self { first, ..Self::default() }
    }

    pub fn runs(&self) -> Range<usize> {
        self.first..self.first.saturating_add(self.rounds.len())
    }

    /// Adds the next run.
    pub fn push(
        &mut self,
        totals: Totals,
        regret: &[f64],
        metrics: impl Iterator<Item = (String, Vec<f64>)>,
        seconds: f64,
    ) {
        let earlier = self.runs();
        for (name, curve) in metrics {
            let track = self.metrics.entry(name).or_insert_with(|| Track::zero(earlier.clone()));
            track.push(earlier.end, &curve);
        }
        for track in self.metrics.values_mut().filter(|track| track.finals.len() == earlier.len()) {
            track.push(earlier.end, &[]);
        }
        self.regret.push(earlier.end, regret);
        self.rounds.push(totals.rounds);
        self.rewards.push(totals.reward / totals.rounds.max(1) as f64);
        self.seconds += seconds;
    }

    /// Takes note of the policy that plays further runs.
    pub fn add_description(&mut self, later: Description) {
        match &mut self.description {
            Some(description) => description.widen(&later),
            None => self.description = Some(later),
        }
    }

    /// Extends each policy's tally by the runs that follow.
    pub fn join_each(mut earlier: Vec<Self>, later: Vec<Self>) -> Vec<Self> {
        earlier.iter_mut().zip(later).for_each(|(tally, later)| tally.append(later));
        earlier
    }

    fn append(&mut self, mut later: Self) {
        let (earlier_runs, later_runs) = (self.runs(), later.runs());
        for name in later.metrics.keys() {
            self.metrics.entry(name.clone()).or_insert_with(|| Track::zero(earlier_runs.clone()));
        }
        for (name, track) in &mut self.metrics {
            let later = later.metrics.remove(name);
            track.append(later.unwrap_or_else(|| Track::zero(later_runs.clone())));
        }
        self.regret.append(later.regret);
        self.rounds.extend(later.rounds);
        self.rewards.extend(later.rewards);
        self.seconds += later.seconds;
        later.description.into_iter().for_each(|description| self.add_description(description));
    }

    /// Whether this could be the tally of `runs` of at most `horizon` rounds.
    pub fn is_sound(&self, runs: Range<usize>, horizon: u64) -> bool {
        self.runs() == runs
            && self.rounds.iter().all(|&rounds| rounds <= horizon)
            && self.rewards.len() == runs.len()
            && self.rewards.iter().all(|&reward| check_figure("", reward).is_ok())
            && self.metrics.keys().all(|name| check_metric_name(name).is_ok())
            && self.metrics.values().chain([&self.regret]).all(|track| track.is_sound(runs.clone()))
            && (0.0..f64::MAX).contains(&self.seconds)
    }
}
