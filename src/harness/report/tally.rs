//! All that is kept of one policy's runs.

use super::track::Track;
use super::{check_figure, check_metric_name};
use crate::Description;
use std::collections::BTreeMap;
use std::ops::Range;

/// So many of a policy's first runs have their own curves kept, for quantile bands and plots of single runs.
pub(in crate::harness) const KEPT_CURVES: usize = 200;

/// What one run of one policy gave. A store keeps these fields, in this order.
#[derive(serde::Serialize, serde::Deserialize)]
pub(in crate::harness) struct RunRecord {
    pub description: Description,
    pub rounds: u64,
    /// The sum of the rewards.
    pub reward: f64,
    /// At each checkpoint, or at the end of the run if that came first.
    pub regret: Vec<f64>,
    pub metrics: Vec<(String, Vec<f64>)>,
    pub seconds: f64,
    /// A hash of the instance, if each run has its own and they are stored. It follows the other fields there.
    #[serde(skip)]
    pub instance: Option<u64>,
}

/// One policy's results over consecutive runs.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(in crate::harness) struct Tally {
    first: usize,
    /// For each run.
    pub(super) rounds: Vec<u64>,
    /// For each run, the mean over its rounds.
    pub(super) rewards: Vec<f64>,
    pub(super) regret: Track,
    pub(super) metrics: BTreeMap<String, Track>,
    pub(super) seconds: f64,
    /// It is saved apart, since release 0.1 had none of it.
    #[serde(skip)]
    pub details: TallyDetails,
}

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(in crate::harness) struct TallyDetails {
    /// What holds of the policy in all these runs.
    pub description: Option<Description>,
    /// In a shard, a hash of how the policy starts the experiment's first run.
    pub fingerprint: Option<u64>,
    /// The regret of the first runs.
    pub curves: Vec<Vec<f64>>,
}

impl Tally {
    pub fn starting_at(first: usize) -> Self {
        Self { first, ..Self::default() }
    }

    pub fn runs(&self) -> Range<usize> {
        self.first..self.first.saturating_add(self.rounds.len())
    }

    /// Adds the next run.
    pub fn push(&mut self, record: RunRecord, keeps_curve: bool) {
        let RunRecord { description, rounds, reward, regret, metrics, seconds, .. } = record;
        let earlier = self.runs();
        for (name, curve) in metrics {
            let track = self.metrics.entry(name).or_insert_with(|| Track::zero(earlier.clone()));
            track.push(earlier.end, &curve);
        }
        for track in self.metrics.values_mut().filter(|track| track.finals.len() == earlier.len()) {
            track.push(earlier.end, &[]);
        }
        self.regret.push(earlier.end, &regret);
        self.rounds.push(rounds);
        self.rewards.push(reward / rounds.max(1) as f64);
        self.seconds += seconds;
        self.add_description(description);
        self.details.curves.extend(keeps_curve.then_some(regret));
    }

    /// Takes note of the policy that plays further runs.
    fn add_description(&mut self, later: Description) {
        match &mut self.details.description {
            Some(description) => description.widen(&later),
            None => self.details.description = Some(later),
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
        if self.details.curves.len() == earlier_runs.len() {
            let room = KEPT_CURVES.saturating_sub(earlier_runs.len());
            self.details.curves.extend(later.details.curves.into_iter().take(room));
        }
        later
            .details
            .description
            .into_iter()
            .for_each(|description| self.add_description(description));
    }

    /// Whether this could be the tally of `runs` of at most `horizon` rounds.
    pub fn is_sound(&self, runs: Range<usize>, horizon: u64) -> bool {
        self.runs() == runs
            && self.rounds.iter().all(|&rounds| rounds <= horizon)
            && self.rewards.len() == runs.len()
            && self.rewards.iter().all(|&reward| check_figure("", reward).is_ok())
            && self.metrics.keys().all(|name| check_metric_name(name).is_ok())
            && self.metrics.values().chain([&self.regret]).all(|track| track.is_sound(runs.clone()))
            && self.details.curves.iter().flatten().all(|&regret| check_figure("", regret).is_ok())
            && (0.0..f64::MAX).contains(&self.seconds)
    }
}
