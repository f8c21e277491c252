//! The folder in which experiments keep their finished runs.
//!
//! It has a [`Manifest`] for each experiment, and a folder of [journals](journal) for each problem. No file of runs is
//! changed by any process but the one that made it, so there are no locks, and many machines can share a store.

mod catalogue;
mod journal;
mod manifest;

pub(super) use catalogue::{Catalogue, RunReader};
pub(super) use journal::JournalWriter;
pub(super) use manifest::Manifest;

use super::report::{KEPT_CURVES, Report, Shard, Tally, Unfinished, positions_of, unknown};
use crate::{Error, Result};
use std::path::{Path, PathBuf};

/// Reads the results that experiments have [stored](super::Experiment::store), without their programs, and
/// while they are still running.
///
/// ```no_run
/// use manyarms::harness::Store;
/// let report = Store::open("store")?.only(["IMED", "Thompson"])?.report()?;
/// report.plot().log_x().save("two.svg")?;
/// # Ok::<(), manyarms::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
    /// There is at least one.
    experiments: Vec<Manifest>,
}

impl Store {
    /// Fails if the folder cannot be read, or if no experiment has been stored there.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref().to_owned();
        let mut experiments = Manifest::read_all(&folder)?;
        if experiments.is_empty() {
            return Err(Error::file(folder, None, "no experiment has been stored here"));
        }
        experiments.sort_by(|a, b| a.setup.title.cmp(&b.setup.title));
        Ok(Self { folder, experiments })
    }

    /// The experiments' titles, in alphabetical order. Each stands for the last experiment that started under it.
    pub fn titles(&self) -> impl Iterator<Item = &str> {
        self.experiments.iter().map(|experiment| &*experiment.setup.title)
    }

    /// Keeps only the experiment of this title. Fails if there is none.
    pub fn titled(mut self, title: &str) -> Result<Self> {
        if !self.titles().any(|known| known == title) {
            return Err(unknown("experiment", title, self.titles()));
        }
        self.experiments.retain(|experiment| experiment.setup.title == title);
        Ok(self)
    }

    /// Keeps only these policies, in this order, so that the report does not wait for the others' runs.
    /// Fails on a name that is repeated or unknown.
    pub fn only(mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let names: Vec<_> = names.into_iter().collect();
        for Manifest { setup, keys, .. } in &mut self.experiments {
            let kept = positions_of(&names, &setup.policies)?.into_iter();
            (setup.policies, *keys) =
                kept.map(|policy| (setup.policies[policy].clone(), keys[policy])).unzip();
        }
        Ok(self)
    }

    /// The report of the runs that every policy has finished. A policy that has finished none is left out. Once
    /// all runs are there, it is the report that the experiment gave.
    ///
    /// Fails if there is no such run, or if the store has several experiments and none has been [chosen](Self::titled).
    pub fn report(&self) -> Result<Report> {
        let failed = |problem: &dyn std::fmt::Display| Error::file(&self.folder, None, problem);
        let [Manifest { setup, problem, keys, references }] = &self.experiments[..] else {
            let titles: Vec<_> = self.titles().collect();
            return Err(failed(&format_args!(
                "choose one of its experiments with `titled`: {titles:?}"
            )));
        };
        let stored =
            Catalogue::read(&Manifest::folder_of(&self.folder, *problem), keys, 0..setup.runs)?;
        let policies: Vec<_> =
            (0..keys.len()).filter(|&policy| stored.runs(policy).next().is_some()).collect();
        let mut readers: Vec<_> = policies.iter().map(|&policy| stored.reader(policy)).collect();
        let (mut tallies, mut finished) = (vec![Tally::starting_at(0); policies.len()], Vec::new());
        for run in policies.iter().take(1).flat_map(|&policy| stored.runs(policy)) {
            let Some(records) =
                readers.iter_mut().map(|reader| reader.read(run)).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            tallies
                .iter_mut()
                .zip(records)
                .for_each(|(tally, record)| tally.push(record, finished.len() < KEPT_CURVES));
            finished.push(run);
        }
        if finished.is_empty() {
            return Err(failed(&"no run has been finished by all of its policies yet"));
        }

        let (mut setup, checkpoints) = (setup.clone(), setup.checkpoints());
        setup.policies = policies.iter().map(|&policy| setup.policies[policy].clone()).collect();
        let planned = std::mem::replace(&mut setup.runs, finished.len());
        setup.details.unfinished =
            (setup.runs < planned).then_some(Unfinished { planned, finished });
        let checkpoints = &checkpoints;
        let curves = references.iter().map(|(name, values)| {
            let at = move |round: f64| {
                checkpoints.binary_search(&(round as u64)).ok().and_then(|point| values.get(point))
            };
            (name.clone(), move |round| at(round).copied().unwrap_or(f64::NAN))
        });
        Ok(Report::new(setup, Shard::WHOLE, tallies)?.with_references(curves))
    }
}

/// What a folder holds, in the order of the names.
fn paths_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = std::fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = listed.map_err(|cause| Error::io(folder, cause))?;
    paths.sort();
    Ok(paths)
}
