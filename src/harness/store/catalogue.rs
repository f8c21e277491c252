//! Where an experiment's stored runs lie, over all the files of its folder.

use super::journal::{Frame, Journal};
use crate::Result;
use crate::harness::report::RunRecord;
use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// It holds no curves, so a store may be far larger than the memory.
pub(in crate::harness) struct Catalogue {
    paths: Vec<PathBuf>,
    /// For each policy, by run and then by file. A run stands twice if two processes have played it.
    places: Vec<BTreeMap<(usize, usize), Frame>>,
}

impl Catalogue {
    /// Finds those of these runs that carry one of the keys.
    pub fn read(folder: &Path, keys: &[u64], runs: Range<usize>) -> Result<Self> {
        let (mut paths, mut places) = (Vec::new(), vec![BTreeMap::new(); keys.len()]);
        for (file, journal) in Journal::list(folder, keys, runs)?.into_iter().enumerate() {
            for (policy, runs) in journal.places {
                places[policy].extend(runs.into_iter().map(|(run, place)| ((run, file), place)));
            }
            paths.push(journal.path);
        }
        Ok(Self { paths, places })
    }

    pub fn forget(&mut self, policy: usize) {
        self.places[policy].clear();
    }

    /// A policy's runs, in increasing order.
    pub fn runs(&self, policy: usize) -> impl Iterator<Item = usize> {
        let mut last = None;
        self.places[policy]
            .keys()
            .map(|&(run, _)| run)
            .filter(move |&run| last.replace(run) != Some(run))
    }

    pub fn reader(&self, policy: usize) -> RunReader<'_> {
        RunReader { catalogue: self, policy, open: None }
    }
}

/// Reads one policy's runs, and keeps the last file open.
pub(in crate::harness) struct RunReader<'c> {
    catalogue: &'c Catalogue,
    policy: usize,
    open: Option<(usize, File)>,
}

impl RunReader<'_> {
    /// The run, if a sound copy of it is stored.
    pub fn read(&mut self, run: usize) -> Option<RunRecord> {
        let Catalogue { paths, places } = self.catalogue;
        places[self.policy].range((run, 0)..(run + 1, 0)).find_map(|(&(_, file), place)| {
            if self.open.as_ref().is_none_or(|(open, _)| *open != file) {
                self.open = Some((file, File::open(&paths[file]).ok()?));
            }
            place.read(&mut self.open.as_mut()?.1)
        })
    }
}
