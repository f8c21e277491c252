//! What identifies an experiment, and the checks of its names and figures.

use crate::check::{self, Brief};
use crate::harness::checkpoints::checkpoints;
use crate::{Error, Result};
use std::collections::HashSet;
use std::fmt;
use std::ops::Range;

/// What all shards of an experiment have in common.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(in crate::harness) struct Setup {
    pub title: String,
    pub policies: Vec<String>,
    pub comparator: String,
    /// A hash of the first instance, if the experiment is sharded or stored.
    pub fingerprint: u64,
    pub horizon: u64,
    pub runs: usize,
    pub seed: u64,
    /// It is saved apart, since release 0.1 had none of it.
    #[serde(skip)]
    pub details: SetupDetails,
}

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(in crate::harness) struct SetupDetails {
    /// Of the crate that played the runs.
    pub version: Option<String>,
    /// If the user has chosen them.
    pub checkpoints: Option<Vec<u64>>,
    pub unfinished: Option<Unfinished>,
}

/// What a report from a store has of an experiment that is not complete.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(in crate::harness) struct Unfinished {
    pub planned: usize,
    /// The runs' numbers.
    pub finished: Vec<usize>,
}

impl Setup {
    /// The rounds at which curves are kept, of which the horizon is the last.
    pub fn checkpoints(&self) -> Vec<u64> {
        self.details.checkpoints.clone().unwrap_or_else(|| checkpoints(self.horizon))
    }

    pub fn check(&self, shard: Shard) -> Result<()> {
        check::horizon(self.horizon)?;
        check::count("runs", self.runs, 1..=MAX_RUNS)?;
        let SetupDetails { checkpoints, unfinished, .. } = &self.details;
        let is_sound = |rounds: &Vec<u64>| {
            rounds.is_sorted_by(|a, b| a < b) && rounds.last() == Some(&self.horizon)
        };
        if !checkpoints.iter().all(is_sound)
            || unfinished.iter().any(|runs| runs.finished.len() != self.runs)
        {
            return Err(Error::other(
                "the checkpoints or the runs' numbers do not fit the experiment",
            ));
        }
        if self.policies.is_empty() {
            return Err(Error::invalid("the number of policies", 0, "at least 1"));
        }
        check_names(self.policies.iter().map(String::as_str))?;
        if !(1..=self.runs).contains(&shard.count) {
            let expected = format_args!("from 1 to the number of runs, {}", self.runs);
            return Err(Error::invalid("the number of shards", shard.count, expected));
        }
        check::count("the shard's index", shard.index, 0..=shard.count - 1)?;
        check::table("the table of runs", shard.runs(self.runs).len(), 3 * self.policies.len())?;
        Ok(())
    }
}

const MAX_RUNS: usize = 100_000_000;

/// One of `count` slices of the runs.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(in crate::harness) struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    pub fn runs(self, runs: usize) -> Range<usize> {
        let start = |index: usize| (index as u64 * runs as u64 / self.count as u64) as usize;
        start(self.index)..start(self.index + 1)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "shard {}/{}", self.index, self.count)
    }
}

/// Policies' names must be fit to print, and distinct.
pub(in crate::harness) fn check_names<'n>(names: impl Iterator<Item = &'n str>) -> Result<()> {
    let mut seen = HashSet::new();
    for name in names {
        check_printable("a policy's name", name)?;
        if !seen.insert(name) {
            return Err(Error::other(format_args!("the policy {name:?} is entered twice")));
        }
    }
    Ok(())
}

/// The position of each of these policies among the `known`. Fails on a name that is repeated or unknown.
pub(in crate::harness) fn positions_of(
    names: &[impl AsRef<str>],
    known: &[impl AsRef<str>],
) -> Result<Vec<usize>> {
    let (names, known) = (names.iter().map(AsRef::as_ref), known.iter().map(AsRef::as_ref));
    check_names(names.clone())?;
    let position = |name| {
        known
            .clone()
            .position(|own| own == name)
            .ok_or_else(|| unknown("policy", name, known.clone()))
    };
    names.map(position).collect()
}

/// A metric's name must be fit to print, and give columns of its own in the CSV files.
pub(in crate::harness) fn check_metric_name(name: &str) -> Result<()> {
    check_printable("a metric's name", name)?;
    if super::csv::is_reserved(name) {
        let expected = "one that is no column of the CSV files and does not end in _se";
        return Err(Error::invalid("a metric's name", format_args!("{name:?}"), expected));
    }
    Ok(())
}

pub(in crate::harness) fn check_printable(what: &str, name: &str) -> Result<()> {
    if name.trim().is_empty() || name.contains(char::is_control) {
        return Err(Error::invalid(what, format_args!("{name:?}"), "one line of text"));
    }
    Ok(())
}

/// A figure of a run, small enough that sums of its squares stay finite.
#[inline]
pub(in crate::harness) fn check_figure(name: &str, value: f64) -> Result<f64> {
    if value.abs() <= 1e100 {
        Ok(value)
    } else {
        Err(Error::invalid(name, Brief(value), "a finite number, of size at most 1e100"))
    }
}

/// The error for a name that is not among the `known`.
pub(in crate::harness) fn unknown<'n>(
    what: &str,
    name: &str,
    known: impl Iterator<Item = &'n str>,
) -> Error {
    let known = known.collect::<Vec<_>>().join(", ");
    let known = if known.is_empty() { "none" } else { &known };
    Error::other(format_args!("there is no {what} {name:?}; there are: {known}"))
}
