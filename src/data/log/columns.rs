use crate::data::{Table, TableRow};
use crate::{Result, check};
use std::ops::RangeInclusive;
use std::path::Path;

const PROBABILITY: &str = "probability";

/// The names of a log's columns, in any letter case. The default is what
/// [`write_log`](super::write_log) writes.
#[derive(Clone, Debug, PartialEq)]
pub struct LogColumns {
    /// The arm that was played; `action` by default.
    pub action: String,
    /// Its reward; `reward` by default.
    pub reward: String,
    /// The probability with which it was chosen; `probability` by default. A log may lack a column of
    /// that default name, unless it has one such as `propensity`. None is looked for if this is empty.
    pub probability: String,
    /// The context's columns, in order. If there are none, as by default, they are `context0`,
    /// `context1` and so on, as far as the file has them.
    pub context: Vec<String>,
}

impl Default for LogColumns {
    fn default() -> Self {
        Self::new("action", "reward", PROBABILITY)
    }
}

impl LogColumns {
    /// Names the columns of the action, the reward and the probability.
    pub fn new(action: &str, reward: &str, probability: &str) -> Self {
        let [action, reward, probability] = [action, reward, probability].map(str::to_owned);
        Self { action, reward, probability, context: Vec::new() }
    }

    /// Names the context's columns.
    #[must_use]
    pub fn with_context(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.context = names.into_iter().map(Into::into).collect();
        self
    }

    /// Opens a log and finds its columns, for a context that has one of these `widths`.
    pub(super) fn open(
        &self,
        path: &Path,
        widths: RangeInclusive<usize>,
    ) -> Result<(Table, Positions)> {
        let table = Table::open(path, &[&self.action, &self.reward])?;
        let probability = match self.probability.as_str() {
            "" => None,
            PROBABILITY if !table.columns().any(|(_, name)| may_be_probability(name)) => None,
            name => Some(table.column(name)?),
        };
        let context = if *widths.end() > 0 { self.find_context(&table)? } else { Vec::new() };
        check::count("the number of context columns", context.len(), widths)
            .map_err(|error| table.error(error))?;
        let (action, reward) = (table.column(&self.action)?, table.column(&self.reward)?);
        Ok((table, Positions { action, reward, probability, context }))
    }

    fn find_context(&self, table: &Table) -> Result<Vec<usize>> {
        if !self.context.is_empty() {
            return self.context.iter().map(|name| table.column(name)).collect();
        }
        let is_context = |name: &str| {
            name.to_lowercase().strip_prefix("context").is_some_and(|n| n.parse::<usize>().is_ok())
        };
        let count = table.columns().filter(|(_, name)| is_context(name)).count();
        (0..count).map(|i| table.column(&context_name(i))).collect()
    }
}

/// Whether a column of this name may hold the probabilities, and so must not be passed over.
fn may_be_probability(name: &str) -> bool {
    let name = name.to_lowercase();
    ["p", "prob"].contains(&&*name)
        || ["probab", "propens", "pscore"].iter().any(|part| name.contains(part))
}

pub(super) fn context_name(index: usize) -> String {
    format!("context{index}")
}

/// Where one file has the [`LogColumns`].
#[derive(Debug)]
pub(super) struct Positions {
    pub action: usize,
    reward: usize,
    probability: Option<usize>,
    pub context: Vec<usize>,
}

impl Positions {
    #[inline]
    pub fn reward(&self, row: TableRow) -> Result<f64> {
        number_or_truth(row, self.reward)
    }

    /// NaN if the log has no probabilities.
    #[inline]
    pub fn probability(&self, row: TableRow) -> Result<f64> {
        let Some(column) = self.probability else { return Ok(f64::NAN) };
        row.number_that(column, |p| p > 0.0 && p <= 1.0, "a probability in (0, 1]")
    }
}

/// A cell that is a number, or `true` for 1 or `false` for 0.
#[inline]
pub(super) fn number_or_truth(row: TableRow, column: usize) -> Result<f64> {
    let is = |word: &&str| row.text(column).eq_ignore_ascii_case(word);
    let truth = || ["false", "true"].iter().position(is).map(|truth| truth as f64);
    let number = row.try_number(column)?.or_else(truth);
    number.ok_or_else(|| row.invalid(column, "a number, or true or false"))
}
