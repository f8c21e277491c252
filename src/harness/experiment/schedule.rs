//! Sharing the runs of an experiment among threads.

use super::progress::Progress;
use super::trial::Trial;
use super::{Experiment, Play};
use crate::harness::checkpoints::checkpoints;
use crate::harness::report::{Report, Setup, Tally};
use crate::harness::simulate::Simulation;
use crate::{Environment, Error, Result, check};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use std::ops::Range;

const MAX_THREADS: usize = 4096;
/// Enough that no thread waits long for the last one, and few enough to cost nothing.
const BATCHES_PER_THREAD: usize = 128;

pub(super) fn run<'a, E: Environment + 'a>(experiment: &Experiment<'a, E>) -> Result<Report> {
    let &Experiment { horizon, runs, seed, shard, threads, .. } = experiment;
    let instance = experiment.draw_instance(0)?;
    let setup = Setup {
        title: experiment.title.clone(),
        policies: experiment.names().map(String::from).collect(),
        comparator: instance.comparator().into(),
        fingerprint: (experiment.fingerprint)(&instance),
        horizon,
        runs,
        seed,
    };
    drop(instance);
    setup.check(shard)?;

    let runs = shard.runs(runs);
    let trials = runs.len() * setup.policies.len();
    let job = Job {
        experiment,
        checkpoints: checkpoints(horizon),
        progress: Progress::new(horizon.saturating_mul(trials as u64), experiment.progress),
    };
    let tallies = match threads {
        None => job.race(runs),
        Some(threads) => ThreadPoolBuilder::new()
            .num_threads(check::count("threads", threads, 1..=MAX_THREADS)?.min(trials))
            .build()
            .map_err(|cause| Error::other(format_args!("cannot start {threads} threads: {cause}")))?
            .install(|| job.race(runs)),
    };
    if let Some(error) = job.progress.finish() {
        return Err(error);
    }
    let references = experiment.references.iter().map(|(name, curve)| (name.clone(), curve));
    Ok(Report::new(setup, shard, tallies.unwrap_or_default())?.with_references(references))
}

struct Job<'e, 'a, E: Environment> {
    experiment: &'e Experiment<'a, E>,
    checkpoints: Vec<u64>,
    progress: Progress,
}

impl<'a, E: Environment + 'a> Job<'_, 'a, E> {
    /// A tally for each policy, or `None` after a failure.
    fn race(&self, runs: Range<usize>) -> Option<Vec<Tally>> {
        let size = runs.len().div_ceil(BATCHES_PER_THREAD * rayon::current_num_threads());
        let batch = |first: usize| -> Option<Vec<Tally>> {
            let policies = self.experiment.policies.par_iter().with_max_len(1);
            let tally = |(name, play): &(String, Play<'a, E>)| {
                let tally = self.tally(name, play, first..runs.end.min(first + size));
                tally.map_err(|error| self.progress.fail(error)).ok()
            };
            policies.map(tally).collect::<Option<_>>().filter(|_| !self.progress.has_failed())
        };
        let batches = runs.clone().into_par_iter().step_by(size).with_max_len(1).map(batch);
        batches.try_reduce_with(|earlier, later| Some(Tally::join_each(earlier, later)))?
    }

    fn tally(&self, name: &str, play: &Play<'a, E>, runs: Range<usize>) -> Result<Tally> {
        let Experiment { seed, horizon, observers, .. } = self.experiment;
        let meter = self.progress.meter();
        let mut tally = Tally::starting_at(runs.start);
        for run in runs.take_while(|_| !self.progress.has_failed()) {
            let trial = Trial {
                environment: self.experiment.draw_instance(run)?,
                run: Simulation::new(*seed, run),
                checkpoints: &self.checkpoints,
                observers: observers.iter().map(|make| make()).collect(),
                meter: &meter,
            };
            let record =
                play(trial).map_err(|error| error.within(format_args!("{name}, run {run}")))?;
            meter.count(horizon - record.totals.rounds);
            tally.add_description(record.description);
            tally.push(record.totals, &record.regret, record.metrics.into_curves(), record.seconds);
        }
        Ok(tally)
    }
}
