//! A race's use of its store: which stored runs it may take, and the keeping of new ones.
//!
//! Runs lie in a folder named by a hash of the problem, and carry a *key*, which is a hash of their policy. So a change
//! that shows in the first instance, in a policy's description or in its first rounds finds no runs at all. A change
//! that shows only later is found by checking a sample of the stored runs. Their key is then withdrawn for good, in
//! every process, and the policy starts again under the next one.

use super::hash_of;
use super::race::Race;
use crate::harness::report::RunRecord;
use crate::harness::store::{Catalogue, JournalWriter, Manifest, RunReader};
use crate::harness::streams::mix;
use crate::{Environment, Error, Result};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// Replays take this share of the time of a policy's stored runs, but no less and no more than these many seconds.
/// Within that share, one whole run is replayed however long it takes.
const REPLAYED_SHARE: f64 = 0.05;
const REPLAYED_SECONDS: [f64; 2] = [0.02, 10.0];

/// The random instances of so many runs are drawn again.
const REDRAWN_INSTANCES: usize = 256;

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
            (
                setup.fingerprint,
                &setup.comparator,
                setup.horizon,
                setup.seed,
                &setup.details.version,
            ),
            (
                &race.checkpoints,
                &experiment.point,
                experiment.has_arm_streams,
                experiment.observers.len(),
            ),
        ));
        let folder = Manifest::folder_of(store, problem);
        fs::create_dir_all(&folder).map_err(|cause| Error::io(store, cause))?;
        let withdrawal = |key: u64| folder.join(format!("{key:016x}.withdrawn"));
        let in_force = |mut key: u64| {
            while withdrawal(key).exists() {
                key = mix(key, 1);
            }
            key
        };
        let key = |policy| race.fingerprint(policy, (setup.horizon / 20).max(100)).map(in_force);
        let mut keys: Vec<u64> =
            policies.clone().into_par_iter().map(key).collect::<Result<_>>()?;

        let mut stored = Catalogue::read(&folder, &keys, race.runs())?;
        let has_its_instances = has_same_instances(race, &stored)?;
        let is_sound =
            |policy| Ok(has_its_instances[policy] && plays_as_stored(race, &stored, policy)?);
        let verdicts: Vec<bool> =
            policies.clone().into_par_iter().map(is_sound).collect::<Result<_>>()?;
        for policy in policies.filter(|&policy| !verdicts[policy]) {
            fs::write(withdrawal(keys[policy]), "").map_err(|cause| Error::io(&folder, cause))?;
            keys[policy] = in_force(keys[policy]);
            stored.forget(policy);
        }

        if !race.is_tuning {
            let references = experiment.references.iter().map(|(name, curve)| {
                (name.clone(), race.checkpoints.iter().map(|&round| curve(round as f64)).collect())
            });
            let (setup, references) = (setup.clone(), references.collect());
            Manifest { setup, problem, keys: keys.clone(), references }.write(store)?;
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

/// At most so many of a policy's stored runs, evenly spread over them.
fn sample(
    stored: &Catalogue,
    policy: usize,
    size: usize,
) -> impl Iterator<Item = (usize, RunRecord)> {
    let (step, mut reader) =
        (stored.runs(policy).count().div_ceil(size).max(1), stored.reader(policy));
    stored.runs(policy).step_by(step).filter_map(move |run| Some((run, reader.read(run)?)))
}

/// For each policy, whether its stored runs were on the instances that are drawn now.
fn has_same_instances<'a, E: Environment + 'a>(
    race: &Race<'_, 'a, E>,
    stored: &Catalogue,
) -> Result<Vec<bool>> {
    let Some(hash) = race.experiment.instance_hash else {
        return Ok(vec![true; race.entrants.len()]);
    };
    let hashes = |policy| {
        sample(stored, policy, REDRAWN_INSTANCES)
            .map(|(run, record)| (run, record.instance))
            .collect()
    };
    let met: Vec<Vec<_>> = (0..race.entrants.len()).map(hashes).collect();
    let mut drawn: BTreeMap<_, _> = met.iter().flatten().map(|&(run, _)| (run, None)).collect();
    drawn.par_iter_mut().try_for_each(|(&run, drawn)| {
        race.experiment
            .draw_instance(race.setup.seed, run)
            .map(|instance| *drawn = Some(hash(&instance)))
    })?;
    Ok(met.iter().map(|runs| runs.iter().all(|(run, instance)| drawn[run] == *instance)).collect())
}

/// Whether the policy plays some of its stored runs, or the start of one, as it did.
fn plays_as_stored<'a, E: Environment + 'a>(
    race: &Race<'_, 'a, E>,
    stored: &Catalogue,
    policy: usize,
) -> Result<bool> {
    let Some((run, first)) = sample(stored, policy, usize::MAX).next() else { return Ok(true) };
    let [least, most] = REPLAYED_SECONDS.map(|seconds| seconds / first.seconds);
    let runs = (REPLAYED_SHARE * stored.runs(policy).count() as f64)
        .min(most.max(1.0))
        .max(least.min(1.0));
    let reached =
        race.checkpoints.partition_point(|&round| round as f64 <= runs * first.rounds as f64);
    let points = if runs >= 1.0 { race.checkpoints.len() } else { reached.max(1) };
    let others = sample(stored, policy, (runs as usize).max(1)).filter(|&(other, _)| other != run);
    for (run, record) in [(run, first)].into_iter().chain(others) {
        let again = race.replay(&race.checkpoints[..points], policy, run, true)?;
        if !agree(&record, &again, points)
            || points == race.checkpoints.len() && !is_near(record.reward, again.reward)
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether two runs have the same description, and the same curves at so many checkpoints.
fn agree(old: &RunRecord, new: &RunRecord, points: usize) -> bool {
    // A curve is 0 until it is first recorded, and stays level after the run has ended.
    let at =
        |curve: &[f64], point: usize| curve.get(point).or(curve.last()).copied().unwrap_or(0.0);
    let curves_agree =
        |a: &[f64], b: &[f64]| (0..points).all(|point| is_near(at(a, point), at(b, point)));
    let [before, now] =
        [old, new].map(|record| record.metrics.iter().cloned().collect::<BTreeMap<_, _>>());
    old.description == new.description
        && curves_agree(&old.regret, &new.regret)
        && now.keys().all(|name| before.contains_key(name))
        && before
            .iter()
            .all(|(name, curve)| curves_agree(curve, now.get(name).map_or(&[], Vec::as_slice)))
        && (new.rounds < old.rounds || before.len() == now.len())
}

/// The last digits of a sum may differ between kinds of processor.
fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs().max(b.abs())
}
