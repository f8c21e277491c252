//! A race's use of its store: which stored runs it may take, and the keeping of new ones.
//!
//! Runs lie in a folder named by a hash of the problem, and carry a hash of their policy. So a change that shows in
//! the instance's `Debug` text, in a policy's description or in its first rounds finds no runs at all. A change that
//! shows only later, or only in a metric, is found by playing a stored run of each file again.

use super::hash_of;
use super::race::Race;
use crate::harness::report::RunRecord;
use crate::harness::store::{Catalogue, Journal, JournalWriter, Manifest, RunReader};
use crate::{Environment, Error, Result};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::path::Path;

/// A replay may take this share of the time of the runs that it vouches for.
const REPLAYED_SHARE: f64 = 0.05;

/// A replay may always take this many seconds.
const REPLAYED_SECONDS: f64 = 0.02;

pub(super) struct Keeper {
    /// One for each policy.
    keys: Vec<u64>,
    stored: Catalogue,
    writer: JournalWriter,
}

impl Keeper {
    pub fn open<'a, E: Environment + 'a>(store: &Path, race: &Race<'_, 'a, E>) -> Result<Self> {
        let (Race { experiment, setup, .. }, policies) = (race, 0..race.entrants.len());
        let problem = hash_of(&(
            (setup.fingerprint, &setup.comparator, setup.horizon, setup.seed),
            (
                &race.checkpoints,
                &experiment.point,
                experiment.has_arm_streams,
                experiment.observers.len(),
            ),
        ));
        let key = |policy| race.fingerprint(policy, (setup.horizon / 20).max(100));
        let keys: Vec<u64> = policies.into_par_iter().map(key).collect::<Result<_>>()?;
        let folder = Manifest::folder_of(store, problem);
        std::fs::create_dir_all(&folder).map_err(|cause| Error::io(store, cause))?;

        let journals = Journal::list(&folder, &keys, race.runs())?;
        let parts = journals
            .iter()
            .flat_map(|journal| journal.policies().map(move |policy| (journal, policy)));
        let judge = |(journal, policy): (&Journal, usize)| {
            Ok((!plays_as_stored(race, journal, policy)?).then(|| (journal.name(), keys[policy])))
        };
        let stale: Vec<Option<_>> =
            parts.collect::<Vec<_>>().into_par_iter().map(judge).collect::<Result<_>>()?;
        let stale: Vec<_> = stale.into_iter().flatten().collect();
        let judged: Vec<_> = journals.iter().map(Journal::name).collect();
        let stored = Catalogue::new(journals, &keys, &stale);
        if !race.is_tuning {
            let references = experiment.references.iter().map(|(name, curve)| {
                (name.clone(), race.checkpoints.iter().map(|&round| curve(round as f64)).collect())
            });
            let (setup, references) = (setup.clone(), references.collect());
            Manifest { setup, problem, keys: keys.clone(), stale, references }
                .write(store, &judged)?;
        }
        Ok(Self { keys, stored, writer: JournalWriter::new(&folder, race.runs()) })
    }

    /// The number of runs, of all policies, that need not be played.
    pub fn stored_runs(&self) -> usize {
        (0..self.keys.len()).map(|policy| self.stored.runs(policy).count()).sum()
    }

    pub fn reader(&self, policy: usize) -> RunReader<'_> {
        self.stored.reader(policy)
    }

    pub fn keep(&self, policy: usize, run: usize, record: &RunRecord) -> Result<()> {
        self.writer.append(self.keys[policy], run, record)
    }

    pub fn close(self) -> Result<()> {
        self.writer.close()
    }
}

/// Whether the policy plays the start of a run as this file says that it did.
fn plays_as_stored<'a, E: Environment + 'a>(
    race: &Race<'_, 'a, E>,
    journal: &Journal,
    policy: usize,
) -> Result<bool> {
    let Some((run, stored)) = journal.witness(policy) else { return Ok(false) };
    let share =
        (REPLAYED_SHARE * journal.count(policy) as f64).max(REPLAYED_SECONDS / stored.seconds);
    let reached =
        race.checkpoints.partition_point(|&round| round as f64 <= share * stored.rounds as f64);
    let points = if share >= 1.0 { race.checkpoints.len() } else { reached.max(1) };
    let again = race.replay(&race.checkpoints[..points], policy, run, true)?;

    // A curve is 0 until it is first recorded, and stays level after the run has ended.
    let at =
        |curve: &[f64], point: usize| curve.get(point).or(curve.last()).copied().unwrap_or(0.0);
    let is_near = |a: f64, b: f64| (a - b).abs() <= 1e-9 * a.abs().max(b.abs());
    let agree = |a: &[f64], b: &[f64]| (0..points).all(|point| is_near(at(a, point), at(b, point)));
    let [old, new] =
        [&stored, &again].map(|record| record.metrics.iter().cloned().collect::<BTreeMap<_, _>>());
    let is_whole = points == race.checkpoints.len();
    Ok(stored.description == again.description
        && agree(&stored.regret, &again.regret)
        && new.keys().all(|name| old.contains_key(name))
        && old.iter().all(|(name, curve)| agree(curve, new.get(name).map_or(&[], Vec::as_slice)))
        && (!is_whole || is_near(stored.reward, again.reward) && old.len() == new.len()))
}
