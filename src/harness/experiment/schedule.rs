//! Sharing the runs of a race among threads.

use super::keeper::Keeper;
use super::progress::Progress;
use super::race::Race;
use crate::harness::report::{KEPT_CURVES, Tally};
use crate::{Environment, Error, Result};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use std::ops::Range;

pub(super) const MAX_THREADS: usize = 4096;
/// Enough that no thread waits long for the last one, and few enough to cost nothing.
const BATCHES_PER_THREAD: usize = 128;

/// Plays the race's runs, or takes them from its store. Returns a tally for each policy.
pub(super) fn tallies<'a, E: Environment + 'a>(race: &Race<'_, 'a, E>) -> Result<Vec<Tally>> {
    let Some(threads) = race.experiment.threads else { return tallies_in_pool(race) };
    ThreadPoolBuilder::new()
        .num_threads(threads.min(race.runs().len() * race.entrants.len()))
        .build()
        .map_err(|cause| Error::other(format_args!("cannot start {threads} threads: {cause}")))?
        .install(|| tallies_in_pool(race))
}

fn tallies_in_pool<'a, E: Environment + 'a>(race: &Race<'_, 'a, E>) -> Result<Vec<Tally>> {
    let keeper =
        race.experiment.store.as_deref().map(|folder| Keeper::open(folder, race)).transpose()?;
    let trials =
        race.runs().len() * race.entrants.len() - keeper.as_ref().map_or(0, Keeper::stored_runs);
    let progress =
        Progress::new(race.setup.horizon.saturating_mul(trials as u64), race.experiment.progress);
    let job = Job { race, keeper, progress };
    let tallies = job.share_out(race.runs());
    // What has finished is kept even if the race has failed.
    let closed = job.keeper.map_or(Ok(()), Keeper::close);
    job.progress.finish().map_or(closed, Err).map(|()| tallies.unwrap_or_default())
}

struct Job<'e, 'a, E: Environment> {
    race: &'e Race<'e, 'a, E>,
    keeper: Option<Keeper>,
    progress: Progress,
}

impl<'a, E: Environment + 'a> Job<'_, 'a, E> {
    /// A tally for each policy, or `None` after a failure.
    fn share_out(&self, runs: Range<usize>) -> Option<Vec<Tally>> {
        let size = runs.len().div_ceil(BATCHES_PER_THREAD * rayon::current_num_threads());
        let batch = |first: usize| -> Option<Vec<Tally>> {
            let policies = (0..self.race.entrants.len()).into_par_iter().with_max_len(1);
            let tally = |policy| {
                let tally = self.tally(policy, first..runs.end.min(first + size));
                tally.map_err(|error| self.progress.fail(error)).ok()
            };
            policies.map(tally).collect::<Option<_>>().filter(|_| !self.progress.has_failed())
        };
        let batches = runs.clone().into_par_iter().step_by(size).with_max_len(1).map(batch);
        batches.try_reduce_with(|earlier, later| Some(Tally::join_each(earlier, later)))?
    }

    fn tally(&self, policy: usize, runs: Range<usize>) -> Result<Tally> {
        let (meter, mut tally) = (self.progress.meter(), Tally::starting_at(runs.start));
        let mut stored = self.keeper.as_ref().map(|keeper| keeper.reader(policy));
        for run in runs.take_while(|_| !self.progress.has_failed()) {
            let record = match stored.as_mut().and_then(|stored| stored.read(run)) {
                Some(record) => record,
                None => {
                    let Some(record) = self.race.play(policy, run, &meter)? else { break };
                    self.keeper.iter().try_for_each(|keeper| keeper.keep(policy, run, &record))?;
                    record
                }
            };
            tally.push(record, run < self.race.runs().start + KEPT_CURVES);
        }
        Ok(tally)
    }
}
