//! What a store knows of an experiment, so that its report can be made without its program.

use crate::Result;
use crate::harness::experiment::hash_of;
use crate::harness::report::{Setup, SetupDetails, Shard};
use std::path::{Path, PathBuf};

const EXTENSION: &str = "experiment";

/// An experiment as it was when it last started. There is one for each title.
#[derive(Clone, Debug)]
pub(in crate::harness) struct Manifest {
    pub setup: Setup,
    /// The hash that names the folder of its runs.
    pub problem: u64,
    /// The hash that each policy's runs carry.
    pub keys: Vec<u64>,
    /// Each reference curve's name, and its value at every checkpoint.
    pub references: Vec<(String, Vec<f64>)>,
}

impl Manifest {
    pub fn folder_of(store: &Path, problem: u64) -> PathBuf {
        store.join(format!("{problem:016x}"))
    }

    /// A manifest that has not changed is left alone, so a store that has every run works on a full disk.
    pub fn write(&self, store: &Path) -> Result<()> {
        let path = store.join(format!("{:016x}.{EXTENSION}", hash_of(&self.setup.title)));
        let is_unchanged =
            crate::load::<Self>(&path).is_ok_and(|old| hash_of(&old) == hash_of(self));
        if is_unchanged { Ok(()) } else { crate::save(self, path) }
    }

    pub fn read_all(store: &Path) -> Result<Vec<Self>> {
        let paths = super::paths_in(store)?.into_iter();
        paths
            .filter(|path| path.extension().is_some_and(|end| end == EXTENSION))
            .map(crate::load)
            .collect()
    }
}

saved! {
    Manifest as "Manifest" {
        setup: Setup, details: SetupDetails, problem: u64, keys: Vec<u64>, _reserved: Option<()>,
        references: Vec<(String, Vec<f64>)>
    }
    from |own| (&own.setup, &own.setup.details, own.problem, &own.keys, None::<()>, &own.references)
    restore {
        let setup = Setup { details, ..setup };
        setup.check(Shard::WHOLE)?;
        crate::check::length("the policies' keys", keys.len(), setup.policies.len())?;
        Ok(Self { setup, problem, keys, references })
    }
}
