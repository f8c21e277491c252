//! One pass of an experiment: a list of policies, each of which plays the same runs.

use super::fingerprint::hash_of;
use super::progress::{Meter, Progress};
use super::trial::Trial;
use super::{Experiment, Play, schedule};
use crate::harness::checkpoints::checkpoints;
use crate::harness::report::{Report, RunRecord, Setup, Shard};
use crate::harness::simulate::Simulation;
use crate::{Environment, Error, Result};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(super) struct Race<'e, 'a, E: Environment> {
    pub experiment: &'e Experiment<'a, E>,
    pub setup: Setup,
    pub shard: Shard,
    /// One for each of the set-up's policies.
    pub entrants: Vec<Entrant<'e, 'a, E>>,
    /// Whether it only picks a parameter, so that a store need not list it among its experiments.
    pub is_tuning: bool,
    pub checkpoints: Vec<u64>,
}

pub(super) struct Entrant<'e, 'a, E: Environment> {
    pub play: &'e Play<'a, E>,
    /// The parameter that tuning has picked, for the policy's description.
    pub picked: Option<&'e str>,
}

impl<'a, E: Environment + 'a> Race<'_, 'a, E> {
    pub fn runs(&self) -> Range<usize> {
        self.shard.runs(self.setup.runs)
    }

    pub fn report(self) -> Result<Report> {
        let mut tallies = schedule::tallies(&self)?;
        if self.shard != Shard::WHOLE && !self.is_tuning {
            // A twentieth of a shard's work, which must be the same number in every shard.
            let share = (self.setup.runs / self.shard.count) as u64;
            let rounds = (self.setup.horizon / 20).saturating_mul(share).max(1000);
            for (policy, tally) in tallies.iter_mut().enumerate() {
                tally.details.fingerprint = Some(self.fingerprint(policy, rounds)?);
            }
        }
        let references =
            self.experiment.references.iter().map(|(name, curve)| (name.clone(), curve));
        Ok(Report::new(self.setup, self.shard, tallies)?.with_references(references))
    }

    /// One whole run, or `None` if a failure elsewhere has cut it short.
    pub fn play(&self, policy: usize, run: usize, meter: &Meter) -> Result<Option<RunRecord>> {
        self.play_to(&self.checkpoints, policy, run, meter, true)
    }

    /// The start of a run, up to the last of these checkpoints.
    pub fn replay(
        &self,
        checkpoints: &[u64],
        policy: usize,
        run: usize,
        is_observed: bool,
    ) -> Result<RunRecord> {
        let unseen = Progress::new(0, false);
        let record = self.play_to(checkpoints, policy, run, &unseen.meter(), is_observed)?;
        Ok(record.expect("nothing else can fail this progress"))
    }

    /// A hash of the policy's name, its description, and what it earns in so many rounds of run 0.
    pub fn fingerprint(&self, policy: usize, rounds: u64) -> Result<u64> {
        let start = self.replay(&checkpoints(rounds.min(self.setup.horizon)), policy, 0, false)?;
        // The last digits of a sum may differ between kinds of processor.
        let figures: Vec<f32> =
            start.regret.iter().chain([&start.reward]).map(|&x| x as f32).collect();
        Ok(hash_of(&(&self.setup.policies[policy], start.description.to_string(), figures)))
    }

    fn play_to(
        &self,
        checkpoints: &[u64],
        policy: usize,
        run: usize,
        meter: &Meter,
        is_observed: bool,
    ) -> Result<Option<RunRecord>> {
        let (Self { experiment, setup, .. }, Entrant { play, picked }) =
            (self, &self.entrants[policy]);
        let environment = experiment.draw_instance(setup.seed, run)?;
        let instance = experiment.instance_hash.map(|hash| hash(&environment));
        let record = without_panic(|| {
            let observers =
                is_observed.then(|| experiment.observers.iter().map(|make| make()).collect());
            let run = Simulation::new(setup.seed, run, experiment.has_arm_streams);
            play(Trial { environment, run, checkpoints, observers, meter })
        });
        let record = record
            .map_err(|error| error.within(format_args!("{}, run {run}", setup.policies[policy])))?;
        Ok(record.map(|record| RunRecord {
            description: record.description.with_some("picked on other runs", *picked),
            instance,
            ..record
        }))
    }
}

/// Turns a panic in the user's code into an error, which the caller can say the place of.
pub(super) fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Error::other(format_args!(
            "it panicked: {}",
            text.unwrap_or("no message").replace('\n', " ")
        )))
    })
}
